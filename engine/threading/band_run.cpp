#include "engine/threading/band_run.h"

#include "engine/bands/cutting.h"
#include "engine/ops/product.h"
#include "engine/stepping/run_order.h"
#include "engine/threading/timeline.h"

namespace stridescope {
namespace {

Result<BandPlanPtr> planOfPartition(const RunRecord& record) {
    const auto cellsBefore = [&](Index chunk) { return record.loop.cellsBefore(record.partition.firstTileOf(chunk)); };
    std::vector<Index> cells(record.partition.chunks);
    for (Index chunk = 0; chunk < std::ssize(cells); ++chunk)
        cells[chunk] = cellsBefore(chunk + 1) - cellsBefore(chunk);
    return cutByRows({record.loop.count()}, cells);
}

}  // namespace

Result<BandRun> BandRun::of(const Operation& operation) {
    BandRun run(operation);
    if (run.trace_.total() == 0)
        return fail(FailureKind::InvalidPlan, "{} is empty, and an empty tensor has no bands.", operation.label);
    if (run.trace_.failure()) {
        return fail(FailureKind::IndexOutOfBounds, "{} goes out of bounds at step {}, so it cannot run.",
                    operation.label, run.trace_.failure()->step);
    }
    if (run.trace_.plan()) {
        run.plan_ = run.trace_.plan();
        // A view of a banded tensor shows the run that made it, unless that was a write.
        const std::shared_ptr<const RunRecord> record = operation.result->node->record();
        if (record && record->schedule) run.record_ = record;
    } else if (auto record = recordOf(operation); record && record->loop.count() == run.trace_.total()) {
        run.kind_ = Kind::Partitioned;
        run.plan_ = TRY(planOfPartition(*record));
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
    return record_ ? operation_.result->node->workers() : operation_.result->workers;
}

std::size_t BandRun::operandCount() const {
    return kind_ == Kind::Proposed ? 1 : trace_.reads().size();
}

Index BandRun::positionOf(const Coordinate& coordinate) const {
    if (kind_ == Kind::Partitioned) return walk_->positionOf(coordinate);
    const BandCell cell = plan_->cellOf(flatIndexOf(coordinate, trace_.shape()));
    return plan_->firstStepOf(cell.leaf) + cell.local;
}

Coordinate BandRun::coordinateAt(Index position) const {
    if (kind_ == Kind::Partitioned) return walk_->coordinateAt(position);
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

Timeline BandRun::predicted(int workers, const SchedulePolicy& policy, double magnified) const {
    Schedule schedule = scheduleFor(workers, policy);
    // A dense run skips the five tests: it was partitioned only as far as threads pay.
    const bool forks = kind_ == Kind::Partitioned ? workers > 1 && schedule.leaves > 1 : schedule.isParallel();
    if (trace_.isProduct()) schedule.rowNs = ops::predictedNsPerStep(record_->pass);
    schedule.rowNs *= magnified;
    schedule.policy.prices.wakeUpNs *= magnified;
    return predictTimeline(*plan_, schedule, forks);
}

}  // namespace stridescope
