#pragma once

#include "engine/threading/band_run.h"
#include "widgets/common/selection.h"

namespace stridescope {

/// What all parts of the Bands view draw: the chosen operation's run, and the Selection in terms of its positions.
class BandScene {
public:
    BandScene(Selection& selection, BandRun run) : selection_(selection), run_(std::move(run)) {}

    const BandRun& run() const { return run_; }
    const BandPlan& plan() const { return run_.plan(); }
    const Settings& settings() const { return selection_.evaluation()->settings(); }
    const Evaluation& evaluation() const { return *selection_.evaluation(); }
    bool isPartitioned() const { return run_.kind() == BandRun::Kind::Partitioned; }

    /// Of the Selection's step.
    Index position() const;
    int leaf() const { return plan().cellAtStep(position()).leaf; }
    Index row() const { return run_.rowAt(position()); }

    /// Empty unless the cell is one that the operation reads or writes.
    std::optional<Index> hovered() const { return positionOf(selection_.hovered()); }
    std::optional<Index> picked() const { return positionOf(selection_.picked()); }
    /// The position to spell out: the hovered one, else the step's.
    Index inFocus() const { return hovered().value_or(position()); }

    CellRef cellAt(Index position) const { return CellRef::at(run_.tensor(), run_.coordinateAt(position)); }

    /// Moves the step, clamped.
    void goTo(Index position) const;
    /// Moves the step there, and picks the cell.
    void pick(Index position) const;
    void hover(std::optional<Index> position) const;

private:
    std::optional<Index> positionOf(const std::optional<CellRef>& cell) const;

    Selection& selection_;
    BandRun run_;
};

using BandScenePtr = std::shared_ptr<const BandScene>;

}  // namespace stridescope
