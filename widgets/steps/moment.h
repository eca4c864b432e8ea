#pragma once

#include <QColor>

#include "engine/stepping/walk.h"
#include "widgets/common/cell_painting.h"
#include "widgets/common/selection.h"

namespace stridescope {

/// Where the stepper stands. Every part of the Steps tab draws this one value.
struct Moment {
    /// Null while there is nothing to step. Else it has at least one step.
    WalkPtr walk;
    Index position = 0;
    TraceStep step;
    /// The access that has just happened. Empty once the whole step has.
    std::optional<int> access;
    /// The participant whose storage, cursor and addresses are shown.
    int followed = 0;

    const Trace& trace() const { return walk->trace(); }
    const Participant& partOf(int participant) const { return trace().participantAt(participant, step.step); }
    const Tensor& tensorOf(int participant) const { return trace().drawn(partOf(participant)); }
    /// The cell that a participant accesses in this step.
    CellRef cellOf(int participant) const;
    /// The extents that the run's loops are planned over: those of the nest, or of this step's band.
    Shape plannedShape() const { return trace().plan() ? trace().walkAt(0, step.step).shape : trace().shape(); }
    /// A name that an index can follow.
    QString labelOf(int participant) const;
    /// Of reads or of writes.
    QColor colourOf(int participant) const;
    /// Of a cell that is still to be written: blank in a new storage, and with its old value in the target of a write.
    CellStyle unwrittenStyle() const;

    /// Null until it has happened, and for one that a failure prevents.
    const Access* accessOf(int participant) const;
    /// The positions that this participant has behind it.
    Index doneBy(int participant) const { return position + (accessOf(participant) != nullptr ? 1 : 0); }
    /// The colour of its cell in this step: that of a failure, if it lies outside.
    QColor markOf(int participant) const;
    /// What the running result held before this step, if there is one and that is at hand.
    std::optional<Scalar> runningBefore() const;
    /// Whether it is computed inside the pass that is shown, so that its storage is never made.
    bool isFused(int participant) const;
    /// Whether it is the branch of a select that this step does not take.
    bool isPassedOver(int participant) const;
};

/// Chooses the read to show: the first that is more than a number or an index. Of a `for` block, it is the one that the
/// innermost loop moves furthest.
int mostInformativeRead(const Trace& trace);

}  // namespace stridescope
