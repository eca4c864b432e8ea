#include "engine/cache/access_order.h"

#include <algorithm>

#include "engine/kernels/block_reader.h"
#include "engine/kernels/transpose.h"
#include "engine/stepping/explanation.h"

namespace stridescope {

/// Turns runs of a stream's addresses into accesses, and passes on those that were asked for.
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

    /// The steps [first, first + count) of walkers over one shape. They take turns of `group` cells.
    void walk(std::span<const Walker> walkers, Index first, Index count, Index group = 1) {
        const Index width = std::ssize(walkers);
        const Index chunk = std::max<Index>(kBatch / width / group, 1) * group;
        for (Index done = 0; done < count && !isDone(); done += chunk) {
            const Index cells = std::min(chunk, count - done);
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

    /// Deals the column of the walker at `position` into its turns. The last turn may be short.
    void interleave(MemoryAccess* out, Index position, Index width, Index group) const {
        const Index cells = std::ssize(column_);
        for (Index first = 0; first < cells; first += group) {
            const Index turn = std::min(group, cells - first);
            for (Index cell = 0; cell < turn; ++cell)
                out[first * width + position * turn + cell] = column_[first + cell];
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

namespace {

std::string labelOfInput(const Operation& operation, const Tensor& input) {
    const auto operand =
        std::ranges::find(operation.operands, input.node, [](const Operand& of) { return of.tensor.node; });
    return operand == operation.operands.end() ? std::string() : operand->label;
}

/// As the transposing kernels read a tile: square by square down each group of columns. `visit` gets runs of addresses.
template <typename Visit>
void forEachTransposedRun(const LoopPlan& loop, const Tile& tile, int operand, const Tensor& input,
                          const Visit& visit) {
    const Layout walk = loop.walkOf(operand);
    std::vector<Index> tops;
    forEachRun(walk, loop.positionOf(tile), tile.columns, [&](const Cursor::Run& run) {
        for (Index k = 0; k < run.count; ++k) tops.push_back(run.address + k * run.stride);
    });
    const Index cell = loop.sharedRun();
    // What is not stored will be a fresh buffer. What is not clean is read column by column first.
    const StoragePtr storage = input.node->stored();
    const bool isClean = storage ? BlockReader::isClean(*storage, input.dtype) : !input.plan();
    const Index side = isClean ? kernels::transposeSide(cell * sizeOf(input.dtype)) : 1;
    for (Index group = 0; group < tile.columns; group += side * cell) {
        for (Index row = 0; row < tile.rows; row += side) {
            for (Index column = group; column < std::min(group + side * cell, tile.columns); column += cell)
                visit(Cursor::Run{tops[column] + row * cell, 1, std::min(side, tile.rows - row) * cell});
        }
    }
}

}  // namespace

Status AccessOrder::addStream(Stream stream, const BandPlanPtr& alignedTo) {
    if (stream.tensor.isPlainNumber) return {};
    stream.region = TRY(space_.add(stream.tensor, alignedTo));
    streams_.push_back(std::move(stream));
    return {};
}

Result<AccessOrder> AccessOrder::asWritten(const Operation& operation, Index cacheBytes) {
    AccessOrder order(operation, cacheBytes);
    const Trace& trace = order.trace_;
    for (int k = 0; k < trace.participantCount(); ++k) {
        const Participant& part = trace.participantAt(k);
        const bool isWrite = k == std::ssize(trace.reads());
        const bool isAligned = !isWrite && part.plan && !part.tensor.liesOn(part.plan);
        TRY(order.addStream({part.label, part.tensor, 0, isWrite, k}, isAligned ? part.plan : nullptr));
    }
    return order;
}

Result<AccessOrder> AccessOrder::asRun(const Operation& operation, Index cacheBytes) {
    AccessOrder order(operation, cacheBytes);
    const Trace& trace = order.trace_;
    if (operation.kind == OperationKind::View || operation.kind == OperationKind::Build || trace.failure() ||
        trace.total() == 0)
        return asWritten(operation, cacheBytes);

    order.record_ = recordOf(operation);
    if (!order.record_) {
        RunRecord planned{Pass::of(*operation.result->node)};
        if (!planned.pass.plan) planned.loop = planned.pass.loop();
        order.record_ = std::make_shared<RunRecord>(std::move(planned));
    }
    const Pass& pass = order.record_->pass;
    for (int k = 0; k < std::ssize(pass.inputs); ++k) {
        const Tensor& input = pass.inputs[k];
        if (!input.isInside()) return asWritten(operation, cacheBytes);
        TRY(order.addStream({labelOfInput(operation, input), input, 0, false, k + 1},
                            pass.needsAligning(input) ? pass.plan : nullptr));
    }
    if (trace.written()) TRY(order.addStream({operation.label, trace.written()->tensor, 0, true, 0}, nullptr));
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
    if (!record_) {
        batcher.startAt(step * width);
        feedSteps(step, batcher);
    } else if (const BandPlanPtr& plan = record_->pass.plan) {
        const BandCell start = plan->cellAtStep(step);
        for (int leaf = start.leaf; leaf < plan->leafCount() && !batcher.isDone(); ++leaf) {
            const LoopPlan loop = record_->pass.loop(leaf);
            const Index tile = leaf == start.leaf ? loop.tileOf(start.local) : 0;
            if (leaf == start.leaf) batcher.startAt((plan->firstStepOf(leaf) + loop.cellsBefore(tile)) * width);
            feedLoop(loop, leaf, tile, batcher);
        }
    } else {
        const Index tile = record_->loop.tileOf(step);
        batcher.startAt(record_->loop.cellsBefore(tile) * width);
        feedLoop(record_->loop, std::nullopt, tile, batcher);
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

// A tile starts by turning its transposed inputs. In each block the other inputs are gathered one after the other,
// except that a lone kernel reads contiguous inputs and writes its result in the same sweep, a vector at a time.
void AccessOrder::feedLoop(const LoopPlan& loop, std::optional<int> leaf, Index firstTile, Batcher& batcher) const {
    const Pass& pass = record_->pass;
    const bool isOneSweep = !pass.keepsWrittenOrder && pass.program.listing().size() <= 1;
    std::vector<Batcher::Walker> turned;
    std::vector<Batcher::Walker> gathered;
    std::vector<Batcher::Walker> swept;
    int widest = 1;
    for (int k = 0; k < std::ssize(streams_); ++k) {
        const auto& [label, tensor, region, isWrite, source] = streams_[k];
        const bool isLocal = leaf && (isWrite || pass.readsLeavesOf(tensor));
        const Reading reading = pass.keepsWrittenOrder ? Reading::Strided : loop.readingOf(source);
        const Layout walk = pass.keepsWrittenOrder ? (isWrite ? pass.output : tensor.layout) : loop.walkOf(source);
        (reading == Reading::Transposed                              ? turned
         : isWrite || (isOneSweep && reading == Reading::Contiguous) ? swept
                                                                     : gathered)
            .push_back({k, walk.merged(), isLocal ? leaf : std::nullopt});
        widest = std::max(widest, sizeOf(tensor.dtype));
    }
    // A result that is streamed past the cache is first computed in a scratch block.
    const std::size_t late = pass.streams() && !pass.program.isCopy() && swept.size() > 1 ? 1 : 0;
    const std::span together = std::span(swept).first(swept.size() - late);
    const Index lanes = std::max(kernels::vectorBytes() / widest, 1);

    for (Index number = firstTile; number < loop.tileCount() && !batcher.isDone(); ++number) {
        const Tile tile = loop.tileAt(number);
        for (const Batcher::Walker& input : turned) {
            const Stream& stream = streams_[input.stream];
            forEachTransposedRun(loop, tile, stream.source, stream.tensor,
                                 [&](const Cursor::Run& run) { batcher.add(input, run); });
        }
        loop.forEachBlock(tile, [&](const Block& block) {
            for (const Batcher::Walker& input : gathered) batcher.walk({&input, 1}, block.first, block.count);
            if (!together.empty()) batcher.walk(together, block.first, block.count, lanes);
            if (late > 0) batcher.walk({&swept.back(), 1}, block.first, block.count);
        });
    }
}

}  // namespace stridescope
