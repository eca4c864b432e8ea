#pragma once

#include <array>

#include "engine/kernels/block_reader.h"
#include "engine/kernels/scratch.h"
#include "engine/kernels/transpose.h"
#include "engine/traversal/loop_plan.h"

namespace stridescope {

/// Reads the tiles of a transposed operand in the order in which they lie, and lays them out as the output has them.
class TileTransposer {
public:
    TileTransposer(const LoopPlan& plan, int operand, const Storage& storage, DType dtype);

    /// `ahead` keeps pace with the bytes that are turned.
    void turn(const Tile& tile, kernels::Lookahead& ahead);
    /// A row of the tile that was turned last. If the plan joins rows, the next ones follow with no gap.
    const std::byte* row(Index number) { return transposed_.data() + number * pitch_; }

    /// Adds this tile to what is fetched.
    void announce(const Tile& tile, kernels::Lookahead& ahead);

private:
    struct Offsets {
        Index firstColumn = -1;
        std::vector<Index> bytes;
    };

    /// The byte of the storage that the tile's offsets count from.
    Index cornerOf(const Tile& tile) const;
    Index firstColumnOfTable(const Tile& tile) const;
    /// The tile's turn, but for where it starts and where it goes.
    kernels::Transposition locate(const Tile& tile);
    /// For a storage that is not clean: reads the columns into memory of its own, and lets the turn start there.
    void stage(kernels::Transposition& turn, Index corner);

    const LoopPlan& plan_;
    int size_;
    /// Reads the storage by address.
    BlockReader flat_;
    Layout walk_;
    /// The column axes, without the shared run.
    Layout columns_;
    /// In bytes, as is the pitch. The tile that is turned and the one that is announced may need one table each.
    std::array<Offsets, 2> tables_;
    Scratch staged_;
    std::vector<Index> stagedOffsets_;
    Scratch transposed_;
    Index pitch_ = 0;
};

}  // namespace stridescope
