#pragma once

#include "engine/execution/run_control.h"
#include "engine/ops/node.h"

namespace stridescope {

namespace recipe {

/// Indices that were found in the operand. The search runs with the line, so there are no steps. The read port looks up
/// the cell that each stands for.
class Search final : public Recipe {
public:
    /// Set if they are the coordinates of these hits. Those are listed only if something reads them as a tensor.
    std::shared_ptr<const Hits> hits;

    explicit Search(std::shared_ptr<const Hits> found) : hits(std::move(found)) {}

    OperationKind kind() const override { return OperationKind::Search; }
    Formula formula() const override { return {DType::Int64}; }
    Pass plan(const Node& node) const override;
    Result<StoragePtr> run(Run& run) const override;
    std::optional<Scalar> cellAt(const Node& node, Index address, CellEvaluator& cells) const override;
    Status addInputs(const Node& node, const Coordinate& cell, InputCollector& inputs) const override;
};

}  // namespace recipe

namespace ops {

struct Sorting {
    int axis = 0;
    bool isDescending = false;
    /// How many of the first positions to keep. Without it, all.
    std::optional<Index> kept;
    /// Of the result's axes in memory. Empty for row-major.
    Permutation order;
};

/// Returns the positions that sort a tensor along an axis. Equal cells keep their order, and NaN counts as the largest.
Result<Tensor> sortedPositions(const Tensor& tensor, const Sorting& sorting, RunControl& control);

/// Returns the coordinates of the cells that are not zero, in row-major order, as the rows of a matrix.
Result<Tensor> nonzeroCoordinates(const Tensor& tensor, bool isColumnMajor, RunControl& control);

}  // namespace ops

}  // namespace stridescope
