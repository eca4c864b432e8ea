#pragma once

#include <QAbstractButton>
#include <QVariant>

namespace stridescope {

/// Keeps a part of a view's figure out of its exports. Buttons are left out anyway.
inline void markAsControl(QWidget* widget) {
    widget->setProperty("isControl", true);
}

inline bool isControl(const QWidget* widget) {
    return widget->property("isControl").toBool() || qobject_cast<const QAbstractButton*>(widget) != nullptr;
}

}  // namespace stridescope
