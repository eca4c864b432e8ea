#pragma once

#include "engine/threading/band_run.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/selection.h"

namespace stridescope {

/// The state that all parts of the Bands tab share: the chosen operation's run, and the Selection as positions in it.
class BandScene {
public:
    BandScene(Selection& selection, BandRun run) : selection_(selection), run_(std::move(run)) {}

    const BandRun& run() const { return run_; }
    const BandPlan& plan() const { return run_.plan(); }
    const Settings& settings() const { return selection_.evaluation()->settings(); }
    const Evaluation& evaluation() const { return *selection_.evaluation(); }
    bool isPartitioned() const { return run_.kind() == BandRun::Kind::Partitioned; }
    /// "band", or "chunk" for a dense run; and with a number, "chunk 3".
    QString taskName() const { return qText(run_.taskName()); }
    QString taskName(Index task) const { return taskName() + u' ' + qGrouped(task); }
    /// What a row of `plan()` is: a "row", or a "cell" or "step" of a dense run.
    std::string_view rowName() const { return isPartitioned() ? run_.unitName() : "row"; }

    /// The position of the Selection's step.
    Index position() const;
    int leaf() const { return plan().cellAtStep(position()).leaf; }
    Index row() const { return run_.rowAt(position()); }

    /// The positions of the hovered and the picked cell. Empty unless the operation reads or writes that cell.
    std::optional<Index> hovered() const { return positionOf(selection_.hovered()); }
    std::optional<Index> picked() const { return positionOf(selection_.picked()); }
    /// The position to explain: the hovered one, else the step's.
    Index inFocus() const { return hovered().value_or(position()); }

    CellRef cellAt(Index position) const {
        return CellRef::atAddress(run_.walked().tensor, run_.walked().port.addressOf(run_.coordinateAt(position)));
    }

    /// Moves the step to a position, which is clamped.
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
