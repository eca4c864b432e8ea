#include "engine/values/footprint.h"

#include <algorithm>

#include "engine/ops/node.h"

namespace stridescope {
namespace {

/// What the allocator adds to each block.
constexpr Index kBlockOverhead = 24;
/// A node, the record of its run, a storage and a buffer, without their tensors and values.
constexpr Index kNodeBytes = 2200;
/// A leaf's storage and buffer, its timing, and its two branches of the plan.
constexpr Index kLeafBytes = 400;

Index heapBytesOf(const Tensor& tensor) {
    Index bytes = tensor.rank() == 0 ? 0 : 3 * kBlockOverhead;
    for (const AxisTag& axis : tensor.axes) bytes += Index{2 * sizeof(Index) + sizeof axis} + std::ssize(axis.name);
    return bytes;
}

Index leafBytesOf(const Operation& operation) {
    const BandPlanPtr& plan = operation.result->node->plan();
    if (!plan) return 0;
    const Index leaves = plan->leafCount();
    if (operation.kind != OperationKind::Write) return leaves * kLeafBytes;
    // The new version lists every leaf, and shares those that the write did not touch.
    return leaves * Index{sizeof(StoragePtr)} + std::min(leaves, operation.result->count()) * kLeafBytes;
}

}  // namespace

Index footprintOf(const Value& value) {
    const auto* tensor = value.as<Tensor>();
    const auto* string = value.as<std::string>();
    return Index{sizeof value} + (tensor != nullptr ? heapBytesOf(*tensor) : 0) +
           (string != nullptr ? std::ssize(*string) : 0);
}

Index footprintOf(std::span<const Value> values) {
    Index bytes = 0;
    for (const Value& value : values) bytes += footprintOf(value);
    return bytes;
}

Index footprintOf(const Operation& operation) {
    Index tensors = operation.result ? heapBytesOf(*operation.result) : 0;
    for (const Operand& operand : operation.operands) tensors += heapBytesOf(operand.tensor);
    const Index operands = std::ssize(operation.operands);
    Index bytes = Index{sizeof operation} + operands * Index{sizeof(Operand)} + std::ssize(operation.label) + tensors;
    for (const auto* notes : {&operation.notes, &operation.differences}) {
        for (const std::string& note : *notes) bytes += Index{sizeof(std::string)} + std::ssize(note) + kBlockOverhead;
    }
    if (!operation.result || operation.kind == OperationKind::View) return bytes;
    // The node, the ports of its nest and the record of its run each hold about as much as the tensors once more.
    return bytes + kNodeBytes + 3 * tensors + operands * Index{sizeof(Port) + 2 * sizeof(Tensor)} +
           leafBytesOf(operation);
}

}  // namespace stridescope
