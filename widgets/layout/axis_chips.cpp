#include "widgets/layout/axis_chips.h"

#include <QLabel>
#include <QLineEdit>
#include <QMouseEvent>
#include <QPainter>

#include "engine/stepping/narration.h"
#include "widgets/common/controls.h"
#include "widgets/common/figure_controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/spans.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr int kChipGap = 8;
constexpr int kWidestChip = 190;
constexpr int kChipHeight = 42;

}  // namespace

AxisChips::AxisChips(QWidget* parent)
    : QWidget(parent),
      name_(new QLineEdit(this)),
      hint_(makeLabel(tr("Drag to permute.\nDouble-click to name."), TextRole::Caption, this)) {
    markAsControl(hint_);
    setAccessibleName(tr("Axes"));
    setToolTip(tr("Drag an axis to permute (Shift+Left, Shift+Right). Double-click to name it (Enter)."));
    setFocusPolicy(Qt::StrongFocus);
    setCursor(Qt::OpenHandCursor);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    name_->setAccessibleName(tr("Name of the axis"));
    name_->installEventFilter(this);
    name_->hide();
    connect(name_, &QLineEdit::editingFinished, this, [this] { finishNaming(true); });
}

void AxisChips::display(const Tensor& tensor) {
    if (drag_) {
        drag_->waiting = tensor;
        return;
    }
    const std::vector<Chip> before = std::exchange(chips_, {});
    QStringList spoken;
    for (int axis = 0; axis < tensor.rank(); ++axis) {
        chips_.push_back({tensor.axes[axis], tensor.shape()[axis], tensor.layout.strides[axis]});
        spoken << tr("axis %1 %2: extent %3, stride %4")
                      .arg(QString::number(axis), qText(chips_.back().tag.name), qGrouped(chips_.back().extent),
                           qGrouped(chips_.back().stride));
    }
    // A name that is being typed was meant for another axis.
    if (chips_ != before) finishNaming(false);
    setAccessibleDescription(spoken.join(u'\n'));
    current_ = std::clamp(current_, 0, std::max(tensor.rank() - 1, 0));
    placeHint();
    update();
}

void AxisChips::placeHint() {
    const QRect rest = rect().adjusted(chipRect(static_cast<int>(chips_.size())).left() + 4, 0, 0, 0);
    hint_->setGeometry(!chips_.empty() && rest.width() >= hint_->sizeHint().width() ? rest : QRect());
}

QSize AxisChips::sizeHint() const {
    return {theme().px(kWidestChip), theme().px(kChipHeight + 4)};
}

int AxisChips::pitch() const {
    const int count = std::max(static_cast<int>(chips_.size()), 1);
    return std::clamp((width() - 4 + theme().px(kChipGap)) / count, 1, theme().px(kWidestChip));
}

QRect AxisChips::chipRect(int place) const {
    return {2 + place * pitch(), 2, pitch() - std::min(theme().px(kChipGap), pitch() / 8), height() - 4};
}

std::optional<int> AxisChips::placeAt(const QPoint& point) const {
    const int place = point.x() / pitch();
    return point.x() >= 0 && place < std::ssize(chips_) ? std::optional(place) : std::nullopt;
}

void AxisChips::moveCurrentTo(int place) {
    place = std::clamp(place, 0, std::max(static_cast<int>(chips_.size()) - 1, 0));
    if (place == current_) return;
    const Chip moved = chips_[current_];
    chips_.erase(chips_.begin() + current_);
    chips_.insert(chips_.begin() + place, moved);
    current_ = place;
    std::vector<int> axisIds;
    axisIds.reserve(chips_.size());
    for (const Chip& chip : chips_) axisIds.push_back(chip.tag.id);
    update();
    Q_EMIT reordered(axisIds);
}

void AxisChips::moveCurrent(int places) {
    setFocus();
    Q_EMIT gestureBegan();
    moveCurrentTo(current_ + places);
}

void AxisChips::nameCurrent() {
    if (chips_.empty()) return;
    name_->setText(qText(chips_[current_].tag.name));
    name_->setGeometry(chipRect(current_));
    name_->selectAll();
    name_->show();
    name_->setFocus();
}

void AxisChips::finishNaming(bool isAccepted) {
    if (name_->isHidden()) return;
    const bool hadFocus = name_->hasFocus();
    const QSignalBlocker once(name_);
    name_->hide();
    if (hadFocus) setFocus();
    const QString name = name_->text().trimmed();
    if (!isAccepted || chips_.empty() || name == qText(chips_[current_].tag.name)) return;
    Q_EMIT gestureBegan();
    Q_EMIT named(chips_[current_].tag.id, name);
}

// The field would pass its Enter on to the chips, which would open it again.
bool AxisChips::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() != QEvent::KeyPress) return false;
    const int key = static_cast<QKeyEvent*>(event)->key();
    if (key != Qt::Key_Escape && key != Qt::Key_Return && key != Qt::Key_Enter) return false;
    finishNaming(key != Qt::Key_Escape);
    return true;
}

void AxisChips::paintChip(QPainter& painter, const QRectF& area, int place) const {
    const Theme& look = theme();
    const Chip& chip = chips_[place];
    const QColor colour = look.axis(chip.tag.id);
    const bool isCurrent = place == current_ && hasFocus();
    painter.setPen(QPen(colour, (isCurrent ? 3 : 1.4) * look.scale));
    painter.setBrush(look.tint(colour, isCurrent ? 0.2 : 0.1));
    painter.drawRoundedRect(area, look.px(9), look.px(9));

    const auto drawFitting = [&](const QRectF& line, const QFont& font, const QColor& ink,
                                 const QStringList& wordings) {
        painter.setFont(font);
        const auto fits = std::ranges::find_if(wordings.begin(), wordings.end() - 1, [&](const QString& wording) {
            return widthOf({{wording}}, font) < line.width();
        });
        drawSpans(painter, line, {{*fits, ink}}, Qt::AlignHCenter);
    };
    const QRectF upper = area.adjusted(3, look.px(3), -3, -area.height() / 2);
    const QString axis = tr("axis %1").arg(place);
    const QString name = qText(chip.tag.name);
    drawFitting(upper, look.title, colour,
                name.isEmpty() ? QStringList{"⠿ " + axis, axis, QString::number(place)}
                               : QStringList{"⠿ " + name + " · " + axis, name});
    const QString extent = qGrouped(chip.extent);
    const QString stride = qText(signedText(chip.stride));
    drawFitting(upper.translated(0, upper.height()), look.caption, look.ink,
                {tr("extent %1, stride %2").arg(extent, stride), tr("%1, stride %2").arg(extent, stride), extent});
}

void AxisChips::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(theme().muted);
    if (chips_.empty()) return painter.drawText(rect(), Qt::AlignVCenter, tr("Rank 0: one cell, and no axes."));
    for (int place = 0; place < std::ssize(chips_); ++place) {
        if (!drag_ || place != current_) paintChip(painter, chipRect(place), place);
    }
    if (!drag_) return;
    QRectF area = chipRect(current_);
    painter.setPen(QPen(theme().faint, 1, Qt::DashLine));
    painter.setBrush(Qt::NoBrush);
    painter.drawRoundedRect(area, theme().px(9), theme().px(9));
    area.moveLeft(std::max(std::min<double>(drag_->x - drag_->grip, width() - area.width() - 2), 2.0));
    paintChip(painter, area, current_);
}

void AxisChips::mousePressEvent(QMouseEvent* event) {
    const std::optional<int> place = placeAt(event->pos());
    if (!place || event->button() != Qt::LeftButton) return;
    current_ = *place;
    drag_ = {event->pos().x() - chipRect(*place).left(), event->pos().x()};
    Q_EMIT gestureBegan();
    update();
}

void AxisChips::mouseMoveEvent(QMouseEvent* event) {
    if (!drag_) return;
    drag_->x = event->pos().x();
    moveCurrentTo((drag_->x - drag_->grip + pitch() / 2) / pitch());
    update();
}

void AxisChips::endDrag() {
    if (const std::optional<Drag> ended = std::exchange(drag_, {}); ended && ended->waiting) display(*ended->waiting);
    update();
}

void AxisChips::mouseDoubleClickEvent(QMouseEvent* event) {
    endDrag();
    if (const std::optional<int> place = placeAt(event->pos())) {
        current_ = *place;
        nameCurrent();
    }
}

void AxisChips::keyPressEvent(QKeyEvent* event) {
    const int direction = event->key() == Qt::Key_Left ? -1 : event->key() == Qt::Key_Right ? 1 : 0;
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) return nameCurrent();
    if (direction == 0 || chips_.empty()) return QWidget::keyPressEvent(event);
    current_ = std::clamp(current_ + direction, 0, static_cast<int>(chips_.size()) - 1);
    update();
}

}  // namespace stridescope
