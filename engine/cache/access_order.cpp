#include "engine/cache/access_order.h"

#include <algorithm>

#include "engine/kernels/tile_transposer.h"

namespace stridescope {

/// Converts runs of a stream's addresses into accesses, and passes on those that were asked for.
class AccessOrder::Batcher {
public:
    /// A stream's way through the part that is being walked.
    struct Walker {
        int stream = 0;
        Layout layout;
        /// Set if the layout's addresses are local to this leaf.
        std::optional<int> leaf;
    };

    Batcher(const AccessOrder& order, Index first, Index end, const Sink& sink)
        : order_(order), first_(first), end_(end), sink_(sink) {}

    /// Says which access comes next.
    void startAt(Index access) { next_ = access; }
    bool isDone() const { return next_ >= end_; }

    /// Adds the steps [first, first + count) of walkers over one shape, interleaved in groups of `group` cells.
    void walk(std::span<const Walker> walkers, Index first, Index count, Index group = 1) {
        const Index width = std::ssize(walkers);
        const Index perBatch = std::max<Index>(kBatch / width / group, 1) * group;
        for (Index done = 0; done < count && !isDone(); done += perBatch) {
            const Index cells = std::min(perBatch, count - done);
            MemoryAccess* out = reserve(cells * width);
            column_.resize(cells);
            for (Index k = 0; k < width; ++k) {
                MemoryAccess* next = width == 1 ? out : column_.data();
                forEachRun(walkers[k].layout, first + done, cells,
                           [&](const Cursor::Run& run) { next = place(walkers[k], run, next); });
                if (width > 1) interleave(out, k, width, group);
            }
        }
    }

    void add(const Walker& walker, const Cursor::Run& run) { place(walker, run, reserve(run.count)); }

    void flush() {
        const Index from = std::clamp<Index>(first_ - next_, 0, used_);
        const Index to = std::clamp<Index>(end_ - next_, from, used_);
        next_ += std::exchange(used_, 0);
        if (from < to && !sink_(std::span(batch_).subspan(from, to - from))) end_ = 0;
    }

private:
    static constexpr Index kBatch = 1536;

    MemoryAccess* reserve(Index count) {
        if (used_ + count > kBatch) flush();
        if (used_ + count > std::ssize(batch_)) batch_.resize(used_ + count);
        return batch_.data() + std::exchange(used_, used_ + count);
    }

    MemoryAccess* place(const Walker& walker, const Cursor::Run& run, MemoryAccess* out) const {
        const Stream& stream = order_.streams_[walker.stream];
        const AddressSpace::Region& region = order_.space_.regions()[stream.region];
        const Index size = sizeOf(stream.tensor.dtype);
        const bool isScattered = region.plan && !walker.leaf;
        AddressSpace::Piece piece{region.bases[walker.leaf.value_or(0)], 0, isScattered ? 0 : kLargestIndex};
        for (Index cell = 0; cell < run.count; ++cell) {
            const Index byte = (run.address + cell * run.stride) * size;
            if (byte < piece.first || byte >= piece.end) piece = order_.space_.pieceAt(stream.region, byte);
            *out++ = {piece.address + (byte - piece.first), walker.stream};
        }
        return out;
    }

    /// Spreads the accesses of the walker at `position` over its places in the groups. The last group may be short.
    void interleave(MemoryAccess* out, Index position, Index width, Index group) const {
        const Index cells = std::ssize(column_);
        for (Index first = 0; first < cells; first += group) {
            const Index length = std::min(group, cells - first);
            for (Index cell = 0; cell < length; ++cell)
                out[first * width + position * length + cell] = column_[first + cell];
        }
    }

    const AccessOrder& order_;
    Index first_;
    Index end_;
    const Sink& sink_;
    /// The number of the first access in the batch.
    Index next_ = 0;
    Index used_ = 0;
    std::vector<MemoryAccess> batch_;
    std::vector<MemoryAccess> column_;
};

/// Makes the accesses of the steps that a TileOrder visits. An operand without a stream makes none.
class AccessOrder::TileReplay {
public:
    TileReplay(const AccessOrder& order, const LoopPlan& loop, std::optional<int> leaf, const TileOrder& tileOrder,
               Batcher& batcher)
        : order_(order), loop_(loop), batcher_(batcher), walkers_(loop.operandCount()) {
        int widest = 1;
        for (int k = 0; k < std::ssize(order.streams_); ++k) {
            const Stream& stream = order.streams_[k];
            const bool isLocal = leaf && (stream.isWrite || order.pass()->readsLeavesOf(stream.tensor));
            walkers_[stream.source] = {k, loop.walkOf(stream.source).merged(), isLocal ? leaf : std::nullopt};
            widest = std::max(widest, sizeOf(stream.tensor.dtype));
        }
        lanes_ = std::max(kernels::vectorBytes() / widest, 1);
        for (const int operand : tileOrder.inLockstep()) {
            if (walkers_[operand]) inLockstep_.push_back(*walkers_[operand]);
        }
    }

    void transpose(int operand, const Tile& tile) {
        const Batcher::Walker& walker = *walkers_[operand];
        const Tensor& input = order_.streams_[walker.stream].tensor;
        std::vector<Index> tops;
        forEachRun(walker.layout, loop_.positionOf(tile), tile.columns, [&](const Cursor::Run& run) {
            for (Index k = 0; k < run.count; ++k) tops.push_back(run.address + k * run.stride);
        });
        // What is not stored will be a fresh buffer.
        const StoragePtr storage = input.node->stored();
        const bool isClean = storage ? BlockReader::isClean(*storage, input.dtype) : !input.plan();
        const Index cell = loop_.sharedRun();
        TileTransposer::forEachRead(tile.rows, tile.columns / cell, cell * sizeOf(input.dtype), isClean,
                                    [&](Index column, Index row, Index rows) {
                                        batcher_.add(walker, {tops[column * cell] + row * cell, 1, rows * cell});
                                    });
    }

    void gather(int operand, const Block& block) {
        if (walkers_[operand]) batcher_.walk({&*walkers_[operand], 1}, block.first, block.count);
    }

    void compute(const Block& block) {
        if (!inLockstep_.empty()) batcher_.walk(inLockstep_, block.first, block.count, lanes_);
    }

    void store(const Block& block) { gather(0, block); }

private:
    const AccessOrder& order_;
    const LoopPlan& loop_;
    Batcher& batcher_;
    /// By operand of the loop.
    std::vector<std::optional<Batcher::Walker>> walkers_;
    std::vector<Batcher::Walker> inLockstep_;
    Index lanes_ = 1;
};

Status AccessOrder::addStream(Stream stream, const BandPlanPtr& alignedTo) {
    stream.region = TRY(space_.add(stream.tensor, alignedTo));
    streams_.push_back(std::move(stream));
    return {};
}

Result<AccessOrder> AccessOrder::asWritten(const Operation& operation, Index cacheBytes) {
    AccessOrder order(operation, cacheBytes);
    const Trace& trace = order.trace_;
    for (int k = 0; k < trace.participantCount(); ++k) {
        const Participant& part = trace.participantAt(k);
        if (!part.touchesMemory()) continue;
        const bool isWrite = k == std::ssize(trace.reads());
        const bool isAligned = !isWrite && part.port.bands && !part.tensor.liesOn(part.port.bands);
        TRY(order.addStream({part.label, part.tensor, 0, isWrite, k}, isAligned ? part.port.bands : nullptr));
    }
    return order;
}

Result<AccessOrder> AccessOrder::asRun(const Operation& operation, Index cacheBytes) {
    AccessOrder order(operation, cacheBytes);
    const std::optional<Participant>& written = order.trace_.written();
    if (written) order.run_ = RunOrder::of(operation, order.trace_);
    if (!order.run_) return asWritten(operation, cacheBytes);

    const Pass& pass = order.run_->pass();
    for (int k = 0; k < std::ssize(pass.inputs); ++k) {
        const Tensor& input = pass.inputs[k];
        if (!input.isInside()) return asWritten(operation, cacheBytes);
        if (input.isPlainNumber) continue;
        const auto named =
            std::ranges::find(operation.operands, input.node, [](const Operand& of) { return of.tensor.node; });
        TRY(order.addStream({named == operation.operands.end() ? "" : named->label, input, 0, false, k + 1},
                            pass.needsAligning(input) ? pass.plan : nullptr));
    }
    if (written->touchesMemory()) TRY(order.addStream({written->label, written->tensor, 0, true, 0}, nullptr));
    return order;
}

void AccessOrder::nameStreams(const Evaluation& evaluation) {
    for (Stream& stream : streams_) {
        if (stream.label.empty()) stream.label = evaluation.ownerOf(stream.tensor.storageId());
        if (stream.label.empty()) stream.label = fmt::format("input {}", stream.source - 1);
    }
}

Index AccessOrder::accessesBefore(Index step) const {
    const std::optional<FailedAccess>& failure = trace_.failure();
    if (!failure || step <= failure->step) return saturatedProduct(step, std::ssize(streams_));
    return accessesBefore(failure->step) +
           std::ranges::count_if(streams_, [&](const Stream& stream) { return stream.source < failure->operand; });
}

void AccessOrder::feed(Index first, Index end, const Sink& sink) const {
    end = std::min(end, count());
    if (first >= end) return;
    const Index width = std::ssize(streams_);
    const Index step = first / width;
    Batcher batcher(*this, first, end, sink);
    if (!run_) {
        batcher.startAt(step * width);
        feedSteps(step, batcher);
    } else if (const BandPlanPtr& plan = pass()->plan) {
        const BandCell start = plan->cellAtStep(step);
        for (int leaf = start.leaf; leaf < plan->leafCount() && !batcher.isDone(); ++leaf) {
            const LoopPlan loop = pass()->loop(leaf);
            const Index tile = leaf == start.leaf ? loop.tileOf(start.local) : 0;
            if (leaf == start.leaf) batcher.startAt((plan->firstStepOf(leaf) + loop.cellsBefore(tile)) * width);
            feedLoop(loop, leaf, tile, batcher);
        }
    } else {
        const LoopPlan& loop = run_->loopAt(0);
        const Index tile = loop.tileOf(step);
        batcher.startAt(loop.cellsBefore(tile) * width);
        feedLoop(loop, std::nullopt, tile, batcher);
    }
    batcher.flush();
}

void AccessOrder::feedSteps(Index firstStep, Batcher& batcher) const {
    const BandPlanPtr& plan = trace_.plan();
    const std::optional<FailedAccess>& failure = trace_.failure();
    const Index wholeSteps = failure ? failure->step : trace_.total();
    for (Index step = firstStep; step < steps() && !batcher.isDone();) {
        const BandCell cell = plan ? plan->cellAtStep(step) : BandCell{0, step};
        std::vector<Batcher::Walker> walkers;
        for (int k = 0; k < std::ssize(streams_); ++k) {
            const int source = streams_[k].source;
            if (step == wholeSteps && source >= failure->operand) break;
            const bool isLocal = trace_.participantAt(source).isOnWalkedPlan;
            walkers.push_back(
                {k, trace_.walkAt(source, step).merged(), isLocal ? std::optional(cell.leaf) : std::nullopt});
        }
        const Index rest = plan ? plan->elementsOf(cell.leaf) - cell.local : kLargestIndex;
        const Index count = step == wholeSteps ? 1 : std::min(rest, wholeSteps - step);
        if (!walkers.empty()) batcher.walk(walkers, cell.local, count);
        step += count;
    }
}

void AccessOrder::feedLoop(const LoopPlan& loop, std::optional<int> leaf, Index firstTile, Batcher& batcher) const {
    const TileOrder order(loop, pass()->program, pass()->writing);
    TileReplay replay(*this, loop, leaf, order, batcher);
    for (Index tile = firstTile; tile < loop.tileCount() && !batcher.isDone(); ++tile)
        order.visit(loop.tileAt(tile), replay);
}

}  // namespace stridescope
