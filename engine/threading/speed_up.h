#pragma once

#include <functional>
#include <vector>

#include "engine/execution/run_control.h"
#include "engine/threading/band_run.h"

/// Measures what threads gain on this machine.
namespace stridescope {

/// Lists the worker counts at which to measure: from 1 to twice the cores, or to `wanted` if that is more. Past 8 it
/// skips some, but never these two.
std::vector<int> workerCountsFor(int cores, int wanted);

struct SpeedUpSample {
    int workers = 1;
    /// The best of the runs so far.
    double ns = 0;
    /// Whether the run was allowed more than one thread. Else it differs from that on one worker only by chance.
    bool forks = false;
};

/// Runs the operation's own pass again at each count, and throws the values away. It goes through the counts up to five
/// times, and reports all that it knows after each run. The operation must have a record.
Status measureSpeedUp(const BandRun& run, const std::vector<int>& counts, const SchedulePolicy& policy,
                      RunControl& control, const std::function<void(const std::vector<SpeedUpSample>&)>& report);

/// Times the real kernels, writing to fresh memory, and the waking of a thread. The grain keeps its default ratio to
/// the wake-up.
Result<Prices> measurePrices(RunControl& control);

}  // namespace stridescope
