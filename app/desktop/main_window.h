#pragma once

#include <QJsonObject>
#include <QMainWindow>

#include "app/desktop/appearance.h"
#include "app/desktop/autosave.h"
#include "app/desktop/exporter.h"
#include "app/desktop/lesson_player.h"
#include "app/desktop/runner.h"
#include "app/desktop/tensor_files.h"

namespace stridescope {

class ActivityBar;
class InputCheck;
class LineForm;
class LiveFiles;
class MatrixPaste;
class NoticeBar;
class ViewTabs;
class WorksheetPanel;
struct FormContext;

/// Joins the Document, the Runner and the Selection to the widgets. Its menus are made in window_menus.cpp,
/// window_sessions.cpp opens and saves, window_recovery.cpp brings back unsaved work, and window_files.cpp brings in
/// data.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// It starts empty. Applying `appearance` is left to the caller.
    explicit MainWindow(Appearance appearance = {});
    ~MainWindow() override;

    Document& document() { return document_; }
    Selection& selection() { return selection_; }
    Runner& runner() { return runner_; }
    TensorFiles& tensorFiles() { return tensorFiles_; }
    Exporter& exporter() { return exporter_; }
    LessonPlayer& lessons() const { return *lessons_; }
    ViewTabs& tabs() const { return *tabs_; }
    WorksheetPanel& worksheet() const { return *worksheet_; }

    /// Whether `open` would read it as a session or as worksheet text, and not as a tensor file.
    static bool holdsLines(const QString& path);
    /// The worked example that the program starts on.
    static Session example();

    /// Any kind of file, as the user would: it asks about unsaved changes, and tells of failures.
    void open(const QString& path);
    /// A session or worksheet text, with no question asked. After a failure, what was open stays.
    Status openLines(const QString& path);
    /// In place of what is open, with no question asked. The view follows once the lines are computed.
    void showSession(Session session, const SessionFile& file = {});
    /// Offers to save what is unsaved. False if the user would rather stay.
    bool mayDiscard();
    /// False if it was cancelled or failed.
    bool save();
    bool saveAs();
    /// Writes a pack. The session stays tied to the file that it has.
    bool saveWithData();
    /// From now on unsaved work is kept for the case of a crash, and what earlier crashes left is offered.
    void startAutosave();

    /// After the line `after`, or at the end for 0.
    void addLines(const QString& text, LineId after = 0);
    /// Shows a passing message.
    void say(const QString& message);

    /// The size, the place and the docks of the last window that was closed.
    void restoreLayout();
    /// Gives the theme the scale that suits the window, as it is now.
    void fitScale();

protected:
    bool event(QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QDockWidget* addDock(const QString& name, const QString& title, QWidget* content, Qt::DockWidgetArea area);
    QWidget* withNoticeBars(QWidget* content);
    void connectEditing();
    void replaceLines(std::size_t position, std::size_t count, const QString& text, int mergeKey = 0);
    void rewriteLine(LineId line, const QString& text, int mergeKey);
    FormContext formContext();
    /// The line that it spells is added at the end.
    void openForm(LineForm* form);
    void resetDocks();
    void setAppearance(const Appearance& appearance);
    /// Where large type leaves too little room, the Inspector and the tool bar give way to the view.
    void arrangeForPresenting();
    void followUnsavedWork();

    void addMenus();
    void addFileMenu(QToolBar& toolBar);
    void addEditMenu();
    void addTensorMenu(QToolBar& toolBar);
    void addViewMenu();
    void addCurrentViewMenu();
    void addHelpMenu();

    void addFileTools();
    void addFileBrowser();
    void addFileSources(QMenu& menu);
    void openRaw(const QString& path);

    void askWhatToOpen();
    /// With the view, and the records of its data files.
    Session currentSession() const;
    QString suggestedPath(std::string_view extension) const;
    bool saveTo(const QString& path);
    /// `path` is asked for if it is empty.
    bool packTo(QString path);
    /// It tells of a failure, but not of a cancel.
    bool succeeded(const Status& status);

    UnsavedWork unsavedWork() const;
    void offerRecovery();

    Document document_;
    Selection selection_;
    Runner runner_{document_, selection_};
    TensorFiles tensorFiles_{document_, selection_, *this};
    Exporter exporter_{*this};
    Autosave autosave_{[this] { return unsavedWork(); }};
    std::unique_ptr<LessonPlayer> lessons_;
    Appearance appearance_;
    /// The view of a session whose lines are still being computed.
    std::optional<QJsonObject> viewToRestore_;
    /// The pack that a session with no file of its own came from, or last went into.
    std::filesystem::path pack_;

    ViewTabs* tabs_ = nullptr;
    WorksheetPanel* worksheet_ = nullptr;
    QDockWidget* worksheetDock_ = nullptr;
    QDockWidget* inspectorDock_ = nullptr;
    QDockWidget* filesDock_ = nullptr;
    LiveFiles* liveFiles_ = nullptr;
    MatrixPaste* matrixPaste_ = nullptr;
    InputCheck* inputCheck_ = nullptr;
    NoticeBar* recoveryBar_ = nullptr;
    ActivityBar* activity_ = nullptr;
    QMenu* currentViewMenu_ = nullptr;
    QByteArray layoutBeforePresenting_;
    bool hasDockSizes_ = false;
};

}  // namespace stridescope
