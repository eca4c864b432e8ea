#pragma once

#include <array>

#include "engine/kernels/block_reader.h"
#include "engine/kernels/tile_runner.h"
#include "engine/traversal/loop_plan.h"

namespace stridescope {

/// The order in which one tile of a product touches memory. For each panel of the depth it packs the part of both
/// inputs that the tile needs, and in the end it writes the tile's rows. `ProductRunner` executes this order and the
/// cache model replays it, both as visitors of `visit`.
class ProductOrder {
public:
    /// Consecutive cells of an input's `walkOf`, and where they go in its packed panel.
    struct Line {
        Block cells;
        /// Whether they follow each other along the depth, and not along the rows or columns.
        bool isAlongDepth = false;
        /// Its row or column within the tile, or else its depth within the panel.
        Index place = 0;
    };

    explicit ProductOrder(const LoopPlan& loop);

    /// The layout in whose row-major order an operand's cells are counted. Operand 0 is the output.
    const Layout& walkOf(int operand) const { return walks_[operand]; }

    template <typename Visitor>
    void visit(const Tile& tile, Visitor& visitor) const {
        for (Index first = 0; first < loop_.depth(); first += loop_.productBlocks()->depth) {
            const Index depth = std::min(loop_.productBlocks()->depth, loop_.depth() - first);
            for (const int operand : {1, 2}) {
                const Index extent = operand == 1 ? loop_.rowCount() : loop_.columnCount();
                const Block side =
                    operand == 1 ? Block{tile.firstRow, tile.rows} : Block{tile.firstColumn, tile.columns};
                const bool isAlongDepth = isAlongDepth_[operand];
                for (Index place = 0; place < (isAlongDepth ? side.count : depth); ++place) {
                    const Block cells =
                        isAlongDepth
                            ? Block{(tile.outer * extent + side.first + place) * loop_.depth() + first, depth}
                            : Block{(tile.outer * loop_.depth() + first + place) * extent + side.first, side.count};
                    visitor.pack(operand, Line{cells, isAlongDepth, place});
                }
            }
            if (!visitor.multiply(tile, depth)) return;
        }
        for (Index row = 0; row < tile.rows; ++row)
            visitor.store(Block{loop_.positionOf(tile) + row * loop_.columnCount(), tile.columns, row});
    }

private:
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
        Scratch panel;
    };

    void pack(int operand, const ProductOrder::Line& line);
    bool multiply(const Tile& tile, Index depth);
    void store(const Block& block);

    const LoopPlan& plan_;
    const LoopMemory& memory_;
    DType type_;
    DType resultType_;
    std::function<bool()> isCancelled_;
    ProductOrder order_;
    std::vector<Source> sources_;
    /// The sums of a tile, whose rows are `stride_` cells apart.
    Scratch sums_;
    Index stride_;
    Scratch row_;
};

}  // namespace stridescope
