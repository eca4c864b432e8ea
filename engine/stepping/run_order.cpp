#include "engine/stepping/run_order.h"

#include <algorithm>

#include "engine/stepping/explanation.h"

namespace stridescope {
namespace {

DType laneTypeOf(const Node& node) {
    const auto* pointwise = node.as<recipe::Pointwise>();
    if (pointwise != nullptr && pointwise->op) return kernels::computeTypeOf(*pointwise->op, pointwise->operandType);
    return node.dtype();
}

Index bandOfTile(const Partition& partition, Index tile) {
    const Index fewest = partition.tiles / partition.bands;
    const Index longer = partition.tiles % partition.bands;
    return tile < longer * (fewest + 1) ? tile / (fewest + 1) : (tile - longer) / fewest;
}

}  // namespace

std::vector<int> sourcesOf(const LoopPlan& loop) {
    std::vector<int> sources;
    for (const LoopAxis& axis : loop.axes()) sources.insert(sources.end(), axis.sources.begin(), axis.sources.end());
    return sources;
}

std::optional<RunOrder> RunOrder::of(const Operation& operation, const Trace& trace) {
    const Node& node = *operation.result->node;
    if (operation.kind == OperationKind::View || node.as<recipe::Given>() != nullptr || trace.total() == 0 ||
        trace.failure()) {
        return std::nullopt;
    }
    return RunOrder(node, recordOf(operation));
}

RunOrder::RunOrder(const Node& node, std::shared_ptr<const RunRecord> record)
    : record_(std::move(record)), pass_(record_ ? record_->pass : Pass::of(node)), laneType_(laneTypeOf(node)) {
    if (!pass_.plan) nests_[0] = {record_ ? record_->loop : pass_.loop(), pass_.output.shape};
    for (int leaf = 0; pass_.plan && leaf < pass_.plan->leafCount(); ++leaf) {
        if (const Index rows = pass_.plan->leaves()[leaf].rows; !nests_.contains(rows))
            nests_[rows] = {pass_.loop(leaf), pass_.plan->partOf(pass_.output, leaf).shape};
    }
    for (const auto& [rows, nest] : nests_) {
        const bool cutsRows = nest.loop.isTiled() && nest.loop.tileColumns() < nest.loop.columnCount();
        reorders_ = reorders_ || cutsRows || !std::ranges::is_sorted(sourcesOf(nest.loop));
    }
}

Index RunOrder::lanes() const {
    return std::max(kernels::vectorBytes() / sizeOf(laneType_), 1);
}

RunOrder::Part RunOrder::partAt(Index position) const {
    if (!pass_.plan) return {nests_.at(0)};
    const int leaf = pass_.plan->cellAtStep(position).leaf;
    return {nests_.at(pass_.plan->leaves()[leaf].rows), pass_.plan->firstStepOf(leaf)};
}

Index RunOrder::stepAt(Index position) const {
    if (!reorders_) return position;
    const auto [nest, first] = partAt(position);
    return first + flatIndexOf(nest.loop.coordinateAt(position - first), nest.shape);
}

Index RunOrder::positionOf(Index step) const {
    if (!reorders_) return step;
    const auto [nest, first] = partAt(step);
    return first + nest.loop.runStepOf(coordinateOf(step - first, nest.shape));
}

Coordinate RunOrder::countersAt(Index position) const {
    const auto [nest, first] = partAt(position);
    const Coordinate written = nest.loop.coordinateAt(position - first);
    Coordinate counters;
    for (const LoopAxis& axis : nest.loop.axes())
        counters.push_back(flatIndexOf(permuted(written, axis.sources), permuted(nest.shape, axis.sources)));
    return counters;
}

Segment RunOrder::bandAt(Index position) const {
    if (const BandPlanPtr& plan = pass_.plan) {
        const int leaf = plan->cellAtStep(position).leaf;
        return {plan->firstStepOf(leaf), plan->elementsOf(leaf), leaf, plan->leafCount()};
    }
    const LoopPlan& loop = loopAt(position);
    if (!record_) return {0, loop.count()};
    const Partition& partition = record_->partition;
    const Index band = bandOfTile(partition, loop.tileOf(position));
    const Index first = loop.cellsBefore(partition.firstTileOf(band));
    return {first, loop.cellsBefore(partition.firstTileOf(band + 1)) - first, band, partition.bands};
}

Segment RunOrder::tileAt(Index position) const {
    const auto [nest, first] = partAt(position);
    const Index number = nest.loop.tileOf(position - first);
    const Tile tile = nest.loop.tileAt(number);
    return {first + nest.loop.cellsBefore(number), tile.rows * tile.columns, number, nest.loop.tileCount()};
}

Segment RunOrder::runAt(Index position) const {
    const LoopPlan& loop = loopAt(position);
    const Segment cells = tileAt(position);
    const Tile tile = loop.tileAt(cells.number);
    const Index extent = loop.axes().empty() ? 1 : loop.axes().back().extent;
    const Index inRow = (position - cells.first) % tile.columns;
    const Index inAxis = (tile.firstColumn + inRow) % extent;
    const Index before = std::min(inRow, inAxis);
    return {position - before, before + std::min(tile.columns - inRow, extent - inAxis)};
}

RunPlace RunOrder::placeOf(Index position) const {
    RunPlace place{.band = bandAt(position), .tile = tileAt(position), .run = runAt(position)};
    const LoopPlan& loop = loopAt(position);
    Index blocks = 0;
    Index first = place.tile.first;
    loop.forEachBlock(loop.tileAt(place.tile.number), [&](const Block& block) {
        if (first <= position) place.block = {first, block.count, blocks};
        first += block.count;
        ++blocks;
    });
    place.block.siblings = blocks;

    const Index vector = (position - place.block.first) / lanes();
    place.vector = {place.block.first + vector * lanes(), std::min(lanes(), place.block.count - vector * lanes()),
                    vector, ceilDivide(place.block.count, lanes())};
    if (record_) place.thread = record_->timeline.bands[place.band.number].thread;
    return place;
}

}  // namespace stridescope
