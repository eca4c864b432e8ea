#pragma once

#include <QString>

class QAction;
class QLabel;
class QToolButton;
class QWidget;

/// Qt's own widgets in the theme's dress. The style sheet sets their font's size, so use a role and not `setFont`.
namespace stridescope {

enum class TextRole { Plain, Heading, Title, Caption, Failure, Code, Panel };

void setRole(QWidget* widget, TextRole role);

/// It never reads its text as HTML.
QLabel* makeLabel(const QString& text = {}, TextRole role = TextRole::Plain, QWidget* parent = nullptr);

/// Shows the action's icon text, and names its shortcut in the tooltip.
QToolButton* makeButton(QAction* action, QWidget* parent = nullptr);

/// Any text as a tooltip that shows exactly that text.
QString plainToolTip(const QString& text);

}  // namespace stridescope
