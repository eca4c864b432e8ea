#pragma once

#include <optional>
#include <vector>

#include "engine/ops/loop.h"

/// How the steps of a `for` block are shared among threads, and where the threads meet in memory.
namespace stridescope {

/// Cuts the iterations of a `prange` into equal contiguous blocks, one for each worker. A *round* is one iteration of
/// the loops around the `prange`; each block has a range of steps in every round. Without a `prange` there is one
/// block.
class LoopPartition {
public:
    /// The node must be that of a `for` block.
    LoopPartition(const Node& node, int workers);

    /// Fewer than the workers if the `prange` has fewer iterations.
    Index blocks() const { return blocks_; }
    Index rounds() const { return rounds_; }
    /// The first iteration of the `prange` in a block. For `blocks()` it is the end.
    Index firstIterationOf(Index block) const;

    /// The steps of a block in one round, and in all.
    Index stepsPerRound(Index block) const {
        return (firstIterationOf(block + 1) - firstIterationOf(block)) * stepsPerIteration_;
    }
    Index stepsOf(Index block) const { return rounds_ * stepsPerRound(block); }
    /// From the steps that a block has behind it to the step that it takes next, and back.
    Index stepAt(Index block, Index done) const;
    Index blockOf(Index step) const;
    Index doneBefore(Index step) const;

    /// Whether all blocks finish a round before the next begins. They do only if two of them may write one cell in
    /// different rounds.
    bool waitsAfterEachRound() const { return waits_; }

private:
    Index rounds_ = 1;
    Index iterations_ = 1;
    Index stepsPerIteration_ = 1;
    Index blocks_ = 1;
    bool waits_ = false;
};

/// Finds two steps of one round, in different iterations of this loop, that access one cell through the port. All its
/// addresses must be in bounds.
Result<std::optional<DataRace>> findDataRace(const Port& write, int parallelLoop, RunControl& control);

/// Lists the 64-byte lines of the target's storage that more than one block writes, counted from its start, in order.
/// The block must stay in bounds. It takes time in proportion to the cells that are written.
Result<std::vector<Index>> sharedCacheLines(const Node& node, int workers, RunControl& control);

}  // namespace stridescope
