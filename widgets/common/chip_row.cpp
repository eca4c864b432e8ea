#include "widgets/common/chip_row.h"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>
#include <utility>

#include "widgets/common/spans.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr int kChipGap = 8;
constexpr int kChipRadius = 9;

}  // namespace

ChipRow::ChipRow(QSize largestChip, QWidget* parent) : QWidget(parent), largestChip_(largestChip) {
    setFocusPolicy(Qt::StrongFocus);
    setCursor(Qt::OpenHandCursor);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
}

QSize ChipRow::sizeHint() const {
    return {theme().px(largestChip_.width()), theme().px(largestChip_.height() + 4)};
}

int ChipRow::pitch() const {
    const int count = std::max(chipCount(), 1);
    return std::clamp((width() - 4 + theme().px(kChipGap)) / count, 1, theme().px(largestChip_.width()));
}

QRect ChipRow::chipRect(int place) const {
    return {2 + place * pitch(), 2, pitch() - std::min(theme().px(kChipGap), pitch() / 8), height() - 4};
}

std::optional<int> ChipRow::placeAt(const QPoint& point) const {
    const int place = point.x() / pitch();
    return point.x() >= 0 && place < chipCount() ? std::optional(place) : std::nullopt;
}

void ChipRow::setCurrent(int place) {
    current_ = std::clamp(place, 0, std::max(chipCount() - 1, 0));
    update();
}

void ChipRow::moveCurrentTo(int place) {
    const int from = current_;
    setCurrent(place);
    if (current_ != from) moveChip(from, current_);
}

void ChipRow::endDrag() {
    if (std::exchange(drag_, {})) dragEnded();
    update();
}

void ChipRow::paintFrame(QPainter& painter, const QRectF& area, const QColor& colour, bool isMarked) {
    const Theme& look = theme();
    painter.setPen(QPen(colour, (isMarked ? 3 : 1.4) * look.scale));
    painter.setBrush(look.tint(colour, isMarked ? 0.2 : 0.1));
    painter.drawRoundedRect(area, look.px(kChipRadius), look.px(kChipRadius));
}

void ChipRow::drawFitting(QPainter& painter, const QRectF& line, const QColor& ink, const QStringList& wordings) {
    std::vector<Spans> inked;
    for (const QString& wording : wordings) inked.push_back({{wording, ink}});
    drawFirstFitting(painter, line, inked, Qt::AlignHCenter);
}

void ChipRow::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    for (int place = 0; place < chipCount(); ++place) {
        if (!drag_ || place != current_) paintChip(painter, chipRect(place), place);
    }
    if (!drag_) return;
    QRectF area = chipRect(current_);
    painter.setPen(QPen(theme().faint, 1, Qt::DashLine));
    painter.setBrush(Qt::NoBrush);
    painter.drawRoundedRect(area, theme().px(kChipRadius), theme().px(kChipRadius));
    area.moveLeft(std::max(std::min<double>(drag_->x - drag_->grip, width() - area.width() - 2), 2.0));
    paintChip(painter, area, current_);
}

void ChipRow::mousePressEvent(QMouseEvent* event) {
    const std::optional<int> place = placeAt(event->pos());
    if (!place || event->button() != Qt::LeftButton) return;
    setCurrent(*place);
    drag_ = {event->pos().x() - chipRect(*place).left(), event->pos().x()};
    dragBegan();
}

void ChipRow::mouseMoveEvent(QMouseEvent* event) {
    if (!drag_) return;
    drag_->x = event->pos().x();
    moveCurrentTo((drag_->x - drag_->grip + pitch() / 2) / pitch());
}

void ChipRow::keyPressEvent(QKeyEvent* event) {
    const int direction = event->key() == Qt::Key_Left ? -1 : event->key() == Qt::Key_Right ? 1 : 0;
    if (direction == 0 || chipCount() == 0) return QWidget::keyPressEvent(event);
    setCurrent(current_ + direction);
}

}  // namespace stridescope
