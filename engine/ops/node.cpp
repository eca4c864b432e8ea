#include "engine/ops/node.h"

#include <algorithm>
#include <atomic>

#include "engine/core/out_of_memory.h"
#include "engine/core/text.h"
#include "engine/ops/copy.h"

namespace stridescope {
namespace {

StorageId newStorageId() {
    static std::atomic<StorageId> next = 1;
    return next++;
}

/// In a banded run the steps go leaf by leaf, so the first to fail is in the first leaf that has one.
std::optional<FailedAccess> firstFailureOf(const Layout& walk, Index storageCount, const BandPlan* plan) {
    const std::optional<Index> flat = walk.firstStepOutside(storageCount);
    if (!flat) return std::nullopt;
    if (plan == nullptr) return FailedAccess{*flat, 0, walk.addressAt(*flat)};
    for (int leaf = 0;; ++leaf) {
        const Layout part = plan->partOf(walk, leaf);
        if (const std::optional<Index> local = part.firstStepOutside(storageCount)) {
            return FailedAccess{plan->firstStepOf(leaf) + *local, 0, part.addressAt(*local)};
        }
    }
}

}  // namespace

Node::Node(Description description, StoragePtr values)
    : description_(std::move(description)),
      first_(previous() ? previous()->first_ : this),
      count_(countOf(shape())),
      storageId_(previous() ? previous()->storageId() : newStorageId()),
      isGiven_(values != nullptr || recipe().kind() == OperationKind::Search),
      stored_(std::move(values)) {}

// A worksheet may be one chain of 100,000 nodes. Letting each destroy the next would overflow the stack.
Node::~Node() {
    thread_local std::vector<NodePtr>* released = nullptr;
    std::vector<NodePtr> queue;
    const bool isOutermost = released == nullptr;
    if (isOutermost) released = &queue;
    record_.reset();
    // With no memory for the queue, the operands that are left go with the members.
    runsOutOfMemory([&] {
        for (Tensor& operand : description_.operands) released->push_back(std::move(operand.node));
        if (previous()) released->push_back(std::move(description_.previous));
    });
    if (!isOutermost) return;
    while (!queue.empty()) {
        const NodePtr next = std::move(queue.back());
        queue.pop_back();
    }
    released = nullptr;
}

Permutation Node::order() const {
    const Permutation& given = first_->description_.order;
    return given.empty() ? identityPermutation(static_cast<int>(shape().size())) : given;
}

Coordinate Node::coordinateAt(Index address) const {
    Coordinate coordinate(shape().size());
    const Permutation axes = order();
    for (auto axis = axes.rbegin(); axis != axes.rend(); address /= shape()[*axis++])
        coordinate[*axis] = address % shape()[*axis];
    return coordinate;
}

Tensor Node::readAt(int operand) const {
    return operands()[operand].withLayout(nest().reads[operand].layout);
}

Index Node::storageCountOf(int port) const {
    return port < std::ssize(operands()) ? operands()[port].storageCount() : bytes() / sizeOf(nest().write.dtype);
}

std::optional<FailedAccess> Node::firstFailedAccess() const {
    if (description_.failure) return description_.failure->access;
    // What is read through a lookup or in pieces was checked when the node was made.
    if (!nest().pieces.empty()) return std::nullopt;
    const int reads = static_cast<int>(operands().size());
    std::optional<FailedAccess> first;
    // The write port of a new storage is inside it.
    for (int port = 0; port < reads + (previous() ? 1 : 0); ++port) {
        const Port& accessed = nest().portOf(port);
        if (!accessed.lookups.empty()) continue;
        const auto failure = firstFailureOf(accessed.layout, storageCountOf(port), nest().bands.get());
        if (failure && (!first || failure->step < first->step)) first = {failure->step, port, failure->address};
    }
    return first;
}

Status Node::checkAccesses() const {
    if (description_.failure) return Failed(*description_.failure);
    const std::optional<FailedAccess> access = firstFailedAccess();
    if (!access) return {};
    Failed failed = fail(FailureKind::IndexOutOfBounds,
                         "Step {} {} address {} of operand {}, which is out of bounds: its storage has {}. "
                         "Check that operand's strides and offset.",
                         access->step, access->operand < std::ssize(operands()) ? "reads" : "writes", access->address,
                         access->operand, countText(storageCountOf(access->operand), "element"));
    failed.value().access = access;
    return failed;
}

StoragePtr Node::stored() const {
    const std::scoped_lock lock(mutex_);
    return stored_;
}

std::shared_ptr<const RunRecord> Node::record() const {
    const std::scoped_lock lock(mutex_);
    return record_;
}

void Node::store(StoragePtr values, std::shared_ptr<const RunRecord> record) const {
    const std::scoped_lock lock(mutex_);
    stored_ = std::move(values);
    record_ = std::move(record);
}

bool Node::evict() const {
    const std::scoped_lock lock(mutex_);
    if (stored_.use_count() != 1) return false;
    stored_.reset();
    return true;
}

Status checkInside(const Tensor& tensor) {
    return tensor.isInside() ? Status() : ops::clone(tensor).node->checkAccesses();
}

Tensor filled(Node::Description description, const Permutation& order) {
    Port& write = description.nest.write;
    if (!write.bands && !std::ranges::is_sorted(order)) {
        description.order = order;
        write = Port::along(Layout::dense(write.ownShape, order), write.dtype, description.nest.extents, write.ownAxes,
                            write.ownSteps);
    }
    return Tensor::over(std::make_shared<Node>(std::move(description)));
}

LoopNest nestFilling(const Shape& shape, DType dtype, std::span<const Tensor> operands, const BandPlanPtr& bands) {
    LoopNest nest{shape, {}, Port::broadcast(Layout::rowMajor(shape), dtype, shape), bands};
    nest.write.bands = bands;
    nest.reads.reserve(operands.size());
    for (const Tensor& operand : operands) nest.reads.push_back(Port::broadcast(operand.layout, operand.dtype, shape));
    return nest;
}

}  // namespace stridescope
