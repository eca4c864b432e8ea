#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/ops/loop.h"
#include "engine/traversal/cursor.h"
#include "engine/values/operation.h"

namespace stridescope {

/// A tensor that an operation reads or writes, as its steps see it.
struct Participant {
    std::string label;
    /// Under the layout of its port, so a step's coordinate is a coordinate of it.
    Tensor tensor;
    Port port;
    /// Under its own layout.
    Tensor own;
    /// Whether the bands of its port are the ones that the trace goes through.
    bool isOnWalkedPlan = false;
    /// Whether it is the running result of a whole tensor, which stays in a register until the last step.
    bool isAccumulator = false;
    /// Whether it holds the indices that another participant is accessed by.
    bool isIndex = false;
    /// Whether it is a `for` block's read of the cell that the step writes.
    bool isTarget = false;
    /// Of a read: its position among the trace's sources.
    int source = 0;
    /// Whether `own` has other axes than its port, as the result of a reshape that copies has.
    bool isReshaped = false;

    bool touchesMemory() const { return !tensor.isPlainNumber && !isAccumulator; }
    /// Returns the coordinate in `own` of the cell that it accesses at these loop counters.
    Coordinate cellAt(const Coordinate& counters) const {
        return isReshaped ? own.layout.coordinatesAt(port.addressOf(counters)).front() : port.ownCoordinate(counters);
    }
};

struct Access {
    /// Local to the buffer of `band`, if that is set.
    Index address = 0;
    std::optional<int> band;
    Cell cell;
};

struct TraceStep {
    Index step = 0;
    Coordinate coordinate;
    /// The axes that rewind on the way to the next step.
    int carries = 0;
    /// The band of a banded result that the step is in.
    std::optional<int> band;
    /// One for each of `Trace::reads`, up to and including one that fails.
    std::vector<Access> reads;
    /// None for a walk that only reads, and after a failed read. A running result, and what the target of a
    /// `for` block holds, come from `Walk::at`.
    std::optional<Access> write;
};

/// The steps of an operation's loop nest, in the written order. Nothing is stored: any step is derived in time
/// proportional to the rank. For a view or a built tensor it is the walk over that tensor, with one read a step.
class Trace {
public:
    /// The operation must have a result.
    explicit Trace(const Operation& operation);

    /// The extents of the loops, and the tags of the axes that they walk.
    const Shape& shape() const { return shape_; }
    const std::vector<AxisTag>& axes() const { return (written_ ? *written_ : reads_.front()).tensor.axes; }
    /// What a step computes from its reads.
    const Formula& formula() const { return formula_; }
    /// Set for a `for` block, whose statement says that instead. Its steps may have no reads.
    const recipe::Loop* loop() const { return loop_; }
    /// The steps of the whole walk, whether or not it fails on the way.
    Index total() const { return total_; }
    /// The steps that can be reached: up to and including the one that fails.
    Index reachable() const { return failure_ ? failure_->step + 1 : total_; }
    /// The steps that are done to their end: all before the one that fails.
    Index wholeSteps() const { return failure_ ? failure_->step : total_; }
    const std::optional<FailedAccess>& failure() const { return failure_; }

    /// What a step reads. Only in a walk that goes piece by piece does that depend on the step.
    std::span<const Participant> reads(Index step = 0) const;
    /// The tensors that any step reads. Pieces that are cut from one tensor count once, as the first of them.
    int sourceCount() const { return static_cast<int>(sources_.size()); }
    const Participant& sourceAt(int source) const { return reads_[sources_[source]]; }
    const Participant& readOfPiece(int piece) const { return reads_[piece]; }
    const std::optional<Participant>& written() const { return written_; }
    /// Participants are numbered: the reads, then the written one.
    int participantCount() const { return static_cast<int>(reads().size()) + (written_ ? 1 : 0); }
    const Participant& participantAt(int participant, Index step = 0) const;
    /// For a write line: the written tensor as it was before.
    const std::optional<Tensor>& before() const { return before_; }
    /// Set if it goes band by band.
    const BandPlanPtr& plan() const { return plan_; }
    /// Empty unless it goes piece by piece.
    std::span<const Piece> pieces() const { return nest_ != nullptr ? nest_->pieces : std::span<const Piece>(); }
    int pieceAt(Index step) const;
    /// The loops along which steps go into one running result.
    std::span<const int> folded() const { return nest_ != nullptr ? nest_->folded : std::span<const int>(); }
    bool isFolded(int loop) const { return std::ranges::count(folded(), loop) > 0; }
    /// Whether each step multiplies two cells and adds that to a running sum.
    bool isProduct() const { return formula_.combiner && formula_.op; }
    /// The tags of a participant's own axes: those of the loops that move them.
    std::vector<AxisTag> ownAxesOf(const Participant& participant) const;
    /// Whether every tensor has a cell for each step, after broadcasting.
    bool isCellByCell() const;
    /// Whether every tensor also has the nest's shape, or is broadcast to it.
    bool hasOneShape() const { return isCellByCell() && !(written_ && written_->isReshaped); }
    /// A participant as it is drawn: in the nest's shape if that holds, else in its own.
    const Tensor& drawn(const Participant& participant) const {
        return hasOneShape() ? participant.tensor : participant.own;
    }

    /// Derives one step, with the cells that it accesses. 0 <= step < reachable().
    TraceStep at(Index step) const;

    /// From a step to its loop counters, and back.
    Coordinate coordinateAt(Index step) const;
    Index stepOf(const Coordinate& coordinate) const;

    /// The address and band of an access, without reading its cell.
    Access placeOf(int participant, const Coordinate& coordinate) const;

    /// The layout that a participant's cursor walks during this step: its own, or that of the band or piece.
    /// Its axes are the last ones of `shape()`. It leaves out what lookups add.
    Layout walkAt(int participant, Index step) const;
    /// The number of this step within that walk.
    Index localStepOf(Index step) const;
    Cursor cursorAt(int participant, Index step) const;

private:
    void follow(const Operation& operation, const Node& node);
    void findSources();
    Access accessOf(int participant, const TraceStep& step) const;

    /// Null for a walk that only reads. The written tensor keeps it alive.
    const LoopNest* nest_ = nullptr;
    const recipe::Loop* loop_ = nullptr;
    Shape shape_;
    Index total_ = 0;
    Formula formula_;
    std::vector<Participant> reads_;
    /// Positions in `reads_`.
    std::vector<int> sources_;
    std::optional<Participant> written_;
    std::optional<Tensor> before_;
    BandPlanPtr plan_;
    std::optional<FailedAccess> failure_;
};

}  // namespace stridescope
