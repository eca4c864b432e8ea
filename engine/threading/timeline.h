#pragma once

#include "engine/bands/schedule.h"
#include "engine/execution/executor.h"

namespace stridescope {

/// Predicts which thread runs each band and when, by simulating work stealing at the schedule's prices. Without
/// `forks`, one thread runs the bands in order. With it, the run begins and ends with a wake-up; a thread keeps the
/// first half of a fork and queues the second, and an idle thread steals the largest half that waits. Images run one
/// after the other, unless the policy says `acrossImages`.
Timeline predictTimeline(const BandPlan& plan, const Schedule& schedule, bool forks);

/// How well a timeline used its threads.
struct Balance {
    /// Busy and idle time, summed over the threads. Together they are workers × the whole run.
    double busyNs = 0;
    double idleNs = 0;
    /// How much longer than the mean the busiest thread worked: 0 if all worked alike, 1 if twice the mean.
    double imbalance = 0;
    int unusedThreads = 0;

    static Balance of(const Timeline& timeline);

    /// The share of the threads' time that was busy, from 0 to 1.
    double busyShare() const { return busyNs > 0 ? busyNs / (busyNs + idleNs) : 0; }
};

}  // namespace stridescope
