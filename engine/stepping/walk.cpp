#include "engine/stepping/walk.h"

#include <algorithm>
#include <cstring>

#include "engine/kernels/block_reader.h"

namespace stridescope {

Walk::Walk(Operation operation, bool asRun)
    : operation_(std::move(operation)),
      trace_(operation_),
      run_(asRun ? RunOrder::of(operation_, trace_) : std::nullopt) {}

TraceStep Walk::at(Index position) const {
    TraceStep step = trace_.at(stepAt(position));
    if (step.write && trace_.written()->isAccumulator) step.write->cell.value = runningResult(position + 1);
    return step;
}

std::optional<Index> Walk::firstVisit(int participant, Index address) const {
    constexpr std::size_t kMaxAliases = 64;
    // Every order meets a repeated cell first where its broadcast axes are 0.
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
    if (trace_.written()->isAccumulator && positions > 0) return {AccessCode::Inside, runningResult(positions)};
    if (!run_ || !run_->reorders()) return trace_.replayed(coordinate, positions);
    // Elsewhere the engine reorders only if no cell is written twice.
    return trace_.replayed(coordinate, positionOf(coordinate) < positions ? trace_.total() : 0);
}

Segment Walk::segmentAt(Landmark landmark, Index position) const {
    const BandPlanPtr& plan = trace_.plan();
    if (landmark == Landmark::Band || landmark == Landmark::Tile) {
        if (run_) return landmark == Landmark::Band ? run_->taskAt(position) : run_->tileAt(position);
        if (!plan || landmark == Landmark::Tile) return {0, trace_.total()};
        const int leaf = plan->cellAtStep(position).leaf;
        return {plan->firstStepOf(leaf), plan->elementsOf(leaf), leaf, plan->leafCount()};
    }
    if (run_) return run_->runAt(position);
    const std::vector<CursorAxis> axes = trace_.cursorAt(0, position).axes();
    return axes.empty() ? Segment{position, 1} : Segment{position - axes[0].position(), axes[0].extent};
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

Walk::StridedRange Walk::rangeFrom(int participant, Index position) const {
    StridedRange range{trace_.participantAt(participant).tensor.layout, position, length() - position};
    if (const BandPlanPtr& plan = trace_.plan()) {
        const auto [leaf, local] = plan->cellAtStep(position);
        range = {plan->partOf(range.layout, leaf), local, std::min(range.count, plan->elementsOf(leaf) - local)};
    }
    if (!run_ || !run_->reorders()) return range;

    const LoopPlan& loop = run_->loopAt(position);
    const std::vector<int> order = loop.sourceOrder();
    const Block cells = loop.positionsFrom(range.first);
    const Layout& layout = range.layout;
    return {{permuted(layout.shape, order), permuted(layout.strides, order), layout.offset}, cells.first, cells.count};
}

Status Walk::read(int participant, const StoragePtr& values, Index first, Index count, std::byte* out) const {
    const Tensor& tensor = trace_.participantAt(participant).tensor;
    const Index size = sizeOf(tensor.dtype);
    for (const Index end = first + count; first < end;) {
        const StridedRange range = rangeFrom(participant, first);
        const Index taken = std::min(range.count, end - first);
        if (values) BlockReader(*values, tensor.dtype, range.layout).readInto(out, range.first, taken);
        for (Index step = 0; !values && step < taken; ++step) {
            const Cell cell = cellAtAddress(tensor, range.layout.addressAt(range.first + step));
            if (!cell.value) return fail(FailureKind::InvalidArgument, "These values cannot be computed.");
            std::memcpy(out + step * size, cell.value->data(), size);
        }
        first += taken;
        out += taken * size;
    }
    return values ? values->checkIntact() : Status();
}

}  // namespace stridescope
