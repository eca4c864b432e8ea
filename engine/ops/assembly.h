#pragma once

#include <functional>

#include "engine/ops/node.h"
#include "engine/traversal/loop_plan.h"

namespace stridescope {

namespace recipe {

/// Copies each operand into its own piece of a new storage, as `cat`, `pad` and `roll` do. The kernels fill the storage
/// in memory order, block by block.
class Assembly final : public Recipe {
public:
    explicit Assembly(DType dtype) : dtype_(dtype) {}

    OperationKind kind() const override { return OperationKind::Assembly; }
    Formula formula() const override { return {dtype_}; }
    Pass plan(const Node& node) const override;
    Result<StoragePtr> run(Run& run) const override;
    std::optional<Scalar> cellAt(const Node& node, Index address, CellEvaluator& cells) const override;
    Status addInputs(const Node& node, const Coordinate& cell, InputCollector& inputs) const override;

private:
    DType dtype_;
};

}  // namespace recipe

/// The order in which a block of an assembly touches memory: for each piece that has cells in it, it reads those and
/// then writes them. The kernels execute this order, and the cache model replays it.
class AssemblyOrder {
public:
    /// The cells of one piece, in the order of the storage.
    struct Part {
        Piece piece;
        Layout source;
        Layout target;
        Reach reach;
    };

    explicit AssemblyOrder(const Node& node);

    const std::vector<Part>& parts() const { return parts_; }
    /// Calls `copy(piece, steps)` for the row-major steps of each part that lie at these addresses of the storage.
    void visit(const Block& addresses, const std::function<void(int piece, const Block& steps)>& copy) const;
    /// The address that a block writes after `done` others, and the inverse.
    Index addressAfter(const Block& addresses, Index done) const;
    Index writesBefore(const Block& addresses, Index address) const;

private:
    Shape shape_;
    std::vector<Part> parts_;
};

namespace ops {

/// A box of an operand, and where it goes in the result.
struct Placement {
    Tensor source;
    Coordinate start;
    Shape extents;
    /// The cell of the source that comes first. Empty for its first.
    Coordinate from;
    /// The axis of the result that the source lacks, if there is one. A source of rank 0 is broadcast.
    std::optional<int> newAxis;
};

/// Makes a tensor from placements that cover its shape exactly once.
Result<Tensor> assemble(std::vector<Placement> placements, const Shape& shape, DType dtype,
                        const Permutation& order = {});

}  // namespace ops

}  // namespace stridescope
