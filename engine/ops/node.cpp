#include "engine/ops/node.h"

#include <algorithm>
#include <atomic>

#include "engine/core/out_of_memory.h"
#include "engine/core/text.h"
#include "engine/traversal/broadcast.h"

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
      count_(countOf(shape())),
      storageId_(as<recipe::Write>() != nullptr ? operands().front().storageId() : newStorageId()),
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
    });
    if (!isOutermost) return;
    while (!queue.empty()) {
        const NodePtr next = std::move(queue.back());
        queue.pop_back();
    }
    released = nullptr;
}

const Shape& Node::walkedShape() const {
    return as<recipe::Reduction>() != nullptr || as<recipe::Write>() != nullptr ? operands().front().shape() : shape();
}

std::optional<FailedAccess> Node::firstFailedAccess() const {
    const bool isWrite = as<recipe::Write>() != nullptr;
    std::optional<FailedAccess> first;
    for (int k = 0; k < std::ssize(operands()); ++k) {
        // A write reads its right side, which it holds second, before it touches the target.
        const Tensor& operand = operands()[isWrite ? 1 - k : k];
        if (operand.isInside()) continue;
        const auto failure = firstFailureOf(broadcastLayout(operand.layout, walkedShape()), operand.storageCount(),
                                            isWrite ? nullptr : plan().get());
        if (failure && (!first || failure->step < first->step)) first = {failure->step, k, failure->address};
    }
    return first;
}

Status Node::checkAccesses() const {
    const std::optional<FailedAccess> access = firstFailedAccess();
    if (!access) return {};
    const bool isWrite = as<recipe::Write>() != nullptr;
    const Tensor& operand = operands()[isWrite ? 1 - access->operand : access->operand];
    Failed failed = fail(FailureKind::IndexOutOfBounds,
                         "Step {} {} address {} of operand {}, outside its storage of {} (code 8). "
                         "Check that operand's strides and offset.",
                         access->step, isWrite && access->operand == 1 ? "writes" : "reads", access->address,
                         access->operand, countText(operand.storageCount(), "element"));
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

}  // namespace stridescope
