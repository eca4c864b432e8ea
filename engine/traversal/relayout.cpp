#include "engine/traversal/relayout.h"

#include <algorithm>
#include <cstdlib>

#include "engine/traversal/permutation.h"

namespace stridescope {
namespace {

std::vector<int> movingAxes(const Layout& layout) {
    std::vector<int> axes = identityPermutation(layout.rank());
    std::erase_if(axes, [&](int axis) { return layout.shape[axis] == 1; });
    return axes;
}

}  // namespace

// From the innermost axis out, each new axis is cut from a range of old axes that walk as one.
std::variant<Layout, Unmergeable> reshapedLayout(const Layout& layout, const Shape& shape) {
    if (shape == layout.shape) return layout;
    Layout result = Layout::rowMajor(shape);
    result.offset = layout.offset;
    if (layout.isRowMajor()) return result;

    std::vector<int> old = movingAxes(layout);
    int lastTaken = old.back();
    Index uncut = 1;
    Index stride = layout.strides[lastTaken];
    for (int axis = result.rank(); axis-- > 0;) {
        for (; uncut % shape[axis] != 0; old.pop_back()) {
            const int next = old.back();
            if (uncut == 1) stride = layout.strides[next];
            if (layout.strides[next] != stride * uncut) return Unmergeable{next, lastTaken};
            uncut *= layout.shape[next];
            lastTaken = next;
        }
        result.strides[axis] = stride;
        stride *= shape[axis];
        uncut /= shape[axis];
    }
    return result;
}

// Each stride of the view is read as a move in the source's coordinates. If no cell's moves add up to a carry there,
// addresses are linear in the view's coordinates.
std::optional<Layout> composedLayout(const Layout& view, const Layout& source) {
    if (view.count() == 0) return view;
    const Layout merged = source.merged();
    Coordinate lowest = coordinateOf(view.offset, merged.shape);
    Coordinate highest = lowest;
    Layout result{view.shape, Strides(view.rank()), merged.addressOf(lowest)};
    for (const int axis : movingAxes(view)) {
        const Index sign = view.strides[axis] < 0 ? -1 : 1;
        const Coordinate move = coordinateOf(std::abs(view.strides[axis]), merged.shape);
        result.strides[axis] = sign * (merged.addressOf(move) - merged.offset);
        for (int k = 0; k < merged.rank(); ++k) {
            (sign < 0 ? lowest : highest)[k] += sign * move[k] * (view.shape[axis] - 1);
            if (lowest[k] < 0 || highest[k] >= merged.shape[k]) return std::nullopt;
        }
    }
    return result;
}

Layout inMemoryOrder(const Layout& layout) {
    if (layout.count() == 0) return layout;
    std::vector<std::pair<Index, Index>> stridesAndExtents;
    for (int axis = 0; axis < layout.rank(); ++axis) {
        if (layout.strides[axis] != 0)
            stridesAndExtents.emplace_back(std::abs(layout.strides[axis]), layout.shape[axis]);
    }
    std::ranges::sort(stridesAndExtents, std::greater());
    Layout sorted{.offset = layout.reach().lowest};
    for (const auto& [stride, extent] : stridesAndExtents) {
        sorted.strides.push_back(stride);
        sorted.shape.push_back(extent);
    }
    return sorted;
}

bool mayOverlap(const Layout& layout) {
    if (layout.count() == 0) return false;
    std::vector<int> axes = movingAxes(layout);
    std::ranges::sort(axes, {}, [&](int axis) { return std::abs(layout.strides[axis]); });
    Index covered = 0;
    for (const int axis : axes) {
        if (std::abs(layout.strides[axis]) <= covered) return true;
        covered += std::abs(layout.strides[axis]) * (layout.shape[axis] - 1);
    }
    return false;
}

}  // namespace stridescope
