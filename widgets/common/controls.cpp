#include "widgets/common/controls.h"

#include <QAction>
#include <QDialog>
#include <QLabel>
#include <QScrollArea>
#include <QStyle>
#include <QToolButton>
#include <array>

namespace stridescope {

void setRole(QWidget* widget, TextRole role) {
    static constexpr std::array kNames{"plain", "heading", "title", "caption", "failure", "code", "panel"};
    widget->setProperty("role", QLatin1String(kNames[static_cast<std::size_t>(role)]));
    if (role == TextRole::Panel) widget->setAttribute(Qt::WA_StyledBackground);
    if (!widget->testAttribute(Qt::WA_WState_Polished)) return;
    widget->style()->unpolish(widget);
    widget->style()->polish(widget);
}

QLabel* makeLabel(const QString& text, TextRole role, QWidget* parent) {
    auto* label = new QLabel(parent);
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    setRole(label, role);
    return label;
}

QLabel* makeParagraph(const QString& accessibleName, TextRole role) {
    QLabel* label = makeLabel({}, role);
    label->setAccessibleName(accessibleName);
    label->setWordWrap(true);
    return label;
}

QToolButton* makeButton(QAction* action, QWidget* parent) {
    const QString name = action->toolTip();
    const QString keys = action->shortcut().toString(QKeySequence::NativeText);
    if (!keys.isEmpty() && !name.contains(u'(')) action->setToolTip(QStringLiteral("%1 (%2)").arg(name, keys));
    auto* button = new QToolButton(parent);
    button->setDefaultAction(action);
    button->setAccessibleName(name);
    button->setFocusPolicy(Qt::TabFocus);
    return button;
}

QScrollArea* makeScroller(QWidget* content) {
    auto* area = new QScrollArea;
    area->setFrameShape(QFrame::NoFrame);
    area->setFocusPolicy(Qt::NoFocus);
    area->setWidgetResizable(true);
    area->setWidget(content);
    return area;
}

QDialogButtonBox* closingButtons(QDialog& dialog, QDialogButtonBox::StandardButtons which) {
    auto* buttons = new QDialogButtonBox(which);
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    return buttons;
}

QString plainToolTip(const QString& text) {
    if (text.isEmpty()) return {};
    return QStringLiteral("<p style='white-space:pre-wrap'>%1</p>").arg(text.toHtmlEscaped());
}

}  // namespace stridescope
