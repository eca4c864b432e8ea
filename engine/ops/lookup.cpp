#include "engine/ops/lookup.h"

#include <algorithm>

#include "engine/core/text.h"
#include "engine/ops/block_gatherer.h"
#include "engine/ops/materialize.h"
#include "engine/ops/search.h"

namespace stridescope {
namespace {

/// If the indices are a column of the coordinates of some hits, and all within this extent, returns a lookup with them.
std::optional<Lookup> lookupOfHits(const Tensor& indices, Index extent) {
    const auto* search = indices.node->as<recipe::Search>();
    if (search == nullptr || !search->hits || indices.dtype != DType::Int64) return std::nullopt;
    const Layout all = indices.node->layout();
    for (int axis = 0; axis < all.shape[1]; ++axis) {
        const Layout column{{all.shape[0]}, {all.strides[0]}, axis * all.strides[1]};
        if (indices.layout == column && search->hits->shape()[axis] <= extent)
            return Lookup{.hits = search->hits, .maskAxis = axis};
    }
    return std::nullopt;
}

}  // namespace

// The indices were checked with the line, and the lookups hold them.
Pass recipe::Gather::plan(const Node& node) const {
    Pass pass = Pass::copying(node);
    pass.inputs = {node.operands().back()};
    pass.keepsWrittenOrder = true;
    return pass;
}

Result<StoragePtr> recipe::Gather::run(Run& run) const {
    const LoopPlan& loop = run.record.loop;
    return run.fill(2, [&](std::byte* output) {
        return [&, gatherer = std::make_shared<BlockGatherer>(run, output)](Index tile, bool endsChunk) {
            loop.forEachBlock(loop.tileAt(tile), [&](const Block& block) { gatherer->gather(block); });
            if (endsChunk) gatherer->finish();
        };
    });
}

std::optional<Scalar> recipe::Gather::cellAt(const Node& node, Index address, CellEvaluator& cells) const {
    const Port& port = node.nest().reads.back();
    const Coordinate counters = node.coordinateAt(address);
    if (!checkCoordinate(port.ownCoordinate(counters), port.ownShape)) return std::nullopt;
    return cells.at(node.operands().back(), port.addressOf(counters));
}

Status recipe::Gather::addInputs(const Node& node, const Coordinate& cell, InputCollector& inputs) const {
    const int source = static_cast<int>(node.operands().size()) - 1;
    inputs.add(source, cell, {});
    for (int read = 0; read < source; ++read) inputs.add(read, cell, "index");
    return {};
}

Result<ops::CheckedIndices> ops::checkedIndices(const Tensor& indices, Index extent, Index stride, bool wraps,
                                                RunControl& control) {
    constexpr Index kTaskCells = 1 << 16;
    if (!isInteger(indices.dtype))
        return fail(FailureKind::TypeMismatch, "Indices are integers, not {}. Cast them with long() or astype(int64).",
                    nameOf(indices.dtype));
    const HeldTensor held = TRY(hold(indices, control));
    const Index count = indices.count();
    auto buffer = TRY(ResultBuffer::allocate(saturatedProduct(count, sizeof(Index))));
    // An index that is out of range still gets an address, which must not overflow.
    const Index furthest = std::max(extent, (Index{1} << 52) / std::max<Index>(std::abs(stride), 1));
    const bool isSigned = kindOf(indices.dtype) == DTypeKind::Signed;
    std::vector<Index> firstBad(ceilDivide(count, kTaskCells), count);
    control.beginWork(count);
    TRY(runTasks(std::ssize(firstBad), indices.workers, control, [&](Index task, int) {
        const Index first = task * kTaskCells;
        const Index cells = std::min(kTaskCells, count - first);
        BlockReader reader = held.reader();
        const auto* given = static_cast<const Index*>(reader.readAs(DType::Int64, first, cells));
        Index* const checked = reinterpret_cast<Index*>(buffer->data()) + first;
        for (Index k = cells; k-- > 0;) {
            const Index index = given[k] < 0 && given[k] >= -extent && wraps && isSigned ? given[k] + extent : given[k];
            if (index < 0 || index >= extent) firstBad[task] = first + k;
            checked[k] = std::clamp(index, -furthest, furthest);
        }
        control.advance(cells);
    }));
    TRY(held.storage->checkIntact());
    const Index bad = firstBad.empty() ? count : std::ranges::min(firstBad);
    return CheckedIndices{std::move(buffer), bad < count ? std::optional(bad) : std::nullopt};
}

Result<Node::Description> ops::describePicking(const Picking& picking, Port& picked, int operand, RunControl& control) {
    const Tensor& tensor = picking.tensor;
    const Shape& extents = picking.extents;
    const Index count = TRY(checkedCount(extents));
    TRY(checkInside(tensor));
    picked = Port::along(tensor.layout, tensor.dtype, extents, picking.axes);
    Node::Description description{.nest = {extents}, .workers = tensor.workers};
    std::optional<Failure> failure;
    for (const auto& [indices, axis, lastLoop, shownAxis] : picking.indices) {
        std::vector<int> axes(extents.size(), Port::kNoAxis);
        for (int own = 0; own < indices.rank(); ++own) axes[lastLoop + 1 - indices.rank() + own] = own;
        const Index extent = tensor.shape()[axis];
        const Index stride = tensor.layout.strides[axis];
        Lookup& lookup = picked.lookups.emplace_back(lookupOfHits(indices, extent).value_or(Lookup()));
        CheckedIndices checked;
        if (!lookup.hits) checked = TRY(checkedIndices(indices, extent, stride, picking.wraps, control));
        const Port rowMajor = Port::along(Layout::rowMajor(indices.shape()), DType::Int64, extents, axes);
        lookup.axis = axis;
        lookup.stride = stride;
        lookup.indices = checked.buffer;
        lookup.layout = rowMajor.layout;
        lookup.port = static_cast<int>(description.operands.size());
        description.nest.reads.push_back(Port::along(indices.layout, indices.dtype, extents, axes));
        description.operands.push_back(indices);
        if (!checked.firstBad || count == 0) continue;

        const Coordinate cell = coordinateOf(*checked.firstBad, indices.shape());
        const Index step = flatIndexOf(
            *rowMajor.countersReaching(cell, Coordinate(extents.size()), identityPermutation(rowMajor.layout.rank())),
            extents);
        if (failure && failure->access->step <= step) continue;
        const Scalar index = valueAt(TRY(hold(indices, control)).tensor, cell).value.value_or(Scalar());
        failure =
            fail(FailureKind::IndexOutOfBounds, "Index {} is outside axis {}, whose extent is {}. Step {} reads it.{}",
                 index.text(), shownAxis, extent, step,
                 index.toDouble() < 0 && !picking.wraps ? " This function takes no negative indices." : "")
                .value();
        failure->access = {step, operand};
    }
    if (failure) {
        failure->access->address = picked.addressOf(coordinateOf(failure->access->step, extents));
        description.failure = std::make_shared<const Failure>(*std::move(failure));
    }
    return description;
}

Result<Tensor> ops::lookUp(const Picking& picking, RunControl& control, const Permutation& order) {
    const Tensor& source = picking.tensor;
    Port picked;
    Node::Description description =
        TRY(describePicking(picking, picked, static_cast<int>(picking.indices.size()), control));
    description.recipe = std::make_unique<recipe::Gather>(source.dtype);
    description.nest.reads.push_back(std::move(picked));
    description.nest.write = Port::broadcast(Layout::rowMajor(picking.extents), source.dtype, picking.extents);
    description.operands.push_back(source);
    Tensor result = filled(std::move(description), order);
    for (int loop = 0; loop < result.rank(); ++loop)
        result.axes[loop] = picking.axes[loop] == Port::kNoAxis ? AxisTag{kNewAxis} : source.axes[picking.axes[loop]];
    identifyNewAxes(result.axes);
    return result;
}

}  // namespace stridescope
