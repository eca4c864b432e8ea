#include "widgets/compare/drift_banner.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {

DriftBanner::DriftBanner(QWidget* parent) : QWidget(parent) {
    auto* column = new QVBoxLayout(this);
    for (QLabel* label : {headline_, detail_, caveats_}) {
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
        // A long name without spaces must not widen the window.
        label->setMinimumWidth(1);
        column->addWidget(label);
    }
    followTheme(this, [column] {
        column->setContentsMargins(theme().px(10), theme().px(7), theme().px(10), theme().px(7));
        column->setSpacing(theme().px(3));
    });
}

void DriftBanner::display(const DriftText& summary, bool passes) {
    passes_ = passes;
    headline_->setText(qText(summary.headline));
    detail_->setText(qText(summary.detail + " " + summary.place).trimmed());
    QStringList caveats;
    for (const std::string& caveat : summary.caveats) caveats << qText(caveat);
    caveats_->setText(caveats.join(u' '));
    for (QLabel* label : {detail_, caveats_}) label->setVisible(!label->text().isEmpty());
    update();
}

void DriftBanner::paintEvent(QPaintEvent* /*event*/) {
    const QColor colour = passes_ ? theme().success : theme().failure;
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(theme().tint(colour, 0.35));
    painter.setBrush(theme().tint(colour, 0.08));
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), theme().px(5), theme().px(5));
}

}  // namespace stridescope
