#pragma once

#include <QObject>

#include "engine/codegen/python_code.h"
#include "widgets/common/job.h"
#include "widgets/export/animation.h"

class QMenu;

namespace stridescope {

class MainWindow;

/// The window's ways out to slides and code.
class Exporter : public QObject {
    Q_OBJECT

public:
    explicit Exporter(MainWindow& window) : window_(window) {}

    void addFileActions(QMenu& menu);
    void addCopyActions(QMenu& menu);

    /// What the middle of the window shows, as .png, .svg or .pdf.
    Status writeFigure(const QString& path, const ExportProgress& progress = {});
    /// The view that is on show, unless a reason or a lesson's question covers it.
    Result<View*> shownView() const;

private:
    Result<QWidget*> shownFigure() const;
    QString suggestedPath(const QString& extension) const;
    /// Behind a progress dialog that can cancel it.
    Status withProgress(const std::function<Status(const ExportProgress&)>& write);
    /// Likewise, and tells the user how it ended. An empty path does nothing.
    void run(const QString& path, const std::function<Status(const ExportProgress&)>& write);
    void report(const Status& status, const QString& success);

    void exportView();
    void copyView();
    void exportSteps();
    void exportScript(Library library);
    void copyCode(Library library, bool isWhole, const QString& dataFile = {});

    MainWindow& window_;
    QString folder_;
    Job copying_;
    Job saving_;
};

}  // namespace stridescope
