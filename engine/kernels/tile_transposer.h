#pragma once

#include <algorithm>

#include "engine/kernels/block_reader.h"
#include "engine/kernels/scratch.h"
#include "engine/kernels/transpose.h"
#include "engine/traversal/loop_plan.h"

namespace stridescope {

/// Reads the tiles of a transposed operand in the order in which they lie, and lays them out as the output has them.
class TileTransposer {
public:
    TileTransposer(const LoopPlan& plan, int operand, const Storage& storage, DType dtype);

    /// Transposes a tile into this object's buffer. `ahead` keeps pace with the bytes that are transposed.
    void transpose(const Tile& tile, kernels::Lookahead& ahead);
    /// A row of the tile that was transposed last. If the plan joins rows, the next ones follow with no gap.
    const std::byte* row(Index number) { return transposed_.data() + number * pitch_; }

    /// Adds this tile to what is prefetched.
    void announce(const Tile& tile, kernels::Lookahead& ahead);

    /// Lists the reads of one tile in the order of `kernels::transpose`, as `visit(column, firstRow, rows)`. A storage
    /// that is not clean is read column by column.
    template <typename Visit>
    static void forEachRead(Index rows, Index columns, Index cellBytes, bool isClean, const Visit& visit) {
        const Index side = isClean ? kernels::transposeSide(cellBytes) : 1;
        for (Index group = 0; group < columns; group += side) {
            for (Index row = 0; row < rows; row += side) {
                for (Index column = group; column < std::min(group + side, columns); ++column)
                    visit(column, row, std::min(side, rows - row));
            }
        }
    }

private:
    struct Offsets {
        Index firstColumn = -1;
        std::vector<Index> bytes;
        /// What a tile with all the rows reads, in the order of memory: pairs of a first byte and an end.
        std::vector<std::pair<Index, Index>> runs;
    };

    /// The byte of the storage that the tile's offsets count from.
    Index cornerOf(const Tile& tile) const;
    Index firstColumnOfTable(const Tile& tile) const;
    Offsets& tableOf(const Tile& tile);
    /// Describes the tile's transposition, all but its input and output pointers.
    kernels::Transposition locate(const Tile& tile);
    /// For a storage that is not clean: reads the columns into memory of its own, and transposes from there.
    void stage(kernels::Transposition& transposition, Index corner);

    const LoopPlan& plan_;
    int size_;
    /// Reads the storage by address.
    BlockReader flat_;
    Layout walk_;
    /// The column axes, without the shared run.
    Layout columns_;
    /// In bytes, as is the pitch. There is one for each tile across, if they are few and each is used often. Else the
    /// first tile has one, and the others take turns with two, so the current tile never shares with the prefetched
    /// one.
    std::vector<Offsets> tables_;
    bool keepsAllTables_ = false;
    Scratch staged_;
    std::vector<Index> stagedOffsets_;
    Scratch transposed_;
    Index pitch_ = 0;
};

}  // namespace stridescope
