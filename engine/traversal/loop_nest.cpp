#include "engine/traversal/loop_nest.h"

#include <algorithm>
#include <numeric>

#include "engine/traversal/broadcast.h"
#include "engine/traversal/cursor.h"

namespace stridescope {
namespace {

/// Finds the last step up to `bound` whose counters are those of `cell` on every loop that has a stride.
std::optional<Index> lastRepeatUpTo(const Layout& layout, const Coordinate& cell, const Coordinate& bound) {
    const auto repeats = [&](int loop) { return layout.strides[loop] == 0; };
    Coordinate counters = bound;
    int loop = 0;
    while (loop < layout.rank() && (repeats(loop) || cell[loop] == bound[loop])) ++loop;
    if (loop < layout.rank() && cell[loop] > bound[loop]) {
        // The cell is still to come in this round, so it is that of the round before.
        while (loop >= 0 && (!repeats(loop) || bound[loop] == 0)) --loop;
        if (loop < 0) return std::nullopt;
        --counters[loop++];
    }
    for (; loop < layout.rank(); ++loop) counters[loop] = repeats(loop) ? layout.shape[loop] - 1 : cell[loop];
    return flatIndexOf(counters, layout.shape);
}

}  // namespace

Index Lookup::indexAt(const Coordinate& counters) const {
    const Index position = layout.addressOf(counters);
    if (position < 0 || position >= (hits ? hits->count() : std::ssize(indices->bytes()) / Index{sizeof(Index)}))
        return 0;
    if (!hits) return data()[position];
    Index index = 0;
    hits->positionsFrom(position, maskAxis, {&index, 1});
    return index;
}

void Lookup::addTo(Index first, std::span<Index> addresses) const {
    std::vector<Index> found;
    Index* next = addresses.data();
    forEachRun(layout.merged(), first, std::ssize(addresses), [&, scale = stride](const Cursor::Run run) {
        // Hits are taken in their order, or one is repeated.
        if (hits) {
            found.resize(run.stride == 0 ? 1 : run.count);
            hits->positionsFrom(run.address, maskAxis, found);
        }
        const Index* const index = hits ? found.data() : data() + run.address;
        for (Index k = 0; k < run.count; ++k) next[k] += index[k * run.stride] * scale;
        next += run.count;
    });
}

Port Port::broadcast(const Layout& own, DType dtype, const Shape& extents) {
    Port port{broadcastLayout(own, extents), dtype, own.shape, std::vector<int>(extents.size(), kNoAxis)};
    std::iota(port.ownAxes.end() - own.rank(), port.ownAxes.end(), 0);
    return port;
}

Port Port::along(const Layout& own, DType dtype, const Shape& extents, std::vector<int> axes,
                 std::vector<Index> steps) {
    Layout layout{extents, Strides(extents.size()), own.offset};
    for (std::size_t loop = 0; loop < extents.size(); ++loop) {
        if (const int axis = axes[loop]; axis != kNoAxis && own.shape[axis] > 1 && extents[loop] > 1)
            layout.strides[loop] = own.strides[axis] * (steps.empty() ? 1 : steps[loop]);
    }
    return {std::move(layout), dtype, own.shape, std::move(axes), nullptr, std::move(steps)};
}

Index Port::addressOf(const Coordinate& counters) const {
    Index address = layout.addressOf(counters);
    for (const Lookup& lookup : lookups) address += lookup.indexAt(counters) * lookup.stride;
    return address;
}

void Port::addressesFrom(Index first, std::span<Index> addresses) const {
    const Index count = std::ssize(addresses);
    forEachRun(layout.merged(), first, count, [next = addresses.data()](const Cursor::Run& run) mutable {
        for (Index k = 0; k < run.count; ++k) *next++ = run.address + k * run.stride;
    });
    for (const Lookup& lookup : lookups) lookup.addTo(first, addresses);
}

bool Port::isLookedUpOn(int loop) const {
    return std::ranges::any_of(lookups, [&](const Lookup& lookup) { return lookup.layout.strides[loop] != 0; });
}

Layout Port::withoutRepeats() const {
    Layout moving = layout;
    for (int loop = 0; loop < moving.rank(); ++loop) {
        if (!movesWith(loop)) moving.shape[loop] = std::min<Index>(moving.shape[loop], 1);
    }
    return moving;
}

std::optional<Index> Port::lastStepAt(Index address, Index end) const {
    constexpr Index kBatch = 4096;
    std::optional<Index> last;
    if (lookups.empty() && end > 0) {
        const Coordinate bound = coordinateOf(end - 1, layout.shape);
        for (const Coordinate& alias : withoutRepeats().coordinatesAt(address, kBatch))
            last = std::max(last, lastRepeatUpTo(layout, alias, bound));
        return last;
    }
    for (std::vector<Index> addresses; end > 0 && !last; end -= kBatch) {
        addresses.resize(std::min(end, kBatch));
        addressesFrom(end - std::ssize(addresses), addresses);
        if (const auto found = std::find(addresses.rbegin(), addresses.rend(), address); found != addresses.rend())
            last = end - 1 - (found - addresses.rbegin());
    }
    return last;
}

Coordinate Port::ownCoordinate(const Coordinate& counters) const {
    Coordinate own = ownStart;
    own.resize(ownShape.size());
    for (std::size_t axis = 0; axis < subscripts.size(); ++axis) own[axis] = subscripts[axis].addressOf(counters);
    for (std::size_t loop = 0; subscripts.empty() && loop < ownAxes.size(); ++loop) {
        if (const int axis = ownAxes[loop]; axis != kNoAxis)
            own[axis] = ownShape[axis] == 1 ? 0 : own[axis] + counters[loop] * (ownSteps.empty() ? 1 : ownSteps[loop]);
    }
    for (const Lookup& lookup : lookups) own[lookup.axis] = lookup.indexAt(counters);
    return own;
}

// The loops with the longest steps go as far as they can first.
std::optional<Coordinate> Port::countersReaching(const Coordinate& own, Coordinate counters,
                                                 std::vector<int> free) const {
    std::erase_if(free, [&](int loop) { return ownAxes[loop] == kNoAxis || ownShape[ownAxes[loop]] == 1; });
    if (!ownSteps.empty()) std::ranges::sort(free, std::greater(), [&](int loop) { return ownSteps[loop]; });
    for (const int loop : free) counters[loop] = 0;
    Coordinate reached = ownCoordinate(counters);
    for (const int loop : free) {
        const int axis = ownAxes[loop];
        const Index step = ownSteps.empty() ? 1 : ownSteps[loop];
        counters[loop] = std::clamp<Index>((own[axis] - reached[axis]) / step, 0, layout.shape[loop] - 1);
        reached[axis] += counters[loop] * step;
    }
    return reached == own ? std::optional(std::move(counters)) : std::nullopt;
}

bool LoopNest::readsIndex(int read) const {
    const auto usesIt = [&](const Port& port) { return std::ranges::count(port.lookups, read, &Lookup::port) > 0; };
    return usesIt(write) || (pieces.empty() && std::ranges::any_of(reads, usesIt));
}

bool Piece::contains(const Coordinate& counters) const {
    for (std::size_t loop = 0; loop < start.size(); ++loop) {
        if (counters[loop] < start[loop] || counters[loop] >= start[loop] + extents[loop]) return false;
    }
    return true;
}

Index Piece::stepsBefore(const Coordinate& counters) const {
    Index steps = 0;
    bool isInside = true;
    for (std::size_t loop = 0; loop < start.size(); ++loop) {
        const Index position = counters[loop] - start[loop];
        steps = steps * extents[loop] + (isInside ? std::clamp<Index>(position, 0, extents[loop]) : 0);
        isInside = isInside && position >= 0 && position < extents[loop];
    }
    return steps;
}

}  // namespace stridescope
