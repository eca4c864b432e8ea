#pragma once

#include <QPen>
#include <QString>

#include "widgets/cache/cache_runner.h"
#include "widgets/cache/sweep_runner.h"

namespace stridescope {

/// The misses of one variant by step, as the chart draws them.
struct MissCurve {
    enum class Role { Current, OtherOrder, Kept };

    QString label;
    Role role = Role::Kept;
    /// Never empty.
    std::vector<CacheRun::Point> points;
    /// Whether the points reach the last step.
    bool isWhole = true;
    /// The measured time, or why there is none.
    QString time;
    /// Set if it is pinned.
    std::optional<int> pin;
    /// Picks the colour of one that is kept.
    int colourNumber = 0;
    /// Of a variant that a sweep tried: its text.
    QString block;

    Index misses() const { return points.back().counts.misses; }
    /// "34,112", or "≥ 34,112" if the simulation has not ended.
    QString missesText() const;
    QPen pen() const;
};

/// The curve of a trial that was not refused.
MissCurve curveOfTrial(const Trial& trial);
/// Adds the curves of a sweep. One that is there already, as the current or a pinned one, is not added twice.
void addTrials(std::vector<MissCurve>& curves, const SweepRunner& sweep);

/// The curves that the user pinned. They hold figures only, and so outlive the lines that they came from.
class PinnedCurves {
public:
    static constexpr std::size_t kMaxPins = 8;

    /// Pins the curve of one order, which must have one. The oldest pin makes room if it must.
    void pin(const CacheRunner& runner, WalkOrder which, const QString& label);
    bool isPinned(const CacheRunner& runner, WalkOrder which) const;
    void remove(int pin);
    void clear() { pins_.clear(); }
    bool isEmpty() const { return pins_.empty(); }

    /// Lists the curves of the runner's orders, and then the pinned ones. A pin of an order that the runner still has
    /// follows its simulation and its timing.
    std::vector<MissCurve> curvesWith(const CacheRunner& runner, WalkOrder current);

private:
    struct Pin {
        MissCurve curve;
        CacheGeometry geometry;
        std::weak_ptr<const AccessOrder> order;
    };

    std::vector<Pin> pins_;
    int lastPin_ = 0;
};

}  // namespace stridescope
