#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <utility>

#include "engine/core/failure.h"

namespace stridescope {

/// Lets the starter of a job cancel it and watch its progress. Every member may be called from any thread.
class RunControl {
public:
    void cancel() { cancelled_ = true; }
    bool isCancelled() const { return cancelled_.load(std::memory_order_relaxed); }

    /// Fails with Cancelled once `cancel` was called.
    Status check() const {
        if (isCancelled()) return fail(FailureKind::Cancelled, "Cancelled before it finished.");
        return {};
    }

    /// Resets the progress for the job's next pass, which has `total` units of work.
    void beginWork(Index total);
    void advance(Index amount) {
        const Index done = done_.fetch_add(amount, std::memory_order_relaxed) + amount;
        if (listener_) reportTimeLeft(done);
    }

    /// Predicts how long the next pass takes. That stands until its progress has been measured.
    void predictNextWork(double seconds) { predicted_ = seconds; }
    /// Sets who is told the seconds that a pass is predicted to have left: as it begins, with 0 if nothing is known,
    /// and then about once a second, on any of its threads. No pass may be running.
    void onTimeLeft(std::function<void(double)> listener) { listener_ = std::move(listener); }

    /// The finished share of the current pass, from 0 to 1.
    double progress() const {
        const Index total = total_;
        const Index done = done_;
        return done < total ? static_cast<double>(done) / static_cast<double>(total) : 1.0;
    }

private:
    void reportTimeLeft(Index done);

    std::function<void(double)> listener_;
    std::atomic<double> predicted_ = 0;
    /// In seconds of the steady clock.
    std::atomic<double> began_ = 0;
    std::atomic<double> reported_ = 0;
    std::atomic<bool> cancelled_ = false;
    std::atomic<Index> total_ = 1;
    // On a line of its own: workers read the flag far more often than they count.
    alignas(64) std::atomic<Index> done_ = 0;
};

/// Formats a time in the largest unit that it has two of: "3 hours".
std::string longDurationText(double seconds, std::string_view beforeUnit = {});

/// Formats a time left: "predicted to take 3 more hours". Returns nothing for one that is too short to mention.
std::string timeLeftText(double seconds);

}  // namespace stridescope
