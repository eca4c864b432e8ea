#pragma once

#include <map>
#include <mutex>

#include "engine/execution/run_control.h"
#include "engine/ops/folding.h"

namespace stridescope {

class Walk;

/// Computes what the running results of one walk hold on the way, cell after cell in the walk's order. That costs time
/// in proportion to the steps before it, so results are remembered and each starts from the nearest one below.
/// Any thread may call it.
class RunningResults {
public:
    /// What may be read while painting.
    static constexpr Index kCellsAtHand = 256;

    /// A running result after so many steps of its fiber.
    struct Checkpoint {
        Index steps = 0;
        /// In the dtype that the kernels combine in.
        Scalar total;
        /// The step of the extreme, if that is what is wanted.
        Index position = 0;
    };

    std::optional<Scalar> atHand(const Walk& walk, const Fiber& fiber, Index steps);
    Result<std::vector<Scalar>> compute(const Walk& walk, Index first, Index count, RunControl& control);

private:
    Checkpoint nearestBelow(const Walk& walk, const Fiber& fiber, Index steps) const;
    void remember(const Walk& walk, const Fiber& fiber, const Checkpoint& checkpoint);

    mutable std::mutex mutex_;
    /// By the first step of the fiber, and the steps that are done.
    std::map<std::pair<Index, Index>, Checkpoint> known_;
};

}  // namespace stridescope
