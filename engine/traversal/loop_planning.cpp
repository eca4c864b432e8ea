// Chooses the order of the loops, their groups, and the sizes of tiles and blocks.
#include <algorithm>
#include <bit>
#include <cstdlib>
#include <numeric>

#include "engine/platform/cpu_cache.h"
#include "engine/traversal/loop_plan.h"
#include "engine/traversal/permutation.h"

namespace stridescope {
namespace {

/// The first cache holds so many blocks, and the second so many tiles: a tile, its transposed copy and the next one
/// that is being fetched then take less than half of it.
constexpr Index kBlocksPerCache = 8;
constexpr Index kTilesPerCache = 8;
/// An untiled loop is cut after so many blocks, to share it out and to notice a cancel.
constexpr Index kBlocksPerTile = 16;
/// What a tile reads side by side from the crossing input, and what it writes side by side.
constexpr Index kTileSideBytes = 512;
/// With several inputs, each row of a tile costs calls of readers and kernels, so its rows are longer.
constexpr Index kComputedRowBytes = 1024;
/// Rows up to this length are not cut: the output of a tile is then one run, with no seams.
constexpr Index kWholeRowBytes = 2048;
/// The fewest rows of a tile; and, where it transposes long runs as one, the fewest of those on either side.
constexpr Index kFewestTileRows = 16;
constexpr Index kFewestTileRuns = 4;
/// Enough for the reads to go on for a page or more, and few enough to keep a seam for each.
constexpr Index kPanelRows = 1024;
/// Runs of this length use their cache lines and pages well enough without tiles.
constexpr Index kLongRunBytes = 4096;
/// A large loop gathers its cells, if transposing would give tiles, runs or rows smaller than these.
constexpr Index kLargeLoop = Index{1} << 16;
constexpr Index kSmallestMatrix = 512;
constexpr Index kShortestRunBytes = 256;
constexpr Index kFewestTransposedRows = 8;
/// A block starts on a cache line if the cells before it are a multiple of this.
constexpr Index kLineCells = 64;

/// A running result takes its cells in blocks of this many, whatever their dtype and the CPU, since they decide its
/// bits.
constexpr Index kFoldedBlockCells = 1024;
/// Rows of running results are cut into the fewest parts of at most this length, so that the reads go straight on.
constexpr Index kWholeFoldedRow = 4096;
/// Fewer running results than this, with fewer steps in all than that, are not worth a tile.
constexpr Index kFewestFoldedColumns = 16;
constexpr Index kFewestFoldedCells = 256;
/// The columns of a product's tile. Wide ones pack the left input less often, and narrow ones give threads more tiles.
constexpr Index kMaxProductColumns = 1024;
constexpr Index kFewestProductColumns = 256;
constexpr Index kEnoughProductTiles = 12;

/// The axes of more than one cell, outermost in memory first. An axis that only repeats the cells goes outermost.
std::vector<int> movingAxesOf(const Layout& leader, bool keepsOrder) {
    std::vector<int> order = keepsOrder ? identityPermutation(leader.rank()) : leader.axisOrder();
    std::erase_if(order, [&](int axis) { return leader.shape[axis] == 1; });
    if (!keepsOrder) std::ranges::stable_partition(order, [&](int axis) { return leader.strides[axis] == 0; });
    return order;
}

/// The axes on which an operand moves, from its smallest stride up.
std::vector<int> axesByStride(const std::vector<LoopAxis>& axes, int operand) {
    std::vector<int> order = identityPermutation(static_cast<int>(axes.size()));
    std::erase_if(order, [&](int axis) { return axes[axis].strides[operand] == 0; });
    std::ranges::sort(order, {}, [&](int axis) { return std::pair(std::abs(axes[axis].strides[operand]), -axis); });
    return order;
}

/// An input that lies across the output: the axes that it would rather be walked along, best first.
struct Crossing {
    int operand = 0;
    std::vector<int> axes;
    /// The cells of the inner axes that it shares with the output.
    Index sharedRun = 1;
};

std::optional<Crossing> findCrossing(const std::vector<LoopAxis>& axes, const std::vector<LoopOperand>& operands) {
    std::optional<Crossing> widest;
    for (int operand = 1; axes.size() > 1 && operand < std::ssize(operands); ++operand) {
        Crossing crossing{operand, axesByStride(axes, operand)};
        for (int inner = static_cast<int>(axes.size()) - 1; !crossing.axes.empty(); --inner) {
            if (axes[inner].strides[operand] == 0) continue;
            if (crossing.axes.front() != inner) break;
            crossing.sharedRun *= axes[inner].extent;
            crossing.axes.erase(crossing.axes.begin());
        }
        const int size = operands[operand].elementSize;
        if (crossing.axes.empty() || crossing.sharedRun >= kLongRunBytes / size) continue;
        if (!widest || size > operands[widest->operand].elementSize) widest = std::move(crossing);
    }
    return widest;
}

int widestElement(const std::vector<LoopOperand>& operands) {
    return std::ranges::max(operands, {}, &LoopOperand::elementSize).elementSize;
}

/// The size nearest to `wanted` that cuts `total` into equal parts of whole cache lines.
Index evenCut(Index total, Index wanted) {
    const Index parts = std::max<Index>(1, (total + wanted / 4) / wanted);
    return parts == 1 ? total : roundUp(ceilDivide(total, parts), std::min(wanted, kLineCells / 4));
}

}  // namespace

const CacheSizes& CacheSizes::ofThisCpu() {
    const auto within = [](const platform::CpuCache& cache, Index fewestKib, Index mostKib) {
        return static_cast<Index>(
            std::bit_floor<std::uint64_t>(std::clamp(cache.bytes, fewestKib << 10, mostKib << 10)));
    };
    static const CacheSizes kSizes{within(platform::firstLevelDataCache(), 32, 64),
                                   within(platform::secondLevelCache(), 256, 1024)};
    return kSizes;
}

LoopPlan::LoopPlan(const std::vector<LoopOperand>& operands, bool keepsOrder, const CacheSizes& caches)
    : shape_(operands.front().layout.shape), count_(countOf(shape_)) {
    if (count_ > 0) appendLoops(operands, movingAxesOf(operands.front().layout, keepsOrder));
    columnCount_ = std::max<Index>(count_, 1);
    if (!keepsOrder) chooseGroups(operands, caches.second / kTilesPerCache);
    chooseSizes(operands, caches.first / kBlocksPerCache, caches.second / kTilesPerCache);
    describeOperands(operands);
}

LoopPlan LoopPlan::folding(const std::vector<LoopOperand>& operands, const Layout& leader,
                           const std::vector<int>& folded, bool keepsFoldedOrder) {
    if (leader.count() == 0) return LoopPlan(operands, true);
    const auto isFolded = [&](int axis) { return std::ranges::count(folded, axis) > 0; };
    std::vector<int> outer = movingAxesOf(leader, false);
    const auto inside = std::find_if(outer.rbegin(), outer.rend(), isFolded).base();
    std::vector<int> columns(inside, outer.end());
    outer.erase(inside, outer.end());
    std::vector<int> rows;
    std::ranges::copy_if(outer, std::back_inserter(rows), isFolded);
    std::erase_if(outer, isFolded);
    if (keepsFoldedOrder) std::ranges::sort(rows);

    LoopPlan plan;
    plan.shape_ = leader.shape;
    plan.count_ = leader.count();
    const Index length = plan.foldLength_ = countOf(permuted(leader.shape, rows));
    const Index width = countOf(permuted(leader.shape, columns));
    const bool tiles =
        length > 1 && width > 1 && (width >= kFewestFoldedColumns || length * width >= kFewestFoldedCells);
    if (!tiles) outer.insert(outer.end(), columns.begin(), columns.end());
    plan.appendLoops(operands, outer);
    if (tiles || length > kFoldedBlockCells)
        plan.firstRowAxis_ = plan.firstColumnAxis_ = static_cast<int>(plan.axes_.size());
    plan.appendLoops(operands, rows);
    if (tiles) {
        plan.firstColumnAxis_ = static_cast<int>(plan.axes_.size());
        plan.rowCount_ = length;
        plan.columnCount_ = plan.appendLoops(operands, columns);
        plan.tileColumns_ = std::min(width, roundUp(ceilDivide(width, ceilDivide(width, kWholeFoldedRow)), kLineCells));
        plan.blockRows_ = std::clamp<Index>(kFoldedBlockCells / width, 1, length);
        plan.blockSize_ = plan.blockRows_ * plan.tileColumns_;
        plan.tileRows_ = std::min(length, plan.blockRows_ * kBlocksPerTile);
        plan.panelRows_ = roundUp(length, plan.tileRows_);
    } else {
        // A block has whole folds, or a part of one.
        const bool isLong = length > kFoldedBlockCells;
        plan.columnCount_ = isLong ? length : plan.count_;
        plan.blockSize_ = std::min(plan.count_, isLong ? kFoldedBlockCells : roundUp(kFoldedBlockCells, length));
        plan.tileColumns_ = std::min(plan.columnCount_, plan.blockSize_ * kBlocksPerTile);
    }
    plan.describeOperands(operands);
    return plan;
}

LoopPlan LoopPlan::multiplying(const std::vector<LoopOperand>& operands, const std::vector<int>& folded,
                               ProductBlocks blocks) {
    const Layout& output = operands.front().layout;
    std::array<std::vector<int>, 4> groups;
    for (const int axis : movingAxesOf(output, true)) {
        const bool movesLeft = operands[1].layout.strides[axis] != 0;
        const bool movesRight = operands[2].layout.strides[axis] != 0;
        groups[std::ranges::count(folded, axis) > 0 ? 3 : !movesRight ? 1 : !movesLeft ? 2 : 0].push_back(axis);
    }
    LoopPlan plan;
    plan.shape_ = output.shape;
    plan.count_ = output.count();
    plan.appendLoops(operands, groups[0]);
    plan.firstRowAxis_ = static_cast<int>(plan.axes_.size());
    plan.rowCount_ = plan.appendLoops(operands, groups[1]);
    plan.firstColumnAxis_ = static_cast<int>(plan.axes_.size());
    plan.columnCount_ = plan.appendLoops(operands, groups[2]);
    const auto firstDepthAxis = static_cast<int>(plan.axes_.size());
    plan.foldLength_ = plan.depth_ = plan.appendLoops(operands, groups[3]);
    plan.depthAxes_ = static_cast<int>(plan.axes_.size()) - firstDepthAxis;

    const auto cut = [](Index total, Index largest, Index multiple) {
        return total <= largest ? total : roundUp(ceilDivide(total, ceilDivide(total, largest)), multiple);
    };
    // The left panel takes half of the second cache, and a group of the right one and the next a quarter each.
    const Index panelLines = CacheSizes::ofThisCpu().second / 2 / blocks.depth / operands.front().elementSize;
    plan.panelRows_ = plan.tileRows_ = cut(plan.rowCount_, panelLines, blocks.rows);
    for (Index columns = kMaxProductColumns; columns >= kFewestProductColumns; columns /= 2) {
        plan.tileColumns_ = cut(plan.columnCount_, columns, blocks.columns);
        if (plan.tileCount() >= kEnoughProductTiles) break;
    }
    blocks.packedColumns = roundUp(panelLines / 2, blocks.columns);
    blocks.depth = cut(plan.depth_, blocks.depth, 1);
    plan.blockSize_ = blocks.rows * blocks.columns * blocks.depth;
    plan.productBlocks_ = blocks;
    plan.describeOperands(operands);
    return plan;
}

LoopPlan LoopPlan::withTilesOf(Index cells) && {
    tileColumns_ = std::min(cells, columnCount_);
    blockSize_ = std::min(blockSize_, tileColumns_);
    return std::move(*this);
}

Index LoopPlan::appendLoops(const std::vector<LoopOperand>& operands, const std::vector<int>& order) {
    for (const int axis : order) {
        const Index extent = shape_[axis];
        bool merges = axis != order.front();
        for (std::size_t k = 0; merges && k < operands.size(); ++k)
            merges = axes_.back().strides[k] == operands[k].layout.strides[axis] * extent;
        LoopAxis& target = merges ? axes_.back() : axes_.emplace_back(LoopAxis{1, Strides(operands.size())});
        target.extent *= extent;
        target.sources.push_back(axis);
        for (std::size_t k = 0; k < operands.size(); ++k) target.strides[k] = operands[k].layout.strides[axis];
    }
    return countOf(permuted(shape_, order));
}

void LoopPlan::describeOperands(const std::vector<LoopOperand>& operands) {
    offsets_.reserve(operands.size());
    readings_.reserve(operands.size());
    for (const LoopOperand& operand : operands) {
        readings_.push_back(chooseReading(operandCount()));
        offsets_.push_back(operand.layout.offset);
    }
}

// Rows and columns take one axis at a time, whichever is further from its wanted length, until they meet. The
// columns get theirs first, since a short write costs more than a short read.
void LoopPlan::chooseGroups(const std::vector<LoopOperand>& operands, Index tileBytes) {
    const std::optional<Crossing> crossing = findCrossing(axes_, operands);
    if (!crossing) return;

    const Index size = operands[crossing->operand].elementSize;
    const Index run = crossing->sharedRun;
    const Index rowBytes = operands.size() > 2 ? kComputedRowBytes : kTileSideBytes;
    const Index wantedColumns = std::max(rowBytes / widestElement(operands), kFewestTileRuns * run);
    const Index fewestRows = run * size >= kTileSideBytes ? kFewestTileRuns : kFewestTileRows;
    const Index wantedRows = std::max(std::min(kTileSideBytes / run, tileBytes / wantedColumns) / size, fewestRows);
    const auto strideOf = [&](int axis) { return axes_[axis].strides[crossing->operand]; };

    std::vector<int> rows{crossing->axes.front()};
    int firstColumn = static_cast<int>(axes_.size()) - 1;
    rowCount_ = axes_[rows.front()].extent;
    columnCount_ = axes_.back().extent;
    while (true) {
        const int nextRow = rows.size() < crossing->axes.size() ? crossing->axes[rows.size()] : firstColumn;
        const bool rowsGrow = rowCount_ < 4 * wantedRows && nextRow < firstColumn &&
                              strideOf(nextRow) == strideOf(rows.back()) * rowCount_;
        const bool columnsGrow = columnCount_ < 4 * wantedColumns && std::ranges::count(rows, firstColumn - 1) == 0;
        const bool rowsLag = columnCount_ >= wantedColumns && rowCount_ * wantedColumns < columnCount_ * wantedRows;
        if (rowsGrow && (!columnsGrow || rowsLag)) {
            rows.insert(rows.begin(), nextRow);
            rowCount_ *= axes_[nextRow].extent;
        } else if (columnsGrow) {
            columnCount_ *= axes_[--firstColumn].extent;
        } else {
            break;
        }
    }
    if (count_ > kLargeLoop && transposesPoorly(crossing->operand, size, rows, firstColumn))
        return chooseGatheredTiles(crossing->operand, size, tileBytes);

    if (strideOf(static_cast<int>(axes_.size()) - 1) == 1) sharedRun_ = axes_.back().extent;
    group(rows, firstColumn);
    const bool keepsRows = columnCount_ * widestElement(operands) <= kWholeRowBytes;
    tileColumns_ = keepsRows ? columnCount_ : evenCut(columnCount_, wantedColumns);
    const Index fittingRows = roundUp(ceilDivide(tileBytes / size, tileColumns_), 2 * kFewestTileRows);
    tileRows_ = evenCut(rowCount_, std::min(wantedRows, fittingRows));
}

bool LoopPlan::transposesPoorly(int operand, Index size, const std::vector<int>& rows, int firstColumn) const {
    const auto hasShortRuns = [&](int side) {
        Index cells = 1;
        for (const int axis : axesByStride(axes_, side)) {
            if (axis < firstColumn && std::ranges::count(rows, axis) == 0) break;
            cells *= axes_[axis].extent;
        }
        return cells * std::max<Index>(size, 4) < kShortestRunBytes;
    };
    // A few rows are fine if each column goes on where the last one ends, as pixels do, or is a run itself.
    const LoopAxis& innermost = axes_.back();
    const bool arePixels = innermost.strides[operand] == rowCount_ && innermost.extent >= kLineCells;
    const bool hasFewRows = rowCount_ < kFewestTransposedRows && !arePixels && innermost.strides[operand] != 1;
    return rowCount_ * columnCount_ <= kSmallestMatrix || hasFewRows || hasShortRuns(0) || hasShortRuns(operand);
}

// Only the outermost axis of either group is cut, so every tile is a box.
void LoopPlan::chooseGatheredTiles(int operand, Index size, Index tileBytes) {
    const Index wantedColumns = kWholeRowBytes / size;
    const Index wantedRun = kTileSideBytes / size;
    const Index wantedCells = tileBytes / size;
    const auto stepsOf = [&](int axis, Index wanted) {
        const Index extent = axes_[axis].extent;
        return ceilDivide(extent, std::max<Index>(extent / wanted, 1));
    };
    int firstColumn = static_cast<int>(axes_.size()) - 1;
    Index innerColumns = 1;
    for (; innerColumns * axes_[firstColumn].extent < wantedColumns; --firstColumn)
        innerColumns *= axes_[firstColumn].extent;
    Index columnSteps = stepsOf(firstColumn, ceilDivide(wantedColumns, innerColumns));

    std::vector<int> rows;
    Index run = 1;
    tileRows_ = rowCount_ = 1;
    for (const int axis : axesByStride(axes_, operand)) {
        const Index growth =
            std::max(ceilDivide(wantedRun, run), ceilDivide(wantedCells, tileRows_ * innerColumns * columnSteps));
        if (growth == 1) break;
        Index steps = axes_[axis].extent;
        if (axis == firstColumn) {
            const Index forCells = ceilDivide(wantedCells, tileRows_ * innerColumns);
            steps = columnSteps = stepsOf(axis, std::max({columnSteps, ceilDivide(wantedRun, run), forCells}));
        } else if (axis < firstColumn) {
            rows.insert(rows.begin(), axis);
            tileRows_ *= steps = stepsOf(axis, growth);
            rowCount_ *= axes_[axis].extent;
        }
        if (steps < axes_[axis].extent) break;
        run *= steps;
    }
    gathersTiles_ = true;
    tileColumns_ = innerColumns * columnSteps;
    columnCount_ = innerColumns * axes_[firstColumn].extent;
    group(rows, firstColumn);
}

void LoopPlan::group(const std::vector<int>& rows, int firstColumn) {
    std::vector<int> order = identityPermutation(static_cast<int>(axes_.size()));
    std::erase_if(order, [&](int axis) { return std::ranges::count(rows, axis) > 0; });
    firstColumnAxis_ = firstColumn;
    firstRowAxis_ = firstColumn - static_cast<int>(rows.size());
    order.insert(order.begin() + firstRowAxis_, rows.begin(), rows.end());
    axes_ = permuted(axes_, order);
}

void LoopPlan::chooseSizes(const std::vector<LoopOperand>& operands, Index blockBytes, Index tileBytes) {
    const Index widest = widestElement(operands);
    // Without inputs in the loop there are no values between kernels to keep in the cache.
    const Index blocks = operands.size() == 1 ? 4 : 1;
    blockSize_ = blocks * blockBytes / widest;
    if (!isTiled() && gathersTiles_) return;
    if (!isTiled()) {
        // A block of whole short runs finds a broadcast operand, such as a scale per channel, laid out already.
        const Index period = axes_.size() > 1 && axes_.back().extent <= blockSize_ ? axes_.back().extent : 1;
        const Index aligned = std::lcm(period, kLineCells / std::min<Index>(operands.front().elementSize, kLineCells));
        blockSize_ -= blockSize_ % (aligned <= blockSize_ ? aligned : period);
        tileColumns_ = std::min(columnCount_, blockSize_ * (kBlocksPerTile / blocks));
        blockSize_ = std::min(blockSize_, tileColumns_);
        return;
    }
    // A tile that is thin one way grows the other way, so that it still pays for its set-up.
    const Index smallestTile = gathersTiles_ ? 0 : tileBytes / widest / 2;
    if (tileRows_ * tileColumns_ < smallestTile)
        tileColumns_ = evenCut(columnCount_, roundUp(smallestTile / tileRows_, kLineCells));
    if (tileRows_ * tileColumns_ < smallestTile)
        tileRows_ = evenCut(rowCount_, roundUp(smallestTile / tileColumns_, kLineCells));
    tileColumns_ = std::min(roundUp(tileColumns_, sharedRun_), columnCount_);
    if (tileColumns_ == columnCount_) blockRows_ = std::clamp<Index>(blockSize_ / columnCount_, 1, tileRows_);
    blockSize_ = blockRows_ * tileColumns_;
    panelRows_ = tileColumns_ < columnCount_ ? roundUp(std::min(kPanelRows, rowCount_), tileRows_) : tileRows_;
}

Reading LoopPlan::chooseReading(int operand) const {
    if (productBlocks_) return Reading::Packed;
    const Index innermost = axes_.empty() ? 1 : axes_.back().strides[operand];
    if (innermost == 0) return Reading::Broadcast;
    const Reading direct = innermost == 1 ? Reading::Contiguous : Reading::Strided;
    if (!isTiled() || gathersTiles_ || foldLength_ > 0 || operand == 0 || (sharedRun_ > 1) != (innermost == 1))
        return direct;
    Index expected = sharedRun_;
    for (int axis = firstColumnAxis_; axis-- > firstRowAxis_; expected *= axes_[axis].extent) {
        if (axes_[axis].strides[operand] != expected) return direct;
    }
    return Reading::Transposed;
}

}  // namespace stridescope
