#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "engine/core/scalar.h"
#include "engine/execution/run_control.h"

namespace stridescope {

class Walk;

/// Computes what the accumulator of one walk holds on the way, cell after cell in the walk's order. That costs time in
/// proportion to the cells before it, so results are remembered and each starts from the nearest one below.
/// Any thread may call it.
class RunningResults {
public:
    /// What may be read while painting.
    static constexpr Index kCellsAtHand = 256;

    std::optional<Scalar> atHand(const Walk& walk, Index positions);
    Result<std::vector<Scalar>> compute(const Walk& walk, Index first, Index count, RunControl& control);

private:
    struct Checkpoint {
        Index positions = 0;
        /// In the dtype that the kernels combine in. None before the first position.
        std::optional<Scalar> value;
    };

    Checkpoint nearestBelow(Index positions) const;
    void remember(const Walk& walk, const Checkpoint& checkpoint);

    mutable std::mutex mutex_;
    std::map<Index, Scalar> known_;
};

}  // namespace stridescope
