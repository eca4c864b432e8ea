#pragma once

#include "engine/ops/node.h"

namespace stridescope {

enum class ReductionKind { Min, Max, Sum, Mean, Any, All };

namespace recipe {

/// Each step combines one cell of the operand with the running result: the write port has stride 0 on every loop.
/// The kernels take the steps in memory order, and give the same bits for every worker count.
class Reduction final : public Recipe {
public:
    /// All that sets one kind of reduction apart from the others, for an operand of some dtype.
    struct Rule {
        kernels::Op combiner;
        DType runningType;
        DType resultType;
        /// The running result over no cells. Without one, an empty operand is refused.
        std::optional<Scalar> ofNothing;
        bool dividesByCount = false;
    };

    explicit Reduction(const Rule& rule) : rule_(rule) {}

    OperationKind kind() const override { return OperationKind::Reduction; }
    Formula formula() const override { return {rule_.runningType, std::nullopt, rule_.combiner, rule_.dividesByCount}; }
    Pass plan(const Node& node) const override;
    Result<StoragePtr> run(Run& run) const override;
    std::optional<Scalar> cellAt(const Node& node, Index address, CellEvaluator& cells) const override;
    Status addInputs(const Node& node, const Coordinate& cell, InputCollector& inputs) const override;

private:
    Rule rule_;
};

}  // namespace recipe

namespace ops {

/// Reduces the whole tensor to one of rank 0. Sums accumulate in 64 bits.
Result<Tensor> reduce(ReductionKind kind, const Tensor& tensor);

}  // namespace ops
}  // namespace stridescope
