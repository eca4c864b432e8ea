#include "engine/stepping/run_order.h"

#include <algorithm>

namespace stridescope {

namespace {

Segment blockAt(const LoopPlan& loop, const Segment& cells, Index position) {
    const Tile tile = loop.tileAt(cells.number);
    if (const std::optional<ProductBlocks>& sizes = loop.productBlocks()) {
        const auto [panel, columns, rows, step] = loop.productStepAt(position);
        const Index down = ceilDivide(tile.rows, sizes->rows);
        const Index across = ceilDivide(tile.columns, sizes->columns);
        return {
            position - step, panel.count * columns.count * rows.count,
            (panel.first / sizes->depth * across + columns.first / sizes->columns) * down + rows.first / sizes->rows,
            ceilDivide(loop.depth(), sizes->depth) * across * down};
    }
    Segment found;
    Index blocks = 0;
    Index first = cells.first;
    loop.forEachBlock(tile, [&](const Block& block) {
        if (first <= position) found = {first, block.count, blocks};
        first += block.count;
        ++blocks;
    });
    found.siblings = blocks;
    return found;
}

/// The block of an untiled loop that has this position.
Block plainBlockWith(const LoopPlan& loop, Index position) {
    const Index first = position - position % loop.blockSize();
    return {first, std::min(loop.blockSize(), loop.count() - first)};
}

}  // namespace

std::shared_ptr<const RunRecord> recordOf(const Operation& operation) {
    const bool hasSteps =
        operation.result && operation.kind != OperationKind::View && !operation.result->node->isGiven();
    return hasSteps ? operation.result->node->record() : nullptr;
}

std::optional<RunOrder> RunOrder::of(const Operation& operation, const Trace& trace) {
    const Node& node = *operation.result->node;
    if (operation.kind == OperationKind::View || operation.kind == OperationKind::Loop || node.isGiven() ||
        trace.total() == 0 || trace.failure())
        return std::nullopt;
    return RunOrder(node, node.record());
}

RunOrder::RunOrder(const Node& node, std::shared_ptr<const RunRecord> record)
    : record_(std::move(record)),
      pass_(record_ ? record_->pass : Pass::of(node)),
      laneType_(pass_.fold ? pass_.dtype : node.recipe().formula().computeType()) {
    if (!pass_.plan) loops_[0] = {record_ ? record_->loop : pass_.loop(), pass_.output.shape};
    for (int leaf = 0; pass_.plan && leaf < pass_.plan->leafCount(); ++leaf) {
        if (const Index rows = pass_.plan->leaves()[leaf].rows; !loops_.contains(rows))
            loops_[rows] = {pass_.loop(leaf), pass_.plan->partOf(pass_.output, leaf).shape};
    }
    for (Index port = 0; port <= std::ssize(node.nest().reads); ++port) {
        for (const Lookup& lookup : node.nest().portOf(port).lookups) {
            if (lookup.hits) hitReads_.push_back(lookup.port);
        }
    }
    if (!node.nest().pieces.empty()) assembly_.emplace(node);
    reorders_ = assembly_.has_value();
    for (const auto& [rows, loops] : loops_) {
        const bool cutsRows = loops.plan.isTiled() && loops.plan.tileColumns() < loops.plan.columnCount();
        reorders_ =
            reorders_ || cutsRows || loops.plan.productBlocks() || !std::ranges::is_sorted(loops.plan.sourceOrder());
    }
}

Index RunOrder::lanes() const {
    return pass_.hasStridedInputs ? std::max(kernels::vectorBytes() / sizeOf(laneType_), 1) : 1;
}

RunOrder::Part RunOrder::partAt(Index position) const {
    if (!pass_.plan) return {loops_.at(0)};
    const int leaf = pass_.plan->cellAtStep(position).leaf;
    return {loops_.at(pass_.plan->leaves()[leaf].rows), pass_.plan->firstStepOf(leaf)};
}

Coordinate RunOrder::coordinateAt(const Part& part, Index position) const {
    const LoopPlan& loop = part.loops.plan;
    if (!assembly_) return loop.coordinateAt(position - part.first);
    const Block block = plainBlockWith(loop, position);
    return loop.coordinateAt(assembly_->addressAfter(block, position - block.first));
}

Index RunOrder::stepAt(Index position) const {
    if (!reorders_) return position;
    const Part part = partAt(position);
    return part.first + flatIndexOf(coordinateAt(part, position), part.loops.shape);
}

Index RunOrder::positionOf(Index step) const {
    if (!reorders_) return step;
    const auto [loops, first] = partAt(step);
    const Index position = first + loops.plan.runStepOf(coordinateOf(step - first, loops.shape));
    if (!assembly_) return position;
    const Block block = plainBlockWith(loops.plan, position);
    return block.first + assembly_->writesBefore(block, position);
}

Coordinate RunOrder::countersAt(Index position) const {
    const Part part = partAt(position);
    const Loops& loops = part.loops;
    const Coordinate written = coordinateAt(part, position);
    Coordinate counters;
    for (const LoopAxis& axis : loops.plan.axes())
        counters.push_back(flatIndexOf(permuted(written, axis.sources), permuted(loops.shape, axis.sources)));
    return counters;
}

Segment RunOrder::taskAt(Index position) const {
    if (const BandPlanPtr& plan = pass_.plan) {
        const int leaf = plan->cellAtStep(position).leaf;
        return {plan->firstStepOf(leaf), plan->elementsOf(leaf), leaf, plan->leafCount()};
    }
    const LoopPlan& loop = loopAt(position);
    if (!record_) return {0, loop.count()};
    const Partition& partition = record_->partition;
    const Index chunk = partition.chunkOf(loop.tileOf(position));
    const Block steps = partition.stepsOf(loop, chunk);
    return {steps.first, steps.count, chunk, partition.chunks};
}

Segment RunOrder::tileAt(Index position) const {
    const auto [loops, first] = partAt(position);
    const Index number = loops.plan.tileOf(position - first);
    const Tile tile = loops.plan.tileAt(number);
    return {first + loops.plan.cellsBefore(number), tile.rows * tile.columns * loops.plan.depth(), number,
            loops.plan.tileCount()};
}

Segment RunOrder::runAt(Index position) const {
    const LoopPlan& loop = loopAt(position);
    if (loop.productBlocks()) {
        const ProductStep place = loop.productStepAt(position);
        return {position - place.step % place.columns.count, place.columns.count};
    }
    const Segment cells = tileAt(position);
    const Tile tile = loop.tileAt(cells.number);
    const Index extent = loop.axes().empty() ? 1 : loop.axes().back().extent;
    const Index inRow = (position - cells.first) % tile.columns;
    const Index inAxis = (tile.firstColumn + inRow) % extent;
    const Index before = std::min(inRow, inAxis);
    return {position - before, before + std::min(tile.columns - inRow, extent - inAxis)};
}

RunPlace RunOrder::placeOf(Index position) const {
    RunPlace place{.task = taskAt(position), .tile = tileAt(position), .run = runAt(position)};
    const LoopPlan& loop = loopAt(position);
    place.block = blockAt(loop, place.tile, position);
    // A product starts a vector with each row of its block.
    const Segment& lined = loop.productBlocks() ? place.run : place.block;
    const Index vector = (position - lined.first) / lanes();
    place.vector = {lined.first + vector * lanes(), std::min(lanes(), lined.count - vector * lanes()), vector,
                    ceilDivide(lined.count, lanes())};
    if (record_) place.thread = record_->timeline.tasks[place.task.number].thread;
    return place;
}

}  // namespace stridescope
