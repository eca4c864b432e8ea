#include "engine/stepping/walk.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "engine/kernels/block_reader.h"

namespace stridescope {

Walk::Walk(Operation operation, bool asRun)
    : operation_(std::move(operation)),
      trace_(operation_),
      run_(asRun ? RunOrder::of(operation_, trace_) : std::nullopt),
      folded_(trace_.folded().begin(), trace_.folded().end()) {
    constexpr Index kMaxIndexedSteps = 1 << 16;
    if (run_ && !folded_.empty()) {
        const std::vector<int> order = run_->loopAt(0).sourceOrder();
        std::ranges::sort(folded_, {}, [&](int loop) { return std::ranges::find(order, loop) - order.begin(); });
    }
    for (int participant = 0; length() <= kMaxIndexedSteps && participant < trace_.participantCount(); ++participant) {
        const Port& port = trace_.participantAt(participant).port;
        if (port.lookups.empty() || length() == 0) continue;
        std::vector<Index> addresses(trace_.wholeSteps());
        port.addressesFrom(0, addresses);
        for (Index step = 0; step < std::ssize(addresses); ++step)
            lookedUp_.emplace(std::pair(participant, addresses[step]), step);
    }
    if (trace_.loop() != nullptr) replay_ = std::make_shared<LoopReplay>(operation_.result->node);
}

// The run order numbers the steps of pieces in row-major order.
Index Walk::stepAt(Index position) const {
    if (!run_) return position;
    const Index step = run_->stepAt(position);
    return trace_.pieces().empty() ? step : trace_.stepOf(coordinateOf(step, trace_.shape()));
}

Index Walk::positionOfStep(Index step) const {
    if (!run_) return step;
    return run_->positionOf(trace_.pieces().empty() ? step : flatIndexOf(trace_.coordinateAt(step), trace_.shape()));
}

TraceStep Walk::at(Index position) const {
    TraceStep step = trace_.at(stepAt(position));
    if (step.write && trace_.formula().combiner) {
        const Fiber fiber = fiberOf(step.coordinate);
        step.write->cell.value = runningResult(fiber, fiber.positionOf(step.coordinate) + 1);
    }
    const auto replayInto = [&](Access& access, bool isAfter) {
        if (access.cell.code == AccessCode::Inside)
            access.cell.value = replay_->atHand({access.address, position + (isAfter ? 1 : 0)});
    };
    for (std::size_t read = 0; read < step.reads.size(); ++read) {
        if (trace_.reads(step.step)[read].isTarget) replayInto(step.reads[read], false);
    }
    if (replay_ && step.write) replayInto(*step.write, true);
    return step;
}

std::vector<Index> Walk::lacking(std::span<const Index> positions) const {
    std::vector<Index> found;
    std::ranges::copy_if(positions, std::back_inserter(found), [&](Index position) {
        const Coordinate counters = coordinateAt(position);
        const Fiber fiber = fiberOf(counters);
        const Index before = fiber.positionOf(counters);
        return !runningResult(fiber, std::max<Index>(before, 1)) || !runningResult(fiber, before + 1);
    });
    return found;
}

Status Walk::catchUp(std::span<const Index> positions, RunControl& control) const {
    for (const Index position : positions) {
        const Coordinate counters = coordinateAt(position);
        const Fiber fiber = fiberOf(counters);
        const Index earlier = std::max<Index>(fiber.positionOf(counters) - RunningResults::kCellsAtHand / 2, 0);
        TRY(runningResults(positionOf(fiber.countersAt(earlier)), 1, control));
    }
    return {};
}

std::vector<Index> Walk::visitsOf(int participant, Index address, Index step) const {
    const std::size_t maxAliases = trace_.before() ? 4096 : 64;
    const Participant& accessed = trace_.participantAt(participant, step);
    std::vector<Index> positions;
    // Every order meets a repeated cell first where its broadcast axes are 0.
    const auto searchBox = [&](const Layout& layout, const Coordinate& start) {
        for (Coordinate& alias : Port{layout}.withoutRepeats().coordinatesAt(address, maxAliases)) {
            for (std::size_t loop = 0; loop < start.size(); ++loop) alias[loop] += start[loop];
            positions.push_back(positionOf(alias));
        }
    };
    if (!accessed.port.lookups.empty()) {
        for (auto [visit, end] = lookedUp_.equal_range({participant, address}); visit != end; ++visit)
            positions.push_back(visit->second);
    } else if (trace_.pieces().empty() || isWritten(participant)) {
        searchBox(accessed.port.layout, {});
    } else {
        // Of very many pieces, only those around the step are searched.
        constexpr int kPiecesSearched = 32;
        const int own = trace_.pieceAt(step);
        const int end = std::min(own + kPiecesSearched, static_cast<int>(trace_.pieces().size()));
        for (int number = std::max(own - kPiecesSearched, 0); number < end; ++number) {
            const Participant& read = trace_.readOfPiece(number);
            const Piece& piece = trace_.pieces()[number];
            if (read.own.node == accessed.own.node && read.own.dtype == accessed.own.dtype)
                searchBox(piece.partOf(read.port.layout), piece.start);
        }
    }
    return positions;
}

std::optional<Index> Walk::firstVisit(int participant, Index address, Index step) const {
    const std::vector<Index> visits = visitsOf(participant, address, step);
    return visits.empty() ? std::nullopt : std::optional(std::ranges::min(visits));
}

std::optional<Index> Walk::lastWriteTo(Index address, Index positions) const {
    positions = std::min(positions, trace_.wholeSteps());
    if (const Port& port = trace_.written()->port; replay_ && port.lookups.empty())
        return port.lastStepAt(address, positions);
    std::optional<Index> latest;
    for (const Index visit : visitsOf(trace_.participantCount() - 1, address, 0)) {
        if (visit < positions) latest = std::max(latest.value_or(0), visit);
    }
    if (!latest || !trace_.formula().reduces()) return latest;
    // The steps of a fiber come in order, so those that are done are found by bisection.
    const Fiber fiber = fiberOf(coordinateAt(*latest));
    const auto positionInWalk = [&](Index step) { return positionOf(fiber.countersAt(step)); };
    if (const Index last = positionInWalk(fiber.length() - 1); last < positions) return last;
    return positionInWalk(*std::ranges::partition_point(std::views::iota(Index{0}, fiber.length()), [&](Index step) {
        return positionInWalk(step) < positions;
    }) - 1);
}

Cell Walk::replayed(Index address, Index positions) const {
    const Tensor& written = trace_.written()->tensor;
    if (replay_) {
        if (address < 0 || address >= written.storageCount()) return {AccessCode::Outside};
        return {AccessCode::Inside, replay_->atHand({address, std::min(positions, trace_.wholeSteps())})};
    }
    if (!trace_.written()->port.lookups.empty() && lookedUp_.empty() && positions > 0 && length() > 1)
        return positions == trace_.total() ? cellAtAddress(written, address) : Cell();
    const std::optional<Index> latest = lastWriteTo(address, positions);
    if (trace_.before()) return latest ? at(*latest).write->cell : cellAtAddress(*trace_.before(), address);
    if (!latest) return {AccessCode::Inside, written.fill};
    return trace_.formula().combiner ? resultAfter(coordinateAt(*latest)) : cellAtAddress(written, address);
}

Cell Walk::resultAfter(const Coordinate& coordinate) const {
    const Participant& result = *trace_.written();
    const Fiber fiber = fiberOf(coordinate);
    const Index done = fiber.positionOf(coordinate) + 1;
    const bool isFinished = (trace_.formula().keepsEveryStep || done == fiber.length()) && !result.isAccumulator;
    if (const Cell stored = isFinished ? valueAt(result.tensor, coordinate) : Cell(); stored.value) return stored;
    std::optional<Scalar> running = runningResult(fiber, done);
    if (running && isFinished) running = trace_.formula().finish(*running, done).as(result.tensor.dtype);
    return {AccessCode::Inside, running};
}

Segment Walk::segmentAt(Landmark landmark, Index position) const {
    const BandPlanPtr& plan = trace_.plan();
    if (landmark == Landmark::Band || landmark == Landmark::Tile) {
        if (run_) return landmark == Landmark::Band ? run_->taskAt(position) : run_->tileAt(position);
        if (const std::span pieces = trace_.pieces(); !pieces.empty() && landmark == Landmark::Band) {
            const int piece = trace_.pieceAt(position);
            return {pieces[piece].firstStep, countOf(pieces[piece].extents), piece, std::ssize(pieces)};
        }
        if (!plan || landmark == Landmark::Tile) return {0, trace_.total()};
        const int leaf = plan->cellAtStep(position).leaf;
        return {plan->firstStepOf(leaf), plan->elementsOf(leaf), leaf, plan->leafCount()};
    }
    if (run_) return run_->runAt(position);
    const std::vector<CursorAxis> axes = trace_.cursorAt(0, position).axes();
    return axes.empty() ? Segment{position, 1} : Segment{position - axes[0].position(), axes[0].extent};
}

std::optional<Index> Walk::next(Landmark landmark, Index position) const {
    if (position + 1 >= length()) return std::nullopt;
    const Index found =
        landmark == Landmark::Carry ? segmentAt(landmark, position + 1).end() - 1 : segmentAt(landmark, position).end();
    return found < length() ? std::optional(found) : std::nullopt;
}

std::optional<Index> Walk::previous(Landmark landmark, Index position) const {
    if (position <= 0) return std::nullopt;
    const Index found =
        landmark == Landmark::Carry ? segmentAt(landmark, position).first - 1 : segmentAt(landmark, position - 1).first;
    return found >= 0 ? std::optional(found) : std::nullopt;
}

Walk::StridedRange Walk::rangeFrom(int participant, Index position) const {
    if (!isStrided(participant))
        return {
            {{}, {}, trace_.participantAt(participant, stepAt(position)).port.addressOf(coordinateAt(position))}, 0, 1};
    StridedRange range{trace_.participantAt(participant).tensor.layout, position, length() - position};
    if (const BandPlanPtr& plan = trace_.plan()) {
        const auto [leaf, local] = plan->cellAtStep(position);
        range = {plan->partOf(range.layout, leaf), local, std::min(range.count, plan->elementsOf(leaf) - local)};
    }
    if (!run_ || !run_->reorders()) return range;

    const LoopPlan& loop = run_->loopAt(position);
    const std::vector<int> order = loop.sourceOrder();
    const Block cells = loop.positionsFrom(range.first);
    return {permuted(range.layout, order), cells.first, cells.count};
}

Status Walk::read(int participant, const StoragePtr& values, Index first, Index count, std::byte* out) const {
    const Tensor& tensor = trace_.participantAt(participant).tensor;
    for (const Index end = first + count; first < end;) {
        const StridedRange range = rangeFrom(participant, first);
        const Index taken = std::min(range.count, end - first);
        TRY(readSteps(tensor.withLayout(range.layout), values, range.first, taken, out));
        first += taken;
        out += taken * sizeOf(tensor.dtype);
    }
    return {};
}

}  // namespace stridescope
