#include "widgets/bands/cache_line_strip.h"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>

#include "engine/storage/memory.h"
#include "widgets/bands/plan_painting.h"
#include "widgets/common/fitting_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr int kLineGap = 8;
constexpr int kLineCellHeight = 24;
/// With lookups, finding a cell's writer goes through the steps.
constexpr Index kMaxSearchedSteps = 1 << 13;

}  // namespace

CacheLineStrip::CacheLineStrip(Selection& selection) : CellWidget(selection, tr("Cache lines")) {
    setObjectName("cacheLines");
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
}

void CacheLineStrip::setScene(BandScenePtr scene, std::shared_ptr<const std::vector<Index>> sharedLines) {
    scene_ = std::move(scene);
    sharedLines_ = std::move(sharedLines);
    if (scene_) followStep();
}

void CacheLineStrip::followStep() {
    QStringList names;
    for (Index address = firstInSight(); address < endInSight(); address += cellsPerLine())
        names << nameOfLine(address / cellsPerLine());
    setAccessibleDescription(names.join(u'\n'));
    update();
}

QSize CacheLineStrip::sizeHint() const {
    return {theme().px(360), theme().px(kLineCellHeight + 22)};
}

std::optional<Index> CacheLineStrip::lastWriteTo(Index address) const {
    const Trace& trace = scene_->run().trace();
    if (!target().port.lookups.empty() && trace.total() > kMaxSearchedSteps) return std::nullopt;
    const std::optional<Index> step = target().port.lastStepAt(address, trace.total());
    return step ? std::optional(scene_->run().positionOf(trace.coordinateAt(*step))) : std::nullopt;
}

Index CacheLineStrip::cellsPerLine() const {
    return kCacheLineBytes / sizeOf(target().own.dtype);
}

Index CacheLineStrip::currentAddress() const {
    return target().port.addressOf(scene_->run().coordinateAt(scene_->position()));
}

Index CacheLineStrip::linesInSight() const {
    return std::clamp<Index>(width() / theme().px(13) / cellsPerLine(), 1, 4);
}

Index CacheLineStrip::firstInSight() const {
    return currentLine() / linesInSight() * linesInSight() * cellsPerLine();
}

Index CacheLineStrip::endInSight() const {
    return std::min(firstInSight() + linesInSight() * cellsPerLine(), target().own.storageCount());
}

QRectF CacheLineStrip::cellRect(Index address) const {
    const double gap = theme().px(kLineGap);
    const double pitch = (width() - 4 + gap) / static_cast<double>(linesInSight());
    const double cell = (pitch - gap) / static_cast<double>(cellsPerLine());
    const Index line = address / cellsPerLine() % linesInSight();
    return {2 + static_cast<double>(line) * pitch + static_cast<double>(address % cellsPerLine()) * cell, 2, cell,
            1.0 * theme().px(kLineCellHeight)};
}

QString CacheLineStrip::nameOfLine(Index line) const {
    return (std::ranges::binary_search(*sharedLines_, line) ? tr("cache line %1 · shared") : tr("cache line %1"))
        .arg(qGrouped(line));
}

void CacheLineStrip::paintEvent(QPaintEvent* /*event*/) {
    if (!scene_) return;
    const Theme& look = theme();
    const Progress progress = scene_->progress();
    const Index end = endInSight();
    QPainter painter(this);
    painter.setFont(look.monoCaption);
    for (Index address = firstInSight(); address < end; ++address) {
        const QRectF cell = cellRect(address).adjusted(0, 0, -1, 0);
        painter.fillRect(cell, look.shade);
        const std::optional<Index> position = lastWriteTo(address);
        if (!position) continue;
        const auto [block, done] = scene_->plan().cellAtStep(*position);
        painter.fillRect(cell,
                         look.tint(look.band(block), progress.doneOf(block) > done ? kWrittenTint : kWaitingTint));
        painter.setPen(look.ink);
        paintFirstFitting(painter, cell.adjusted(-2, 0, 2, 0), {QString::number(block)});
    }
    painter.setFont(look.caption);
    for (Index first = firstInSight(); first < end; first += cellsPerLine()) {
        const Index line = first / cellsPerLine();
        const bool isShared = std::ranges::binary_search(*sharedLines_, line);
        const QRectF whole = cellRect(first) | cellRect(first + cellsPerLine() - 1);
        painter.setPen(QPen(isShared ? look.failure : look.faint, isShared ? look.px(2) : 1, Qt::SolidLine,
                            Qt::SquareCap, Qt::MiterJoin));
        painter.drawRect(whole.adjusted(-1, -1, 0, 0));
        painter.setPen(isShared ? look.failure : look.muted);
        paintFirstFitting(painter, QRectF(whole.left(), whole.bottom() + look.px(3), whole.width(), look.px(16)),
                          {nameOfLine(line), qGrouped(line)});
    }
    painter.setPen(QPen(look.ink, look.px(2), Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    for (const Index position : scene_->positionsNow()) {
        const Index address = target().port.addressOf(scene_->run().coordinateAt(position));
        if (address >= firstInSight() && address < end) painter.drawRect(cellRect(address).adjusted(0, 1, -1, -1));
    }
}

void CacheLineStrip::mousePressEvent(QMouseEvent* event) {
    for (Index address = firstInSight(), end = endInSight(); address < end; ++address) {
        const auto position = cellRect(address).contains(event->position()) ? lastWriteTo(address) : std::nullopt;
        if (position) return scene_->pick(*position);
    }
}

}  // namespace stridescope
