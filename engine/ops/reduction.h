#pragma once

#include "engine/ops/folding.h"
#include "engine/ops/promotion.h"

namespace stridescope {

enum class ReductionKind { Min, Max, ArgMin, ArgMax, Sum, Mean, Product, Any, All };

namespace recipe {

/// Each step combines one value with the running result of its output cell: the write port has stride 0 on the folded
/// loops. The kernels take the steps in memory order, and give the same bits for every worker count.
class Reduction : public Folding {
public:
    using Folding::Folding;

    OperationKind kind() const override { return OperationKind::Reduction; }
    Result<StoragePtr> run(Run& run) const override;
};

}  // namespace recipe

namespace ops {

/// What sets one kind of reduction apart from the others, for an operand of some dtype.
struct ReductionRule {
    Formula formula;
    DType resultType = DType::Float32;
    /// Whether it has a result over no cells.
    bool takesNothing = true;
};

ReductionRule ruleOf(ReductionKind kind, DType dtype, Dialect typing);

struct ReductionOptions {
    /// In ascending order. Without them, all axes are reduced.
    std::optional<std::vector<int>> axes;
    /// Whether the reduced axes stay, with extent 1.
    bool keepsAxes = false;
    /// In place of the rule's.
    std::optional<DType> resultType;
    Rules rules;
};

/// Reduces a tensor along some axes. Sums and products accumulate in 64 bits. A position counts the reduced axes in
/// row-major order.
Result<Tensor> reduce(ReductionKind kind, const Tensor& tensor, const ReductionOptions& options = {});

}  // namespace ops

}  // namespace stridescope
