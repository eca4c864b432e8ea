#pragma once

#include <QObject>
#include <QUndoStack>

#include "engine/platform/file_stamp.h"
#include "engine/session/session.h"

namespace stridescope {

/// The file of a session, with its stamp from just before it was read or just after it was written.
struct SessionFile {
    std::filesystem::path path;
    platform::FileStamp stamp;
    /// The text file or pack that the lines were read from, which Save does not write to.
    std::filesystem::path source;
};

/// The session that is open. Every edit is a command on its undo stack, and a command holds text only.
class Document : public QObject {
    Q_OBJECT

public:
    const Worksheet& worksheet() const { return session_.worksheet; }
    const std::vector<Line>& lines() const { return session_.worksheet.lines; }
    const std::string& pages() const { return session_.pages; }
    const DataRecords& files() const { return session_.files; }

    /// The file that Save writes. Empty until the session is opened from a session file, or saved.
    const std::filesystem::path& path() const { return file_.path; }
    const platform::FileStamp& stamp() const { return file_.stamp; }
    const std::filesystem::path& source() const { return file_.source; }
    bool isModified() const { return !undoStack_.isClean(); }
    /// Whether someone else rewrote the file since it was opened or saved.
    bool changedOnDisk() const;
    QUndoStack& undoStack() { return undoStack_; }

    /// Replaces the session and clears the undo stack. The lines get ids that no earlier line had.
    void reset(Session session, const SessionFile& file = {});
    /// Writes `session`, which is this one with its view and records, and makes the lines name their data files
    /// relative to `path`. A failure changes nothing.
    Status save(Session session, const std::filesystem::path& path);

    /// Replaces `count` lines by the lines of `text`, of which the first keeps the id of the line that it replaces.
    /// Fails past the limit of lines. Successive rewrites of one line with one key, not 0, are one undo step.
    /// With `picksDialect`, the first lines of an empty worksheet bring the dialect of the library that they use.
    Status replace(std::size_t position, std::size_t count, std::string_view text, int mergeKey = 0,
                   bool picksDialect = false);
    /// Gives the lines with these ids these texts, as one step. `alongside` is called with it and with each undo and
    /// redo of it, so it must be its own inverse.
    void rewrite(const QString& title, std::vector<Line> rewritten, std::function<void()> alongside);
    /// Makes a change to the Compare tab's sides or options an undo step. `exchange` must be its own inverse.
    void changeView(const QString& title, std::function<void()> exchange) { push(title, 0, 0, std::move(exchange)); }
    void move(std::size_t from, std::size_t to);
    void setSettings(const Settings& settings, int mergeKey = 0);
    void setDialect(Dialect dialect);
    void setPages(std::string pages, int mergeKey = 0);

Q_SIGNALS:
    /// The lines or settings changed. `touched` is the last line written or moved, or next to those deleted; else 0.
    void worksheetChanged(stridescope::LineId touched);
    void pagesChanged();
    /// Another session took the place of this one. It comes before `worksheetChanged`.
    void wasReset();
    /// The session was reset or saved. It follows the other signals.
    void pathChanged();

private:
    /// Adds an undo step. `exchange` swaps what it holds with a part of the session, so it both undoes and redoes.
    void push(const QString& title, int mergeKey, std::uint64_t subject, std::function<void()> exchange);

    Session session_;
    SessionFile file_;
    LineId lastId_ = 0;
    QUndoStack undoStack_;
};

}  // namespace stridescope
