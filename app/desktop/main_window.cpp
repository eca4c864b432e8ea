#include "app/desktop/main_window.h"

#include <QCloseEvent>
#include <QDockWidget>
#include <QLabel>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>
#include <QToolBar>
#include <QVBoxLayout>

#include "app/desktop/activity_bar.h"
#include "app/desktop/dialogs.h"
#include "app/desktop/forms/line_form.h"
#include "app/desktop/input_check.h"
#include "app/desktop/matrix_paste.h"
#include "app/desktop/notice_bar.h"
#include "app/desktop/recent_files.h"
#include "app/desktop/view_tabs.h"
#include "widgets/common/controls.h"
#include "widgets/common/job_failures.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/worksheet/worksheet_panel.h"

namespace stridescope {
namespace {

QStringList droppedFiles(const QMimeData& data) {
    QStringList paths;
    for (const QUrl& url : data.urls()) {
        if (url.isLocalFile()) paths << url.toLocalFile();
    }
    return paths;
}

}  // namespace

MainWindow::MainWindow(Appearance appearance) : appearance_(appearance) {
    setWindowIcon(QIcon(":/icons/stridescope.png"));
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    // The frame's size is not known until the window is shown.
    constexpr QSize kRoomForFrame(8, 40);
    resize(QSize(1440, 900).boundedTo(screen()->availableSize() - kRoomForFrame));

    auto* inspectors = new QStackedWidget;
    setRole(inspectors, TextRole::Panel);
    inspectors->setMinimumWidth(180);
    worksheet_ = new WorksheetPanel(document_.lines(), selection_);
    tabs_ = new ViewTabs(selection_, *inspectors);
    auto* middle = new QStackedWidget;
    middle->addWidget(tabs_);
    setCentralWidget(withNoticeBars(middle));
    worksheetDock_ = addDock("worksheetDock", tr("Worksheet"), worksheet_, Qt::LeftDockWidgetArea);
    inspectorDock_ = addDock("inspectorDock", tr("Inspector"), inspectors, Qt::RightDockWidgetArea);
    addFileTools();
    lessons_ = std::make_unique<LessonPlayer>(*this, *middle, *worksheetDock_, *inspectorDock_);
    addMenus();
    connectEditing();

    const auto tell = [this](const QString& message) { reportFailure(*this, message); };
    connect(&runner_, &Runner::failed, this, tell, Qt::QueuedConnection);
    connect(&runner_, &Runner::progressed, this, [this] { worksheet_->list().setComputing(runner_.computing()); });
    connect(&tensorFiles_, &TensorFiles::failed, this, tell);
    connect(&tensorFiles_, &TensorFiles::opened, this, [this](const QString& path) {
        recent::add(path);
        tabs_->showView("values");
    });
    connect(&tensorFiles_, &TensorFiles::saved, this,
            [this](const QString& path) { say(tr("Saved %1").arg(QFileInfo(path).fileName())); });
    connect(&document_, &Document::pathChanged, this, &MainWindow::followUnsavedWork);
    connect(&document_.undoStack(), &QUndoStack::cleanChanged, this, &MainWindow::followUnsavedWork);
    connect(&document_.undoStack(), &QUndoStack::indexChanged, this, &MainWindow::followUnsavedWork);
    connect(worksheet_, &WorksheetPanel::draftChanged, this, &MainWindow::followUnsavedWork);
    followUnsavedWork();
    worksheet_->list().setFocus();
}

MainWindow::~MainWindow() {
    hide();
    // The widgets refer to the members, which would otherwise go first.
    document_.undoStack().disconnect(this);
    worksheet_->disconnect();
    lessons_.reset();
    delete inputCheck_;
    delete tabs_;
    qDeleteAll(findChildren<QDialog*>(Qt::FindDirectChildrenOnly));
    qDeleteAll(findChildren<QDockWidget*>(Qt::FindDirectChildrenOnly));
}

QDockWidget* MainWindow::addDock(const QString& name, const QString& title, QWidget* content, Qt::DockWidgetArea area) {
    auto* dock = new QDockWidget(title, this);
    dock->setObjectName(name);
    dock->setFeatures(QDockWidget::DockWidgetMovable | QDockWidget::DockWidgetClosable);
    QLabel* heading = makeLabel(title);
    heading->setObjectName("dockTitle");
    dock->setTitleBarWidget(heading);
    dock->setWidget(content);
    addDockWidget(area, dock);
    return dock;
}

QWidget* MainWindow::withNoticeBars(QWidget* content) {
    recoveryBar_ = new NoticeBar(tr("Unsaved work"), NoticeBar::Tone::Offer);
    auto* troubleBar = new NoticeBar(tr("Trouble"), NoticeBar::Tone::Warning);
    connect(&autosave_, &Autosave::failed, troubleBar, [troubleBar](const QString& message) {
        troubleBar->present(tr("No copy of your unsaved work can be kept, so save it. %1").arg(message));
    });
    connect(&JobFailures::instance(), &JobFailures::failed, troubleBar, [troubleBar](const QString& message) {
        troubleBar->present(tr("%1 Some of what is shown is incomplete. Your lines are not affected.").arg(message));
    });
    auto* inputBar = new NoticeBar(tr("Data files"), NoticeBar::Tone::Warning);
    inputCheck_ = new InputCheck(document_, selection_, runner_, tabs_->compareView(), *inputBar);
    connect(inputCheck_, &InputCheck::marksChanged, &worksheet_->list(), &CardList::setMarks);
    connect(inputCheck_, &InputCheck::noticed, this, &MainWindow::say);

    auto* whole = new QWidget;
    auto* column = new QVBoxLayout(whole);
    column->setContentsMargins({});
    column->setSpacing(0);
    for (NoticeBar* bar : {recoveryBar_, troubleBar, inputBar}) column->addWidget(bar);
    column->addWidget(content, 1);
    return whole;
}

void MainWindow::connectEditing() {
    connect(&document_, &Document::worksheetChanged, &worksheet_->list(), &CardList::refresh);
    connect(
        worksheet_, &WorksheetPanel::replaceRequested, this,
        [this](std::size_t position, std::size_t count, const QString& text) { replaceLines(position, count, text); });
    connect(worksheet_, &WorksheetPanel::cellsPasted, matrixPaste_, &MatrixPaste::paste);
    connect(worksheet_, &WorksheetPanel::moveRequested, &document_, &Document::move);
    connect(worksheet_, &WorksheetPanel::rerunRequested, &runner_, &Runner::rerun);
    for (const View* view : tabs_->views()) {
        connect(view, &View::lineRequested, this, &MainWindow::addLines);
        connect(view, &View::rewriteRequested, this, &MainWindow::rewriteLine);
        connect(view, &View::settingsRequested, &document_, &Document::setSettings);
        connect(view, &View::rerunRequested, &runner_, &Runner::rerun);
    }
}

void MainWindow::replaceLines(std::size_t position, std::size_t count, const QString& text, int mergeKey) {
    const Status replaced = document_.replace(position, count, text.toStdString(), mergeKey);
    if (!replaced) reportFailure(*this, qText(replaced.error().message));
}

void MainWindow::rewriteLine(LineId line, const QString& text, int mergeKey) {
    if (const auto position = document_.positionOf(line)) replaceLines(*position, 1, text, mergeKey);
}

FormContext MainWindow::formContext() {
    return {document_.worksheet(), runner_.snapshot(), selection_.evaluation(), selection_.lineId(), this};
}

void MainWindow::openForm(LineForm* form) {
    connect(form, &QDialog::accepted, this, [this, form] { addLines(form->line()); });
    form->setAttribute(Qt::WA_DeleteOnClose);
    form->open();
}

void MainWindow::addLines(const QString& text, LineId after) {
    const std::optional<std::size_t> position = document_.positionOf(after);
    replaceLines(position ? *position + 1 : document_.lines().size(), 0, text);
}

void MainWindow::say(const QString& message) {
    activity_->say(message);
}

void MainWindow::followUnsavedWork() {
    const std::filesystem::path& file = document_.path().empty() ? pack_ : document_.path();
    QString name = file.empty() ? tr("Untitled") : qPath(file.filename());
    setWindowTitle(name.replace("[*]", "[*][*]") + "[*]");
    setWindowModified(document_.isModified() || worksheet_->hasDraft());
    autosave_.follow(isWindowModified());
}

void MainWindow::resetDocks() {
    hasDockSizes_ = true;
    const int left = std::min(theme().px(330), width() * 23 / 100);
    const int right = std::min(theme().px(300), width() * 21 / 100);
    resizeDocks({worksheetDock_, inspectorDock_}, {left, right}, Qt::Horizontal);
    lessons_->fitDock();
}

void MainWindow::restoreLayout() {
    const QSettings settings;
    restoreGeometry(settings.value("geometry").toByteArray());
    hasDockSizes_ = restoreState(settings.value("docks").toByteArray());
    filesDock_->hide();
    lessons_->fitDock();
}

void MainWindow::setAppearance(const Appearance& appearance) {
    const bool wasPresenting = std::exchange(appearance_, appearance).isPresenting;
    appearance_.apply(size(), lessons_->isOn());
    if (appearance_.isPresenting && !wasPresenting) arrangeForPresenting();
    if (wasPresenting && !appearance_.isPresenting) restoreState(std::exchange(layoutBeforePresenting_, {}));
    lessons_->fitDock();
}

void MainWindow::fitScale() {
    if (theme().scale == appearance_.scaleFor(size(), lessons_->isOn())) return;
    appearance_.apply(size(), lessons_->isOn());
    resetDocks();
}

void MainWindow::arrangeForPresenting() {
    if (layoutBeforePresenting_.isEmpty()) layoutBeforePresenting_ = saveState();
    fitScale();
    inspectorDock_->setVisible(width() >= theme().px(kRoomyWindow.width()));
    findChild<QToolBar*>("toolBar")->setVisible(height() >= theme().px(kRoomyWindow.height()));
    resetDocks();
}

bool MainWindow::event(QEvent* event) {
    if (event->type() == QEvent::Show && !hasDockSizes_) resetDocks();
    if ((event->type() == QEvent::Show || event->type() == QEvent::Resize) && appearance_.isPresenting) {
        QTimer::singleShot(0, this, [this] {
            if (appearance_.isPresenting) arrangeForPresenting();
        });
    }
    if (event->type() == QEvent::Resize && lessons_ && lessons_->isOn())
        QTimer::singleShot(0, this, &MainWindow::fitScale);
    if (event->type() == QEvent::ThemeChange && appearance_.choice == ThemeChoice::System) {
        QTimer::singleShot(0, this, [this] { appearance_.apply(size(), lessons_->isOn()); });
    }
    return QMainWindow::event(event);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    const bool mayInterrupt =
        !tensorFiles_.isSaving() || ask(*this, tr("A tensor is still being saved. Close without that file?"),
                                        QMessageBox::Close | QMessageBox::Cancel) == QMessageBox::Close;
    if (!mayInterrupt || !mayDiscard()) return event->ignore();
    autosave_.stop();
    lessons_->leave();
    QSettings settings;
    settings.setValue("geometry", saveGeometry());
    settings.setValue("docks", appearance_.isPresenting ? layoutBeforePresenting_ : saveState());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!droppedFiles(*event->mimeData()).isEmpty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->acceptProposedAction();
    // A question must not hold up the program that the files came from.
    QTimer::singleShot(0, this, [this, paths = droppedFiles(*event->mimeData())] {
        for (const QString& path : paths) open(path);
    });
}

}  // namespace stridescope
