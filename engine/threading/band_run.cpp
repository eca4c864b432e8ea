#include "engine/threading/band_run.h"

#include <algorithm>

#include "engine/bands/cutting.h"
#include "engine/ops/loop_runner.h"
#include "engine/ops/product.h"
#include "engine/ops/run.h"
#include "engine/stepping/run_order.h"
#include "engine/threading/timeline.h"

namespace stridescope {
namespace {

Result<BandPlanPtr> planOfPartition(const LoopPlan& loop, const Partition& partition) {
    std::vector<Index> cells(partition.chunks);
    for (Index chunk = 0; chunk < std::ssize(cells); ++chunk) cells[chunk] = partition.stepsOf(loop, chunk).count;
    return cutByRows({loop.count()}, cells);
}

Result<BandPlanPtr> planOfBlocks(const LoopPartition& partition, Index total) {
    std::vector<Index> steps(partition.blocks());
    for (Index block = 0; block < std::ssize(steps); ++block) steps[block] = partition.stepsOf(block);
    return cutByRows({total}, steps);
}

/// The bytes that a pass moves for one cell, and its kernels counted in additions.
ElementCost costOfPass(const Pass& pass) {
    ElementCost cost{pass.fold ? 0.0 : sizeOf(pass.dtype),
                     std::max(pass.program.nsPerCell() / traitsOf(kernels::Op::Add).nsPerCell, 1.0)};
    for (const Tensor& input : pass.inputs)
        cost.bytes += input.isPlainNumber || input.layout.broadcastAxis() ? 0 : sizeOf(input.dtype);
    return cost;
}

}  // namespace

Result<BandRun> BandRun::of(const Operation& operation) {
    BandRun run(operation);
    if (run.trace_.total() == 0 && operation.kind == OperationKind::Loop)
        return fail(FailureKind::InvalidPlan, "A loop has no iterations, so there is nothing for a thread to do.");
    if (run.trace_.total() == 0)
        return fail(FailureKind::InvalidPlan, "{} is empty, and an empty tensor has no bands.", operation.label);
    if (run.trace_.failure()) {
        return fail(FailureKind::IndexOutOfBounds, "{} goes out of bounds at step {}, so it cannot run.",
                    operation.label, run.trace_.failure()->step);
    }
    if (operation.kind == OperationKind::Loop) {
        run.kind_ = Kind::Loop;
        run.blocks_.emplace(*operation.result->node, operation.result->node->workers());
        run.plan_ = TRY(planOfBlocks(*run.blocks_, run.trace_.total()));
        run.record_ = recordOf(operation);
    } else if (run.trace_.plan()) {
        run.plan_ = run.trace_.plan();
        // A view of a banded tensor shows the run that made it, unless that was a write.
        const std::shared_ptr<const RunRecord> record = operation.result->node->record();
        if (record && record->schedule) run.record_ = record;
    } else if (auto record = recordOf(operation); record && record->loop.count() == run.trace_.total()) {
        run.kind_ = Kind::Partitioned;
        run.plan_ = TRY(planOfPartition(record->loop, record->partition));
        run.record_ = std::move(record);
        run.walk_ = std::make_shared<const Walk>(operation, true);
    } else if (!run.trace_.isCellByCell()) {
        return fail(FailureKind::InvalidPlan, "{} has not run, so it was not partitioned into chunks.",
                    operation.label);
    } else {
        run.kind_ = Kind::Proposed;
        run.plan_ = TRY(cutByDepth(run.trace_.shape(), kProposedDepth));
    }
    return run;
}

const Participant& BandRun::walked() const {
    return trace_.written() && !trace_.written()->isAccumulator ? *trace_.written() : trace_.reads().front();
}

int BandRun::workers() const {
    return record_ || blocks_ ? operation_.result->node->workers() : operation_.result->workers;
}

std::size_t BandRun::operandCount() const {
    return kind_ == Kind::Proposed ? 1 : trace_.reads().size();
}

bool BandRun::missedThreads() const {
    return blocks_ && record_ &&
           record_->timeline.workers - Balance::of(record_->timeline).unusedThreads < blocks_->blocks();
}

Index BandRun::positionOf(const Coordinate& coordinate) const {
    if (kind_ == Kind::Partitioned) return walk_->positionOf(coordinate);
    if (blocks_) {
        const Index step = trace_.stepOf(coordinate);
        return plan_->firstStepOf(static_cast<int>(blocks_->blockOf(step))) + blocks_->doneBefore(step);
    }
    const BandCell cell = plan_->cellOf(flatIndexOf(coordinate, trace_.shape()));
    return plan_->firstStepOf(cell.leaf) + cell.local;
}

Coordinate BandRun::coordinateAt(Index position) const {
    if (kind_ == Kind::Partitioned) return walk_->coordinateAt(position);
    if (blocks_) {
        const auto [block, done] = plan_->cellAtStep(position);
        return trace_.coordinateAt(blocks_->stepAt(block, done));
    }
    return coordinateOf(plan_->flatIndexOf(plan_->cellAtStep(position)), trace_.shape());
}

Index BandRun::rowAt(Index position) const {
    const BandCell cell = plan_->cellAtStep(position);
    const Band& band = plan_->leaves()[cell.leaf];
    return band.first + cell.local / plan_->geometry().width % band.rows;
}

Index BandRun::positionOfRow(Index row) const {
    const int leaf = plan_->leafOfRow(row);
    return plan_->firstStepOf(leaf) + (row - plan_->leaves()[leaf].first) * plan_->geometry().width;
}

bool BandRun::aligns(const Tensor& operand) const {
    return kind_ == Kind::Banded && !operand.isPlainNumber && !operand.liesOn(plan_);
}

Schedule BandRun::scheduleFor(int workers, const SchedulePolicy& policy) const {
    return Schedule::of(*plan_, ElementCost::forOperands(operandCount()), workers, policy);
}

double BandRun::positionNs(const Prices& prices) const {
    if (blocks_ && record_) return Balance::of(record_->timeline).busyNs / static_cast<double>(trace_.total());
    if (blocks_) {
        const auto threads = static_cast<double>(std::min<Index>(blocks_->blocks(), defaultWorkers()));
        return LoopRunner::predictedSeconds(*operation_.result->node) * 1e9 * threads /
               static_cast<double>(trace_.total());
    }
    if (trace_.isProduct()) return ops::predictedNsPerStep(record_->pass);
    return (record_ ? costOfPass(record_->pass) : ElementCost::forOperands(operandCount())).nsAt(prices);
}

Timeline BandRun::predictedFor(const BandPlan& plan, int workers, const SchedulePolicy& policy,
                               const Prices& prices) const {
    Schedule schedule = scheduleFor(workers, policy);
    // A dense run skips the five tests: it was partitioned only as far as threads pay. A `prange` always forks.
    const bool forks =
        kind_ == Kind::Partitioned || blocks_ ? workers > 1 && plan.leafCount() > 1 : schedule.isParallel();
    schedule.rowNs = positionNs(prices) * static_cast<double>(plan.geometry().rowElements());
    schedule.policy.prices = prices;
    // Loops with a race never run, and their timeline only shows which steps would meet.
    if (blocks_ && loop().race) schedule.policy.prices.wakeUpNs = 0;
    return predictTimeline(plan, schedule, forks);
}

Timeline BandRun::predicted(int workers, const SchedulePolicy& policy, const Prices& prices) const {
    return predictedFor(*plan_, workers, policy, prices);
}

double BandRun::predictedSpeedUp(int workers, const SchedulePolicy& policy, const Prices& prices) const {
    BandPlanPtr plan = plan_;
    if (blocks_) plan = planOfBlocks({*operation_.result->node, workers}, trace_.total()).value_or(plan_);
    // The chunks of a reduction that runs alone follow from its layout.
    const bool hasFixedChunks =
        record_ &&
        (writesInOrder() || (operation_.kind == OperationKind::Reduction && record_->pass.passesInTurn == 1));
    if (kind_ == Kind::Partitioned && workers != this->workers() && !hasFixedChunks) {
        const Partition partition =
            Partition::of(record_->loop, positionNs({}), workers * Run::kChunksPerWorker, record_->partition.grain);
        plan = planOfPartition(record_->loop, partition).value_or(plan_);
    }
    const auto timeOn = [&](int count) {
        return static_cast<double>(std::max<Index>(predictedFor(*plan, count, policy, prices).totalNs, 1));
    };
    return timeOn(1) / timeOn(workers);
}

}  // namespace stridescope
