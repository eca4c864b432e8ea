#pragma once

#include <functional>

#include "engine/bands/schedule.h"
#include "engine/execution/run_control.h"

/// Measures and predicts the speed-up from threads on this machine.
namespace stridescope {

/// The benchmark: a float32 operation on one image, cut into equal bands.
struct SpeedUpTrial {
    /// 1 negates, 2 adds, 3 selects.
    std::size_t operands = 2;
    Index leaves = 2;
    int workers = 2;

    /// The nearest trial that can run in parallel: 2 or more workers, and from 2 bands to 5 for each worker.
    static SpeedUpTrial nearest(std::size_t operands, Index leaves, int workers);

    /// The time on one thread over the time when forked, whether or not the schedule would fork.
    double predictedSpeedUp(double cells, const Prices& prices) const;
    /// The size from which all five tests hold. Infinite if they never do.
    double smallestParallelCells(const Prices& prices) const;

    bool operator==(const SpeedUpTrial&) const = default;
};

struct SpeedUpSample {
    Index cells = 0;
    /// Each is the best of several runs.
    double aloneNs = 0;
    double forkedNs = 0;

    double speedUp() const { return aloneNs / forkedNs; }
};

/// Runs the trial at sizes that double up to `maxCells`, and reports each as it is known.
Status measureSpeedUp(const SpeedUpTrial& trial, Index maxCells, RunControl& control,
                      const std::function<void(const SpeedUpSample&)>& report);

/// Times the real kernels and the waking of a thread. The grain keeps its default ratio to the wake-up.
Result<Prices> measurePrices(RunControl& control);

}  // namespace stridescope
