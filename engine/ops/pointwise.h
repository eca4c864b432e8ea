#pragma once

#include "engine/ops/node.h"
#include "engine/ops/promotion.h"

namespace stridescope {
namespace recipe {

/// Each step computes one cell of a new storage from one cell of each operand.
class Pointwise final : public Recipe {
public:
    Pointwise(std::optional<kernels::Op> operation, DType computedIn) : op(operation), operandType(computedIn) {}

    /// None for a copy or a cast.
    std::optional<kernels::Op> op;
    DType operandType;

    OperationKind kind() const override;
    Formula formula() const override { return {operandType, op}; }
    Pass plan(const Node& node) const override;
    Result<StoragePtr> run(Run& run) const override;
    std::optional<Scalar> cellAt(const Node& node, Index address, CellEvaluator& cells) const override;
    Status addInputs(const Node& node, const Coordinate& cell, InputCollector& inputs) const override;
};

}  // namespace recipe

namespace ops {

/// Applies `op` to the broadcast operands, giving a new tensor with fill 0. It is banded, on the common plan, if
/// some operand is and all have the same shape; beside a tensor, a plain number counts as having it.
Result<Tensor> pointwise(kernels::Op op, std::vector<Tensor> operands, Rules rules = {});

/// Takes `yes` where the mask is not zero, and `no` elsewhere. It broadcasts yes with no, then the mask with that. The
/// fill is that of yes. It is banded only if all three shapes are equal.
Result<Tensor> select(const Tensor& mask, const Tensor& yes, const Tensor& no, Rules rules = {});

/// The order that a dialect gives the axes of a result of this shape, to which the operands are broadcast.
Permutation orderOfResult(Dialect dialect, std::span<const Tensor> operands, const Shape& shape);

}  // namespace ops
}  // namespace stridescope
