#include "engine/ops/write.h"

#include <algorithm>

#include "engine/ops/copy.h"
#include "engine/ops/promotion.h"
#include "engine/ops/run.h"
#include "engine/traversal/broadcast.h"
#include "engine/traversal/cursor.h"
#include "engine/traversal/relayout.h"

namespace stridescope {
namespace {

/// A write of few cells lays pages over the old version; one of many is faster into a whole new buffer.
bool writesPageByPage(const Node& node) {
    const Layout& target = node.nest().write.layout;
    if (target.count() == 0 || node.plan() || mayOverlap(target)) return true;
    const Reach reach = target.reach();
    const Index cellsPerPage = PageTable::kPageBytes / sizeOf(node.nest().write.dtype);
    const Layout runs = target.merged();
    const Index run = runs.rank() > 0 && std::abs(runs.strides.back()) == 1 ? runs.shape.back() : 1;
    const Index touched = std::min((reach.highest - reach.lowest) / cellsPerPage + 1,
                                   target.count() / run * ceilDivide(run, cellsPerPage));
    return touched < node.bytes() / PageTable::kPageBytes / 2;
}

Status scatterBlock(StorageEditor& editor, const Layout& target, const Block& block, const std::byte* values,
                    Index size) {
    Status status;
    forEachRun(target, block.first, block.count, [&](const Cursor::Run& run) {
        const Index together = run.stride == 1 ? run.count : 1;
        for (Index cell = 0; cell < run.count && status; cell += together) {
            status = editor.write((run.address + cell * run.stride) * size,
                                  {values, static_cast<std::size_t>(together * size)});
            values += together * size;
        }
    });
    return status;
}

/// Runs on one thread and in the written order, so that of two cells at one address the later wins.
Result<StoragePtr> writeOverPages(Run& run) {
    const Pass& pass = run.record.pass;
    const Layout target = pass.output.merged();
    StorageEditor editor(*run.inputs.back(), pass.dtype);
    Status status;
    TRY(run.sweep({.sink = [&](const std::byte* values, const Block& block) {
        if (status) status = scatterBlock(editor, target, block, values, sizeOf(pass.dtype));
    }}));
    TRY(status);
    return std::move(editor).finish();
}

Result<StoragePtr> writePickedCells(Run& run) {
    const Node& node = run.node;
    const Port& target = node.nest().write;
    const LoopPlan& loop = run.record.loop;
    const Index size = sizeOf(target.dtype);
    StorageEditor editor(*run.inputs.back(), target.dtype);
    BlockReader source(*run.inputs.end()[-2], node.operands().back().dtype, node.nest().reads.back().layout);
    std::vector<Index> addresses;
    Status status;
    const auto writeTile = [&](Index tile, bool) {
        loop.forEachBlock(loop.tileAt(tile), [&](const Block& block) {
            addresses.resize(block.count);
            target.addressesFrom(block.first, addresses);
            const auto* values = static_cast<const std::byte*>(source.readAs(target.dtype, block.first, block.count));
            for (Index k = 0; k < block.count && status; ++k)
                status = editor.write(addresses[k] * size, {values + k * size, static_cast<std::size_t>(size)});
        });
    };
    TRY(run.forEachTile(1, [&] { return writeTile; }, true));
    TRY(status);
    return std::move(editor).finish();
}

/// Returns the source as a write of this shape reads it.
Result<Tensor> writtenValues(const Tensor& target, const Shape& extents, Tensor values) {
    if (const std::optional<int> axis = target.layout.broadcastAxis(); axis && target.count() > 0) {
        return fail(FailureKind::OverlappingWrite,
                    "Axis {} of the target is broadcast: its {} cells share one address. Write to a clone.", *axis,
                    target.shape()[*axis]);
    }
    if (isComplex(values.dtype) && !isComplex(target.dtype)) {
        return fail(FailureKind::TypeMismatch, "{} values don't go into a {} tensor.", nameOf(values.dtype),
                    nameOf(target.dtype));
    }
    while (values.rank() > std::ssize(extents) && values.shape().front() == 1) {
        values.layout.shape.erase(values.layout.shape.begin());
        values.layout.strides.erase(values.layout.strides.begin());
        values.axes.erase(values.axes.begin());
    }
    TRY(checkBroadcastsTo(values.shape(), extents));
    TRY(ops::adaptNumbers({&values, 1}, target.dtype));
    return values;
}

/// Completes the description of a write, whose nest has its extents and its write port.
Result<Tensor> written(Tensor target, const Tensor& source, Node::Description description) {
    LoopNest& nest = description.nest;
    const Tensor& values = description.operands.emplace_back(TRY(writtenValues(target, nest.extents, source)));
    nest.reads.push_back(Port::broadcast(values.layout, values.dtype, nest.extents));
    nest.write.bands = target.node->plan();
    description.recipe = std::make_unique<recipe::Write>(target.dtype);
    description.workers = std::max(target.workers, source.workers);
    description.previous = target.node;
    target.node = std::make_shared<Node>(std::move(description));
    return target;
}

Status copyPrevious(const Run& run, std::byte* output) {
    Tensor whole = Tensor::over(run.node.previous()).storageView();
    // Loose bools are copied as bytes, so that a view of them as uint8 does not change.
    if (whole.dtype == DType::Bool) whole.dtype = DType::UInt8;
    const NodePtr copy = ops::onPlan(whole, nullptr).node;
    RunRecord record{Pass::unfused(*copy)};
    return Run{*copy, record, {run.inputs.back()}, run.workers, run.control, run.policy}.sweep({.output = output});
}

}  // namespace

Pass recipe::Write::plan(const Node& node) const {
    const bool isPicked = !node.nest().write.lookups.empty();
    if (!isPicked && !writesPageByPage(node)) return Pass::fusing(node);
    Pass pass = isPicked ? Pass::copying(node) : Pass::unfused(node);
    if (isPicked) pass.inputs = {node.operands().back()};
    pass.keepsWrittenOrder = true;
    pass.writing = Writing::Buffered;
    return pass;
}

Result<StoragePtr> recipe::Write::run(Run& run) const {
    if (!run.record.pass.hasStridedInputs) return writePickedCells(run);
    if (run.record.pass.writing == Writing::Buffered) return writeOverPages(run);
    const Node& node = run.node;
    auto buffer = TRY(ResultBuffer::allocate(node.bytes()));
    if (countOf(node.nest().extents) * sizeOf(targetType_) < node.bytes()) TRY(copyPrevious(run, buffer->data()));
    TRY(run.sweep({.output = buffer->data()}));
    const bool hasLooseBools = run.inputs.back()->encoding().hasLooseBools || targetType_ != node.dtype();
    return std::make_shared<Storage>(node.dtype(), node.count(), std::move(buffer), 0,
                                     Encoding{.hasLooseBools = hasLooseBools});
}

std::optional<Scalar> recipe::Write::cellAt(const Node& node, Index address, CellEvaluator& cells) const {
    const LoopNest& nest = node.nest();
    if (targetType_ != node.dtype() || !nest.write.lookups.empty() || mayOverlap(nest.write.layout))
        return std::nullopt;
    const std::vector<Coordinate> steps = nest.write.layout.coordinatesAt(address);
    if (steps.empty()) return cells.at(Tensor::over(node.previous()), address);
    const std::optional<Scalar> cell =
        cells.at(node.operands().front(), nest.reads.front().layout.addressOf(steps.front()));
    return cell ? std::optional(cell->as(targetType_)) : std::nullopt;
}

Status recipe::Write::addInputs(const Node& node, const Coordinate& cell, InputCollector& inputs) const {
    const int source = static_cast<int>(node.operands().size()) - 1;
    inputs.add(source, cell, {});
    for (int read = 0; read < source; ++read) inputs.add(read, cell, "index");
    return {};
}

Result<Tensor> ops::write(const Tensor& target, const Tensor& source) {
    return written(target, source,
                   {.nest = {target.shape(), {}, Port::broadcast(target.layout, target.dtype, target.shape())}});
}

Result<Tensor> ops::write(const Picking& target, const Tensor& source, RunControl& control) {
    TRY(checkInside(source));
    Port picked;
    Node::Description description =
        TRY(describePicking(target, picked, static_cast<int>(target.indices.size()) + 1, control));
    description.nest.write = std::move(picked);
    return written(target.tensor, source, std::move(description));
}

}  // namespace stridescope
