#pragma once

#include "engine/threading/band_run.h"
#include "engine/threading/timeline.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/selection.h"

namespace stridescope {

/// The state that all parts of the Bands tab share: the chosen operation's run and its prediction, the Selection as
/// positions in it, and the clock.
class BandScene {
public:
    BandScene(Selection& selection, BandRun run) : selection_(selection), run_(std::move(run)) {}

    const BandRun& run() const { return run_; }
    const BandPlan& plan() const { return run_.plan(); }
    const Settings& settings() const { return selection_.evaluation()->settings(); }
    const Evaluation& evaluation() const { return *selection_.evaluation(); }
    bool isPartitioned() const { return run_.kind() == BandRun::Kind::Partitioned; }
    bool isLoop() const { return run_.kind() == BandRun::Kind::Loop; }
    /// "band", or "chunk" for a dense run; and with a number, "chunk 3".
    QString taskName() const { return qText(run_.taskName()); }
    QString taskName(Index task) const { return taskName() + u' ' + qGrouped(task); }
    /// What a row of `plan()` is: a "row", or a "cell" or "step" of a dense run.
    std::string_view rowName() const { return isPartitioned() || isLoop() ? run_.unitName() : "row"; }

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

    /// Makes the prediction, which all below needs. `basis` names the prices: "at your prices".
    void predict(int workers, const Prices& prices, const QString& basis);
    const Timeline& predicted() const { return predicted_; }
    int predictedWorkers() const { return predictedWorkers_; }
    const Prices& prices() const { return prices_; }
    const QString& basis() const { return basis_; }

    /// The clock follows the measured run, unless there is none or it is told to follow the prediction.
    void setPlaysPrediction(bool playsPrediction);
    bool playsPrediction() const { return playsPrediction_ || run_.record() == nullptr; }
    /// Its ticks go from the first task's start to the last one's end. It stands at the moment of the step until it is
    /// set, and again once the step moves by itself.
    static constexpr Index kFewestTicks = 240;
    Index lastTick() const { return std::max(run_.trace().total() - 1, kFewestTicks); }
    Index tick() const;
    /// All threads at the clock's time.
    Progress progress() const;
    /// The step's position, and that of every other task that is running.
    std::vector<Index> positionsNow() const;
    /// Sets the clock, and moves the step to where its thread is then.
    void setTick(Index tick);

    /// Moves the step to a position, which is clamped.
    void goTo(Index position) const;
    /// Moves the step there, and picks the cell.
    void pick(Index position) const;
    void hover(std::optional<Index> position) const;

private:
    std::optional<Index> positionOf(const std::optional<CellRef>& cell) const;
    bool isClockSet() const;
    Progress progressAt(double ns) const {
        return {plan(), playsPrediction() ? predicted_ : run_.record()->timeline, ns};
    }
    /// The times of the first and the last tick.
    std::pair<double, double> clockRange() const;
    double timeOf(Index tick) const;

    Selection& selection_;
    BandRun run_;
    Timeline predicted_;
    int predictedWorkers_ = 1;
    Prices prices_;
    QString basis_;
    bool playsPrediction_ = false;
    /// The tick that the clock was set to, and the step that it led to.
    mutable std::optional<std::pair<Index, Index>> clock_;
};

using BandScenePtr = std::shared_ptr<const BandScene>;

}  // namespace stridescope
