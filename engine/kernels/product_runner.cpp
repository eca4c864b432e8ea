#include "engine/kernels/product_runner.h"

#include <cstring>

#include "engine/kernels/folds.h"
#include "engine/kernels/scatter.h"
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
      memory_(memory),
      type_(type),
      resultType_(resultType),
      isCancelled_(std::move(isCancelled)),
      order_(plan),
      stride_(roundUp(plan.tileColumns(), plan.productBlocks()->columns)) {
    const ProductBlocks& blocks = *plan.productBlocks();
    sources_.reserve(2);
    for (const int operand : {1, 2}) {
        const auto [storage, dtype] = memory.inputs[operand - 1];
        const Index width = operand == 1 ? blocks.rows : blocks.columns;
        const Index bytes =
            roundUp(operand == 1 ? plan.tileRows() : plan.tileColumns(), width) * blocks.depth * sizeOf(type);
        // The kernel also multiplies the cells that pad the last strip. Those results are never stored.
        Source& source = sources_.emplace_back(Source{BlockReader(*storage, dtype, order_.walkOf(operand)), width});
        std::memset(source.panel.reserve(bytes), 0, bytes);
    }
}

void ProductRunner::run(Index tileNumber) {
    const Tile tile = plan_.tileAt(tileNumber);
    const Index bytes = roundUp(tile.rows, kernels::kRegisterRows) * stride_ * sizeOf(type_);
    std::memset(sums_.reserve(bytes), 0, bytes);
    order_.visit(tile, *this);
}

// A panel is a series of strips. Each has, for every step of the depth, its `width` cells side by side.
void ProductRunner::pack(int operand, const ProductOrder::Line& line) {
    auto& [reader, width, panel] = sources_[operand - 1];
    const int size = sizeOf(type_);
    const Index stripCells = width * plan_.productBlocks()->depth;
    const Index count = line.cells.count;
    const auto* cells = static_cast<const std::byte*>(reader.readAs(type_, line.cells.first, count));
    if (line.isAlongDepth)
        return kernels::scatter(
            size, cells, panel.data() + (line.place / width * stripCells + line.place % width) * size, width, count);
    for (Index first = 0; first < count; first += width) {
        std::memcpy(panel.data() + (first / width * stripCells + line.place * width) * size, cells + first * size,
                    std::min(width, count - first) * size);
    }
}

bool ProductRunner::multiply(const Tile& tile, Index depth) {
    const ProductBlocks& blocks = *plan_.productBlocks();
    const Index size = sizeOf(type_);
    for (Index column = 0; column < tile.columns; column += blocks.columns) {
        for (Index row = 0; row < tile.rows; row += blocks.rows) {
            kernels::multiplyPanels(type_, sources_[0].panel.data() + row * blocks.depth * size,
                                    sources_[1].panel.data() + column * blocks.depth * size, depth,
                                    sums_.data() + (row * stride_ + column) * size, stride_);
        }
    }
    return !isCancelled_();
}

void ProductRunner::store(const Block& block) {
    const int size = sizeOf(resultType_);
    kernels::cast(type_, resultType_, sums_.data() + block.tileRow * stride_ * sizeOf(type_),
                  row_.reserve(block.count * size), block.count);
    scatterSteps(row_.data(), size, memory_.output, order_.walkOf(0), block.first, block.count);
}

}  // namespace stridescope
