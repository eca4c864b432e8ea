#include "widgets/export/panels.h"

#include <QAbstractSpinBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>

#include "widgets/common/figure_controls.h"
#include "widgets/common/span_line.h"
#include "widgets/common/transport_bar.h"

namespace stridescope {
namespace {

template <typename... Kinds>
bool isAnyOf(const QWidget* widget) {
    return ((dynamic_cast<const Kinds*>(widget) != nullptr) || ...);
}

QWidgetList namedDrawingsIn(const QWidget& parent, bool alsoHidden) {
    QWidgetList drawings;
    for (QWidget* child : parent.findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
        if ((child->isHidden() && !alsoHidden) || child->isWindow() || isControl(child) ||
            isAnyOf<QAbstractSpinBox, QComboBox, QLabel, QLineEdit, SpanLine, TransportBar>(child))
            continue;
        drawings << (child->accessibleName().isEmpty() ? namedDrawingsIn(*child, alsoHidden) : QWidgetList{child});
    }
    return drawings;
}

}  // namespace

std::vector<Panel> panelsOf(const QWidget& figure, bool alsoHidden) {
    QWidgetList drawings = namedDrawingsIn(figure, alsoHidden);
    std::ranges::stable_sort(drawings, {}, [&](const QWidget* each) { return each->mapTo(&figure, QPoint()).y(); });
    std::vector<Panel> panels;
    QHash<QString, int> counts;
    for (QWidget* drawing : drawings) {
        const QString name = drawing->accessibleName();
        const int number = ++counts[name];
        panels.push_back({drawing, number == 1 ? name : name + u' ' + QString::number(number)});
    }
    return panels;
}

Result<QWidget*> panelWithKey(const QWidget& figure, const QString& key) {
    QStringList keys;
    for (const Panel& panel : panelsOf(figure)) {
        if (keys.emplace_back(panel.key()) == key) return panel.widget;
    }
    return fail(FailureKind::InvalidArgument, "The view shows no panel '{}'. It has {}.", key.toStdString(),
                keys.isEmpty() ? "none" : keys.join(", ").toStdString());
}

}  // namespace stridescope
