#pragma once

#include <vector>

#include "engine/core/layout.h"

// The run order
//
// The planner drops the axes of extent 1, sorts the rest into memory order, and merges neighbours that every operand
// walks as one. Memory order is that of the output (operand 0), or that of the first input if the output stands still
// on some axis, as in a reduction. The axes are then partitioned into three groups: outer axes, rows and columns.
// A *position* counts cells in that order, so one number names a cell in every operand.
//
// Mostly all axes are columns. If an input lies across the output, the axes along which that input is dense become
// rows, and the loop goes tile by tile, so that both sides use whole cache lines. Either group may hold several short
// axes. Tiles follow each other down a *panel* of rows, where that input goes on in memory, and then along the panel.
// A tile is computed in *blocks* of consecutive positions, small enough for the first cache.
namespace stridescope {

struct LoopOperand {
    /// All operands have the same shape.
    Layout layout;
    int elementSize = 0;
};

struct LoopAxis {
    Index extent = 1;
    /// One for each operand.
    Strides strides;
    /// The written axes that it was merged from, outermost first.
    std::vector<int> sources;
};

/// How the cells of one operand reach a block.
enum class Reading {
    Contiguous,
    Broadcast,
    /// Gathered run by run, or cell by cell.
    Strided,
    /// A whole tile is first transposed in registers, into a buffer.
    Transposed,
};

struct Tile {
    Index outer = 0;
    Index firstRow = 0;
    Index rows = 0;
    Index firstColumn = 0;
    Index columns = 0;
};

/// The positions [first, first + count), which start in this row of their tile.
struct Block {
    Index first = 0;
    Index count = 0;
    Index tileRow = 0;
};

class LoopPlan {
public:
    LoopPlan() = default;
    /// With `keepsOrder` it neither sorts nor tiles, so that the positions are the steps of the written order.
    explicit LoopPlan(const std::vector<LoopOperand>& operands, bool keepsOrder = false);

    /// The outer axes, then the rows, then the columns.
    const std::vector<LoopAxis>& axes() const { return axes_; }
    int firstRowAxis() const { return firstRowAxis_; }
    int firstColumnAxis() const { return firstColumnAxis_; }
    bool isTiled() const { return firstRowAxis_ < firstColumnAxis_; }

    Index count() const { return count_; }
    Index rowCount() const { return rowCount_; }
    Index columnCount() const { return columnCount_; }
    Index tileRows() const { return tileRows_; }
    Index tileColumns() const { return tileColumns_; }
    /// A multiple of `tileRows`. The last panel may have fewer.
    Index panelRows() const { return panelRows_; }
    /// The cells that a transposed operand has side by side with the output, such as a pixel's channels. They are
    /// transposed as one.
    Index sharedRun() const { return sharedRun_; }
    /// The most cells in a block.
    Index blockSize() const { return blockSize_; }
    /// Whether a block holds several whole rows.
    bool joinsRows() const { return blockRows_ > 1; }

    int operandCount() const { return static_cast<int>(offsets_.size()); }
    Reading readingOf(int operand) const { return readings_[operand]; }
    /// The layout whose row-major steps are the positions.
    Layout walkOf(int operand) const;

    Index tileCount() const;
    Tile tileAt(Index number) const;
    /// The number of the tile that has this position.
    Index tileWith(Index position) const;
    /// All columns of the panel that has this row.
    Tile panelWith(Index outer, Index row) const;
    /// The cells in the tiles before this one. For `tileCount()` it is `count()`.
    Index cellsBefore(Index tile) const;
    Index positionOf(const Tile& tile) const {
        return (tile.outer * rowCount_ + tile.firstRow) * columnCount_ + tile.firstColumn;
    }

    template <typename Visit>
    void forEachBlock(const Tile& tile, Visit&& visit) const {
        for (Index row = 0; row < tile.rows; row += blockRows_) {
            const Index first = positionOf(tile) + row * columnCount_;
            const Index count = std::min(blockRows_, tile.rows - row) * tile.columns;
            for (Index done = 0; done < count; done += blockSize_)
                visit(Block{first + done, std::min(blockSize_, count - done), row});
        }
    }

    /// The written coordinate of the cell that one worker computes at this step of the run, and the inverse.
    Coordinate coordinateAt(Index runStep) const;
    Index runStepOf(const Coordinate& coordinate) const;
    Index tileOf(Index runStep) const;
    /// The consecutive positions that one worker computes from this step of the run on, as far as the tile goes.
    Block positionsFrom(Index runStep) const;
    /// The written axes in the order of the positions, outermost first. Those of extent 1 are left out.
    std::vector<int> sourceOrder() const;

private:
    void chooseGroups(const std::vector<LoopOperand>& operands);
    void chooseSizes(const std::vector<LoopOperand>& operands);
    Reading chooseReading(int operand) const;

    Shape shape_;
    std::vector<Index> offsets_;
    std::vector<LoopAxis> axes_;
    std::vector<Reading> readings_;
    int firstRowAxis_ = 0;
    int firstColumnAxis_ = 0;
    Index count_ = 0;
    Index rowCount_ = 1;
    Index columnCount_ = 1;
    Index tileRows_ = 1;
    Index tileColumns_ = 1;
    Index panelRows_ = 1;
    Index sharedRun_ = 1;
    Index blockRows_ = 1;
    Index blockSize_ = 1;
};

/// Splits the tiles of a loop into chunks: the shares of a dense run that threads take one at a time.
struct Partition {
    Index tiles = 0;
    Index chunks = 1;

    /// Makes as many chunks as allowed, but none too small to pay for waking a thread.
    static Partition of(const LoopPlan& loop, double nsPerCell, Index maxChunks);

    /// Chunk k has the tiles [firstTileOf(k), firstTileOf(k + 1)).
    Index firstTileOf(Index chunk) const { return chunk * (tiles / chunks) + std::min(chunk, tiles % chunks); }
    Index chunkOf(Index tile) const;
};

}  // namespace stridescope
