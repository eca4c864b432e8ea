#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/core/layout.h"

// The run order
//
// The planner drops the axes of extent 1, sorts the rest into memory order, and merges neighbours that every operand
// walks as one. Memory order is that of the output (operand 0), or for a reduction that of its
// operand. The axes are then partitioned into three groups: outer axes, rows and columns.
// A *position* counts cells in that order, so one number names a cell in every operand.
//
// Mostly all axes are columns. If an input lies across the output, the axes along which that input is dense become
// rows, and the loop goes tile by tile, so that both sides use whole cache lines. Either group may hold several short
// axes. Tiles follow each other down a *panel* of rows, where that input goes on in memory, and then along the panel.
// A tile is computed in *blocks* of consecutive positions, small enough for the first cache.
//
// Where the inner axes are too short or too tangled for that, the columns are just the output's inner axes, and the
// rows are whichever others complete the input's runs. The tile is then prefetched whole, and its cells are gathered.
//
// A reduction or a scan keeps the steps of each running result together. Its folded axes are the columns if they are
// innermost in memory; else they are the rows, and the axes that lie inside them are the columns.
//
// A product tiles its result, and each tile has a *depth* as well: the contracted axes. See ProductBlocks.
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
    /// A panel of a product is first copied into a buffer, in the order in which the kernel takes it.
    Packed,
};

constexpr std::string_view nameOf(Reading reading) {
    constexpr std::array kNames{"contiguous", "broadcast", "gathered", "transposed in registers", "packed"};
    return kNames[static_cast<std::size_t>(reading)];
}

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

/// The order of the steps within one tile of a product, outermost first: panels of the depth; strips of columns; strips
/// of rows; then, for the block of results that stays in registers, the depth of the panel, the rows and the columns.
struct ProductBlocks {
    Index rows = 1;
    Index columns = 1;
    Index depth = 1;
    /// The columns that are packed at a time: a whole number of strips.
    Index packedColumns = 1;
};

/// Where a step lies in a tile of a product: the parts of the tile that have it, and its number within all three.
struct ProductStep {
    Block panel;
    Block columns;
    Block rows;
    Index step = 0;
};

/// The sizes of the first two caches, in bytes, which blocks and tiles are made to fit. The defaults are typical ones.
struct CacheSizes {
    Index first = Index{32} << 10;
    Index second = Index{512} << 10;

    /// Rounded down to powers of two, and kept within what planning has a use for.
    static const CacheSizes& ofThisCpu();
};

class LoopPlan {
public:
    LoopPlan() = default;
    /// With `keepsOrder` it neither sorts nor tiles, so that the positions are the steps of the written order.
    explicit LoopPlan(const std::vector<LoopOperand>& operands, bool keepsOrder = false,
                      const CacheSizes& caches = CacheSizes::ofThisCpu());

    /// Plans loops whose `folded` axes go into running results. They run in the memory order of `leader`, except that
    /// `keepsFoldedOrder` leaves the folded ones in theirs. The order depends on nothing else, so a floating sum has
    /// the same bits whichever operands are fused into it.
    static LoopPlan folding(const std::vector<LoopOperand>& operands, const Layout& leader,
                            const std::vector<int>& folded, bool keepsFoldedOrder);
    /// Plans a product of two inputs. The rows are the axes that only the first moves on, and the columns those of the
    /// second.
    static LoopPlan multiplying(const std::vector<LoopOperand>& operands, const std::vector<int>& folded,
                                ProductBlocks blocks);

    /// Cuts a loop that is not tiled after every so many cells.
    LoopPlan withTilesOf(Index cells) &&;

    /// The outer axes, then the rows, then the columns, and then those of a product's depth.
    const std::vector<LoopAxis>& axes() const { return axes_; }
    int firstRowAxis() const { return firstRowAxis_; }
    int firstColumnAxis() const { return firstColumnAxis_; }
    int firstDepthAxis() const { return static_cast<int>(axes_.size()) - depthAxes_; }
    bool isTiled() const { return firstRowAxis_ < firstColumnAxis_; }
    /// "loop", "outer", "tile rows", "tile columns" or "depth".
    std::string_view roleOf(int axis) const;
    /// The steps of a tile for each of its cells: 1, but for a product.
    Index depth() const { return depth_; }
    const std::optional<ProductBlocks>& productBlocks() const { return productBlocks_; }
    /// The steps that go into one running result, and how many results are running at a time.
    Index foldLength() const { return foldLength_; }
    Index foldWidth() const { return isTiled() ? columnCount_ : 1; }
    /// Numbers the results of a reduction in the order in which they are finished, and gives the one at a position.
    Index resultAt(Index position) const {
        return position / foldWidth() / foldLength_ * foldWidth() + position % foldWidth();
    }
    /// The layout whose row-major steps are the results in that order.
    Layout walkOfResults() const;
    /// The consecutive tiles that share running results.
    Index tilesPerFold() const;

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
    /// Whether its tiles were cut for an input that is gathered cell by cell, and not transposed.
    bool gathersTiles() const { return gathersTiles_; }
    /// The most cells in a block.
    Index blockSize() const { return blockSize_; }
    /// Whether a block holds several whole rows.
    bool joinsRows() const { return blockRows_ > 1; }

    int operandCount() const { return static_cast<int>(offsets_.size()); }
    Reading readingOf(int operand) const { return readings_[operand]; }
    /// The layout whose row-major steps are the positions.
    Layout walkOf(int operand) const;

    /// The smallest box of an operand's cells that holds a tile.
    Layout boxAround(const Tile& tile, int operand) const;

    Index tileCount() const;
    Tile tileAt(Index number) const;
    /// The number of the tile that has this position. Here and in `positionOf`, a product's depth does not count.
    Index tileWith(Index position) const;
    /// All columns of the panel that has this row.
    Tile panelWith(Index outer, Index row) const;
    /// The steps in the tiles before this one. For `tileCount()` it is `count()`.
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

    /// The block to prefetch during this one: the next or, where a block is one row of a tile, that which is so many
    /// rows down. The very next row is needed sooner than memory can answer.
    Block blockAfter(const Block& block, Index rows) const {
        return shifted(block, isTiled() && !joinsRows() ? rows * columnCount_ : block.count);
    }
    /// The block that lies so many positions on, as far as the loop goes.
    Block shifted(const Block& block, Index positions) const {
        return {block.first + positions, std::clamp<Index>(count_ - block.first - positions, 0, block.count)};
    }

    /// The written coordinate of the cell that one worker computes at this step of the run, and the inverse.
    Coordinate coordinateAt(Index runStep) const;
    Index runStepOf(const Coordinate& coordinate) const;
    Index tileOf(Index runStep) const;
    /// The consecutive positions that one worker computes from this step of the run on, as far as the tile goes.
    Block positionsFrom(Index runStep) const;
    ProductStep productStepAt(Index runStep) const;
    /// The written axes in the order of the positions, outermost first. Those of extent 1 are left out.
    std::vector<int> sourceOrder() const;

private:
    void chooseGroups(const std::vector<LoopOperand>& operands, Index tileBytes);
    /// Whether the tiles of these rows and columns would be small, or read or write short runs, or fit no register.
    bool transposesPoorly(int operand, Index size, const std::vector<int>& rows, int firstColumn) const;
    void chooseGatheredTiles(int operand, Index size, Index tileBytes);
    /// Makes these axes the rows, and those from `firstColumn` on the columns.
    void group(const std::vector<int>& rows, int firstColumn);
    void chooseSizes(const std::vector<LoopOperand>& operands, Index blockBytes, Index tileBytes);
    Reading chooseReading(int operand) const;
    /// Appends these written axes as loops, merged where they can be, and returns the product of their extents.
    Index appendLoops(const std::vector<LoopOperand>& operands, const std::vector<int>& order);
    void describeOperands(const std::vector<LoopOperand>& operands);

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
    bool gathersTiles_ = false;
    Index blockRows_ = 1;
    Index blockSize_ = 1;
    /// 0 unless it folds.
    Index foldLength_ = 0;
    int depthAxes_ = 0;
    Index depth_ = 1;
    std::optional<ProductBlocks> productBlocks_;
};

/// Splits the tiles of a loop into chunks: the shares of a dense run that threads take one at a time.
struct Partition {
    Index tiles = 0;
    Index chunks = 1;
    /// A chunk has a multiple of so many tiles.
    Index grain = 1;

    /// Makes as many chunks as allowed, but none too small to pay for waking a thread.
    static Partition of(const LoopPlan& loop, double nsPerCell, Index maxChunks, Index grain = 1);

    /// Chunk k has the tiles [firstTileOf(k), firstTileOf(k + 1)).
    Index firstTileOf(Index chunk) const {
        return (chunk * (tiles / grain / chunks) + std::min(chunk, tiles / grain % chunks)) * grain;
    }
    Index chunkOf(Index tile) const;
    /// The steps of a chunk, in the run order.
    Block stepsOf(const LoopPlan& loop, Index chunk) const {
        const Index first = loop.cellsBefore(firstTileOf(chunk));
        return {first, loop.cellsBefore(firstTileOf(chunk + 1)) - first};
    }
};

}  // namespace stridescope
