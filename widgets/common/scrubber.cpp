#include "widgets/common/scrubber.h"

#include <QMouseEvent>
#include <QPainter>

#include "widgets/common/theme.h"

namespace stridescope {

Scrubber::Scrubber(QWidget* parent) : QWidget(parent) {
    setAccessibleName(tr("Position"));
    setFocusPolicy(Qt::TabFocus);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
}

void Scrubber::setLast(Index last) {
    last_ = std::max<Index>(last, 0);
    setPosition(position_);
}

void Scrubber::setPosition(Index position) {
    position_ = std::clamp<Index>(position, 0, last_);
    update();
}

void Scrubber::setColour(const QColor& colour) {
    colour_ = colour;
    update();
}

void Scrubber::moveTo(Index position) {
    const Index before = position_;
    setPosition(position);
    if (position_ != before) Q_EMIT moved(position_);
}

void Scrubber::moveBy(Index distance) {
    moveTo(position_ + std::clamp(distance, -position_, last_ - position_));
}

QSize Scrubber::sizeHint() const {
    return {theme().px(200), theme().px(22)};
}

QSize Scrubber::minimumSizeHint() const {
    return {theme().px(48), theme().px(22)};
}

QRectF Scrubber::track() const {
    const double inset = theme().px(10);
    const double thickness = theme().px(4);
    return {inset, (height() - thickness) / 2, std::max(width() - 2 * inset, 1.0), thickness};
}

void Scrubber::paintEvent(QPaintEvent* /*event*/) {
    const Theme& look = theme();
    const QColor colour = !isEnabled() || last_ == 0 ? look.faint : colour_.isValid() ? colour_ : look.accent;
    QRectF bar = track();
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(look.grid);
    painter.drawRoundedRect(bar, bar.height() / 2, bar.height() / 2);
    bar.setWidth(last_ > 0 ? bar.width() * static_cast<double>(position_) / static_cast<double>(last_) : 0);
    painter.setBrush(colour);
    painter.drawRoundedRect(bar, bar.height() / 2, bar.height() / 2);
    if (hasFocus()) painter.setPen(QPen(look.ink, 2));
    painter.drawEllipse(QPointF(bar.right(), bar.center().y()), look.px(8), look.px(8));
}

void Scrubber::mousePressEvent(QMouseEvent* event) {
    mouseMoveEvent(event);
}

void Scrubber::mouseMoveEvent(QMouseEvent* event) {
    if (!event->buttons().testFlag(Qt::LeftButton)) return;
    const long double fraction = std::clamp((event->position().x() - track().left()) / track().width(), 0.0, 1.0);
    moveTo(fraction >= 1 ? last_ : std::llround(fraction * last_));
}

void Scrubber::wheelEvent(QWheelEvent* event) {
    if (const int angle = event->angleDelta().y()) moveBy(angle > 0 ? 1 : -1);
}

std::optional<Index> Scrubber::distanceFor(const QKeyEvent& event) const {
    if (event.modifiers() & ~Qt::KeypadModifier) return std::nullopt;
    const Index page = std::max<Index>(last_ / 10, 1);
    switch (event.key()) {
        case Qt::Key_Left: return -1;
        case Qt::Key_Right: return 1;
        case Qt::Key_PageUp: return -page;
        case Qt::Key_PageDown: return page;
        case Qt::Key_Home: return -last_;
        case Qt::Key_End: return last_;
        default: return std::nullopt;
    }
}

bool Scrubber::event(QEvent* event) {
    if (event->type() == QEvent::ShortcutOverride && distanceFor(*static_cast<QKeyEvent*>(event))) event->accept();
    return QWidget::event(event);
}

void Scrubber::keyPressEvent(QKeyEvent* event) {
    const std::optional<Index> distance = distanceFor(*event);
    event->setAccepted(distance.has_value());
    if (distance) moveBy(*distance);
}

}  // namespace stridescope
