#pragma once

#include "engine/kernels/lookahead.h"
#include "engine/kernels/scratch.h"
#include "engine/traversal/loop_plan.h"

namespace stridescope {

/// Reads the tiles of a transposed operand in the order in which they lie, and lays them out as the output has them.
class TileTurner {
public:
    /// `cells` is address 0 of the operand's storage, which is clean.
    TileTurner(const LoopPlan& plan, int operand, const std::byte* cells, int elementSize);

    void turn(const Tile& tile);
    /// A row of the tile that was turned last. If the plan joins rows, the next ones follow with no gap.
    const std::byte* row(Index number) { return turned_.data() + number * pitch_ * size_; }

    /// Makes this tile the next to be fetched.
    void announce(const Tile& tile, kernels::Lookahead& ahead);

private:
    /// The cell that `columnOffsets_` count from for this tile, once they are up to date.
    const std::byte* locate(const Tile& tile);

    const LoopPlan& plan_;
    const std::byte* cells_;
    int size_;
    Layout walk_;
    /// The column axes, without the shared run.
    Layout columns_;
    std::vector<Index> columnOffsets_;
    Index offsetsFrom_ = -1;
    Scratch turned_;
    Index pitch_ = 0;
};

}  // namespace stridescope
