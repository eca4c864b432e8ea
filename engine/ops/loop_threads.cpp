#include "engine/ops/loop_threads.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "engine/storage/memory.h"
#include "engine/storage/reservation.h"
#include "engine/traversal/relayout.h"

namespace stridescope {
namespace {

Index stepsInside(const Shape& extents, int loop) {
    return countOf({extents.begin() + loop + 1, extents.end()});
}

/// The same port over fewer iterations of each loop.
Port cutTo(Port port, const Shape& extents) {
    port.layout.shape = extents;
    for (Lookup& lookup : port.lookups) lookup.layout.shape = extents;
    return port;
}

/// Calls `visit(step, address)` in row-major order, until it returns false.
template <typename Visit>
Status forEachAddress(const Port& port, RunControl& control, const Visit& visit) {
    constexpr Index kBatch = 16'384;
    const Index total = port.layout.count();
    std::vector<Index> addresses;
    for (Index first = 0; first < total; first += kBatch) {
        TRY(control.check());
        addresses.resize(std::min(kBatch, total - first));
        port.addressesFrom(first, addresses);
        for (Index k = 0; k < std::ssize(addresses); ++k) {
            if (!visit(first + k, addresses[k])) return {};
        }
    }
    return {};
}

/// The addresses that a port in bounds can reach.
Reach reachOf(const Port& port) {
    Reach reach = port.layout.reach();
    for (const Lookup& lookup : port.lookups) {
        const Index move = (port.ownShape[lookup.axis] - 1) * lookup.stride;
        (move < 0 ? reach.lowest : reach.highest) += move;
    }
    return reach;
}

/// Looks for moves of the counters that add up to no move of the address, where the parallel loop goes on by one.
std::optional<DataRace> raceOfNeighbours(const Layout& round, int parallelLoop, const Shape& extents) {
    Layout moves{round.shape, round.strides, round.strides[parallelLoop]};
    moves.shape[parallelLoop] = 1;
    for (int loop = parallelLoop + 1; loop < round.rank(); ++loop) {
        moves.shape[loop] = 2 * round.shape[loop] - 1;
        moves.offset -= (round.shape[loop] - 1) * round.strides[loop];
    }
    if (!checkedCount(moves.shape)) return std::nullopt;
    const std::vector<Coordinate> found = moves.coordinatesAt(0);
    if (found.empty()) return std::nullopt;
    Coordinate first(extents.size());
    Coordinate second = first;
    second[parallelLoop] = 1;
    for (int loop = parallelLoop + 1; loop < round.rank(); ++loop) {
        const Index move = found.front()[loop] - (round.shape[loop] - 1);
        (move < 0 ? first : second)[loop] = std::abs(move);
    }
    return DataRace{flatIndexOf(first, extents), flatIndexOf(second, extents)};
}

}  // namespace

LoopPartition::LoopPartition(const Node& node, int workers) {
    const LoopNest& nest = node.nest();
    const std::optional<int> parallel = node.as<recipe::Loop>()->statement.parallelLoop;
    if (!parallel || countOf(nest.extents) == 0) {
        stepsPerIteration_ = countOf(nest.extents);
        return;
    }
    rounds_ = countOf({nest.extents.begin(), nest.extents.begin() + *parallel});
    iterations_ = nest.extents[*parallel];
    stepsPerIteration_ = stepsInside(nest.extents, *parallel);
    blocks_ = std::min<Index>(workers, iterations_);
    waits_ = blocks_ > 1 && rounds_ > 1 && !recipe::Loop::writesByFibers(nest);
}

Index LoopPartition::firstIterationOf(Index block) const {
    return block * (iterations_ / blocks_) + std::min(block, iterations_ % blocks_);
}

Index LoopPartition::stepAt(Index block, Index done) const {
    const Index each = stepsPerRound(block);
    return (done / each * iterations_ + firstIterationOf(block)) * stepsPerIteration_ + done % each;
}

Index LoopPartition::blockOf(Index step) const {
    const Index iteration = step / stepsPerIteration_ % iterations_;
    const Index shorter = iterations_ / blocks_;
    const Index longerBlocks = iterations_ % blocks_;
    return std::max(iteration / (shorter + 1), (iteration - longerBlocks) / shorter);
}

Index LoopPartition::doneBefore(Index step) const {
    const Index block = blockOf(step);
    const Index whole = iterations_ * stepsPerIteration_;
    return step / whole * stepsPerRound(block) + step % whole - firstIterationOf(block) * stepsPerIteration_;
}

Result<std::optional<DataRace>> findDataRace(const Port& write, int parallelLoop, RunControl& control) {
    const Shape& extents = write.layout.shape;
    if (countOf(extents) == 0 || extents[parallelLoop] < 2) return std::nullopt;
    if (!write.movesWith(parallelLoop)) return DataRace{0, stepsInside(extents, parallelLoop)};
    Layout visited = write.withoutRepeats();
    if (write.lookups.empty()) {
        // All rounds are alike.
        std::fill_n(visited.shape.begin(), parallelLoop, 1);
        if (!mayOverlap(visited)) return std::nullopt;
        if (const std::optional<DataRace> race = raceOfNeighbours(visited, parallelLoop, extents)) return race;
    }

    const Port port = cutTo(write, visited.shape);
    const Reach reach = reachOf(port);
    Reservation reservation;
    TRY(reservation.grow(saturatedProduct(reach.highest - reach.lowest + 1, sizeof(Index))));
    std::vector<Index> lastVisit(reach.highest - reach.lowest + 1, -1);
    const Index perIteration = stepsInside(visited.shape, parallelLoop);
    const Index perRound = perIteration * visited.shape[parallelLoop];
    const auto stepOf = [&](Index visit) { return flatIndexOf(coordinateOf(visit, visited.shape), extents); };
    std::optional<DataRace> race;
    TRY(forEachAddress(port, control, [&](Index visit, Index address) {
        const Index last = std::exchange(lastVisit[address - reach.lowest], visit);
        if (last >= 0 && last / perRound == visit / perRound && last / perIteration != visit / perIteration)
            race = {stepOf(last), stepOf(visit)};
        return !race;
    }));
    return race;
}

Result<std::vector<Index>> sharedCacheLines(const Node& node, int workers, RunControl& control) {
    constexpr std::int16_t kUnwritten = -1;
    constexpr std::int16_t kShared = -2;
    const LoopPartition partition(node, workers);
    if (partition.blocks() < 2) return std::vector<Index>();
    const Port& write = node.nest().write;
    const int parallel = *node.as<recipe::Loop>()->statement.parallelLoop;
    Shape extents = write.withoutRepeats().shape;
    extents[parallel] = write.layout.shape[parallel];
    const Index perIteration = stepsInside(extents, parallel);
    const Index stepsPerIteration = stepsInside(write.layout.shape, parallel);
    const Index cellsPerLine = kCacheLineBytes / sizeOf(write.dtype);
    const Reach reach = reachOf(write);
    const Index firstLine = reach.lowest / cellsPerLine;
    const Index lines = reach.highest / cellsPerLine - firstLine + 1;
    Reservation reservation;
    TRY(reservation.grow(lines * Index{sizeof(std::int16_t)}));
    std::vector<std::int16_t> writers(lines, kUnwritten);
    std::int16_t block = 0;
    TRY(forEachAddress(cutTo(write, extents), control, [&](Index visit, Index address) {
        if (visit % perIteration == 0)
            block = static_cast<std::int16_t>(
                partition.blockOf(visit / perIteration % extents[parallel] * stepsPerIteration));
        std::int16_t& writer = writers[address / cellsPerLine - firstLine];
        writer = writer == kUnwritten || writer == block ? block : kShared;
        return true;
    }));
    std::vector<Index> shared;
    for (Index line = 0; line < lines; ++line) {
        if (writers[line] == kShared) shared.push_back(firstLine + line);
    }
    return shared;
}

}  // namespace stridescope
