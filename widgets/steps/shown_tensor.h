#pragma once

#include <vector>

#include "widgets/common/cell_painting.h"
#include "widgets/steps/moment.h"

namespace stridescope {

/// One tensor of a step, as its grid shows it. If the trace has one shape, it is broadcast to that; else it has its
/// own. Coordinates are those of that shape.
class ShownTensor {
public:
    /// Lists the tensors that are read, and then the written one. Of many it takes a few, and always the one whose cell
    /// the step copies.
    static std::vector<ShownTensor> allOf(const Moment& moment);

    /// What its accesses count as. All sources of pieces are participant 0.
    int participant() const { return participant_; }
    /// The participants that access it, in their order. Only a `for` block may have more than one.
    const std::vector<int>& accessors() const { return accessors_; }
    const Participant& part() const { return moment_.trace().participantAt(participant_, step_); }
    const Tensor& tensor() const { return moment_.trace().drawn(part()); }
    std::vector<AxisTag> axes() const;
    /// Whether it is drawn as a single cell: a number that every step accesses, or a tensor with no cells.
    bool isOneCell() const;
    /// "read, broadcast"
    QString caption() const;

    /// Whether this step accesses it. The source of another piece is idle.
    bool isActive() const { return step_ == moment_.step.step; }
    /// The cell of this step. A bad index leads outside the shape.
    const Coordinate& current() const { return current_; }
    /// The same for one of its accessors.
    Coordinate currentOf(int accessor) const;
    /// The nearest cell that is inside the shape, and that to keep in sight.
    Coordinate nearestTo(Coordinate inside) const;
    Coordinate focus() const { return nearestTo(current_); }

    /// What a cell shows now: the written tensor is replayed up to the moment.
    Cell cellAt(const Coordinate& coordinate) const;
    CellStyle styleOf(const Coordinate& coordinate) const;
    /// The position that accesses a cell, if any does. Of several it is the first, or in the operand of a product the
    /// one that is nearest to this step.
    std::optional<Index> positionOf(const Coordinate& coordinate) const;
    /// Whether the cell belongs with this step's: it goes into the same running result, or the same indices pick it.
    /// In a `for` block, it is whether this round of the innermost loop accesses it.
    bool isInGroup(const Coordinate& coordinate) const;
    /// Whether that group reaches beyond the last two axes.
    bool groupSpansFacets() const;

private:
    ShownTensor(Moment moment, int participant, Index step);

    static std::vector<ShownTensor> allOfLoop(const Moment& moment);
    CellStyle styleInLoop(const Coordinate& coordinate) const;
    bool isWritten() const { return moment_.walk->isWritten(participant_); }
    Coordinate cellOf(const Coordinate& counters) const;
    /// The position at which the cell goes into this step's running result.
    std::optional<Index> positionInFold(const Coordinate& coordinate) const;

    Moment moment_;
    int participant_;
    std::vector<int> accessors_{participant_};
    /// A step that accesses it.
    Index step_;
    Coordinate current_;
    /// In the run order: the cells that share a vector with this step's.
    std::vector<Coordinate> vector_;
};

}  // namespace stridescope
