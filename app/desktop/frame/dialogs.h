#pragma once

#include <QMessageBox>

#include "engine/execution/run_control.h"
#include "engine/functions/settings.h"

/// The window's small dialogs. Each returns when it is closed, and shows what it is given as plain text.
namespace stridescope {

void reportFailure(QWidget& parent, const QString& message);

QMessageBox::StandardButton ask(QWidget& parent, const QString& question, QMessageBox::StandardButtons answers);

/// Asks with these buttons and Cancel, and returns the position of the chosen one. Enter chooses the first.
std::optional<int> askWhich(QWidget& parent, const QString& question, const QString& details,
                            const QStringList& answers);

/// Runs the work off the GUI thread and waits for it, so it may refer to the caller's variables. Meanwhile the window
/// takes no input; if it lasts, a dialog shows the progress and offers Cancel.
Status runWithProgress(QWidget& parent, const QString& activity, const std::function<Status(RunControl&)>& work);

/// Returns true if there is no such file, and else asks. The question has %1 for the file's name.
bool mayReplace(QWidget& parent, const QString& path, const QString& question);

/// Asks for a file to write, and whether to replace it if it exists. Returns an empty path after a cancel. A filter is
/// "Title (*.extension)"; a name that fits none gets the chosen one's extension.
QString askWhereToSave(QWidget& parent, const QString& title, const QString& suggestion, const QStringList& filters);

std::optional<Settings> askForSettings(QWidget& parent, Settings settings);

struct ShortcutGroup {
    QString title;
    QList<QAction*> actions;
};

/// Lists the actions that have keys, with those of their submenus.
void showShortcuts(QWidget& parent, const std::vector<ShortcutGroup>& groups);

void showAbout(QWidget& parent);

}  // namespace stridescope
