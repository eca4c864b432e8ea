#include "engine/kernels/product_runner.h"

#include <cstring>

#include "engine/kernels/panels.h"
#include "engine/kernels/transpose.h"
#include "engine/traversal/permutation.h"

namespace stridescope {

ProductOrder::ProductOrder(const LoopPlan& loop) : loop_(loop) {
    const auto range = [](int first, int end) {
        std::vector<int> axes = identityPermutation(end);
        axes.erase(axes.begin(), axes.begin() + first);
        return axes;
    };
    const std::vector<int> rows = range(loop.firstRowAxis(), loop.firstColumnAxis());
    const std::vector<int> columns = range(loop.firstColumnAxis(), loop.firstDepthAxis());
    const std::vector<int> depth = range(loop.firstDepthAxis(), static_cast<int>(loop.axes().size()));
    for (int operand = 0; operand < 3; ++operand) {
        const Layout all = loop.walkOf(operand);
        const std::vector<int>& side = operand == 2 ? columns : rows;
        isAlongDepth_[operand] =
            !depth.empty() && std::abs(all.strides[depth.back()]) < std::abs(all.strides[side.back()]);
        const std::vector<int>& other = operand == 0 ? columns : depth;
        const bool isSideFirst = operand == 0 || isAlongDepth_[operand];
        std::vector<int> axes = range(0, loop.firstRowAxis());
        for (const auto* group : {isSideFirst ? &side : &other, isSideFirst ? &other : &side})
            axes.insert(axes.end(), group->begin(), group->end());
        walks_[operand] = permuted(all, axes).merged();
    }
}

ProductRunner::ProductRunner(const LoopPlan& plan, const LoopMemory& memory, DType type, DType resultType,
                             std::function<bool()> isCancelled)
    : plan_(plan),
      type_(type),
      resultType_(resultType),
      isCancelled_(std::move(isCancelled)),
      order_(plan),
      stride_(pitchFor(roundUp(plan.tileColumns(), plan.productBlocks()->columns) * sizeOf(type)) / sizeOf(type)),
      writer_(memory.output, memory.outputSize, memory.writing) {
    const ProductBlocks& blocks = *plan.productBlocks();
    const Index size = sizeOf(type);
    // The kernel also multiplies the cells that pad the last strip. Those results are never stored.
    const auto clear = [](Scratch& scratch, Index bytes) { std::memset(scratch.reserve(bytes), 0, bytes); };
    sources_.reserve(2);
    for (const int operand : {1, 2}) {
        const LoopMemory::Input& input = memory.inputs[operand - 1];
        const Index width = operand == 1 ? blocks.rows : blocks.columns;
        const Index lines = operand == 1 ? plan.tileRows() : std::min(plan.tileColumns(), blocks.packedColumns);
        Source& source =
            sources_.emplace_back(Source{BlockReader(*input.storage, input.dtype, order_.walkOf(operand)), width});
        source.stripBytes =
            width * (operand == 1 && order_.isAlongDepth(1) ? kernels::kPanelPitch : blocks.depth) * size;
        clear(source.panel, ceilDivide(lines, width) * source.stripBytes);
    }
    for (Index line = 0; line < blocks.columns; ++line) stagedOffsets_.push_back(line * kernels::kPanelPitch * size);
    if (order_.isAlongDepth(2)) clear(staged_, blocks.columns * kernels::kPanelPitch * size);
    sums_.reserve(roundUp(plan.tileRows(), blocks.rows) * stride_ * size);
}

void ProductRunner::run(Index tileNumber) {
    order_.visit(plan_.tileAt(tileNumber), *this);
    writer_.finish();
}

// A strip has, for every step of the depth, its `width` cells side by side. Only the left input's lines along the depth
// stay as they are, since the kernel takes its cells one at a time.
void ProductRunner::pack(const ProductOrder::Patch& patch) {
    Source& source = sources_[patch.operand - 1];
    const Index size = sizeOf(type_);
    const Index width = source.width;
    order_.forEachLine(patch, [&](Index line, const Block& cells) {
        const auto* values = static_cast<const std::byte*>(source.reader.readAs(type_, cells.first, cells.count));
        if (!order_.isAlongDepth(patch.operand)) {
            spreadOverStrips(source, values, line, cells.count);
        } else if (patch.operand == 1) {
            std::memcpy(source.panel.data() + line * kernels::kPanelPitch * size, values, cells.count * size);
        } else {
            std::memcpy(staged_.data() + stagedOffsets_[line % width], values, cells.count * size);
            if (line % width == width - 1 || line == patch.side.count - 1) packStagedLines(line / width, cells.count);
        }
    });
}

void ProductRunner::spreadOverStrips(Source& source, const std::byte* cells, Index step, Index count) {
    const Index bytes = source.width * sizeOf(type_);
    const Index whole = count / source.width;
    const Index offset = 0;
    std::byte* const target = source.panel.data() + step * bytes;
    kernels::transposeRuns({bytes, cells, &offset, whole, 1, target, source.stripBytes}, nextPatch_);
    if (const Index rest = count - whole * source.width; rest > 0)
        std::memcpy(target + whole * source.stripBytes, cells + whole * bytes, rest * sizeOf(type_));
}

void ProductRunner::packStagedLines(Index strip, Index depth) {
    Source& right = sources_.back();
    kernels::transpose({.cellBytes = sizeOf(type_),
                        .in = staged_.data(),
                        .columnOffsets = stagedOffsets_.data(),
                        .rows = depth,
                        .columns = right.width,
                        .out = right.panel.data() + strip * right.stripBytes,
                        .pitch = right.width * sizeOf(type_)},
                       nextPatch_);
}

void ProductRunner::announce(const ProductOrder::Patch& patch) {
    order_.forEachLine(patch, [&](Index, const Block& cells) {
        sources_[patch.operand - 1].reader.announce(cells.first, cells.count, nextPatch_);
    });
}

void ProductRunner::announcePatchesAfter(const Tile& tile, const ProductOrder::Patch& group) {
    nextPatch_.clear();
    const Index column = group.side.first + group.side.count;
    const Index step = group.depth.first + group.depth.count;
    if (column < tile.firstColumn + tile.columns) return announce(order_.rightPatch(tile, group.depth.first, column));
    if (step == plan_.depth()) return;
    announce(order_.leftPatch(tile, step));
    announce(order_.rightPatch(tile, step, tile.firstColumn));
}

bool ProductRunner::multiply(const Tile& tile, const ProductOrder::Patch& group) {
    Source& left = sources_.front();
    Source& right = sources_.back();
    const Index down = ceilDivide(tile.rows, left.width);
    const Index across = ceilDivide(group.side.count, right.width);
    announcePatchesAfter(tile, group);
    nextPatch_.spreadOver(down * across);
    for (Index strip = 0; strip < across; ++strip) {
        const Index column = group.side.first - tile.firstColumn + strip * right.width;
        kernels::multiplyPanels(type_,
                                {.left = left.panel.data(),
                                 .isLeftAlongDepth = order_.isAlongDepth(1),
                                 .leftStrips = down,
                                 .leftStripBytes = left.stripBytes,
                                 .right = right.panel.data() + strip * right.stripBytes,
                                 .depth = group.depth.count,
                                 .sums = sums_.data() + column * sizeOf(type_),
                                 .stride = stride_,
                                 .isFirst = group.depth.first == 0},
                                nextPatch_);
    }
    return !isCancelled_();
}

void ProductRunner::store(const Block& block) {
    std::byte* results = sums_.data() + block.tileRow * stride_ * sizeOf(type_);
    if (resultType_ != type_) {
        kernels::cast(type_, resultType_, results, row_.reserve(block.count * sizeOf(resultType_)), block.count);
        results = row_.data();
    }
    writer_.write(results, order_.walkOf(0), {block.first, block.count});
}

}  // namespace stridescope
