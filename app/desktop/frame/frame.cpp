#include "app/desktop/frame/frame.h"

#include <QEvent>
#include <QLabel>
#include <QSettings>
#include <QTimer>
#include <QVBoxLayout>

#include "widgets/common/controls.h"
#include "widgets/common/theme.h"

namespace stridescope {

Frame::Frame(QMainWindow& window, QWidget& tabs, QWidget& worksheet, QWidget& inspector, Appearance appearance)
    : window_(window), appearance_(appearance) {
    window.setCentralWidget(new QWidget);
    auto* column = new QVBoxLayout(window.centralWidget());
    column->setContentsMargins({});
    column->setSpacing(0);
    for (NoticeBar* bar : {recoveryBar_, troubleBar_, dataBar_}) column->addWidget(bar);
    column->addWidget(middle_, 1);
    middle_->addWidget(&tabs);
    worksheetDock_->setWidget(&worksheet);
    inspectorDock_->setWidget(&inspector);
    setRole(&inspector, TextRole::Panel);
    inspector.setMinimumWidth(180);
    filesDock_->hide();
    toolBar_->setObjectName("toolBar");
    toolBar_->setMovable(false);
    window.installEventFilter(this);
}

QDockWidget* Frame::addDock(const QString& name, const QString& title, Qt::DockWidgetArea area) {
    auto* dock = new QDockWidget(title, &window_);
    dock->setObjectName(name);
    dock->setFeatures(QDockWidget::DockWidgetMovable | QDockWidget::DockWidgetClosable);
    // The file browser at the bottom has a heading of its own.
    dock->setTitleBarWidget(area == Qt::BottomDockWidgetArea ? new QWidget : makeLabel(title));
    if (area != Qt::BottomDockWidgetArea) dock->titleBarWidget()->setObjectName("dockTitle");
    // Qt would hand the keys of a dock that is put away to the next field, which would swallow the view's own.
    connect(dock, &QDockWidget::visibilityChanged, this, [this, dock] {
        if (dock->isHidden() && dock->isAncestorOf(window_.focusWidget())) window_.centralWidget()->setFocus();
    });
    window_.addDockWidget(area, dock);
    return dock;
}

void Frame::setWorksheetFolded(bool isFolded) {
    if (isFolded == wasWorksheetShown_.has_value()) return;
    if (isFolded) {
        wasWorksheetShown_ = !worksheetDock_->isHidden();
        // Before the window is shown, the dock does not signal that it goes.
        if (worksheetDock_->isAncestorOf(window_.focusWidget())) window_.centralWidget()->setFocus();
        worksheetDock_->hide();
    } else if (*std::exchange(wasWorksheetShown_, std::nullopt)) {
        worksheetDock_->show();
    }
}

void Frame::resetDocks() {
    window_.addDockWidget(Qt::LeftDockWidgetArea, worksheetDock_);
    window_.addDockWidget(Qt::RightDockWidgetArea, inspectorDock_);
    worksheetDock_->show();
    inspectorDock_->show();
    sizeDocks();
}

void Frame::sizeDocks() {
    hasDockSizes_ = true;
    const int left = std::min(theme().px(330), window_.width() * 23 / 100);
    const int right = std::min(theme().px(300), window_.width() * 21 / 100);
    window_.resizeDocks({worksheetDock_, inspectorDock_}, {left, right}, Qt::Horizontal);
    Q_EMIT docksArranged();
}

void Frame::remember() const {
    QSettings settings;
    settings.setValue("geometry", window_.saveGeometry());
    settings.setValue("docks", appearance_.isPresenting ? stateBeforePresenting_ : window_.saveState());
}

void Frame::restore() {
    const QSettings settings;
    window_.restoreGeometry(settings.value("geometry").toByteArray());
    hasDockSizes_ = window_.restoreState(settings.value("docks").toByteArray());
    filesDock_->hide();
    Q_EMIT docksArranged();
}

void Frame::setAppearance(const Appearance& appearance) {
    const bool wasPresenting = std::exchange(appearance_, appearance).isPresenting;
    appearance_.apply(window_.size(), hasLesson_);
    if (!wasPresenting) arrangeForPresenting();
    if (wasPresenting && !appearance_.isPresenting) window_.restoreState(std::exchange(stateBeforePresenting_, {}));
    Q_EMIT docksArranged();
}

void Frame::setHasLesson(bool hasLesson) {
    hasLesson_ = hasLesson;
    // Later, since another lesson may begin at once.
    QTimer::singleShot(0, this, &Frame::fitScale);
}

void Frame::fitScale() {
    if (theme().scale == appearance_.scaleFor(window_.size(), hasLesson_)) return;
    appearance_.apply(window_.size(), hasLesson_);
    sizeDocks();
}

/// Hides the Inspector and the tool bar where large type leaves the view too little room.
void Frame::arrangeForPresenting() {
    if (!appearance_.isPresenting) return;
    if (stateBeforePresenting_.isEmpty()) stateBeforePresenting_ = window_.saveState();
    fitScale();
    inspectorDock_->setVisible(window_.width() >= theme().px(kRoomyWindow.width()));
    toolBar_->setVisible(window_.height() >= theme().px(kRoomyWindow.height()));
    sizeDocks();
}

bool Frame::eventFilter(QObject* /*watched*/, QEvent* event) {
    const QEvent::Type type = event->type();
    if (type == QEvent::Show && !hasDockSizes_) sizeDocks();
    if ((type == QEvent::Show || type == QEvent::Resize) && appearance_.isPresenting)
        QTimer::singleShot(0, this, &Frame::arrangeForPresenting);
    if (type == QEvent::Resize && hasLesson_) QTimer::singleShot(0, this, &Frame::fitScale);
    if (type == QEvent::ThemeChange && appearance_.choice == ThemeChoice::System)
        QTimer::singleShot(0, this, [this] { appearance_.apply(window_.size(), hasLesson_); });
    return false;
}

}  // namespace stridescope
