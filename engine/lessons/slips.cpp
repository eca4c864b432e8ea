#include "engine/lessons/slips.h"

#include <fmt/format.h>

#include "engine/core/text.h"
#include "engine/ops/access.h"
#include "engine/ops/node.h"

namespace stridescope {
namespace {

constexpr std::string_view kInverseRemark =
    "That follows the inverse permutation. The list names the old axis that comes to each place, not the place that "
    "each old axis goes to.";

std::string bytesRemark(DType dtype) {
    return fmt::format("That counts bytes. Count elements: one {} takes {}.", nameOf(dtype),
                       countText(sizeOf(dtype), "byte"));
}

/// The result's layout, if the operation's permutation were read the wrong way round.
std::optional<Layout> inverselyPermuted(const Operation& operation) {
    if (!operation.permutation || operation.result->plan()) return std::nullopt;
    const Permutation inverse = inverted(*operation.permutation);
    return permuted(permuted(operation.result->layout, inverse), inverse);
}

/// Where the usual mistakes with the address formula lead.
std::vector<std::pair<Index, std::string>> wrongAddresses(const Operation& operation, const Layout& layout,
                                                          const Coordinate& cell) {
    std::vector<std::pair<Index, std::string>> wrong{
        {layout.addressOf(cell) - layout.offset,
         fmt::format("That forgets the offset. The first cell lies at address {}, not 0.", layout.offset)},
        {layout.offset + flatIndexOf(cell, layout.shape),
         "That counts the cells row by row, as if the tensor were row-major. Use its own strides."}};
    if (const std::optional<Layout> inverse = inverselyPermuted(operation);
        inverse && layout == operation.result->layout)
        wrong.emplace_back(inverse->addressOf(cell), kInverseRemark);
    return wrong;
}

}  // namespace

std::vector<Slip> addressSlips(const Operation& operation, const Tensor& tensor, const Coordinate& cell) {
    std::vector<Slip> slips;
    for (auto& [address, remark] : wrongAddresses(operation, tensor.layout, cell))
        slips.push_back({std::to_string(address), std::move(remark)});
    if (Index byte = 0; !__builtin_mul_overflow(tensor.layout.addressOf(cell), sizeOf(tensor.dtype), &byte))
        slips.push_back({std::to_string(byte), bytesRemark(tensor.dtype)});
    if (const std::optional<Scalar> value = valueAt(tensor, cell).value)
        slips.push_back({value->text(), "That is a value, and the question asks for an address."});
    return slips;
}

std::vector<Slip> valueSlips(const Operation& operation, const Tensor& tensor, const Coordinate& cell) {
    // With few distinct values, a wrong one says nothing of how it was found.
    if (operation.kind != OperationKind::View || tensor.plan() || tensor.dtype == DType::Bool) return {};
    std::vector<Slip> slips;
    for (auto& [address, remark] : wrongAddresses(operation, tensor.layout, cell)) {
        if (const std::optional<Scalar> value = cellAtAddress(tensor, address).value)
            slips.push_back({value->text(), std::move(remark)});
    }
    slips.push_back(
        {std::to_string(tensor.layout.addressOf(cell)), "That is its address, and the question asks for its value."});
    return slips;
}

std::vector<Slip> shapeSlips(const Operation& operation) {
    std::vector<Slip> slips;
    if (const std::optional<Layout> inverse = inverselyPermuted(operation))
        slips.push_back({tupleText(inverse->shape), std::string(kInverseRemark)});
    if (operation.kind == OperationKind::Reduction && operation.operands.size() == 1) {
        const LoopNest& nest = operation.result->node->nest();
        Shape kept = nest.extents;
        Shape dropped;
        for (int axis = 0; axis < std::ssize(kept); ++axis) {
            const bool isFolded = std::ranges::count(nest.folded, axis) > 0;
            isFolded ? void(kept[axis] = 1) : dropped.push_back(kept[axis]);
        }
        slips.push_back({tupleText(kept), "A reduced axis stays, with the extent 1, only if keepdims asks for it."});
        slips.push_back({tupleText(dropped), "That drops the reduced axis, and keepdims keeps it."});
        slips.push_back({tupleText(permuted(nest.extents, nest.folded)),
                         "That keeps the axis that is named. It is the one that is reduced away."});
    }
    return slips;
}

std::vector<Slip> strideSlips(const Operation& operation) {
    const Tensor& result = *operation.result;
    Strides bytes = result.layout.strides;
    for (Index& stride : bytes) {
        if (__builtin_mul_overflow(stride, sizeOf(result.dtype), &stride)) return {};
    }
    std::vector<Slip> slips{{tupleText(bytes), bytesRemark(result.dtype)}};
    if (const std::optional<Layout> inverse = inverselyPermuted(operation))
        slips.push_back({tupleText(inverse->strides), std::string(kInverseRemark)});
    if (operation.kind == OperationKind::View) {
        slips.push_back({tupleText(Layout::rowMajor(result.shape()).strides),
                         "Those are the strides of a new, row-major copy. A view leaves the cells where they are."});
    }
    return slips;
}

}  // namespace stridescope
