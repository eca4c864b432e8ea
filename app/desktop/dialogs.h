#pragma once

#include <QMessageBox>

#include "engine/worksheet/settings.h"

/// The window's small dialogs. Each returns when it is closed, and shows what it is given as plain text.
namespace stridescope {

void tellFailure(QWidget& parent, const QString& message);

QMessageBox::StandardButton ask(QWidget& parent, const QString& question, QMessageBox::StandardButtons answers);

/// Empty if cancelled. A filter is "Title (*.extension)"; a name without an extension gets that of the chosen one.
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
