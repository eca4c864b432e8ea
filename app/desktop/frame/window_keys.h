#pragma once

#include <QWidget>

namespace stridescope {

/// Keeps the window's shortcuts of Ctrl and a letter working while a field has the focus. Under X11, Qt's fields would
/// take Ctrl+E and Ctrl+D for editing. They keep the keys of the clipboard, of Undo and of Select all.
class WindowKeys : public QObject {
public:
    explicit WindowKeys(QWidget& window);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
};

}  // namespace stridescope
