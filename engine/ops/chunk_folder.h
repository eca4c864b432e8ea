#pragma once

#include "engine/kernels/result_writer.h"
#include "engine/ops/folding.h"

namespace stridescope {

/// Neighbouring results of a reduction that are computed together, and how far they have got.
struct RunningResults {
    /// Results are numbered in the order of the loop.
    Index first = 0;
    Index count = 0;
    Index steps = 0;
    /// In the pass's dtype.
    std::vector<std::byte> totals;
    /// If positions are wanted: the step of each total.
    std::vector<Index> positions;
};

/// Takes the blocks of one chunk to finished results, which it writes. It keeps those that other chunks have steps of.
class ChunkFolder {
public:
    ChunkFolder(const Run& run, std::byte* output, std::optional<TurnDuties> duties = std::nullopt);

    /// Computes the terms of the chunk's next block, combines them, and writes the results that this finishes.
    void fold(const Block& block);
    std::vector<RunningResults> unfinished() &&;

    /// Adds the steps of a later chunk to the same results.
    void merge(RunningResults& whole, const RunningResults& later);
    /// Writes results that have all their steps.
    void write(RunningResults& results);

private:
    void start(Index first, Index count, Index splits, Index step);
    /// Adds `rows` steps, from `step` on, to each of the running results, which lie side by side in the terms.
    void addRows(const kernels::Terms& terms, Index step, Index rows);
    /// Lays whole folds side by side.
    kernels::Terms transposed(const kernels::Terms& terms, Index folds);
    void close();

    Formula formula_;
    const LoopPlan& loop_;
    DType type_;
    DType resultType_;
    Scalar identity_;
    BlockComputer computer_;
    ResultWriter writer_;
    /// Takes the number of a result to its address.
    Layout results_;

    RunningResults running_;
    /// Few results side by side are each split into several totals, so that together they fill some vectors.
    Index splits_ = 1;
    std::vector<RunningResults> unfinished_;
    /// For short folds: where each starts in a block, and their transposed terms.
    std::vector<Index> foldOffsets_;
    Scratch transposed_;
    Scratch cast_;
};

}  // namespace stridescope
