#pragma once

#include <QDialogButtonBox>

class QAction;
class QDialog;
class QLabel;
class QScrollArea;
class QToolButton;

/// Qt's own widgets, styled by the theme. The style sheet sets their font's size, so use a role and not `setFont`.
namespace stridescope {

enum class TextRole { Plain, Heading, Title, Caption, Failure, Code, Panel };

void setRole(QWidget* widget, TextRole role);

/// Makes a label that never reads its text as HTML.
QLabel* makeLabel(const QString& text = {}, TextRole role = TextRole::Plain, QWidget* parent = nullptr);
/// Makes an empty label like that, which wraps its text.
QLabel* makeParagraph(const QString& accessibleName, TextRole role = TextRole::Plain);

/// Makes a button that shows the action's icon text, and names its shortcut in the tooltip.
QToolButton* makeButton(QAction* action, QWidget* parent = nullptr);

/// Makes a frameless area that fills itself with the content, and scrolls it where it does not fit.
QScrollArea* makeScroller(QWidget* content);

/// Makes a row of buttons that accept or reject the dialog.
QDialogButtonBox* closingButtons(QDialog& dialog, QDialogButtonBox::StandardButtons which);

/// Escapes a text, so that a tooltip shows it literally.
QString plainToolTip(const QString& text);

}  // namespace stridescope
