#pragma once

#include <map>

#include "engine/ops/folding.h"
#include "engine/stepping/loop_replay.h"
#include "engine/stepping/run_order.h"
#include "engine/stepping/running_results.h"

namespace stridescope {

/// What a stepper can jump to: the last step of a run, which carries, or the first of a run, a tile or a band.
enum class Landmark { Carry, Run, Tile, Band };

/// The steps of one operation, lined up as written or as run. A *position* is a place in that line.
/// It is immutable, and derives everything but running results in time proportional to the rank.
class Walk {
public:
    /// The operation must have a result. If no kernel ever runs for it, the order is the written one either way.
    Walk(Operation operation, bool asRun);

    const Operation& operation() const { return operation_; }
    const Trace& trace() const { return trace_; }
    /// Set if it follows the run order.
    const std::optional<RunOrder>& run() const { return run_; }
    Index length() const { return trace_.reachable(); }

    const std::vector<AxisTag>& axes() const { return trace_.axes(); }
    bool isWritten(int participant) const { return participant == std::ssize(trace_.reads()); }

    Index stepAt(Index position) const;
    Index positionOfStep(Index step) const;
    Coordinate coordinateAt(Index position) const { return trace_.coordinateAt(stepAt(position)); }
    /// The position of the step with these counters. It lies past `length()` for a cell that a failed run never
    /// reaches.
    Index positionOf(const Coordinate& coordinate) const { return positionOfStep(trace_.stepOf(coordinate)); }

    /// Derives the step at a position. A running result has its value only if that is at hand.
    TraceStep at(Index position) const;

    /// The steps that go into the same running result as this one, in the order of the walk.
    Fiber fiberOf(const Coordinate& coordinate) const { return {trace_.shape(), folded_, coordinate}; }
    /// Returns a running result after so many of its steps, at least one. Empty unless that takes only a few reads.
    std::optional<Scalar> runningResult(const Fiber& fiber, Index steps) const {
        return running_->atHand(*this, fiber, steps);
    }
    /// Lists those of these positions whose running results are not at hand.
    std::vector<Index> lacking(std::span<const Index> positions) const;
    /// Brings the running results of these positions to hand, and those a little before and after them in their fibers.
    Status catchUp(std::span<const Index> positions, RunControl& control) const;
    /// Returns the running result that each of the positions [first, first + count) leaves, however long that takes.
    /// Afterwards those that follow them are at hand.
    Result<std::vector<Scalar>> runningResults(Index first, Index count, RunControl& control) const {
        return running_->compute(*this, first, count, control);
    }
    /// What the target of a `for` block holds on the way. Null for any other operation.
    LoopReplay* replay() const { return replay_.get(); }
    /// What the cell that a `for` block writes at a position holds before that step, or after it.
    LoopReplay::Query targetAt(Index position, bool isAfter) const {
        return {trace_.written()->port.addressOf(coordinateAt(position)), position + (isAfter ? 1 : 0)};
    }

    /// The first position at which a participant touches this address of its storage. In a walk that goes piece by
    /// piece, that is the storage that `step` reads. Empty also for the lookups of a long walk.
    std::optional<Index> firstVisit(int participant, Index address, Index step = 0) const;
    /// The last of the first `positions` that writes this address.
    std::optional<Index> lastWriteTo(Index address, Index positions) const;
    /// Returns the cell at an address of the written storage, once the first `positions` are done.
    Cell replayed(Index address, Index positions) const;

    /// The run, tile or band that has this position. A walk without tiles or bands is one whole.
    Segment segmentAt(Landmark landmark, Index position) const;
    /// The nearest landmark strictly after, or before, a position.
    std::optional<Index> next(Landmark landmark, Index position) const;
    std::optional<Index> previous(Landmark landmark, Index position) const;

    /// Positions that are the row-major steps [first, first + count) of one layout over a participant's storage.
    struct StridedRange {
        Layout layout;
        Index first = 0;
        Index count = 0;
    };

    /// Whether strides alone give a participant's addresses, with no lookups or pieces.
    bool isStrided(int participant) const {
        return trace_.pieces().empty() && trace_.participantAt(participant).port.lookups.empty();
    }
    /// The range that starts at this position. It has at least one step, and none past `length()`.
    StridedRange rangeFrom(int participant, Index position) const;

    /// Copies the cells that a participant meets at the positions [first, first + count), which must be in bounds.
    /// It must be the same tensor at all of them.
    /// `values` is its storage; without it each cell is derived, and it fails if one cannot be.
    Status read(int participant, const StoragePtr& values, Index first, Index count, std::byte* out) const;

private:
    /// The positions at which a participant touches an address, but only one for each cell that is broadcast.
    std::vector<Index> visitsOf(int participant, Index address, Index step) const;
    /// What a running result's cell holds after the step with these counters.
    Cell resultAfter(const Coordinate& coordinate) const;

    Operation operation_;
    Trace trace_;
    std::optional<RunOrder> run_;
    /// The folded loops in the order of the walk, outermost first.
    std::vector<int> folded_;
    /// From a participant and an address that its lookups give, to the positions. Empty for a long walk.
    std::multimap<std::pair<int, Index>, Index> lookedUp_;
    std::shared_ptr<LoopReplay> replay_;
    std::shared_ptr<RunningResults> running_ = std::make_shared<RunningResults>();
};

using WalkPtr = std::shared_ptr<const Walk>;

}  // namespace stridescope
