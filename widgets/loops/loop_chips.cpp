#include "widgets/loops/loop_chips.h"

#include <QPainter>
#include <algorithm>
#include <utility>

#include "engine/stepping/narration.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr QSize kLargestLoopChip(112, 28);

}  // namespace

LoopChips::LoopChips(QWidget* parent) : ChipRow(kLargestLoopChip, parent) {
    setAccessibleName(tr("Loops"));
    setToolTip(
        tr("The outermost loop is on the left. Drag one to another place, or choose it with Ctrl+J and move it "
           "with Alt+Shift+Left and Alt+Shift+Right."));
    // A click leaves the keys with the view, which steps.
    setFocusPolicy(Qt::NoFocus);
    setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
}

void LoopChips::display(const LoopStatement& statement, Index step) {
    if (isDragging()) return;
    const QString chosen = counters().value(current());
    const Shape& extents = statement.counters.front().values.shape;
    const Coordinate place = countOf(extents) > 0 ? coordinateOf(step, extents) : Coordinate(extents.size());
    const std::size_t before = std::exchange(chips_, {}).size();
    QStringList spoken;
    for (const LoopCounter& counter : statement.counters) {
        const bool isParallel = statement.parallelLoop == chipCount();
        const Chip& chip =
            chips_.emplace_back(Chip{qText(counter.name), counter.id, counter.values.addressOf(place), isParallel});
        spoken << tr("%1 = %2%3").arg(chip.counter, QString::number(chip.value), isParallel ? tr(" in parallel") : "");
    }
    setAccessibleDescription(spoken.join(", "));
    setCurrent(static_cast<int>(counters().indexOf(chosen)));
    if (chips_.size() != before) updateGeometry();
}

QStringList LoopChips::counters() const {
    QStringList names;
    for (const Chip& chip : chips_) names << chip.counter;
    return names;
}

QSize LoopChips::sizeHint() const {
    return {ChipRow::sizeHint().width() * std::max(chipCount(), 1), ChipRow::sizeHint().height()};
}

QSize LoopChips::minimumSizeHint() const {
    return {theme().px(120), sizeHint().height()};
}

void LoopChips::chooseNext() {
    if (chipCount() > 0) setCurrent(std::exchange(marksCurrent_, true) ? (current() + 1) % chipCount() : current());
}

void LoopChips::moveCurrent(int places) {
    marksCurrent_ = true;
    dragBegan();
    moveCurrentTo(current() + places);
    dragEnded();
}

void LoopChips::moveChip(int from, int to) {
    const Chip moved = chips_[from];
    chips_.erase(chips_.begin() + from);
    chips_.insert(chips_.begin() + to, moved);
}

void LoopChips::dragBegan() {
    beforeDrag_ = counters();
}

void LoopChips::dragEnded() {
    if (counters() != beforeDrag_) Q_EMIT reordered(counters());
}

void LoopChips::paintChip(QPainter& painter, const QRectF& area, int place) const {
    const Theme& look = theme();
    const Chip& chip = chips_[place];
    paintFrame(painter, area, look.axis(chip.id), place == current() && (marksCurrent_ || isDragging()));
    QFont font = look.text;
    font.setBold(true);
    painter.setFont(font);
    const QString name = chip.isParallel ? "∥ " + chip.counter : chip.counter;
    const QString value = qText(signedText(chip.value));
    drawFitting(painter, area.adjusted(3, 0, -3, 0), look.axis(chip.id),
                {"⠿ " + name + " = " + value, name + " = " + value, name + u'=' + value, name});
}

}  // namespace stridescope
