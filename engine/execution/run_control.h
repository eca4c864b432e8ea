#pragma once

#include <atomic>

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
    void beginWork(Index total) {
        done_.store(0, std::memory_order_relaxed);
        total_.store(total, std::memory_order_relaxed);
    }
    void advance(Index amount) { done_.fetch_add(amount, std::memory_order_relaxed); }

    /// The finished share of the current pass, from 0 to 1.
    double progress() const {
        const Index total = total_;
        const Index done = done_;
        return done < total ? static_cast<double>(done) / static_cast<double>(total) : 1.0;
    }

private:
    std::atomic<bool> cancelled_ = false;
    std::atomic<Index> total_ = 1;
    // On a line of its own: workers read the flag far more often than they count.
    alignas(64) std::atomic<Index> done_ = 0;
};

}  // namespace stridescope
