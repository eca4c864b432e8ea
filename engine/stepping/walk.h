#pragma once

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

    Index stepAt(Index position) const { return run_ ? run_->stepAt(position) : position; }
    Index positionOfStep(Index step) const { return run_ ? run_->positionOf(step) : step; }
    Coordinate coordinateAt(Index position) const { return trace_.coordinateAt(stepAt(position)); }
    /// The position of the step with these counters. It lies past `length()` for a cell that a failed run never
    /// reaches.
    Index positionOf(const Coordinate& coordinate) const { return positionOfStep(trace_.stepOf(coordinate)); }

    /// Derives the step at a position. An accumulator has its value only if that is at hand.
    TraceStep at(Index position) const;
    /// Returns the accumulator after so many positions, at least one. Empty unless that takes only a few reads.
    std::optional<Scalar> runningResult(Index positions) const { return running_->atHand(*this, positions); }
    /// Returns the accumulator after each of the positions [first, first + count), however long that takes. Afterwards
    /// those that follow them are at hand.
    Result<std::vector<Scalar>> runningResults(Index first, Index count, RunControl& control) const {
        return running_->compute(*this, first, count, control);
    }

    /// The first position at which a participant touches this address of its storage.
    std::optional<Index> firstVisit(int participant, Index address) const;
    /// Returns a cell of the written tensor once the first `positions` are done.
    Cell replayed(const Coordinate& coordinate, Index positions) const;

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

    /// The range that starts at this position. It has at least one step, and none past `length()`.
    StridedRange rangeFrom(int participant, Index position) const;

    /// Copies the cells that a participant meets at the positions [first, first + count), which must be in bounds.
    /// `values` is its storage; without it each cell is derived, and it fails if one cannot be.
    Status read(int participant, const StoragePtr& values, Index first, Index count, std::byte* out) const;

private:
    Operation operation_;
    Trace trace_;
    std::optional<RunOrder> run_;
    std::shared_ptr<RunningResults> running_ = std::make_shared<RunningResults>();
};

using WalkPtr = std::shared_ptr<const Walk>;

}  // namespace stridescope
