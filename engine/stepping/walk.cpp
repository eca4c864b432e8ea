#include "engine/stepping/walk.h"

#include <algorithm>

namespace stridescope {

Walk::Walk(Operation operation, bool asRun)
    : operation_(std::move(operation)),
      trace_(operation_),
      run_(asRun ? RunOrder::of(operation_, trace_) : std::nullopt) {}

Coordinate Walk::ownCoordinate(int participant, const Coordinate& coordinate) const {
    const Shape& shape = trace_.participantAt(participant).ownShape;
    Coordinate own(coordinate.end() - std::ssize(shape), coordinate.end());
    for (std::size_t axis = 0; axis < shape.size(); ++axis) own[axis] = shape[axis] == 1 ? 0 : own[axis];
    return own;
}

std::optional<Index> Walk::firstVisit(int participant, Index address) const {
    constexpr std::size_t kMaxAliases = 64;
    // Every order meets a stretched cell first where its stretched axes are 0.
    Layout layout = trace_.participantAt(participant).tensor.layout;
    for (int axis = 0; axis < layout.rank(); ++axis) {
        if (layout.strides[axis] == 0) layout.shape[axis] = std::min<Index>(layout.shape[axis], 1);
    }
    std::optional<Index> first;
    for (const Coordinate& alias : layout.coordinatesAt(address, kMaxAliases))
        first = std::min(first.value_or(kLargestIndex), positionOf(alias));
    return first;
}

Cell Walk::replayed(const Coordinate& coordinate, Index positions) const {
    if (!run_ || !run_->reorders()) return trace_.replayed(coordinate, positions);
    // The engine reorders only where no cell is written twice.
    return trace_.replayed(coordinate, positionOf(coordinate) < positions ? trace_.total() : 0);
}

Segment Walk::segmentAt(Landmark landmark, Index position) const {
    const BandPlanPtr& plan = trace_.plan();
    if (landmark == Landmark::Band || landmark == Landmark::Tile) {
        if (run_) return landmark == Landmark::Band ? run_->bandAt(position) : run_->tileAt(position);
        if (!plan || landmark == Landmark::Tile) return {0, trace_.total()};
        const int leaf = plan->cellAtStep(position).leaf;
        return {plan->firstStepOf(leaf), plan->elementsOf(leaf), leaf, plan->leafCount()};
    }
    if (run_) return run_->runAt(position);
    const std::vector<CursorAxis> wheels = trace_.cursorAt(0, position).axes();
    return wheels.empty() ? Segment{position, 1} : Segment{position - wheels[0].position(), wheels[0].extent};
}

std::optional<Index> Walk::next(Landmark landmark, Index position) const {
    if (position + 1 >= length()) return std::nullopt;
    const Index found =
        landmark == Landmark::Carry ? segmentAt(landmark, position + 1).end() - 1 : segmentAt(landmark, position).end();
    return found < length() ? std::optional(found) : std::nullopt;
}

std::optional<Index> Walk::previous(Landmark landmark, Index position) const {
    if (position <= 0) return std::nullopt;
    const Index found =
        landmark == Landmark::Carry ? segmentAt(landmark, position).first - 1 : segmentAt(landmark, position - 1).first;
    return found >= 0 ? std::optional(found) : std::nullopt;
}

Walk::Leg Walk::legFrom(int participant, Index position) const {
    Leg leg{trace_.participantAt(participant).tensor.layout, position, length() - position};
    if (const BandPlanPtr& plan = trace_.plan()) {
        const auto [leaf, local] = plan->cellAtStep(position);
        leg = {plan->partOf(leg.layout, leaf), local, std::min(leg.count, plan->elementsOf(leaf) - local)};
    }
    if (!run_ || !run_->reorders()) return leg;

    const LoopPlan& loop = run_->loopAt(position);
    const std::vector<int> order = sourcesOf(loop);
    const Segment cells = run_->tileAt(position);
    const Tile tile = loop.tileAt(cells.number);
    const Index row = (position - cells.first) / tile.columns;
    const Index column = (position - cells.first) % tile.columns;
    return {{permuted(leg.layout.shape, order), permuted(leg.layout.strides, order), leg.layout.offset},
            loop.positionOf(tile) + row * loop.columnCount() + column,
            tile.columns == loop.columnCount() ? cells.end() - position : tile.columns - column};
}

}  // namespace stridescope
