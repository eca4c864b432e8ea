#pragma once

#include "engine/bands/schedule.h"
#include "engine/execution/executor.h"

namespace stridescope {

/// Predicts which thread runs each band and when, by simulating work stealing at the schedule's prices. Without
/// `forks`, one thread runs the bands in order. With it, the run begins and ends with a wake-up; a thread keeps the
/// first half of a fork and queues the second, and an idle thread steals the largest half that waits. Images run one
/// after the other, unless the policy says `acrossImages`.
Timeline predictTimeline(const BandPlan& plan, const Schedule& schedule, bool forks);

/// How far all tasks of a timeline have got at one moment, if each goes through its leaf of the plan at an even pace.
/// A *position* counts the plan's cells leaf by leaf.
struct Progress {
    const BandPlan& plan;
    const Timeline& timeline;
    double nowNs = 0;

    /// The middle of the time that a position takes.
    static double momentOf(const BandPlan& plan, const Timeline& timeline, Index position);

    /// How many cells of a task are done.
    Index doneOf(int task) const;
    /// The position at which each running task is.
    std::vector<Index> running() const;
    /// The position at which a thread is. If it is idle, that of another; if all are, the last that was done.
    Index positionOn(int thread) const;
};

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
