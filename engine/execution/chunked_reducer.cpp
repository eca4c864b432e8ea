#include "engine/execution/chunked_reducer.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "engine/platform/mapped_file.h"

namespace stridescope {
namespace {

/// Bounds the memory of the parts, some of which are histograms.
constexpr Index kMaxReducedChunks = 64;
constexpr double kNsPerReducedCell = 0.3;
/// After so many cells a chunk reports its progress, and lets go of the pages of mapped files that it has read.
constexpr Index kCellsPerReport = Index{1} << 18;

/// The rows of running results that chunks leave are merged on one thread, so each should stand for many rows of cells.
Index maxChunksOf(const LoopPlan& loop) {
    constexpr Index kRowsPerChunk = 256;
    if (loop.foldLength() == 0 || !loop.isTiled()) return kMaxReducedChunks;
    return std::clamp(loop.count() / loop.tileColumns() / kRowsPerChunk, kMaxReducedChunks / 4, kMaxReducedChunks);
}

/// Plans the loops with the flat index in place of an output. If the shapes differ, one that is not row-major counts.
LoopPlan loopOverFlatIndex(std::initializer_list<LoopOperand> tensors) {
    const LoopOperand& leader =
        *std::ranges::min_element(tensors, {}, [](const LoopOperand& tensor) { return tensor.layout.isRowMajor(); });
    std::vector<LoopOperand> operands{{Layout::rowMajor(leader.layout.shape), leader.elementSize}};
    std::ranges::copy_if(tensors, std::back_inserter(operands),
                         [&](const LoopOperand& tensor) { return tensor.layout.shape == leader.layout.shape; });
    // The tiles decide the order of sums, which must not depend on the CPU.
    return LoopPlan(operands, false, CacheSizes());
}

}  // namespace

ChunkedReducer::ChunkedReducer(LoopPlan loop)
    : loop_(std::move(loop)),
      partition_(Partition::of(loop_, kNsPerReducedCell, maxChunksOf(loop_))),
      numbering_(Layout::rowMajor({loop_.count()})),
      blockCells_(std::min(loop_.blockSize(), kMaxBlockCells)) {
    assert(loop_.foldLength() == 0 || blockCells_ == loop_.blockSize());
}

ChunkedReducer::ChunkedReducer(std::initializer_list<LoopOperand> tensors)
    : ChunkedReducer(loopOverFlatIndex(tensors)) {
    if (loop_.isTiled()) numbering_ = loop_.walkOf(0).merged();
    blockCells_ = kMaxBlockCells;
}

Status ChunkedReducer::forEachChunk(int workers, RunControl& control,
                                    const std::function<void(Index, ChunkBlocks&)>& work) {
    control.beginWork(loop_.count());
    timeline_ = TRY(runTasks(partition_.chunks, workers, control, [&](Index chunk, int /*thread*/) {
        ChunkBlocks blocks(*this, chunk, control);
        work(chunk, blocks);
    }));
    return {};
}

ChunkBlocks::ChunkBlocks(const ChunkedReducer& reducer, Index chunk, RunControl& control)
    : reducer_(reducer),
      control_(control),
      done_(reducer.loop_.cellsBefore(reducer.partition_.firstTileOf(chunk))),
      end_(reducer.loop_.cellsBefore(reducer.partition_.firstTileOf(chunk + 1))),
      reported_(done_),
      nextTile_(reducer.partition_.firstTileOf(chunk)) {}

Block ChunkBlocks::takeRows() {
    const LoopPlan& loop = reducer_.loop_;
    if (rest_.rows == 0) rest_ = loop.tileAt(nextTile_++);
    const Index rows = rest_.columns == loop.columnCount() ? rest_.rows : 1;
    const Block positions{loop.positionOf(rest_), rows * rest_.columns};
    rest_.firstRow += rows;
    rest_.rows -= rows;
    return positions;
}

bool ChunkBlocks::next() {
    done_ += count_;
    first_ += count_;
    consecutive_ -= std::exchange(count_, 0);
    if (done_ == end_ || done_ - reported_ >= kCellsPerReport) {
        control_.advance(done_ - reported_);
        reported_ = done_;
        platform::trimMappedFiles();
    }
    if (done_ == end_ || control_.isCancelled()) return false;
    if (consecutive_ == 0) {
        if (positions_.count == 0) positions_ = takeRows();
        const Index runLength = reducer_.numbering_.shape.back();
        first_ = reducer_.numbering_.addressAt(positions_.first);
        consecutive_ = std::min(positions_.count, runLength - positions_.first % runLength);
        positions_ = {positions_.first + consecutive_, positions_.count - consecutive_};
    }
    count_ = std::min(consecutive_, reducer_.blockCells_);
    return true;
}

}  // namespace stridescope
