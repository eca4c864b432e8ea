#pragma once

#include <array>

#include "engine/kernels/block_reader.h"
#include "engine/kernels/tile_runner.h"
#include "engine/traversal/loop_plan.h"

namespace stridescope {

/// The order in which one tile of a product touches memory. For each panel of the depth it packs the tile's rows of
/// the left input, and then packs and multiplies the columns of the right, a group at a time. In the end it writes the
/// tile's rows. `ProductRunner` executes this order and the cache model replays it, both as visitors of `visit`.
class ProductOrder {
public:
    /// What is packed at a time: some rows or columns of an input, through a panel of the depth.
    struct Patch {
        int operand = 1;
        Index outer = 0;
        Block side;
        Block depth;
    };

    explicit ProductOrder(const LoopPlan& loop);

    /// The layout in whose row-major order an operand's cells are counted. Operand 0 is the output.
    const Layout& walkOf(int operand) const { return walks_[operand]; }

    /// Whether an input is read in lines along the depth, and not along its rows or columns.
    bool isAlongDepth(int operand) const { return isAlongDepth_[operand]; }

    /// The patches of a tile that start at this step of the depth, and at this column.
    Patch leftPatch(const Tile& tile, Index step) const {
        return {1, tile.outer, {tile.firstRow, tile.rows}, panelFrom(step)};
    }
    Patch rightPatch(const Tile& tile, Index step, Index column) const {
        const Index columns = std::min(loop_.productBlocks()->packedColumns, tile.firstColumn + tile.columns - column);
        return {2, tile.outer, {column, columns}, panelFrom(step)};
    }

    /// Calls `visit(number, cells)` for the lines of a patch, whose cells are consecutive in the input's `walkOf`.
    template <typename Visit>
    void forEachLine(const Patch& patch, const Visit& visit) const {
        const bool isAlongDepth = isAlongDepth_[patch.operand];
        const Index extent = patch.operand == 1 ? loop_.rowCount() : loop_.columnCount();
        const auto [lines, cells] =
            isAlongDepth ? std::pair(patch.side, patch.depth) : std::pair(patch.depth, patch.side);
        const Index first = patch.outer * extent * loop_.depth() + cells.first;
        for (Index line = 0; line < lines.count; ++line)
            visit(line, Block{first + (lines.first + line) * (isAlongDepth ? loop_.depth() : extent), cells.count});
    }

    template <typename Visitor>
    void visit(const Tile& tile, Visitor& visitor) const {
        const ProductBlocks& blocks = *loop_.productBlocks();
        for (Index step = 0; step < loop_.depth(); step += blocks.depth) {
            visitor.pack(leftPatch(tile, step));
            for (Index column = 0; column < tile.columns; column += blocks.packedColumns) {
                const Patch group = rightPatch(tile, step, tile.firstColumn + column);
                visitor.pack(group);
                if (!visitor.multiply(tile, group)) return;
            }
        }
        for (Index row = 0; row < tile.rows; ++row)
            visitor.store(Block{loop_.positionOf(tile) + row * loop_.columnCount(), tile.columns, row});
    }

private:
    Block panelFrom(Index step) const { return {step, std::min(loop_.productBlocks()->depth, loop_.depth() - step)}; }

    const LoopPlan& loop_;
    std::array<Layout, 3> walks_;
    std::array<bool, 3> isAlongDepth_{};
};

/// Computes the tiles of a product. Each thread has its own.
class ProductRunner {
public:
    /// It sums in `type`, which is float32, float64 or int64. `isCancelled` is asked after each panel.
    ProductRunner(const LoopPlan& plan, const LoopMemory& memory, DType type, DType resultType,
                  std::function<bool()> isCancelled);

    void run(Index tileNumber);

private:
    friend ProductOrder;

    struct Source {
        BlockReader reader;
        /// The rows or columns of one strip.
        Index width = 1;
        /// A series of strips, each of `stripBytes`.
        Scratch panel;
        Index stripBytes = 0;
    };

    // The steps of the ProductOrder.
    void pack(const ProductOrder::Patch& patch);
    bool multiply(const Tile& tile, const ProductOrder::Patch& group);
    void store(const Block& block);

    /// Puts a line of cells in their strips, at this step of the depth.
    void spreadOverStrips(Source& source, const std::byte* cells, Index step, Index count);
    /// Transposes the lines that were staged into this strip of the right panel.
    void packStagedLines(Index strip, Index depth);
    void announce(const ProductOrder::Patch& patch);
    /// What is packed next is fetched while this group is multiplied.
    void announcePatchesAfter(const Tile& tile, const ProductOrder::Patch& group);

    const LoopPlan& plan_;
    DType type_;
    DType resultType_;
    std::function<bool()> isCancelled_;
    ProductOrder order_;
    std::vector<Source> sources_;
    /// The sums of a tile, whose rows are `stride_` cells apart.
    Scratch sums_;
    Index stride_;
    /// The lines of one strip of the right input, if they go along the depth, and where each starts.
    Scratch staged_;
    std::vector<Index> stagedOffsets_;
    kernels::Lookahead nextPatch_;
    Scratch row_;
    ResultWriter writer_;
};

}  // namespace stridescope
