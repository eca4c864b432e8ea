#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/execution/executor.h"
#include "engine/ops/loop.h"
#include "engine/storage/memory.h"

namespace stridescope {

/// What stands beside the time of a block whose statement has no compiled loop.
inline constexpr std::string_view kInterpretedNote =
    "This statement is interpreted step by step, so its time shows the interpreter more than the cache.";

/// Runs the steps of a `for` block on a copy of its target's storage. The steps must stay in bounds.
class LoopRunner {
public:
    /// The window computes nothing unasked that is predicted to take longer.
    static constexpr double kLongSeconds = 60;

    /// `inputs` has the values of the node's operands, and then those of the target's storage to start from.
    static Result<LoopRunner> over(const Node& node, std::span<const StoragePtr> inputs);

    /// Runs all steps, with a task for each block of the LoopPartition.
    Result<Timeline> runAll(int workers, RunControl& control);
    /// Runs the steps [first, end) on the calling thread.
    Status runSteps(Index first, Index end, RunControl& control);

    /// The target's storage. Nothing may run after this call.
    StoragePtr values() const;

    /// Makes the kernel of a block's statement.
    static StatementKernel kernelOf(const Node& node);
    /// Predicts how long a run takes on the node's workers.
    static double predictedSeconds(const Node& node);

private:
    class Worker;

    explicit LoopRunner(const Node& node) : node_(&node) {}

    const Node* node_;
    /// For each read, address 0 of its storage, in cells that can be used as they lie.
    std::vector<const std::byte*> cells_;
    std::vector<std::shared_ptr<ResultBuffer>> copies_;
    std::shared_ptr<ResultBuffer> target_;
    bool hasLooseBools_ = false;
};

}  // namespace stridescope
