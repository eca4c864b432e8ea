#pragma once

#include <functional>
#include <span>

#include "engine/cache/address_space.h"
#include "engine/stepping/run_order.h"
#include "engine/worksheet/evaluation.h"

namespace stridescope {

/// One element, read or written.
struct MemoryAccess {
    /// Of its first byte.
    std::uint64_t address = 0;
    /// A position in `AccessOrder::streams`.
    int stream = 0;
};

/// An operation's accesses as one worker makes them. Plain numbers, accumulators, fills and scratch buffers make none,
/// and aligning an operand is a pass of its own. Nothing is stored: any range is derived on demand.
class AccessOrder {
public:
    /// What one operand, or the result, contributes: an access for each cell that is walked.
    struct Stream {
        /// Empty for an input of a fused operation, until `nameStreams`.
        std::string label;
        Tensor tensor;
        int region = 0;
        bool isWrite = false;
        /// A participant of the trace, or an operand of the loop. Pieces have a stream for each source, in their order.
        int source = 0;
        /// The tensor in its own shape, and the position of that in `tensors`.
        Tensor own;
        int owner = 0;
    };

    /// A tensor in its own shape. One that is read and written, or read twice, has several streams.
    struct AccessedTensor {
        std::string label;
        Tensor tensor;
        int region = 0;
        std::vector<int> streams;
    };

    /// Gets the accesses in order, a batch at a time, and returns whether it wants more.
    using Sink = std::function<bool(std::span<const MemoryAccess>)>;

    /// Follows the trace step by step, up to the access that fails.
    static Result<AccessOrder> asWritten(const Operation& operation, Index cacheBytes);
    /// Follows the loop plan and the TileOrder that the kernels execute. Where no kernel walks the operation (a
    /// view, a built tensor, a run that leaves its storage), it is the written order.
    static Result<AccessOrder> asRun(const Operation& operation, Index cacheBytes);

    /// Calls the inputs of fused operations what the worksheet calls their storages.
    void nameStreams(const Evaluation& evaluation);

    const AddressSpace& space() const { return space_; }
    const std::vector<Stream>& streams() const { return streams_; }
    /// In the order of their first streams, but the written one is last.
    const std::vector<AccessedTensor>& tensors() const { return tensors_; }
    const Trace& trace() const { return trace_; }
    /// Whether its accesses come step by step, as the loops are written.
    bool isAsWritten() const { return !run_; }
    /// The bytes by which one step of each loop moves a stream of the written order, in the band of `step`. An entry
    /// is empty where indices or bands decide that.
    std::vector<std::optional<Index>> bytesMoved(int stream, Index step = 0) const;
    /// Whether it leaves out the coordinates of a mask's hits, which the kernels never read.
    bool skipsHits() const { return run_ && run_->readsHits(); }
    /// Null if it follows the trace.
    const Pass* pass() const { return run_ ? &run_->pass() : nullptr; }

    /// The cells that are walked, and the accesses that this makes.
    Index steps() const { return trace_.reachable(); }
    Index count() const { return accessesBefore(steps()); }
    /// Counts the accesses before a step. In the run order, those of a tile are shared out evenly among its steps.
    Index accessesBefore(Index step) const;
    /// Whether each stream has one access for each step.
    bool isUniform() const { return trace_.pieces().empty() && !(run_ && pass()->fold && !isScan()); }
    /// The step that an access counts for.
    Index stepOf(Index access) const;

    /// Hands the accesses [first, end) to the sink. Finding the first costs no more than one tile does.
    void feed(Index first, Index end, const Sink& sink) const;

private:
    class Batcher;
    class TileReplay;

    AccessOrder(const Operation& operation, Index cacheBytes) : trace_(operation), space_(cacheBytes) {}

    Status addStream(Stream stream, const BandPlanPtr& alignedTo);
    /// Adds a stream for each participant of the trace.
    Status addTracedStreams(const Operation& operation);
    void groupStreams();
    /// Whether the accesses come tile by tile from the run's loop, and not from the trace.
    bool followsLoop() const { return run_ && (pass()->hasStridedInputs || !trace_.pieces().empty()); }
    /// The accesses of one step, if all steps make as many.
    Index width() const { return trace_.pieces().empty() ? std::ssize(streams_) : 2; }
    bool isScan() const { return trace_.formula().keepsEveryStep; }
    Index accessesBeforeTile(const LoopPlan& loop, Index number) const;
    /// Each participant makes its accesses of `group` steps in a row.
    void feedSteps(Index firstStep, Index group, Batcher& batcher) const;
    void feedLoop(const LoopPlan& loop, std::optional<int> leaf, Index firstTile, Batcher& batcher) const;

    Trace trace_;
    std::optional<RunOrder> run_;
    AddressSpace space_;
    std::vector<Stream> streams_;
    std::vector<AccessedTensor> tensors_;
};

}  // namespace stridescope
