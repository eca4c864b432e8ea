#pragma once

#include "engine/bands/schedule.h"
#include "engine/execution/executor.h"

namespace stridescope {

/// The timeline that the schedule's prices give. Without `forks`, one thread runs the leaves in order. With it, the
/// run begins and ends with a wake-up; a thread keeps the first half of a fork and leaves the second for later, and
/// one with nothing left takes the largest half that waits. Images run one after the other, unless the policy says
/// "across images".
Timeline predictTimeline(const BandPlan& plan, const Schedule& schedule, bool forks);

/// How well a timeline used its threads.
struct Balance {
    /// Summed over the threads. Together they are workers × the whole run.
    double busyNs = 0;
    double idleNs = 0;
    /// How much longer than the mean the busiest thread worked: 0 if all worked alike, 1 if twice the mean.
    double imbalance = 0;
    int threadsWithoutBand = 0;

    static Balance of(const Timeline& timeline);

    /// From 0 to 1.
    double busyShare() const { return busyNs > 0 ? busyNs / (busyNs + idleNs) : 0; }
};

}  // namespace stridescope
