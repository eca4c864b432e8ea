#include "widgets/layout/axis_chips.h"

#include <QLabel>
#include <QLineEdit>
#include <QMouseEvent>
#include <QPainter>

#include "engine/stepping/narration.h"
#include "widgets/common/controls.h"
#include "widgets/common/figure_controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {

AxisChips::AxisChips(QWidget* parent)
    : ChipRow({190, 42}, parent),
      name_(new QLineEdit(this)),
      hint_(makeLabel(tr("Drag to permute.\nDouble-click to name."), TextRole::Caption, this)) {
    markAsControl(hint_);
    setAccessibleName(tr("Axes"));
    setToolTip(tr("Drag an axis to permute (Shift+Left, Shift+Right). Double-click to name it (Enter)."));
    name_->setAccessibleName(tr("Name of the axis"));
    name_->installEventFilter(this);
    name_->hide();
    connect(name_, &QLineEdit::editingFinished, this, [this] { finishNaming(true); });
}

void AxisChips::display(const Tensor& tensor) {
    if (isDragging()) {
        waiting_ = tensor;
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
    setCurrent(current());
    placeHint();
}

void AxisChips::placeHint() {
    const QRect rest = rect().adjusted(chipRect(static_cast<int>(chips_.size())).left() + 4, 0, 0, 0);
    hint_->setGeometry(!chips_.empty() && rest.width() >= hint_->sizeHint().width() ? rest : QRect());
}

void AxisChips::moveChip(int from, int to) {
    const Chip moved = chips_[from];
    chips_.erase(chips_.begin() + from);
    chips_.insert(chips_.begin() + to, moved);
    std::vector<int> axisIds;
    axisIds.reserve(chips_.size());
    for (const Chip& chip : chips_) axisIds.push_back(chip.tag.id);
    Q_EMIT reordered(axisIds);
}

void AxisChips::moveCurrent(int places) {
    setFocus();
    Q_EMIT gestureBegan();
    moveCurrentTo(current() + places);
}

void AxisChips::nameCurrent() {
    if (chips_.empty()) return;
    name_->setText(qText(chips_[current()].tag.name));
    name_->setGeometry(chipRect(current()));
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
    if (!isAccepted || chips_.empty() || name == qText(chips_[current()].tag.name)) return;
    Q_EMIT gestureBegan();
    Q_EMIT named(chips_[current()].tag.id, name);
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
    paintFrame(painter, area, colour, place == current() && hasFocus());
    const QRectF upper = area.adjusted(3, look.px(3), -3, -area.height() / 2);
    const QString axis = tr("axis %1").arg(place);
    const QString name = qText(chip.tag.name);
    painter.setFont(look.title);
    drawFitting(painter, upper, colour,
                name.isEmpty() ? QStringList{"⠿ " + axis, axis, QString::number(place)}
                               : QStringList{"⠿ " + name + " · " + axis, name});
    const QString extent = qGrouped(chip.extent);
    const QString stride = qText(signedText(chip.stride));
    painter.setFont(look.caption);
    drawFitting(painter, upper.translated(0, upper.height()), look.ink,
                {tr("extent %1, stride %2").arg(extent, stride), tr("%1, stride %2").arg(extent, stride), extent});
}

void AxisChips::paintEvent(QPaintEvent* event) {
    if (!chips_.empty()) return ChipRow::paintEvent(event);
    QPainter painter(this);
    painter.setPen(theme().muted);
    painter.drawText(rect(), Qt::AlignVCenter, tr("Rank 0: one cell, and no axes."));
}

void AxisChips::dragEnded() {
    if (const std::optional<Tensor> arrived = std::exchange(waiting_, {})) display(*arrived);
}

void AxisChips::mouseDoubleClickEvent(QMouseEvent* event) {
    endDrag();
    if (const std::optional<int> place = placeAt(event->pos())) {
        setCurrent(*place);
        nameCurrent();
    }
}

void AxisChips::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) return nameCurrent();
    ChipRow::keyPressEvent(event);
}

}  // namespace stridescope
