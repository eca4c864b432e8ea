#include "app/desktop/frame/window_keys.h"

#include <QApplication>
#include <QKeyEvent>

namespace stridescope {

WindowKeys::WindowKeys(QWidget& window) {
    connect(qApp, &QApplication::focusChanged, this, [this, &window](QWidget* /*old*/, QWidget* now) {
        if (now && now->window() == &window) now->installEventFilter(this);
    });
}

// An override that nobody accepts lets the shortcut fire. Where there is none, the field still gets the key.
bool WindowKeys::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() != QEvent::ShortcutOverride) return false;
    const auto& press = *static_cast<QKeyEvent*>(event);
    const int key = press.key();
    return press.modifiers() == Qt::ControlModifier && key >= Qt::Key_A && key <= Qt::Key_Z &&
           !QStringLiteral("ACVXYZ").contains(QChar(key));
}

}  // namespace stridescope
