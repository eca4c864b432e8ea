#include "engine/kernels/tile_turner.h"

#include "engine/kernels/kernels.h"
#include "engine/traversal/cursor.h"

namespace stridescope {

TileTurner::TileTurner(const LoopPlan& plan, int operand, const std::byte* cells, int elementSize)
    : plan_(plan), cells_(cells), size_(elementSize), walk_(plan.walkOf(operand)) {
    const int first = plan.firstColumnAxis();
    const int end = walk_.rank() - (plan.sharedRun() > 1 ? 1 : 0);
    columns_ = Layout{{walk_.shape.begin() + first, walk_.shape.begin() + end},
                      {walk_.strides.begin() + first, walk_.strides.begin() + end}}
                   .merged();
}

// Down a column the addresses are consecutive, so one table of the columns serves every tile below and behind. If the
// columns are evenly spaced, it serves those beside it too.
const std::byte* TileTurner::locate(const Tile& tile) {
    const bool isEven = columns_.rank() <= 1;
    const Index from = isEven ? 0 : tile.firstColumn;
    if (offsetsFrom_ != from) {
        offsetsFrom_ = from;
        columnOffsets_.resize(std::min(plan_.tileColumns(), plan_.columnCount() - from) / plan_.sharedRun());
        forEachRun(columns_, from / plan_.sharedRun(), std::ssize(columnOffsets_),
                   [next = columnOffsets_.data()](const Cursor::Run& run) mutable {
                       for (Index k = 0; k < run.count; ++k) *next++ = run.address + k * run.stride;
                   });
    }
    return cells_ + walk_.addressAt(plan_.positionOf(tile) - from) * size_;
}

void TileTurner::turn(const Tile& tile) {
    const std::byte* corner = locate(tile);
    // Rows a power of two apart would all fall into the same few cache sets; an odd number of lines spreads them.
    const Index lineCells = kCacheLineBytes / size_;
    pitch_ = plan_.joinsRows() ? tile.columns : (ceilDivide(tile.columns, lineCells) | 1) * lineCells;
    std::byte* turned = turned_.reserve(tile.rows * pitch_ * size_);
    if (const Index run = plan_.sharedRun(); run > 1) {
        kernels::transposeRuns(run, size_, corner, columnOffsets_.data(), tile.rows, tile.columns / run, turned,
                               pitch_);
    } else {
        kernels::transpose(size_, corner, columnOffsets_.data(), tile.rows, tile.columns, turned, pitch_);
    }
}

void TileTurner::announce(const Tile& tile, kernels::Lookahead& ahead) {
    const std::byte* corner = locate(tile);
    const Index count = tile.columns / plan_.sharedRun();
    const Index columnCells = tile.rows * plan_.sharedRun();
    ahead.clear();
    if (columns_.rank() == 1 && columns_.strides.front() == columnCells) {
        ahead.add(corner, count * columnCells * size_);
        return;
    }
    for (Index column = 0; column < count; ++column)
        ahead.add(corner + columnOffsets_[column] * size_, columnCells * size_);
}

}  // namespace stridescope
