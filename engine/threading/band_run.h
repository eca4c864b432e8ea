#pragma once

#include "engine/ops/loop_threads.h"
#include "engine/ops/pass.h"
#include "engine/stepping/walk.h"

namespace stridescope {

/// How one operation was divided among threads: into bands, for a dense run into chunks, or for a `prange` into blocks.
/// A *position* numbers its steps task by task.
class BandRun {
public:
    enum class Kind {
        /// The bands of a plan, each with its own buffer. A position is a step of the trace.
        Banded,
        /// The chunks of a dense run. `plan()` has a leaf for each chunk, and a row for each cell of the run order.
        Partitioned,
        /// Nothing ran, so `plan()` is what `bands(x, depth=kProposedDepth)` would give.
        Proposed,
        /// The blocks of a `for` block's `prange`, or one if it has none. `plan()` has a leaf for each, and a row for
        /// each
        /// step that it takes.
        Loop,
    };
    static constexpr int kProposedDepth = 2;

    /// Describes an operation, which must have a result. A failure says why there is nothing to show.
    static Result<BandRun> of(const Operation& operation);

    Kind kind() const { return kind_; }
    /// What a thread takes at a time: a "band", a "chunk" of a dense run, or a "block" of a loop.
    std::string_view taskName() const { return kind_ == Kind::Partitioned ? "chunk" : blocks_ ? "block" : "band"; }
    /// What a position counts: a "cell", or a "step" where several go into one cell.
    std::string_view unitName() const { return blocks_ || trace_.formula().reduces() ? "step" : "cell"; }
    const Operation& operation() const { return operation_; }
    const Trace& trace() const { return trace_; }
    const BandPlan& plan() const { return *plan_; }
    const BandPlanPtr& sharedPlan() const { return plan_; }
    /// The measured run. Null if the operation has not run on its own.
    const RunRecord* record() const { return record_.get(); }
    /// Whether it ran as a write that one thread must do in the written order.
    bool writesInOrder() const { return record_ && record_->pass.keepsWrittenOrder && trace_.before(); }
    /// Of a `for` block: its recipe, and how its steps are cut.
    const recipe::Loop& loop() const { return *trace_.loop(); }
    const LoopPartition& blocks() const { return *blocks_; }
    /// The tensor that the positions walk: the one that is written, else the one that is read.
    const Participant& walked() const;
    int workers() const;
    std::size_t operandCount() const;
    /// Whether one thread took several blocks of a `prange`, as happens if they are done before the others wake.
    bool missedThreads() const;

    /// Convert between coordinates and positions.
    Index positionOf(const Coordinate& coordinate) const;
    Coordinate coordinateAt(Index position) const;

    /// The row of the plan that a position lies in, and the first position in a row.
    Index rowAt(Index position) const;
    Index positionOfRow(Index row) const;

    /// Whether this operand's rows are copied into the plan's bands.
    bool aligns(const Tensor& operand) const;

    Schedule scheduleFor(int workers, const SchedulePolicy& policy) const;
    /// Predicts the timeline on so many workers. The policy decides whether it forks, and `prices` how long things
    /// take.
    Timeline predicted(int workers, const SchedulePolicy& policy, const Prices& prices) const;
    /// Predicts the time on one worker over that on so many, if each has a core. Unlike `predicted`, it partitions a
    /// dense run anew for them.
    double predictedSpeedUp(int workers, const SchedulePolicy& policy, const Prices& prices) const;

private:
    explicit BandRun(const Operation& operation) : operation_(operation), trace_(operation) {}

    /// The predicted time for one position.
    double positionNs(const Prices& prices) const;
    Timeline predictedFor(const BandPlan& plan, int workers, const SchedulePolicy& policy, const Prices& prices) const;

    Operation operation_;
    Trace trace_;
    Kind kind_ = Kind::Banded;
    BandPlanPtr plan_;
    std::shared_ptr<const RunRecord> record_;
    /// The run order, if it was partitioned.
    WalkPtr walk_;
    std::optional<LoopPartition> blocks_;
};

}  // namespace stridescope
