#include "engine/traversal/loop_nest.h"

#include <numeric>

#include <algorithm>
#include "engine/traversal/broadcast.h"
#include "engine/traversal/cursor.h"

namespace stridescope {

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
    for (const Lookup& lookup : lookups) {
        forEachRun(
            lookup.layout.merged(), first, count,
            [next = addresses.data(), indices = lookup.data(), stride = lookup.stride](const Cursor::Run& run) mutable {
                for (Index k = 0; k < run.count; ++k) *next++ += indices[run.address + k * run.stride] * stride;
            });
    }
}

std::vector<Coordinate> Port::countersAt(Index address, std::size_t limit) const {
    if (lookups.empty()) return layout.coordinatesAt(address, limit);
    constexpr Index kBatch = 4096;
    std::vector<Coordinate> found;
    std::vector<Index> addresses;
    for (Index end = layout.count(); end > 0 && found.size() < limit; end -= kBatch) {
        addresses.resize(std::min(end, kBatch));
        const Index first = end - std::ssize(addresses);
        addressesFrom(first, addresses);
        for (Index step = end; step-- > first && found.size() < limit;) {
            if (addresses[step - first] == address) found.push_back(coordinateOf(step, layout.shape));
        }
    }
    return found;
}

Coordinate Port::ownCoordinate(const Coordinate& counters) const {
    Coordinate own = ownStart;
    own.resize(ownShape.size());
    for (std::size_t loop = 0; loop < ownAxes.size(); ++loop) {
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
