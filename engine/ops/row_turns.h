#pragma once

#include "engine/ops/run.h"

namespace stridescope {

/// Passes over the same rows that take turns, so that a row is read from memory once. A softmax finds the largest cell
/// of a few rows, sums their powers and divides them, and then goes on to the next rows. Each pass keeps its own order
/// and gives the bits that it would give alone.
class RowTurns {
public:
    /// Collects the nodes before this one that are not stored and have one cell for each row: reductions along the
    /// rows, and pointwise work on their results. Empty unless two passes read the same rows, and those outgrow the
    /// cache.
    static std::optional<RowTurns> endingIn(const NodePtr& node, const Pass& pass);

    /// The other nodes whose values the passes need.
    const std::vector<NodePtr>& needed() const { return needed_; }

    /// Computes and stores all the nodes, and returns the values of the last.
    Result<StoragePtr> run(const std::vector<StoragePtr>& needed, RunControl& control, const SchedulePolicy& policy) &&;

private:
    struct Stage {
        NodePtr node;
        std::shared_ptr<RunRecord> record;
    };

    /// Adds the stages that the node reads, and then its own. Returns false if it cannot take turns.
    bool add(const NodePtr& node, const Pass& pass);
    bool pays() const;
    /// If the last pass would compute the terms of an earlier one again, has it take them from that one instead.
    void keepTerms();
    std::optional<std::size_t> stageOf(const NodePtr& node) const;
    /// Returns what takes all the turns of a tile on one thread. `terms` is that thread's room for the kept terms.
    Run::TileWorker workerFor(std::vector<Run> runs, const std::vector<std::byte*>& outputs,
                              const std::shared_ptr<ResultBuffer>& terms) const;

    Index rows_ = 0;
    Index length_ = 0;
    /// The rows of one turn.
    Index turnRows_ = 0;
    /// In the order of their turns.
    std::vector<Stage> stages_;
    std::vector<NodePtr> needed_;
    /// The stage whose terms the last one reads.
    std::optional<std::size_t> keeper_;
    int visited_ = 0;
};

}  // namespace stridescope
