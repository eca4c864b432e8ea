#pragma once

#include <QMessageBox>
#include <QTemporaryDir>
#include <QTest>
#include <QTimer>
#include <QUrl>
#include <deque>

#include "app/desktop/main_window.h"

namespace stridescope::testing {

/// The real window, worked with clicks and keys. Each step returns once all that it started is computed.
class WindowDriver {
public:
    explicit WindowDriver(const QStringList& lines = {}, QSize size = {1440, 900});
    ~WindowDriver();

    MainWindow& window() { return window_; }
    Selection& selection() { return window_.workspace().selection(); }
    Document& document() { return window_.workspace().document(); }
    Runner& runner() { return window_.workspace().runner(); }
    ViewTabs& tabs() { return window_.workspace().tabs(); }
    CardList& cards() { return window_.workspace().worksheet().list(); }
    QStringList lines();
    /// What the card of a line says. Lines count from 1.
    LineSummary summary(int line);
    /// What the notice bar of this name says; empty while it is hidden.
    QString notice(const QString& name);
    /// From 1, or 0 for none.
    int chosenLine();

    void settle();
    /// To whatever has the focus. `keys` is written as in a menu: "Ctrl+Z".
    void press(const QString& keys);
    void type(const QString& text);
    /// Types it into the editor for a new line, and presses Enter.
    void addLine(const QString& text);
    void clickLine(int line);
    void clickTab(const QString& key);
    /// A button by its text, in the dialog that is open or else in the window.
    void clickButton(const QString& text);
    /// A menu entry by its text, without "&" and "…".
    void trigger(const QString& text);
    void drop(const QUrl& url);
    void drop(const QString& path) { drop(QUrl::fromLocalFile(path)); }
    /// A visible widget by its accessible name, in the dialog that is open or else in the window.
    template <typename T = QWidget>
    T* find(const QString& accessibleName) {
        for (QWidget* widget : widgetsInFront()) {
            auto* found = dynamic_cast<T*>(widget);
            if (found && widget->accessibleName() == accessibleName) return found;
        }
        qFatal("No widget is called %s", qPrintable(accessibleName));
    }

    /// These say beforehand what to do with the next dialogs that block, in order.
    void expectDialog(std::function<void(QDialog&)> handle);
    void expectQuestion(QMessageBox::StandardButton answer);
    void expectFileDialog(const QString& path);
    /// The button of a message box, by its text.
    void expectAnswer(const QString& text);
    /// Leaves them to the driver of another window.
    void ignoreDialogs() { watch_.stop(); }
    bool hasMetEveryDialog() const { return handlers_.empty(); }
    /// The texts of the message boxes so far. One that was not expected is closed.
    const QStringList& messages() const { return messages_; }

    /// In a scratch folder.
    QString pathOf(const QString& name) const { return folder_.filePath(name); }
    /// Saves there the tensors that these lines bind, and returns the path.
    QString writeTensors(const QString& name, const std::vector<std::string>& lines) const;
    QString writeFile(const QString& name, const QByteArray& content) const;

private:
    QWidget* front();
    QList<QWidget*> widgetsInFront();
    void meetDialog();

    QTemporaryDir folder_;
    MainWindow window_;
    std::deque<std::function<void(QDialog&)>> handlers_;
    QStringList messages_;
    bool isInDialog_ = false;
    QTimer watch_;
};

/// Empty if it cannot be read.
QByteArray contentOfFile(const QString& path);

/// Presses at one point of a widget, moves to another and lets go.
void drag(QWidget& widget, const QPoint& from, const QPoint& to);

}  // namespace stridescope::testing
