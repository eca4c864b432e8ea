#pragma once

#include <QObject>
#include <QUndoStack>

#include "engine/platform/file_stamp.h"
#include "engine/session/session.h"

namespace stridescope {

/// A session's file, as it was just before it was read or just after it was written.
struct SessionFile {
    std::filesystem::path path;
    platform::FileStamp stamp;
};

/// The session that is open. Every edit is a command on its undo stack, and a command holds text only.
class Document : public QObject {
    Q_OBJECT

public:
    const Worksheet& worksheet() const { return session_.worksheet; }
    const std::vector<Line>& lines() const { return session_.worksheet.lines; }
    /// As in Session.
    const std::string& pages() const { return session_.pages; }
    const DataRecords& files() const { return session_.files; }
    std::optional<std::size_t> positionOf(LineId line) const;

    /// Empty until it is opened from a session file, or saved.
    const std::filesystem::path& path() const { return file_.path; }
    const platform::FileStamp& stamp() const { return file_.stamp; }
    bool isModified() const { return !undoStack_.isClean(); }
    /// Whether someone else rewrote the file since it was opened or saved.
    bool changedOnDisk() const;
    QUndoStack& undoStack() { return undoStack_; }

    /// Starts afresh, with nothing to undo. The lines get ids that no earlier line had.
    void reset(Session session, const SessionFile& file = {});
    /// `session` is this one with its view and its records. Afterwards the lines name their data files relative to
    /// `path`. After a failure, all is as it was.
    Status save(Session session, const std::filesystem::path& path);

    /// The lines of `text` take the place of `count` lines; the first keeps the id of the line that it replaces.
    /// Refused if that makes too many. Rewrites of one line that follow each other with one key, not 0, are one step.
    Status replace(std::size_t position, std::size_t count, std::string_view text, int mergeKey = 0);
    /// Gives the lines with these ids these texts, as one step. `alongside` is called with it and with each undo and
    /// redo of it, so it must be its own inverse.
    void rewrite(const QString& title, std::vector<Line> rewritten, std::function<void()> alongside);
    void move(std::size_t from, std::size_t to);
    void setSettings(const Settings& settings, int mergeKey = 0);
    void setPages(std::string pages, int mergeKey = 0);

Q_SIGNALS:
    /// `touched` is the line to look at: the last one written or moved, or a neighbour of those deleted; else 0.
    void worksheetChanged(stridescope::LineId touched);
    void pagesChanged();
    /// Another session took the place of this one. It comes before `worksheetChanged`.
    void wasReset();
    /// It was reset or saved. This comes last.
    void pathChanged();

private:
    /// `exchange` swaps what it holds with a part of the session, so it is its own inverse.
    void push(const QString& title, int mergeKey, std::uint64_t subject, std::function<void()> exchange);

    Session session_;
    SessionFile file_;
    LineId lastId_ = 0;
    QUndoStack undoStack_;
};

}  // namespace stridescope
