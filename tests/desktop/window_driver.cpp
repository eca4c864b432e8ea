#include "tests/desktop/window_driver.h"

#include <QAbstractButton>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenuBar>
#include <QMimeData>
#include <QScopedValueRollback>
#include <QSettings>
#include <QTabBar>

#include "tests/support/sheet.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope::testing {
namespace {

QString bareText(QString text) {
    return text.remove(u'&').remove(u'…');
}

QAction* menuEntry(const QList<QAction*>& actions, const QString& text) {
    for (QAction* action : actions) {
        QMenu* menu = action->menu();
        if (!menu && bareText(action->text()) == text) return action;
        if (!menu) continue;
        Q_EMIT menu->aboutToShow();
        if (QAction* found = menuEntry(menu->actions(), text)) return found;
    }
    return nullptr;
}

}  // namespace

WindowDriver::WindowDriver(const QStringList& lines, QSize size) {
    Session session;
    session.worksheet.folder = stridescope::pathOf(folder_.path());
    for (const QString& line : lines) session.worksheet.lines.push_back({0, line.toStdString()});
    window_.sessions().show(std::move(session));
    window_.resize(size);
    window_.show();
    QObject::connect(&watch_, &QTimer::timeout, [this] { meetDialog(); });
    watch_.start(5);
    settle();
}

WindowDriver::~WindowDriver() {
    QSettings().clear();
    if (theme().isDark || theme().scale != 1) setTheme(false);
}

QStringList WindowDriver::lines() {
    QStringList texts;
    for (const Line& line : window_.workspace().document().lines()) texts << qText(line.text);
    return texts;
}

LineSummary WindowDriver::summary(int line) {
    return cards().card(line - 1).summary();
}

QString WindowDriver::notice(const QString& name) {
    settle();
    for (const QLabel* label : window_.findChildren<QLabel*>()) {
        if (label->accessibleName() == name && label->isVisible()) return label->text();
    }
    return {};
}

int WindowDriver::chosenLine() {
    const std::optional<std::size_t> position = cards().chosenPosition();
    return position ? static_cast<int>(*position) + 1 : 0;
}

QWidget* WindowDriver::front() {
    return QApplication::activeModalWidget() ? QApplication::activeModalWidget() : &window_;
}

QList<QWidget*> WindowDriver::widgetsInFront() {
    QList<QWidget*> widgets = front()->findChildren<QWidget*>();
    widgets.removeIf([](const QWidget* widget) { return !widget->isVisible(); });
    return widgets;
}

void WindowDriver::settle() {
    // The job that opened a dialog ends only after it.
    if (isInDialog_) return;
    if (!waitForJobs(std::chrono::seconds(60))) qFatal("A job never ended");
    // There is no window manager to hand the focus on.
    if (!front()->isActiveWindow()) {
        front()->activateWindow();
        if (!QTest::qWaitForWindowActive(front())) qFatal("The window never became active");
    }
}

void WindowDriver::press(const QString& keys) {
    QTest::keySequence(front()->focusWidget() ? front()->focusWidget() : front(), QKeySequence(keys));
    settle();
}

void WindowDriver::type(const QString& text) {
    QTest::keyClicks(front()->focusWidget(), text);
    settle();
}

void WindowDriver::addLine(const QString& text) {
    press("Ctrl+L");
    type(text);
    press("Return");
}

void WindowDriver::clickLine(int line) {
    cards().scrollTo(line - 1);
    QTest::mouseClick(cards().viewport(), Qt::LeftButton, {}, cards().cardRect(line - 1).topLeft() + QPoint(30, 12));
    settle();
}

void WindowDriver::clickTab(const QString& key) {
    const std::vector<View*>& views = window_.workspace().tabs().views();
    const auto tab = static_cast<int>(std::ranges::find(views, key, &View::key) - views.begin());
    if (tab == std::ssize(views)) qFatal("No tab is called %s", qPrintable(key));
    auto* bar = find<QTabBar>("Views");
    QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(tab).center());
    settle();
}

void WindowDriver::clickButton(const QString& text) {
    for (QWidget* widget : widgetsInFront()) {
        auto* button = qobject_cast<QAbstractButton*>(widget);
        if (!button || bareText(button->text()) != text) continue;
        QTest::mouseClick(button, Qt::LeftButton);
        return settle();
    }
    qFatal("No button says %s", qPrintable(text));
}

void WindowDriver::trigger(const QString& text) {
    QAction* action = menuEntry(window_.menuBar()->actions(), text);
    if (!action) qFatal("No menu has %s", qPrintable(text));
    action->trigger();
    settle();
}

void WindowDriver::drop(const QUrl& url) {
    QMimeData data;
    data.setUrls({url});
    const QPoint point = window_.rect().center();
    QDragEnterEvent enter(point, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent release(point, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(window_.windowHandle(), &enter);
    QApplication::sendEvent(window_.windowHandle(), &release);
    settle();
}

void WindowDriver::expectDialog(std::function<void(QDialog&)> handle) {
    handlers_.push_back(std::move(handle));
}

void WindowDriver::expectQuestion(QMessageBox::StandardButton answer) {
    expectDialog([answer](QDialog& dialog) {
        QTest::mouseClick(dynamic_cast<QMessageBox&>(dialog).button(answer), Qt::LeftButton);
    });
}

void WindowDriver::expectAnswer(const QString& text) {
    expectDialog([this, text](QDialog&) { clickButton(text); });
}

void WindowDriver::expectFileDialog(const QString& path) {
    expectDialog([path](QDialog& dialog) {
        dialog.findChild<QLineEdit*>("fileNameEdit")->setText(path);
        dialog.accept();
    });
}

void WindowDriver::meetDialog() {
    auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
    const auto* box = qobject_cast<QMessageBox*>(dialog);
    // That of long work ends by itself.
    if (dialog && dialog->objectName() == "progress") return;
    if (box) messages_ << box->text();
    if (!dialog || (handlers_.empty() && !box)) return;
    if (!handlers_.empty()) {
        const QScopedValueRollback inDialog(isInDialog_, true);
        const auto handle = std::move(handlers_.front());
        handlers_.pop_front();
        handle(*dialog);
    }
    if (dialog->isVisible()) dialog->close();
}

QString WindowDriver::writeTensors(const QString& name, const std::vector<std::string>& lines) const {
    const Sheet sheet(lines);
    RunControl control;
    std::vector<io::NamedTensor> tensors;
    for (const LineResultPtr& line : sheet.evaluation().lines()) {
        tensors.push_back({line->names.at(0), hold(*line->tensor(), control).value()});
    }
    QDir().mkpath(QFileInfo(pathOf(name)).path());
    if (!io::saveTensors(stridescope::pathOf(pathOf(name)), tensors, control))
        qFatal("Cannot write %s", qPrintable(name));
    return pathOf(name);
}

QString WindowDriver::writeFile(const QString& name, const QByteArray& content) const {
    QFile file(pathOf(name));
    if (!file.open(QIODevice::WriteOnly) || file.write(content) < 0) qFatal("Cannot write %s", qPrintable(name));
    return pathOf(name);
}

QByteArray contentOfFile(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

void drag(QWidget& widget, const QPoint& from, const QPoint& to) {
    QTest::mousePress(&widget, Qt::LeftButton, {}, from);
    for (const QPoint& point : {(from + to) / 2, to}) {
        QMouseEvent move(QEvent::MouseMove, point, widget.mapToGlobal(point), Qt::NoButton, Qt::LeftButton, {});
        QApplication::sendEvent(&widget, &move);
    }
    QTest::mouseRelease(&widget, Qt::LeftButton, {}, to);
}

}  // namespace stridescope::testing
