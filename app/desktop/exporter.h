#pragma once

#include "app/desktop/lessons/lesson_player.h"
#include "engine/codegen/python_code.h"
#include "widgets/export/animation.h"

namespace stridescope {

/// Exports the current view or one panel of it as a figure or an animation, a lesson as a web page, the worksheet as
/// Python, and a `for` block as C.
class Exporter : public QObject {
public:
    Exporter(Workspace& workspace, const LessonPlayer& lessons);

    void addFileActions(QMenu& menu);
    void addCopyActions(QMenu& menu);
    /// Adds the exports of the chosen `for` block.
    void addLoopActions(QMenu& menu);

    /// Writes what the middle of the window shows, or the panel with this key, as .png, .svg or .pdf. The caller guards
    /// the path.
    Status writeFigure(const QString& path, const QString& panel = {}, const ExportProgress& progress = {});
    /// Returns the current view. Fails if it has nothing to show, or a lesson's question hides it.
    Result<View*> shownView() const;

private:
    using PanelCommand = void (Exporter::*)(const QString& key);

    Result<QWidget*> shownFigure(const QString& panel) const;
    /// Adds a menu that lists the panels on show.
    void addPanelMenu(QMenu& menu, const QString& title, PanelCommand command);
    QString suggestedPath(const QString& extension) const;
    /// Runs an export behind a progress dialog that can cancel it.
    Status withProgress(const std::function<Status(const ExportProgress&)>& write);
    /// Runs an export to a file that the output guard allows, and reports how it ended. An empty path does nothing.
    void run(const QString& path, const std::function<Status(const ExportProgress&)>& write);
    void report(const Status& status, const QString& success);

    /// These take the key of a panel, or nothing for the whole view.
    void exportView(const QString& panel);
    void copyView(const QString& panel);
    void exportWebPage();
    void exportSteps();
    void exportScript(Library library);
    void exportLoopAsC(bool toClipboard);
    void copyCode(Library library, bool isWhole, const QString& dataFile = {});

    Workspace& workspace_;
    QWidget& window_ = workspace_.window();
    const LessonPlayer& lessons_;
    QString folder_;
    Job copying_;
    Job saving_;
};

}  // namespace stridescope
