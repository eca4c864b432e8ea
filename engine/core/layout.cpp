#include "engine/core/layout.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <ranges>

namespace stridescope {
namespace {

/// Depth first over the axes, widest stride first. Each is tried only where the narrower ones can cover the rest.
class AddressSearch {
public:
    AddressSearch(const Layout& layout, std::size_t limit) : layout_(layout), limit_(limit), position_(layout.rank()) {
        for (int axis = 0; axis < layout.rank(); ++axis) {
            if (layout.shape[axis] > 1) axes_.push_back(axis);
        }
        std::ranges::stable_sort(axes_, std::greater(), [&](int axis) { return std::abs(layout.strides[axis]); });
    }

    std::vector<Coordinate> run(Index address) {
        const Reach reach = layout_.reach();
        if (address >= reach.lowest && address <= reach.highest)
            descend(0, address - reach.lowest, reach.highest - reach.lowest);
        return std::move(found_);
    }

private:
    void descend(std::size_t depth, Index distance, Index width) {
        if (depth == axes_.size()) {
            if (distance == 0) found_.push_back(position_);
            return;
        }
        const int axis = axes_[depth];
        const Index last = layout_.shape[axis] - 1;
        const Index stride = std::abs(layout_.strides[axis]);
        const Index rest = width - last * stride;
        const Index fewest = stride == 0 ? 0 : ceilDivide(std::max<Index>(distance - rest, 0), stride);
        const Index furthest = stride == 0 ? last : std::min(last, distance / stride);
        for (Index moves = fewest; moves <= furthest && found_.size() < limit_ && triesLeft_-- > 0; ++moves) {
            position_[axis] = layout_.strides[axis] < 0 ? last - moves : moves;
            descend(depth + 1, distance - moves * stride, rest);
        }
    }

    const Layout& layout_;
    std::size_t limit_;
    Coordinate position_;
    std::vector<int> axes_;
    std::vector<Coordinate> found_;
    Index triesLeft_ = 100'000;
};

}  // namespace

Layout Layout::rowMajor(Shape shape) {
    Strides strides(shape.size());
    Index stride = 1;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        strides[axis] = stride;
        stride *= std::max<Index>(shape[axis], 1);
    }
    return {std::move(shape), std::move(strides)};
}

Layout Layout::columnMajor(Shape shape) {
    Strides strides = rowMajor({shape.rbegin(), shape.rend()}).strides;
    std::ranges::reverse(strides);
    return {std::move(shape), std::move(strides)};
}

Layout Layout::dense(Shape shape, const std::vector<int>& order) {
    Strides strides(shape.size());
    Index stride = 1;
    for (const int axis : std::views::reverse(order)) {
        strides[axis] = stride;
        stride *= std::max<Index>(shape[axis], 1);
    }
    return {std::move(shape), std::move(strides)};
}

std::vector<int> Layout::axisOrder() const {
    std::vector<int> order(shape.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int axis) { return std::pair(-std::abs(strides[axis]), axis); });
    return order;
}

Index Layout::addressOf(const Coordinate& coordinate) const {
    Index address = offset;
    for (int axis = 0; axis < rank(); ++axis) address += coordinate[axis] * strides[axis];
    return address;
}

Index Layout::addressAt(Index flat) const {
    Index address = offset;
    for (int axis = rank(); axis-- > 0 && flat > 0;) {
        address += flat % shape[axis] * strides[axis];
        flat /= shape[axis];
    }
    return address;
}

bool Layout::isRowMajor() const {
    if (count() == 0) return true;
    Index expected = 1;
    for (int axis = rank(); axis-- > 0;) {
        if (shape[axis] != 1 && strides[axis] != expected) return false;
        expected *= shape[axis];
    }
    return true;
}

bool Layout::isColumnMajor() const {
    return Layout{{shape.rbegin(), shape.rend()}, {strides.rbegin(), strides.rend()}}.isRowMajor();
}

std::optional<int> Layout::broadcastAxis() const {
    for (int axis = 0; axis < rank(); ++axis) {
        if (strides[axis] == 0 && shape[axis] > 1) return axis;
    }
    return std::nullopt;
}

Reach Layout::reach() const {
    Reach reach{offset, offset};
    for (int axis = 0; axis < rank(); ++axis) {
        (strides[axis] < 0 ? reach.lowest : reach.highest) += (shape[axis] - 1) * strides[axis];
    }
    return reach;
}

std::optional<Index> Layout::firstStepOutside(Index storageCount) const {
    if (count() == 0) return std::nullopt;
    Reach block = reach();
    const auto leaves = [&] { return block.lowest < 0 || block.highest >= storageCount; };
    if (!leaves()) return std::nullopt;

    // `block` shrinks, axis by axis, to the first slice that still leaves the storage.
    Index step = 0;
    for (int axis = 0; axis < rank(); ++axis) {
        const Index stride = strides[axis];
        (stride < 0 ? block.lowest : block.highest) -= (shape[axis] - 1) * stride;
        Index slice = 0;
        if (!leaves())
            slice = stride < 0 ? block.lowest / -stride + 1 : ceilDivide(storageCount - block.highest, stride);
        block = {block.lowest + slice * stride, block.highest + slice * stride};
        step = step * shape[axis] + slice;
    }
    return step;
}

Layout Layout::merged() const {
    Layout result{{}, {}, offset};
    for (int axis = 0; axis < rank(); ++axis) {
        if (shape[axis] == 1) continue;
        if (result.rank() > 0 && result.strides.back() == strides[axis] * shape[axis]) {
            result.shape.back() *= shape[axis];
            result.strides.back() = strides[axis];
        } else {
            result.shape.push_back(shape[axis]);
            result.strides.push_back(strides[axis]);
        }
    }
    return result;
}

std::vector<Coordinate> Layout::coordinatesAt(Index address, std::size_t limit) const {
    return count() == 0 ? std::vector<Coordinate>() : AddressSearch(*this, limit).run(address);
}

}  // namespace stridescope
