#include "engine/layouts/broadcast_stages.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/core/text.h"
#include "engine/functions/functions.h"
#include "engine/stepping/narration.h"

namespace stridescope {
namespace {

Shape paddedTo(Shape shape, std::size_t rank) {
    shape.insert(shape.begin(), rank - shape.size(), 1);
    return shape;
}

std::string mismatchSentence(const Broadcast& broadcast) {
    const int axis = broadcast.mismatches.back();
    const auto odd = std::ranges::find_if(broadcast.rows, [&](const Broadcast::Row& row) {
        return row.padded[axis] != 1 && row.padded[axis] != broadcast.shape[axis];
    });
    return fmt::format("Axis {} does not match: {} has {} against {}. Only an extent of 1 is broadcast{}.", axis,
                       indexableLabel(odd->operand.label), groupedText(odd->padded[axis]),
                       groupedText(broadcast.shape[axis]), broadcast.hasTarget ? ", and the target never is" : "");
}

}  // namespace

std::optional<Broadcast> Broadcast::of(const Operation& operation) {
    const bool hasFailed = operation.failure && operation.failure->kind == FailureKind::ShapeMismatch;
    // These line their operands up in other ways.
    if (const Function* function = hasFailed && operation.name != "write" ? findFunction(operation.name) : nullptr;
        function != nullptr && (function->group == FunctionGroup::Product ||
                                function->group == FunctionGroup::Assemble || function->group == FunctionGroup::Lookup))
        return std::nullopt;
    const bool isPointwise = operation.kind == OperationKind::Pointwise || operation.kind == OperationKind::Select;
    Broadcast broadcast{.label = operation.result ? operation.label : "result",
                        .hasTarget = operation.name == "write" || operation.name == "broadcast_to"};
    if (!hasFailed && !(operation.result && (isPointwise || broadcast.hasTarget))) return std::nullopt;
    if (broadcast.hasTarget) {
        if (hasFailed && operation.failure->shapes.empty()) return std::nullopt;
        broadcast.shape = hasFailed ? operation.failure->shapes.back() : operation.result->shape();
        if (hasFailed) broadcast.label = "target";
    }
    std::size_t rank = broadcast.shape.size();
    for (const Operand& operand : operation.operands) rank = std::max(rank, operand.tensor.shape().size());
    broadcast.shape = paddedTo(broadcast.shape, rank);
    for (const Operand& operand : operation.operands)
        broadcast.rows.push_back({operand, paddedTo(operand.tensor.shape(), rank)});

    for (int axis = 0; axis < broadcast.rank(); ++axis) {
        Index& common = broadcast.shape[axis];
        for (const Row& row : broadcast.rows) {
            if (common == 1 && !broadcast.hasTarget) common = row.padded[axis];
            if (row.padded[axis] != 1 && row.padded[axis] != common && !broadcast.isMismatch(axis))
                broadcast.mismatches.push_back(axis);
        }
    }
    if (hasFailed && broadcast.mismatches.empty()) return std::nullopt;
    const auto isCommon = [&](const Row& row) {
        return row.operand.tensor.isPlainNumber || row.operand.tensor.shape() == broadcast.shape;
    };
    return std::ranges::all_of(broadcast.rows, isCommon) ? std::nullopt : std::optional(broadcast);
}

bool Broadcast::isMismatch(int axis) const {
    return std::ranges::count(mismatches, axis) > 0;
}

Index Broadcast::strideOf(const Row& row, int axis) const {
    const Tensor& tensor = row.operand.tensor;
    const int own = axis - (rank() - tensor.rank());
    return own < 0 || expands(row, axis) ? 0 : tensor.layout.strides[own];
}

std::string Broadcast::sentenceAt(BroadcastStage stage) const {
    if (stage == BroadcastStage::Align) return "Align: the shapes line up at their last axes.";
    if (stage > BroadcastStage::Pad && !mismatches.empty()) return mismatchSentence(*this);
    std::vector<std::string> changes;
    for (const Row& row : rows) {
        const Tensor& tensor = row.operand.tensor;
        const std::string name = indexableLabel(row.operand.label);
        if (stage == BroadcastStage::Pad && tensor.rank() < rank()) {
            changes.push_back(
                fmt::format("{} goes from {} to {}", name, tupleText(tensor.shape()), tupleText(row.padded)));
        } else if (stage == BroadcastStage::Expand && row.padded != shape) {
            changes.push_back(fmt::format("{} goes from {} to {}", name, tupleText(row.padded), tupleText(shape)));
        } else if (stage == BroadcastStage::StrideZero && row.padded != shape) {
            changes.push_back(fmt::format("{} shows {} from {}", name, countText(countOf(shape), "cell"),
                                          groupedText(tensor.count())));
        }
    }
    const std::string_view rule = stage == BroadcastStage::Pad ? "Pad: a missing axis counts as extent 1."
                                  : stage == BroadcastStage::Expand
                                      ? "Expand: an extent of 1 repeats to match the others."
                                      : "Stride 0: nothing is copied, since a broadcast axis never moves the address.";
    if (changes.empty()) changes.emplace_back("nothing changes");
    return fmt::format("{} Here {}.", rule, fmt::join(changes, "; "));
}

}  // namespace stridescope
