#pragma once

#include "engine/stepping/run_order.h"

namespace stridescope {

/// What a stepper can jump to: the last step of a run, which carries, or the first of a run, a tile or a band.
enum class Landmark { Carry, Run, Tile, Band };

/// The steps of one operation, lined up as written or as run. A *position* is a place in that line.
/// It is immutable, and derives every answer in time proportional to the rank.
class Walk {
public:
    /// The operation must have a result. If no kernel ever runs for it, the order is the written one either way.
    Walk(Operation operation, bool asRun);

    const Operation& operation() const { return operation_; }
    const Trace& trace() const { return trace_; }
    /// Set if it follows the run order.
    const std::optional<RunOrder>& run() const { return run_; }
    Index length() const { return trace_.reachable(); }

    /// The tags of the walked axes.
    const std::vector<AxisTag>& axes() const { return trace_.participantAt(trace_.participantCount() - 1).tensor.axes; }
    bool isWritten(int participant) const { return participant == std::ssize(trace_.reads()); }

    Index stepAt(Index position) const { return run_ ? run_->stepAt(position) : position; }
    Index positionOfStep(Index step) const { return run_ ? run_->positionOf(step) : step; }
    Coordinate coordinateAt(Index position) const { return trace_.coordinateAt(stepAt(position)); }
    /// It lies past `length()` for a cell that a failed run never reaches.
    Index positionOf(const Coordinate& coordinate) const { return positionOfStep(trace_.stepOf(coordinate)); }

    /// The coordinate in a participant as it was passed, before it was stretched.
    Coordinate ownCoordinate(int participant, const Coordinate& coordinate) const;
    /// The first position at which a participant touches this address of its storage.
    std::optional<Index> firstVisit(int participant, Index address) const;
    /// A cell of the written tensor once the first `positions` are done.
    Cell replayed(const Coordinate& coordinate, Index positions) const;

    /// The run, tile or band that has this position. A walk without tiles or bands is one whole.
    Segment segmentAt(Landmark landmark, Index position) const;
    /// The nearest landmark strictly after, or before, a position.
    std::optional<Index> next(Landmark landmark, Index position) const;
    std::optional<Index> previous(Landmark landmark, Index position) const;

    /// Positions that are the row-major steps [first, first + count) of one layout over a participant's storage.
    struct Leg {
        Layout layout;
        Index first = 0;
        Index count = 0;
    };

    /// The leg that starts at this position. It has at least one step, and none past `length()`.
    Leg legFrom(int participant, Index position) const;

private:
    Operation operation_;
    Trace trace_;
    std::optional<RunOrder> run_;
};

using WalkPtr = std::shared_ptr<const Walk>;

}  // namespace stridescope
