#pragma once

#include <QMessageBox>

#include "engine/execution/run_control.h"
#include "engine/functions/settings.h"

/// The window's small dialogs. Each returns when it is closed, and shows what it is given as plain text.
namespace stridescope {

void reportFailure(QWidget& parent, const QString& message);

QMessageBox::StandardButton ask(QWidget& parent, const QString& question, QMessageBox::StandardButtons answers);

/// The position of the answer that was chosen; empty for Cancel. Enter chooses the first.
std::optional<int> askWhich(QWidget& parent, const QString& question, const QString& details,
                            const QStringList& answers);

/// Runs it off the GUI thread, and returns only when it has ended, so it may refer to the caller's variables. Meanwhile
/// the window takes no input; if it lasts, a dialog shows the progress and offers Cancel.
Status runWithProgress(QWidget& parent, const QString& activity, const std::function<Status(RunControl&)>& work);

/// Empty if cancelled. A filter is "Title (*.extension)"; a name that fits none gets the chosen one's extension.
QString askWhereToSave(QWidget& parent, const QString& title, const QString& suggestion, const QStringList& filters);

/// Empty if cancelled.
std::optional<Settings> askForSettings(QWidget& parent, Settings settings);

struct ShortcutGroup {
    QString title;
    QList<QAction*> actions;
};

/// Lists those actions that have keys, and those of their submenus.
void showShortcuts(QWidget& parent, const std::vector<ShortcutGroup>& groups);

void showAbout(QWidget& parent);

}  // namespace stridescope
