#pragma once

#include "engine/ops/pass.h"
#include "engine/stepping/trace.h"

namespace stridescope {

/// How one operation was cut into bands and shared out. A *position* counts its cells band by band.
class BandRun {
public:
    enum class Kind {
        /// The leaves of a plan, each with its own buffer. A position is a step of the trace.
        Banded,
        /// The chunks of a dense run. The rows of `plan()` are the cells of its run order.
        Partitioned,
        /// Nothing ran, so `plan()` is what `bands(x, depth=kProposedDepth)` would give.
        Proposed,
    };
    static constexpr int kProposedDepth = 2;

    /// The operation must have a result. The failure says why there are no bands to show.
    static Result<BandRun> of(const Operation& operation);

    Kind kind() const { return kind_; }
    const Operation& operation() const { return operation_; }
    const Trace& trace() const { return trace_; }
    const BandPlan& plan() const { return *plan_; }
    const BandPlanPtr& sharedPlan() const { return plan_; }
    /// Null if it has not run on its own.
    const RunRecord* record() const { return record_.get(); }
    /// The tensor that the positions walk: the one that is written, else the one that is read.
    const Tensor& tensor() const;
    int workers() const;
    std::size_t operandCount() const;

    /// Inverses of each other.
    Index positionOf(const Coordinate& coordinate) const;
    Coordinate coordinateAt(Index position) const;

    /// The row of the plan that a position lies in, and the first position in a row.
    Index rowAt(Index position) const;
    Index positionOfRow(Index row) const;

    /// Whether this operand's rows are copied into the plan's leaves.
    bool aligns(const Tensor& operand) const;

    Schedule scheduleFor(int workers, const SchedulePolicy& policy) const;
    /// What the prices say these bands would do on so many workers. Its times are `magnified`, so that those of a
    /// few cells need not be rounded to whole nanoseconds.
    Timeline predicted(int workers, const SchedulePolicy& policy, double magnified = 1) const;

private:
    explicit BandRun(const Operation& operation) : operation_(operation), trace_(operation) {}

    Operation operation_;
    Trace trace_;
    Kind kind_ = Kind::Banded;
    BandPlanPtr plan_;
    std::shared_ptr<const RunRecord> record_;
};

}  // namespace stridescope
