#include "engine/stepping/trace.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace stridescope {

Trace::Trace(const Operation& operation) {
    const Tensor& result = *operation.result;
    const bool isBuilt = result.node->isGiven() || (result.node->operands().empty() && !result.node->previous());
    if (operation.kind == OperationKind::View || isBuilt) {
        shape_ = result.shape();
        plan_ = result.plan();
        reads_.push_back({operation.label, result, Port::broadcast(result.layout, result.dtype, shape_), result});
        reads_.front().port.bands = plan_;
        if (const auto step = result.layout.firstStepOutside(result.storageCount())) {
            failure_ = FailedAccess{*step, 0, result.layout.addressAt(*step)};
        }
    } else {
        follow(operation, *result.node);
    }
    total_ = countOf(shape_);
    findSources();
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
    nest_ = &nest;
    loop_ = node.as<recipe::Loop>();
    // A reshape and a column-major copy see their result through another layout than the one that wrote it.
    const bool isAsWritten = node.previous() || result.layout == node.layout();
    const bool isReshaped = !isAsWritten && result.count() == node.count();
    const Tensor own = isAsWritten || isReshaped ? result : result.withLayout(node.layout());
    std::vector<AxisTag> axes(shape_.size(), {kNewAxis});
    for (std::size_t loop = 0; loop < axes.size(); ++loop) {
        for (std::size_t k = nest.reads.size(); k-- > 0;) {
            if (const int axis = nest.reads[k].ownAxes[loop]; axis != Port::kNoAxis)
                axes[loop] = node.operands()[k].axes[axis];
        }
        if (const int axis = nest.write.ownAxes[loop]; isAsWritten && axis != Port::kNoAxis)
            axes[loop] = own.axes[axis];
        if (loop_ != nullptr) axes[loop] = {loop_->statement.counters[loop].id, loop_->statement.counters[loop].name};
    }
    identifyNewAxes(axes);
    reads_.reserve(nest.reads.size());
    for (int k = 0; k < std::ssize(nest.reads); ++k)
        reads_.emplace_back(Participant{operation.operands[k].label, node.readAt(k), nest.reads[k], node.operands()[k]})
            .tensor.axes = axes;
    written_ = {operation.label, result.withLayout(nest.write.layout), nest.write, own};
    written_->tensor.axes = axes;
    written_->isReshaped = isReshaped;
    written_->isAccumulator = formula_.combiner && !formula_.op && nest.write.ownShape.empty();
    if (written_->isAccumulator) written_->label = "acc";
    for (int k = 0; k < std::ssize(reads_); ++k) {
        reads_[k].isIndex = nest.readsIndex(k);
        reads_[k].isTarget = loop_ != nullptr && recipe::Loop::readsTarget(node, k);
    }
    if (node.previous()) before_.emplace(written_->tensor).node = node.previous();
}

void Trace::findSources() {
    std::map<std::tuple<const Node*, DType, Index, Shape, Strides, std::string>, int> known;
    for (int k = 0; k < std::ssize(reads_); ++k) {
        const Tensor& own = reads_[k].own;
        int& source = reads_[k].source = sourceCount();
        if (!pieces().empty()) {
            // Each side of a padding has its own copy of the number.
            const bool isNumber = own.rank() == 0 && own.storageCount() == 1;
            source = known
                         .try_emplace({isNumber ? nullptr : own.node.get(), own.dtype, own.layout.offset, own.shape(),
                                       own.layout.strides, isNumber ? reads_[k].label : ""},
                                      source)
                         .first->second;
        }
        if (source == sourceCount()) sources_.push_back(k);
    }
}

// In a window two loops move one axis, which then looks like the outer of them.
std::vector<AxisTag> Trace::ownAxesOf(const Participant& participant) const {
    if (participant.isReshaped) return participant.own.axes;
    const Port& port = participant.port;
    std::vector<AxisTag> tags(port.ownShape.size(), {kNewAxis});
    for (std::size_t loop = port.ownAxes.size(); loop-- > 0;) {
        if (port.ownAxes[loop] != Port::kNoAxis) tags[port.ownAxes[loop]] = axes()[loop];
    }
    for (std::size_t axis = 0; axis < tags.size(); ++axis) {
        // In a `for` block, the innermost counter that moves an axis gives it its colour.
        for (std::size_t loop = 0; loop_ != nullptr && loop < shape_.size(); ++loop) {
            if (port.subscripts[axis].strides[loop] != 0) tags[axis] = axes()[loop];
        }
        if (tags[axis].id != kNewAxis) continue;
        tags[axis] = participant.own.axes[axis];
        if (loop_ != nullptr) tags[axis].id = static_cast<int>(shape_.size() + axis);
    }
    return tags;
}

std::span<const Participant> Trace::reads(Index step) const {
    return pieces().empty() ? std::span(reads_) : std::span(reads_).subspan(pieceAt(step), 1);
}

int Trace::pieceAt(Index step) const {
    return static_cast<int>(std::ranges::upper_bound(pieces(), step, {}, &Piece::firstStep) - pieces().begin()) - 1;
}

bool Trace::isCellByCell() const {
    return loop_ == nullptr && !formula_.combiner && pieces().empty() && !reads_.front().isIndex;
}

Coordinate Trace::coordinateAt(Index step) const {
    if (pieces().empty()) return coordinateOf(plan_ ? plan_->flatIndexOf(plan_->cellAtStep(step)) : step, shape_);
    const Piece& piece = pieces()[pieceAt(step)];
    Coordinate coordinate = coordinateOf(step - piece.firstStep, piece.extents);
    for (std::size_t loop = 0; loop < coordinate.size(); ++loop) coordinate[loop] += piece.start[loop];
    return coordinate;
}

Index Trace::stepOf(const Coordinate& coordinate) const {
    for (const Piece& piece : pieces()) {
        if (piece.contains(coordinate)) return piece.firstStep + piece.stepsBefore(coordinate);
    }
    const Index flat = flatIndexOf(coordinate, shape_);
    if (!plan_) return flat;
    const BandCell cell = plan_->cellOf(flat);
    return plan_->firstStepOf(cell.leaf) + cell.local;
}

const Participant& Trace::participantAt(int participant, Index step) const {
    return participant < std::ssize(reads()) ? reads(step)[participant] : *written_;
}

Layout Trace::walkAt(int participant, Index step) const {
    const Participant& walker = participantAt(participant, step);
    if (!pieces().empty()) return pieces()[pieceAt(step)].partOf(walker.tensor.layout);
    if (!plan_) return walker.tensor.layout;
    const Layout part = plan_->partOf(walker.tensor.layout, plan_->cellAtStep(step).leaf);
    return walker.isOnWalkedPlan ? Layout::rowMajor(part.shape) : part;
}

Index Trace::localStepOf(Index step) const {
    return plan_ ? plan_->cellAtStep(step).local : pieces().empty() ? step : step - pieces()[pieceAt(step)].firstStep;
}

Cursor Trace::cursorAt(int participant, Index step) const {
    Cursor cursor(walkAt(participant, step));
    cursor.seek(localStepOf(step));
    return cursor;
}

Access Trace::placeOf(int participant, const Coordinate& coordinate) const {
    const Participant& accessed = participantAt(participant, pieces().empty() ? 0 : stepOf(coordinate));
    const Tensor& tensor = accessed.tensor;
    const BandPlanPtr& plan = accessed.port.bands;
    const Index address = accessed.port.addressOf(coordinate);
    if (!plan || address < 0 || address >= tensor.storageCount()) return {address};
    // A tensor on the plan is a layout over the leaves. An operand that gets aligned lies there in row-major order.
    const Index flat = tensor.node->plan() == plan ? address * sizeOf(tensor.dtype) / sizeOf(tensor.node->dtype())
                                                   : flatIndexOf(coordinate, shape_);
    const BandCell cell = plan->cellOf(flat);
    return {cell.local, cell.leaf};
}

// An index that is outside its axis may still give an address inside the storage.
Access Trace::accessOf(int participant, const TraceStep& step) const {
    const Participant& accessed = participantAt(participant, step.step);
    Access access = placeOf(participant, step.coordinate);
    if (failure_ && failure_->step == step.step && failure_->operand == participant) {
        access.cell.code = AccessCode::Outside;
    } else if (const bool isWritten = written_ && &accessed == &*written_;
               !accessed.isTarget && !(isWritten && (formula_.combiner || loop_ != nullptr))) {
        access.cell = cellAtAddress(accessed.tensor, accessed.port.addressOf(step.coordinate));
    }
    return access;
}

TraceStep Trace::at(Index step) const {
    TraceStep result{step, coordinateAt(step), cursorAt(0, step).advance()};
    if (plan_) result.band = plan_->cellAtStep(step).leaf;
    for (int read = 0; read < std::ssize(reads()); ++read) {
        if (result.reads.emplace_back(accessOf(read, result)).cell.code == AccessCode::Outside) return result;
    }
    if (written_) result.write = accessOf(participantCount() - 1, result);
    if (loop_ != nullptr) return result;
    // Where a target's cells overlap, the storage only knows the last value.
    if (const std::optional<Scalar>& value = result.reads.back().cell.value;
        before_ && value && result.write->cell.code == AccessCode::Inside) {
        result.write->cell.value = value->as(before_->dtype);
    }
    return result;
}

}  // namespace stridescope
