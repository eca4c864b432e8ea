#pragma once

#include "engine/ops/reduction.h"

namespace stridescope {

namespace recipe {

/// A reduction whose steps each multiply a cell of two operands. If its result has enough rows and columns, it packs
/// the operands and multiplies them block by block, and sums in float32 or wider. Else it runs as any reduction does.
class Product final : public Reduction {
public:
    using Reduction::Reduction;

    OperationKind kind() const override { return OperationKind::Product; }
    Pass plan(const Node& node) const override;
    Result<StoragePtr> run(Run& run) const override;
};

}  // namespace recipe

namespace ops {

/// One loop of a product: its extent, and how it moves the two operands and the result.
struct ProductLoop {
    struct Move {
        int axis = Port::kNoAxis;
        Index step = 1;
    };

    Index extent = 1;
    Move left;
    Move right;
    /// It moves no axis if the loop is contracted. Those loops come last.
    Move result;
};

/// Sums the products of two operands over the contracted loops. The loops must stay inside the three shapes.
Result<Tensor> product(const Tensor& left, const Tensor& right, const std::vector<ProductLoop>& loops,
                       const Shape& shape, DType dtype, const Permutation& order = {});

/// Predicts what one step of a product's pass takes on one thread of this CPU.
double predictedNsPerStep(const Pass& pass);

}  // namespace ops

}  // namespace stridescope
