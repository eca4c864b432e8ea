#include "engine/cache/access_order.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

#include "engine/cache/tile_replay.h"

namespace stridescope {
namespace {

/// A participant as the user knows it. The kernels may take it in another shape.
const Tensor& asPassed(const Operation& operation, const Trace& trace, int participant) {
    const Tensor& own = trace.participantAt(participant).own;
    if (!trace.written()) return own;
    const Tensor& passed =
        participant == std::ssize(trace.reads()) ? *operation.result : operation.operands[participant].tensor;
    return passed.node && passed.storageId() == own.storageId() && passed.dtype == own.dtype ? passed : own;
}

Tensor withoutRepeats(const Tensor& tensor) {
    return tensor.withLayout(Port{tensor.layout}.withoutRepeats());
}

}  // namespace

void AccessOrder::groupStreams() {
    std::map<std::tuple<int, DType, Index, Shape, Strides>, int> known;
    tensors_.clear();
    for (int k = 0; k < std::ssize(streams_); ++k) {
        Stream& stream = streams_[k];
        const Layout& layout = stream.own.layout;
        stream.owner = known
                           .try_emplace({stream.region, stream.own.dtype, layout.offset, layout.shape, layout.strides},
                                        static_cast<int>(tensors_.size()))
                           .first->second;
        if (stream.owner == std::ssize(tensors_)) tensors_.push_back({stream.label, stream.own, stream.region});
        tensors_[stream.owner].streams.push_back(k);
    }
    if (streams_.empty() || !streams_.back().isWrite) return;
    const auto target = tensors_.begin() + streams_.back().owner;
    std::rotate(target, target + 1, tensors_.end());
    for (int tensor = 0; tensor < std::ssize(tensors_); ++tensor) {
        for (const int stream : tensors_[tensor].streams) streams_[stream].owner = tensor;
    }
}

std::vector<std::optional<Index>> AccessOrder::bytesMoved(int stream, Index step) const {
    const Stream& moved = streams_[stream];
    const bool isPiece = !trace_.pieces().empty() && !moved.isWrite;
    const Participant& part = isPiece ? trace_.sourceAt(stream) : trace_.participantAt(moved.source);
    const Strides strides = trace_.plan() ? trace_.walkAt(moved.source, step).strides : part.port.layout.strides;
    std::vector<std::optional<Index>> bytes(trace_.shape().size() - strides.size());
    const Index size = sizeOf(moved.tensor.dtype);
    for (const Index stride : strides) {
        const bool isLookedUp = part.port.isLookedUpOn(static_cast<int>(bytes.size()));
        const Index limit = kLargestIndex / size;
        bytes.push_back(isLookedUp ? std::nullopt : std::optional(std::clamp(stride, -limit, limit) * size));
    }
    return bytes;
}

Status AccessOrder::addStream(Stream stream, const BandPlanPtr& alignedTo) {
    stream.region = TRY(space_.add(stream.tensor, alignedTo));
    streams_.push_back(std::move(stream));
    return {};
}

Status AccessOrder::addTracedStreams(const Operation& operation) {
    for (int k = 0; !trace_.pieces().empty() && k < trace_.sourceCount(); ++k) {
        const Participant& source = trace_.sourceAt(k);
        TRY(addStream({source.label, source.own, 0, false, 0, source.own}, nullptr));
    }
    for (int k = trace_.pieces().empty() ? 0 : 1; k < trace_.participantCount(); ++k) {
        const Participant& part = trace_.participantAt(k);
        if (!part.touchesMemory() || (run_ && run_->isHitRead(k))) continue;
        const bool isWrite = k == std::ssize(trace_.reads());
        const bool isAligned = !isWrite && part.port.bands && !part.tensor.liesOn(part.port.bands);
        TRY(addStream({part.label, part.tensor, 0, isWrite, k, asPassed(operation, trace_, k)},
                      isAligned ? part.port.bands : nullptr));
    }
    groupStreams();
    return {};
}

Result<AccessOrder> AccessOrder::asWritten(const Operation& operation, Index cacheBytes) {
    AccessOrder order(operation, cacheBytes);
    TRY(order.addTracedStreams(operation));
    return order;
}

Result<AccessOrder> AccessOrder::asRun(const Operation& operation, Index cacheBytes) {
    AccessOrder order(operation, cacheBytes);
    const std::optional<Participant>& written = order.trace_.written();
    if (written) order.run_ = RunOrder::of(operation, order.trace_);
    if (!order.run_) return asWritten(operation, cacheBytes);

    const Pass& pass = order.run_->pass();
    if (!pass.hasStridedInputs) {
        TRY(order.addTracedStreams(operation));
        return order;
    }
    for (int k = 0; k < std::ssize(pass.inputs); ++k) {
        const Tensor& input = pass.inputs[k];
        if (!input.isInside()) return asWritten(operation, cacheBytes);
        if (input.isPlainNumber) continue;
        // Two operands may be views of one storage, as in `a @ a.T`.
        const std::span reads = order.trace_.reads();
        const auto named = std::ranges::max_element(reads, {}, [&](const Participant& read) {
            return std::pair(read.tensor.node == input.node, read.tensor.layout == input.layout);
        });
        const bool isNamed = named->tensor.node == input.node;
        const Tensor own = isNamed ? asPassed(operation, order.trace_, static_cast<int>(named - reads.begin()))
                                   : withoutRepeats(input);
        TRY(order.addStream({isNamed ? named->label : "", input, 0, false, k + 1, own},
                            pass.needsAligning(input) ? pass.plan : nullptr));
    }
    if (written->touchesMemory())
        TRY(order.addStream({written->label, written->tensor, 0, true, 0, *operation.result}, nullptr));
    order.groupStreams();
    return order;
}

void AccessOrder::nameStreams(const Evaluation& evaluation) {
    for (Stream& stream : streams_) {
        if (!stream.label.empty()) continue;
        stream.label = evaluation.ownerOf(stream.tensor.storageId());
        const std::optional<Evaluation::Binding> binding = evaluation.finalBinding(stream.label);
        const Tensor* named = binding && binding->value ? binding->value->as<Tensor>() : nullptr;
        if (named != nullptr && named->storageId() == stream.own.storageId() && named->dtype == stream.own.dtype &&
            named->count() >= stream.own.count())
            stream.own = *named;
        if (stream.label.empty()) stream.label = fmt::format("input {}", stream.source - 1);
    }
    groupStreams();
}

Index AccessOrder::accessesBefore(Index step) const {
    const std::optional<FailedAccess>& failure = trace_.failure();
    if (run_ && pass()->fold && !isScan()) {
        const LoopPlan& loop = run_->loopAt(0);
        if (step == loop.count()) return accessesBeforeTile(loop, loop.tileCount());
        const Segment tile = run_->tileAt(step);
        const Index first = accessesBeforeTile(loop, tile.number);
        const long double share = static_cast<long double>(step - tile.first) / tile.count;
        return first + static_cast<Index>(share * (accessesBeforeTile(loop, tile.number + 1) - first));
    }
    if (!failure || step <= failure->step) return saturatedProduct(step, width());
    return accessesBefore(failure->step) +
           std::ranges::count_if(streams_, [&](const Stream& stream) { return stream.source < failure->operand; });
}

Index AccessOrder::accessesBeforeTile(const LoopPlan& loop, Index number) const {
    const Index cells = loop.cellsBefore(number);
    if (!pass()->fold || isScan()) return saturatedProduct(cells, width());
    const Tile tile = loop.tileAt(number);
    if (!loop.productBlocks()) {
        const Index writes = trace_.written()->touchesMemory() ? 1 : 0;
        return saturatedProduct(cells, width() - writes) + writes * loop.resultAt(loop.positionOf(tile));
    }
    // Each tile packs its rows and its columns through the whole depth, and writes its cells.
    const Index across = ceilDivide(loop.columnCount(), loop.tileColumns());
    const Index strips = tile.outer * ceilDivide(loop.rowCount(), loop.tileRows()) + tile.firstRow / loop.tileRows();
    const Index rows =
        (tile.outer * loop.rowCount() + tile.firstRow) * across + tile.firstColumn / loop.tileColumns() * tile.rows;
    return (rows + strips * loop.columnCount() + tile.firstColumn) * loop.depth() + cells / loop.depth();
}

Index AccessOrder::stepOf(Index access) const {
    return *std::ranges::partition_point(std::views::iota(Index{0}, steps()),
                                         [&](Index step) { return accessesBefore(step + 1) <= access; });
}

void AccessOrder::feed(Index first, Index end, const Sink& sink) const {
    end = std::min(end, count());
    if (first >= end) return;
    const Index step = stepOf(first);
    Batcher batcher(*this, first, end, sink);
    if (!followsLoop()) {
        // The kernel of a lookup takes the indices of a block, then its cells, and then writes them.
        const Index group = run_ ? run_->loopAt(0).blockSize() : 1;
        batcher.startAt(step / group * group * width());
        feedSteps(step / group * group, group, batcher);
    } else if (const BandPlanPtr& plan = pass()->plan) {
        const BandCell start = plan->cellAtStep(step);
        for (int leaf = start.leaf; leaf < plan->leafCount() && !batcher.isDone(); ++leaf) {
            const LoopPlan loop = pass()->loop(leaf);
            const Index tile = leaf == start.leaf ? loop.tileOf(start.local) : 0;
            if (leaf == start.leaf) batcher.startAt((plan->firstStepOf(leaf) + loop.cellsBefore(tile)) * width());
            feedLoop(loop, leaf, tile, batcher);
        }
    } else {
        const LoopPlan& loop = run_->loopAt(0);
        const Index tile = loop.tileOf(step);
        batcher.startAt(accessesBeforeTile(loop, tile));
        feedLoop(loop, std::nullopt, tile, batcher);
    }
    batcher.flush();
}

void AccessOrder::feedSteps(Index firstStep, Index group, Batcher& batcher) const {
    const BandPlanPtr& plan = trace_.plan();
    const std::optional<FailedAccess>& failure = trace_.failure();
    const Index wholeSteps = trace_.wholeSteps();
    for (Index step = firstStep; step < steps() && !batcher.isDone();) {
        const std::optional<int> leaf = plan ? std::optional(plan->cellAtStep(step).leaf) : std::nullopt;
        std::vector<Batcher::Walker> walkers;
        for (int k = trace_.participantAt(0, step).source; k < std::ssize(streams_); ++k) {
            const int source = streams_[k].source;
            if (step == wholeSteps && source >= failure->operand) break;
            const Participant& part = trace_.participantAt(source, step);
            walkers.push_back({k, trace_.walkAt(source, step).merged(), part.isOnWalkedPlan ? leaf : std::nullopt,
                               part.port.lookups.empty() ? nullptr : &part.port});
            // After the piece that is read comes the result.
            if (!trace_.pieces().empty()) k = std::max(k, static_cast<int>(streams_.size()) - 2);
        }
        const Index local = trace_.localStepOf(step);
        const Index count =
            step == wholeSteps ? 1 : std::min(trace_.walkAt(0, step).count() - local, wholeSteps - step);
        if (!walkers.empty()) batcher.walk(walkers, local, count, group);
        step += count;
    }
}

void AccessOrder::feedLoop(const LoopPlan& loop, std::optional<int> leaf, Index firstTile, Batcher& batcher) const {
    TileReplay replay(*this, loop, leaf, batcher);
    for (Index tile = firstTile; tile < loop.tileCount() && !batcher.isDone(); ++tile) replay.replay(loop.tileAt(tile));
}

}  // namespace stridescope
