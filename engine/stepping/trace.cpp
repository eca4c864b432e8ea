#include "engine/stepping/trace.h"

#include <algorithm>

namespace stridescope {

Trace::Trace(const Operation& operation) {
    const Tensor& result = *operation.result;
    if (operation.kind == OperationKind::View || result.node->operands().empty()) {
        shape_ = result.shape();
        plan_ = result.plan();
        reads_.push_back({operation.label, result, Port::broadcast(result.layout, result.dtype, shape_)});
        reads_.front().port.bands = plan_;
        if (const auto step = result.layout.firstStepOutside(result.storageCount())) {
            failure_ = FailedAccess{*step, 0, result.layout.addressAt(*step)};
        }
    } else {
        follow(operation, *result.node);
    }
    total_ = countOf(shape_);
    if (!plan_) return;
    for (Participant& read : reads_) read.isOnWalkedPlan = read.port.bands && read.port.bands->hasSameLeaves(*plan_);
    if (written_) written_->isOnWalkedPlan = true;
}

// The node has the operands as the kernels take them; the operation has what they are called.
void Trace::follow(const Operation& operation, const Node& node) {
    const LoopNest& nest = node.nest();
    const Tensor& result = *operation.result;
    shape_ = nest.extents;
    plan_ = nest.bands;
    formula_ = node.recipe().formula();
    failure_ = node.firstFailedAccess();
    // A reshape, a column-major copy and a reduction see their result through another layout than the one that wrote
    // it.
    const std::vector<AxisTag>& axes = (result.layout == nest.write.layout ? result : node.operands().front()).axes;
    for (int k = 0; k < std::ssize(nest.reads); ++k)
        reads_.emplace_back(Participant{operation.operands[k].label, node.readAt(k), nest.reads[k]}).tensor.axes = axes;
    written_ = {operation.label, result.withLayout(nest.write.layout), nest.write};
    written_->tensor.axes = axes;
    written_->isAccumulator = formula_.combiner && nest.write.ownShape.empty();
    if (written_->isAccumulator) written_->label = "acc";
    if (node.previous()) before_.emplace(written_->tensor).node = node.previous();
}

Coordinate Trace::coordinateAt(Index step) const {
    return coordinateOf(plan_ ? plan_->flatIndexOf(plan_->cellAtStep(step)) : step, shape_);
}

Index Trace::stepOf(const Coordinate& coordinate) const {
    const Index flat = flatIndexOf(coordinate, shape_);
    if (!plan_) return flat;
    const BandCell cell = plan_->cellOf(flat);
    return plan_->firstStepOf(cell.leaf) + cell.local;
}

const Participant& Trace::participantAt(int participant) const {
    return participant < std::ssize(reads_) ? reads_[participant] : *written_;
}

Layout Trace::walkAt(int participant, Index step) const {
    const Participant& walker = participantAt(participant);
    if (!plan_) return walker.tensor.layout;
    const Layout part = plan_->partOf(walker.tensor.layout, plan_->cellAtStep(step).leaf);
    return walker.isOnWalkedPlan ? Layout::rowMajor(part.shape) : part;
}

Cursor Trace::cursorAt(int participant, Index step) const {
    Cursor cursor(walkAt(participant, step));
    cursor.seek(plan_ ? plan_->cellAtStep(step).local : step);
    return cursor;
}

Access Trace::placeOf(int participant, const Coordinate& coordinate) const {
    const Tensor& tensor = participantAt(participant).tensor;
    const BandPlanPtr& plan = participantAt(participant).port.bands;
    const Index address = tensor.layout.addressOf(coordinate);
    if (!plan || address < 0 || address >= tensor.storageCount()) return {address};
    // A tensor on the plan is a layout over the leaves. An operand that gets aligned lies there in row-major order.
    const Index flat = tensor.node->plan() == plan ? address * sizeOf(tensor.dtype) / sizeOf(tensor.node->dtype())
                                                   : flatIndexOf(coordinate, shape_);
    const BandCell cell = plan->cellOf(flat);
    return {cell.local, cell.leaf};
}

Access Trace::accessOf(int participant, const Coordinate& coordinate) const {
    const Tensor& tensor = participantAt(participant).tensor;
    Access access = placeOf(participant, coordinate);
    if (!participantAt(participant).isAccumulator)
        access.cell = cellAtAddress(tensor, tensor.layout.addressOf(coordinate));
    return access;
}

TraceStep Trace::at(Index step) const {
    TraceStep result{step, coordinateAt(step), cursorAt(0, step).advance()};
    if (plan_) result.band = plan_->cellAtStep(step).leaf;
    for (int read = 0; read < std::ssize(reads_); ++read) {
        if (result.reads.emplace_back(accessOf(read, result.coordinate)).cell.code == AccessCode::Outside)
            return result;
    }
    if (written_) result.write = accessOf(participantCount() - 1, result.coordinate);
    // Where a target's cells overlap, the storage only knows the last value.
    if (const std::optional<Scalar>& value = result.reads.front().cell.value;
        before_ && value && result.write->cell.code == AccessCode::Inside) {
        result.write->cell.value = value->as(before_->dtype);
    }
    return result;
}

Cell Trace::replayed(const Coordinate& coordinate, Index steps) const {
    steps = std::min(steps, failure_ ? failure_->step : total_);
    if (!before_)
        return stepOf(coordinate) < steps ? valueAt(written_->tensor, coordinate)
                                          : Cell{AccessCode::Inside, written_->tensor.fill};

    constexpr std::size_t kMaxAliases = 4096;
    Index latest = -1;
    for (const Coordinate& alias : before_->layout.coordinatesAt(before_->layout.addressOf(coordinate), kMaxAliases)) {
        if (const Index step = stepOf(alias); step < steps) latest = std::max(latest, step);
    }
    return latest < 0 ? valueAt(*before_, coordinate) : at(latest).write->cell;
}

}  // namespace stridescope
