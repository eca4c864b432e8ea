#include "engine/ops/assembly.h"

#include <algorithm>

#include "engine/ops/run.h"

namespace stridescope {
namespace {

int pieceWith(const Node& node, const Coordinate& cell) {
    const std::vector<Piece>& pieces = node.nest().pieces;
    return static_cast<int>(std::ranges::find_if(pieces, [&](const Piece& piece) { return piece.contains(cell); }) -
                            pieces.begin());
}

}  // namespace

AssemblyOrder::AssemblyOrder(const Node& node) : shape_(permuted(node.shape(), node.order())) {
    const LoopNest& nest = node.nest();
    const Permutation order = node.order();
    parts_.reserve(nest.pieces.size());
    for (const Piece& piece : nest.pieces) {
        const Layout target = permuted(piece.partOf(nest.write.layout), order);
        const Layout source = permuted(piece.partOf(nest.reads[parts_.size()].layout), order);
        parts_.push_back({{permuted(piece.start, order), target.shape},
                          source.merged(),
                          target.merged(),
                          target.count() > 0 ? target.reach() : Reach{0, -1}});
    }
}

void AssemblyOrder::visit(const Block& addresses,
                          const std::function<void(int piece, const Block& steps)>& copy) const {
    const Index last = addresses.first + addresses.count - 1;
    const Coordinate from = coordinateOf(addresses.first, shape_);
    const Coordinate to = coordinateOf(last, shape_);
    for (int number = 0; number < std::ssize(parts_); ++number) {
        const Part& part = parts_[number];
        if (part.reach.highest < addresses.first || part.reach.lowest > last) continue;
        const Index first = part.piece.stepsBefore(from);
        const Index end = part.piece.stepsBefore(to) + (part.piece.contains(to) ? 1 : 0);
        if (first < end) copy(number, {first, end - first});
    }
}

Index AssemblyOrder::addressAfter(const Block& addresses, Index done) const {
    Index address = 0;
    visit(addresses, [&](int piece, const Block& steps) {
        if (done >= 0 && done < steps.count) address = parts_[piece].target.addressAt(steps.first + done);
        done -= steps.count;
    });
    return address;
}

Index AssemblyOrder::writesBefore(const Block& addresses, Index address) const {
    const Coordinate cell = coordinateOf(address, shape_);
    Index done = 0;
    Index before = 0;
    visit(addresses, [&](int piece, const Block& steps) {
        if (const Piece& box = parts_[piece].piece; box.contains(cell))
            before = done + box.stepsBefore(cell) - steps.first;
        done += steps.count;
    });
    return before;
}

Pass recipe::Assembly::plan(const Node& node) const {
    Pass pass = Pass::copying(node);
    if (pass.writing != Writing::Streamed) return pass;
    const Piece& largest =
        *std::ranges::max_element(node.nest().pieces, {}, [](const Piece& piece) { return countOf(piece.extents); });
    const Layout target = permuted(largest.partOf(pass.output), node.order()).merged();
    pass.writing =
        Pass::writingOf(node.nest().write, target.rank() > 0 && target.strides.back() == 1 ? target.shape.back() : 1);
    return pass;
}

Result<StoragePtr> recipe::Assembly::run(Run& run) const {
    const AssemblyOrder order(run.node);
    const LoopPlan& loop = run.record.loop;
    return run.fill(2 * sizeOf(dtype_) * Prices().nsPerByte, [&](std::byte* output) {
        const auto readers = std::make_shared<std::vector<std::optional<BlockReader>>>(order.parts().size());
        const auto writer = std::make_shared<ResultWriter>(output, sizeOf(dtype_), run.record.pass.writing);
        const std::function copy = [&, readers, writer](int piece, const Block& steps) {
            const AssemblyOrder::Part& part = order.parts()[piece];
            std::optional<BlockReader>& reader = (*readers)[piece];
            if (!reader) reader.emplace(*run.inputs[piece], run.node.operands()[piece].dtype, part.source);
            writer->write(reader->readAs(dtype_, steps.first, steps.count), part.target, steps);
        };
        return [&, copy, writer](Index tile, bool endsChunk) {
            loop.forEachBlock(loop.tileAt(tile), [&](const Block& block) { order.visit(block, copy); });
            if (endsChunk) writer->finish();
        };
    });
}

std::optional<Scalar> recipe::Assembly::cellAt(const Node& node, Index address, CellEvaluator& cells) const {
    const Coordinate cell = node.coordinateAt(address);
    const int piece = pieceWith(node, cell);
    const std::optional<Scalar> value = cells.at(node.operands()[piece], node.nest().reads[piece].addressOf(cell));
    return value ? std::optional(value->as(dtype_)) : std::nullopt;
}

Status recipe::Assembly::addInputs(const Node& node, const Coordinate& cell, InputCollector& inputs) const {
    inputs.add(pieceWith(node, cell), cell, {});
    return {};
}

Result<Tensor> ops::assemble(std::vector<Placement> placements, const Shape& shape, DType dtype,
                             const Permutation& order) {
    TRY(checkedCount(shape));
    Node::Description description{std::make_unique<recipe::Assembly>(dtype), nestFilling(shape, dtype)};
    const int rank = static_cast<int>(shape.size());
    std::vector<AxisTag> tags(rank, {kNewAxis});
    Index steps = 0;
    for (auto& [source, start, extents, from, newAxis] : placements) {
        TRY(checkInside(source));
        if (isComplex(source.dtype) && !isComplex(dtype))
            return fail(FailureKind::TypeMismatch, "{} values don't go into a {} tensor.", nameOf(source.dtype),
                        nameOf(dtype));
        std::vector<int> axes(rank, Port::kNoAxis);
        from.resize(source.rank());
        Layout shifted = source.layout;
        for (int loop = 0, axis = 0; loop < rank && axis < source.rank(); ++loop) {
            if (loop == newAxis) continue;
            if (tags[loop].id == kNewAxis) tags[loop] = source.axes[axis];
            from[axis] -= start[loop];
            if (source.shape()[axis] > 1) shifted.offset += from[axis] * shifted.strides[axis];
            axes[loop] = axis++;
        }
        description.nest.reads.push_back(Port::along(shifted, source.dtype, shape, std::move(axes)));
        description.nest.reads.back().ownStart = std::move(from);
        description.nest.pieces.push_back({start, extents, std::exchange(steps, steps + countOf(extents))});
        description.workers = std::max(description.workers, source.workers);
        description.operands.push_back(std::move(source));
    }
    Tensor result = filled(std::move(description), order);
    identifyNewAxes(result.axes = std::move(tags));
    return result;
}

}  // namespace stridescope
