#include "app/desktop/exporter.h"

#include <QApplication>
#include <QClipboard>
#include <QMenu>
#include <QProgressDialog>

#include "app/desktop/frame/dialogs.h"
#include "app/desktop/lessons/lesson_export.h"
#include "engine/codegen/loop_c.h"
#include "widgets/common/qt_text.h"
#include "widgets/export/panels.h"
#include "widgets/export/step_range_form.h"

namespace stridescope {

Exporter::Exporter(Workspace& workspace, const LessonPlayer& lessons) : workspace_(workspace), lessons_(lessons) {
    for (View* view : workspace.tabs().views()) {
        for (const Panel& panel : panelsOf(*view, true)) {
            const auto add = [this, view, widget = panel.widget](const QString& text, PanelCommand command) {
                widget->addAction(text, this, [this, view, widget, command] {
                    for (const Panel& shown : panelsOf(*view->figure())) {
                        if (shown.widget == widget) (this->*command)(shown.key());
                    }
                });
            };
            panel.widget->setContextMenuPolicy(Qt::ActionsContextMenu);
            panel.widget->addAction(QString())->setSeparator(true);
            add(tr("Copy this panel"), &Exporter::copyView);
            add(tr("Export this panel…"), &Exporter::exportView);
        }
    }
}

void Exporter::addPanelMenu(QMenu& menu, const QString& title, PanelCommand command) {
    QMenu* list = menu.addMenu(title);
    connect(list, &QMenu::aboutToShow, this, [this, list, command] {
        list->clear();
        const Result<QWidget*> figure = shownFigure({});
        for (const Panel& panel : figure ? panelsOf(**figure) : std::vector<Panel>())
            list->addAction(panel.title, this, [this, command, key = panel.key()] { (this->*command)(key); });
        if (list->isEmpty()) list->addAction(tr("The view shows none"))->setEnabled(false);
    });
}

void Exporter::addFileActions(QMenu& menu) {
    menu.addAction(tr("&Export the view…"), Qt::CTRL | Qt::Key_E, this, [this] { exportView({}); });
    addPanelMenu(menu, tr("Export one panel"), &Exporter::exportView);
    menu.addAction(tr("Export steps as a &GIF…"), Qt::CTRL | Qt::SHIFT | Qt::Key_E, this, &Exporter::exportSteps);
    QAction* web = menu.addAction(tr("Export the lesson as a web page…"), this, &Exporter::exportWebPage);
    connect(&menu, &QMenu::aboutToShow, web, [this, web] { web->setEnabled(!lessons_.pages().empty()); });
    for (const Library library : {Library::NumPy, Library::PyTorch})
        menu.addAction(tr("Export a %1 script…").arg(qText(nameOf(library))), this,
                       [this, library] { exportScript(library); });
}

void Exporter::addCopyActions(QMenu& menu) {
    for (const Library library : {Library::NumPy, Library::PyTorch}) {
        const QString name = qText(nameOf(library));
        const Qt::Key key = library == Library::NumPy ? Qt::Key_N : Qt::Key_P;
        QAction* line = menu.addAction(tr("Copy the line as %1").arg(name),
                                       QKeyCombination(Qt::ControlModifier | Qt::AltModifier, key), this,
                                       [this, library] { copyCode(library, false); });
        line->setEnabled(false);
        connect(&workspace_.selection(), &Selection::operationChanged, line,
                [this, line] { line->setEnabled(workspace_.selection().line() != nullptr); });
        menu.addAction(tr("Copy the worksheet as %1").arg(name), this, [this, library] { copyCode(library, true); });
    }
    menu.addAction(tr("Copy the view as a picture"), this, [this] { copyView({}); });
    addPanelMenu(menu, tr("Copy one panel as a picture"), &Exporter::copyView);
}

void Exporter::addLoopActions(QMenu& menu) {
    const auto copyAsPython = [this] {
        const bool isTorch = workspace_.document().worksheet().settings.dialect == Dialect::Torch;
        copyCode(isTorch ? Library::PyTorch : Library::NumPy, false);
    };
    const auto exportWalk = [this] {
        const QString& view = workspace_.tabs().current()->key();
        if (view != "cache" && view != "bands") workspace_.tabs().showView("steps");
        exportSteps();
    };
    menu.addSeparator();
    const QList<QAction*> actions{menu.addAction(tr("Copy as P&ython"), this, copyAsPython),
                                  menu.addAction(tr("Copy as &C"), this, [this] { exportLoopAsC(true); }),
                                  menu.addAction(tr("&Export as C…"), this, [this] { exportLoopAsC(false); }),
                                  menu.addAction(tr("Export the walk as a &GIF…"), this, exportWalk)};
    const auto enable = [this, actions] {
        const LineResultPtr& line = workspace_.selection().line();
        for (QAction* action : actions) action->setEnabled(line && line->loop() != nullptr);
    };
    connect(&workspace_.selection(), &Selection::operationChanged, this, enable);
    enable();
}

void Exporter::exportLoopAsC(bool toClipboard) {
    const Result<std::string> code = cCodeOf(*workspace_.selection().line());
    if (!code) return report(Failed(code.error()), {});
    if (toClipboard) {
        QApplication::clipboard()->setText(qText(*code));
        return report({}, tr("Copied as C"));
    }
    const QString path = askWhereToSave(window_, tr("Export the loop"), suggestedPath("c"), {tr("C (*.c)")});
    if (!path.isEmpty())
        report(saveCCode(*code, pathOf(path), workspace_.outputGuard()),
               tr("Exported %1").arg(QFileInfo(path).fileName()));
}

Result<View*> Exporter::shownView() const {
    if (lessons_.openQuestion() != nullptr)
        return fail(FailureKind::InvalidArgument, "The view is hidden until the lesson's question is answered.");
    if (workspace_.tabs().isCovered())
        return fail(FailureKind::InvalidArgument, "There is nothing to export: choose a line that gives a tensor.");
    return workspace_.tabs().current();
}

Result<QWidget*> Exporter::shownFigure(const QString& panel) const {
    if (QWidget* question = lessons_.openQuestion(); question != nullptr && panel.isEmpty()) return question;
    QWidget* figure = TRY(shownView())->figure();
    return panel.isEmpty() ? figure : panelWithKey(*figure, panel);
}

Status Exporter::writeFigure(const QString& path, const QString& panel, const ExportProgress& progress) {
    const LineResultPtr& line = workspace_.selection().line();
    return exportFigure(*TRY(shownFigure(panel)), line ? ellipsized(qText(line->text), 200) : QString(), path,
                        progress);
}

QString Exporter::suggestedPath(const QString& extension) const {
    const Document& document = workspace_.document();
    const bool isOfSession = extension == "py" || extension == "html";
    const QString stem = extension == "c"           ? "loops"
                         : !isOfSession             ? workspace_.tabs().current()->key()
                         : !document.path().empty() ? qPath(document.path().stem())
                         : extension == "py"        ? "worksheet"
                                                    : "lesson";
    const std::filesystem::path folder = folder_.isEmpty() ? document.worksheet().folder : pathOf(folder_);
    return qPath(absolutePathOf(qPath(folder / pathOf(stem + u'.' + extension))));
}

void Exporter::report(const Status& status, const QString& success) {
    if (status || status.error().kind == FailureKind::Cancelled)
        return workspace_.say(status ? success : qText(status.error().message));
    reportFailure(window_, qText(status.error().message));
}

void Exporter::run(const QString& path, const std::function<Status(const ExportProgress&)>& write) {
    if (path.isEmpty()) return;
    folder_ = QFileInfo(path).path();
    if (!workspace_.succeeded(workspace_.outputGuard().claim(pathOf(path)))) return;
    report(withProgress(write), tr("Exported %1").arg(QFileInfo(path).fileName()));
}

Status Exporter::withProgress(const std::function<Status(const ExportProgress&)>& write) {
    constexpr int kTicks = 1000;
    QProgressDialog dialog(tr("Exporting…"), tr("Cancel"), 0, kTicks, &window_);
    // Events are handled while it waits, and none may change what is being drawn.
    dialog.setWindowModality(Qt::WindowModal);
    dialog.show();
    return write([&](double done) {
        dialog.setValue(static_cast<int>(done * kTicks));
        return !dialog.wasCanceled();
    });
}

void Exporter::exportView(const QString& panel) {
    if (const auto figure = shownFigure(panel); !figure) return report(Failed(figure.error()), {});
    const QString path = askWhereToSave(
        window_, tr("Export the view"), suggestedPath("png").chopped(4) + (panel.isEmpty() ? panel : u'-' + panel),
        {tr("PNG image (*.png)"), tr("SVG drawing (*.svg)"), tr("PDF document (*.pdf)")});
    run(path, [&](const ExportProgress& progress) { return writeFigure(path, panel, progress); });
}

void Exporter::copyView(const QString& panel) {
    const Result<QWidget*> figure = shownFigure(panel);
    if (!figure) return report(Failed(figure.error()), {});
    report(withProgress([&](const ExportProgress& progress) { return copyFigure(**figure, progress); }),
           panel.isEmpty() ? tr("Copied the view") : tr("Copied the panel"));
}

void Exporter::exportWebPage() {
    const QString path =
        askWhereToSave(window_, tr("Export the lesson"), suggestedPath("html"), {tr("Web page (*.html)")});
    workspace_.runner().whenUpToDate([this, path] {
        // Not inside the runner's own call, which would count as a job that the export waits for.
        QTimer::singleShot(0, this, [this, path] {
            QString warning;
            run(path, [&](const ExportProgress& progress) -> Status {
                warning = TRY(exportLesson(workspace_.document(), workspace_.selection().evaluation(), path, progress));
                return {};
            });
            if (!warning.isEmpty()) reportFailure(window_, tr("The lesson was exported. %1").arg(warning));
        });
    });
}

void Exporter::exportSteps() {
    const Result<View*> view = shownView();
    const Result<StepRange> all = view.and_then([](const View* shown) { return StepRange::allOf(*shown); });
    if (!all) return report(Failed(all.error()), {});
    StepRangeForm form(**view, *all, &window_);
    if (form.exec() != QDialog::Accepted) return;
    const QString path =
        askWhereToSave(window_, tr("Export steps"), suggestedPath("gif"), {tr("Animated GIF (*.gif)")});
    run(path, [&](const ExportProgress& progress) { return exportAnimation(**view, form.range(), path, progress); });
}

void Exporter::exportScript(Library library) {
    const QString path = askWhereToSave(window_, tr("Export a script"), suggestedPath("py"), {tr("Python (*.py)")});
    const QString question = tr("%1 already exists. Replace it, if the script needs a data file?");
    if (path.isEmpty() || !mayReplace(window_, qPath(dataFileOf(pathOf(path))), question)) return;
    workspace_.runner().whenUpToDate([this, library, path] {
        saving_.start(
            [evaluation = workspace_.selection().evaluation(), guard = workspace_.outputGuard(), library, path](
                RunControl& control) { return savePythonScript(*evaluation, {library}, pathOf(path), control, guard); },
            [this, path](const Status& status) { report(status, tr("Exported %1").arg(QFileInfo(path).fileName())); });
    });
}

void Exporter::copyCode(Library library, bool isWhole, const QString& dataFile) {
    workspace_.runner().whenUpToDate([this, library, isWhole, dataFile] {
        const EvaluationPtr evaluation = workspace_.selection().evaluation();
        const CodeOptions options{library,
                                  isWhole ? std::nullopt : evaluation->positionOf(workspace_.selection().lineId()),
                                  pathOf(dataFile)};
        copying_.start(
            [evaluation, options, guard = workspace_.outputGuard()](RunControl& control) mutable -> Result<PythonCode> {
                PythonCode code = TRY(pythonCodeOf(*evaluation, options, control));
                if (options.dataFile.empty()) return code;
                TRY(guard.claim(options.dataFile));
                TRY(saveDataOf(code, options.dataFile, control));
                return code;
            },
            [this, library, isWhole, dataFile](const Result<PythonCode>& code) {
                if (code && !code->data.empty() && dataFile.isEmpty()) {
                    const QString path =
                        askWhereToSave(window_, tr("Save the values that are too many for the code"),
                                       suggestedPath("py").chopped(3) + "-data.npz", {tr("NumPy archive (*.npz)")});
                    if (!path.isEmpty()) copyCode(library, isWhole, path);
                    return;
                }
                if (code) QApplication::clipboard()->setText(qText(code->text()));
                report(code.map([](const PythonCode&) {}), tr("Copied as %1").arg(qText(nameOf(library))));
            });
    });
}

}  // namespace stridescope
