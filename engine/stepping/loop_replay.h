#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <span>

#include "engine/ops/folding.h"
#include "engine/ops/loop.h"

namespace stridescope {

/// Computes what the cells of a `for` block's target hold on the way. A cell depends only on the steps that write it.
/// Where those are a fiber, only they are run. Otherwise all steps so far are run on a copy of the target, and the next
/// few are followed from there. Results are remembered. Any thread may call it.
class LoopReplay {
public:
    /// The cell at an address of the target, once the first `steps` are done. None of those may be out of bounds.
    struct Query {
        Index address = 0;
        Index steps = 0;
    };

    explicit LoopReplay(NodePtr node);

    /// Empty unless it takes only a few steps.
    std::optional<Scalar> atHand(const Query& query);
    /// Predicts how long `compute` takes if nothing is known yet.
    double predictedSeconds(const Query& query) const;
    /// Computes it however long that takes. Afterwards the cell is at hand for a few steps before and after.
    Result<Scalar> compute(const Query& query, RunControl& control);

private:
    struct Known {
        Index steps = 0;
        Scalar value;
    };

    /// Empty if even the value before the block is not at hand.
    std::optional<Known> nearestBelow(const Query& query) const;
    void remember(const Query& query, const Scalar& value);
    /// Goes on from what is known. Empty if that would run more than `budget` steps.
    Result<std::optional<Scalar>> follow(const Query& query, Index budget, RunControl& control);
    /// Runs the positions [first, end) of a fiber on one cell.
    Result<Scalar> runFiber(const Fiber& fiber, Index first, Index end, const Scalar& cell, RunControl& control) const;
    Status takeSnapshot(Index steps, RunControl& control);

    NodePtr node_;
    bool hasFibers_;
    mutable std::mutex mutex_;
    std::map<std::pair<Index, Index>, Scalar> known_;
    /// The whole target after so many steps. Null for none.
    StoragePtr snapshot_;
    Index snapshotSteps_ = 0;
};

}  // namespace stridescope
