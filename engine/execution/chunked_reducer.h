#pragma once

#include <initializer_list>
#include <type_traits>
#include <vector>

#include "engine/execution/executor.h"
#include "engine/traversal/loop_plan.h"

namespace stridescope {

class ChunkBlocks;

/// Reduces the cells of tensors to one value, in parallel: each chunk to a part of its own, and then the parts in
/// order. The chunks follow from the layouts alone, so the result has the same bits for every worker count. Reductions,
/// statistics, comparisons and the diagnosis all read through it.
class ChunkedReducer {
public:
    /// The most cells in a block.
    static constexpr Index kMaxBlockCells = 4096;

    /// Follows this plan. Blocks are ranges of its positions.
    explicit ChunkedReducer(LoopPlan loop);
    /// For tensors of one size. Blocks are ranges of flat indices; if a tensor lies across that order, as a transpose
    /// does, they come tile by tile.
    explicit ChunkedReducer(std::initializer_list<LoopOperand> tensors);

    /// `reduceChunk(ChunkBlocks&)` returns the part of one chunk, and `merge(whole, later)` adds a later part to the
    /// first. There is always at least one chunk, which may be empty. It fails only if it is cancelled.
    template <typename ReduceChunk, typename Merge, typename Part = std::invoke_result_t<ReduceChunk, ChunkBlocks&>>
    Result<Part> reduce(int workers, RunControl& control, const ReduceChunk& reduceChunk, const Merge& merge) {
        std::vector<Part> parts(partition_.chunks);
        TRY(forEachChunk(workers, control,
                         [&](Index chunk, ChunkBlocks& blocks) { parts[chunk] = reduceChunk(blocks); }));
        for (std::size_t later = 1; later < parts.size(); ++later) merge(parts.front(), parts[later]);
        return std::move(parts.front());
    }

    const Partition& partition() const { return partition_; }
    /// Of the last `reduce`.
    const Timeline& timeline() const { return timeline_; }

private:
    friend ChunkBlocks;

    Status forEachChunk(int workers, RunControl& control, const std::function<void(Index, ChunkBlocks&)>& work);

    LoopPlan loop_;
    Partition partition_;
    /// Takes a position of the loop to the number that blocks give its cell.
    Layout numbering_;
    Index blockCells_;
    Timeline timeline_;
};

/// Merges parts that are lists of counts or sums.
template <typename Number>
void addEach(std::vector<Number>& whole, const std::vector<Number>& later) {
    for (std::size_t k = 0; k < whole.size(); ++k) whole[k] += later[k];
}

/// The blocks of one chunk: `while (blocks.next()) read(blocks.first(), blocks.count());`
class ChunkBlocks {
public:
    ChunkBlocks(const ChunkedReducer& reducer, Index chunk, RunControl& control);

    /// Moves to the next block. Returns false after the last one, and once the job is cancelled.
    bool next();

    Index first() const { return first_; }
    Index count() const { return count_; }
    /// The cells that come before this block, in all chunks.
    Index cellsBefore() const { return done_; }

private:
    /// Takes the next consecutive positions of the loop: a row of a tile, or a tile of whole rows.
    Block takeRows();

    const ChunkedReducer& reducer_;
    RunControl& control_;
    Index done_;
    Index end_;
    Index reported_;
    Index nextTile_;
    /// What is left of the current tile, and of the positions that were taken from it.
    Tile rest_;
    Block positions_;
    Index first_ = 0;
    Index count_ = 0;
    /// The cells from `first_` on that are consecutive both in the loop and in their numbers.
    Index consecutive_ = 0;
};

}  // namespace stridescope
