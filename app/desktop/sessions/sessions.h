#pragma once

#include "app/desktop/data/data_files.h"
#include "app/desktop/sessions/autosave.h"

namespace stridescope {

/// Opens, saves, packs and recovers the workspace's session, and names it in the window's title.
/// The functions that return a bool talk to the user, and return false after a cancel or a failure.
class Sessions : public QObject {
    Q_OBJECT

public:
    Sessions(Workspace& workspace, Frame& frame, DataFiles& dataFiles);

    /// Whether the file is a session or worksheet text, and not a tensor file.
    static bool holdsLines(const QString& path);

    /// Opens any kind of file. It asks about unsaved changes, and reports failures.
    void open(const QString& path);
    void askWhatToOpen();
    /// Opens a session or worksheet text without asking. After a failure, what was open stays.
    Status openLines(const QString& path);
    /// Replaces the open session without asking.
    void show(Session session, const SessionFile& file = {});

    /// Offers to save unsaved changes, and returns whether the open session may now be replaced.
    bool mayDiscard();
    bool save();
    bool saveAs();
    /// Writes the session with its data, and asks where if `path` is empty. Save still goes to the session's own file.
    bool pack(QString path = {});

    /// Starts to keep copies of unsaved work, and offers what earlier crashes left.
    void startAutosave();
    Autosave& autosave() { return autosave_; }

Q_SIGNALS:
    void shown();

private:
    Session current() const;
    /// The session's own file, or else its pack. Empty if it is untitled.
    const std::filesystem::path& namesake() const { return document_.path().empty() ? pack_ : document_.path(); }
    QString suggestedPath(std::string_view extension) const;
    bool saveTo(const QString& path);
    void announceSaved(const QString& path);
    void followUnsavedWork();
    UnsavedWork unsavedWork() const;
    void offerRecovery();

    Workspace& workspace_;
    Document& document_ = workspace_.document();
    QWidget& window_ = workspace_.window();
    DataFiles& dataFiles_;
    NoticeBar& recoveryBar_;
    /// The pack that a session with no file of its own came from, or last went into.
    std::filesystem::path pack_;
    Autosave autosave_{[this] { return unsavedWork(); }};
};

}  // namespace stridescope
