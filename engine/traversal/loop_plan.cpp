#include "engine/traversal/loop_plan.h"

#include "engine/traversal/permutation.h"

namespace stridescope {
namespace {

/// A chunk that is over sooner than this is not worth waking a thread for.
constexpr double kSmallestChunkNs = 25'000;

/// Takes a step within a box to its place, where the box is cut into blocks of this size that come one after the other.
/// `others` is the count of steps for each cell along the axis. It leaves `step` counting within the block.
Block blockWith(Index& step, Index extent, Index size, Index others) {
    const Index first = step / (size * others) * size;
    step -= first * others;
    return {first, std::min(size, extent - first)};
}

}  // namespace

std::string_view LoopPlan::roleOf(int axis) const {
    if (!isTiled()) return "loop";
    if (axis >= firstDepthAxis()) return "depth";
    return axis < firstRowAxis_ ? "outer" : axis < firstColumnAxis_ ? "tile rows" : "tile columns";
}

Layout LoopPlan::walkOfResults() const {
    const Layout steps = walkOf(0);
    std::vector<int> kept = identityPermutation(steps.rank());
    std::erase_if(kept, [&](int axis) { return steps.strides[axis] == 0; });
    return permuted(steps, kept).merged();
}

Index LoopPlan::tilesPerFold() const {
    if (productBlocks_ || foldLength_ == 0) return 1;
    return isTiled() ? ceilDivide(rowCount_, tileRows_) : ceilDivide(foldLength_, tileColumns_);
}

Layout LoopPlan::walkOf(int operand) const {
    Layout walk{Shape(axes_.size()), Strides(axes_.size()), offsets_[operand]};
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
        walk.shape[axis] = axes_[axis].extent;
        walk.strides[axis] = axes_[axis].strides[operand];
    }
    return walk;
}

Layout LoopPlan::boxAround(const Tile& tile, int operand) const {
    Layout box = walkOf(operand);
    const Coordinate first = coordinateOf(positionOf(tile), box.shape);
    const Coordinate last =
        coordinateOf(positionOf(tile) + (tile.rows - 1) * columnCount_ + tile.columns - 1, box.shape);
    // Within a group, the axes inside one that moves are taken whole.
    bool isWhole = false;
    for (int axis = 0; axis < box.rank(); ++axis) {
        isWhole = isWhole && axis != firstColumnAxis_;
        if (isWhole) continue;
        box.offset += first[axis] * box.strides[axis];
        box.shape[axis] = last[axis] - first[axis] + 1;
        isWhole = box.shape[axis] > 1;
    }
    return box;
}

Index LoopPlan::tileCount() const {
    return count_ / (rowCount_ * columnCount_ * depth_) * ceilDivide(rowCount_, tileRows_) *
           ceilDivide(columnCount_, tileColumns_);
}

Tile LoopPlan::panelWith(Index outer, Index row) const {
    const Index firstRow = row - row % panelRows_;
    return {outer, firstRow, std::min(panelRows_, rowCount_ - firstRow), 0, columnCount_};
}

Tile LoopPlan::tileAt(Index number) const {
    const Index across = ceilDivide(columnCount_, tileColumns_);
    const Index perOuter = across * ceilDivide(rowCount_, tileRows_);
    const Tile panel = panelWith(number / perOuter, number % perOuter / across * tileRows_);
    const Index inPanel = number % perOuter - panel.firstRow / tileRows_ * across;
    const Index down = ceilDivide(panel.rows, tileRows_);
    const Index firstRow = panel.firstRow + inPanel % down * tileRows_;
    const Index firstColumn = inPanel / down * tileColumns_;
    return {panel.outer, firstRow, std::min(tileRows_, rowCount_ - firstRow), firstColumn,
            std::min(tileColumns_, columnCount_ - firstColumn)};
}

Index LoopPlan::tileWith(Index position) const {
    const Index row = position / columnCount_ % rowCount_;
    const Tile panel = panelWith(position / columnCount_ / rowCount_, row);
    const Index stripsAbove = panel.outer * ceilDivide(rowCount_, tileRows_) + panel.firstRow / tileRows_;
    return stripsAbove * ceilDivide(columnCount_, tileColumns_) +
           position % columnCount_ / tileColumns_ * ceilDivide(panel.rows, tileRows_) +
           (row - panel.firstRow) / tileRows_;
}

Index LoopPlan::cellsBefore(Index tile) const {
    const Tile place = tileAt(tile);
    const Tile panel = panelWith(place.outer, place.firstRow);
    return (positionOf(panel) + panel.rows * place.firstColumn + (place.firstRow - panel.firstRow) * place.columns) *
           depth_;
}

Index LoopPlan::tileOf(Index runStep) const {
    runStep /= depth_;
    const Tile panel = panelWith(runStep / columnCount_ / rowCount_, runStep / columnCount_ % rowCount_);
    const Index inPanel = runStep - positionOf(panel);
    const Index firstColumn = inPanel / panel.rows / tileColumns_ * tileColumns_;
    const Index row = (inPanel - firstColumn * panel.rows) / std::min(tileColumns_, columnCount_ - firstColumn);
    return tileWith(positionOf(panel) + row * columnCount_ + firstColumn);
}

std::vector<int> LoopPlan::sourceOrder() const {
    std::vector<int> order;
    for (const LoopAxis& axis : axes_) order.insert(order.end(), axis.sources.begin(), axis.sources.end());
    return order;
}

ProductStep LoopPlan::productStepAt(Index runStep) const {
    const Index number = tileOf(runStep);
    const Tile tile = tileAt(number);
    Index step = runStep - cellsBefore(number);
    const Block panel = blockWith(step, depth_, productBlocks_->depth, tile.rows * tile.columns);
    const Block columns = blockWith(step, tile.columns, productBlocks_->columns, tile.rows * panel.count);
    const Block rows = blockWith(step, tile.rows, productBlocks_->rows, columns.count * panel.count);
    return {panel, columns, rows, step};
}

Block LoopPlan::positionsFrom(Index runStep) const {
    const Index number = tileOf(runStep);
    const Tile tile = tileAt(number);
    if (productBlocks_) {
        const auto [panel, columns, rows, step] = productStepAt(runStep);
        const Index row = rows.first + step / columns.count % rows.count;
        const Index cell = positionOf(tile) + row * columnCount_ + columns.first + step % columns.count;
        return {cell * depth_ + panel.first + step / columns.count / rows.count, 1, row};
    }
    const Index inTile = runStep - cellsBefore(number);
    const Index row = inTile / tile.columns;
    const Index column = inTile % tile.columns;
    return {positionOf(tile) + row * columnCount_ + column,
            tile.columns == columnCount_ ? tile.rows * tile.columns - inTile : tile.columns - column, row};
}

Coordinate LoopPlan::coordinateAt(Index runStep) const {
    const std::vector<int> order = sourceOrder();
    const Coordinate sorted = coordinateOf(positionsFrom(runStep).first, permuted(shape_, order));
    Coordinate coordinate(shape_.size());
    for (std::size_t k = 0; k < order.size(); ++k) coordinate[order[k]] = sorted[k];
    return coordinate;
}

Index LoopPlan::runStepOf(const Coordinate& coordinate) const {
    const std::vector<int> order = sourceOrder();
    const Index step = flatIndexOf(permuted(coordinate, order), permuted(shape_, order));
    const Index position = step / depth_;
    const Index number = tileWith(position);
    const Tile tile = tileAt(number);
    const Index column = position % columnCount_ - tile.firstColumn;
    const Index row = position / columnCount_ % rowCount_ - tile.firstRow;
    if (!productBlocks_) return cellsBefore(number) + row * tile.columns + column;
    const auto around = [](Index place, Index extent, Index size) { return blockWith(place, extent, size, 1); };
    const Block panel = around(step % depth_, depth_, productBlocks_->depth);
    const Block columns = around(column, tile.columns, productBlocks_->columns);
    const Block rows = around(row, tile.rows, productBlocks_->rows);
    return cellsBefore(number) + panel.first * tile.rows * tile.columns + columns.first * tile.rows * panel.count +
           rows.first * columns.count * panel.count +
           ((step % depth_ - panel.first) * rows.count + row - rows.first) * columns.count + column - columns.first;
}

Partition Partition::of(const LoopPlan& loop, double nsPerCell, Index maxChunks, Index grain) {
    const Index tiles = loop.tileCount();
    const double affordable = static_cast<double>(loop.count()) * nsPerCell / kSmallestChunkNs;
    const double chunks = std::min(affordable, static_cast<double>(std::min(tiles / grain, maxChunks)));
    return {tiles, std::max<Index>(1, static_cast<Index>(chunks)), grain};
}

Index Partition::chunkOf(Index tile) const {
    const Index fewest = tiles / grain / chunks;
    const Index longer = tiles / grain % chunks;
    tile /= grain;
    return tile < longer * (fewest + 1) ? tile / (fewest + 1) : (tile - longer) / fewest;
}

}  // namespace stridescope
