#pragma once

#include <vector>

#include "engine/core/layout.h"

namespace stridescope {

/// Output axis k is input axis `axes[k]`; each axis appears once.
using Permutation = std::vector<int>;

/// Checks a list of axes: for AxesLengthMismatch, AxisOutOfBounds and DuplicateAxis, in that order. A negative axis has
/// the rank added.
Result<Permutation> checkedPermutation(const std::vector<Index>& axes, int rank);

Permutation identityPermutation(int rank);

/// result[k] = values[axes[k]], for a shape, strides, a coordinate or anything else that has one entry per axis.
template <typename T>
std::vector<T> permuted(const std::vector<T>& values, const std::vector<int>& axes) {
    std::vector<T> result;
    result.reserve(axes.size());
    for (const int axis : axes) result.push_back(values[axis]);
    return result;
}

/// The permutation that undoes this one: where each position went.
template <typename Position>
std::vector<Position> inverted(const std::vector<Position>& order) {
    std::vector<Position> inverse(order.size());
    for (std::size_t k = 0; k < order.size(); ++k) inverse[order[k]] = static_cast<Position>(k);
    return inverse;
}

/// The layout of these axes, in this order. Any that are left out stand at 0.
inline Layout permuted(const Layout& layout, const std::vector<int>& axes) {
    return {permuted(layout.shape, axes), permuted(layout.strides, axes), layout.offset};
}

/// Where one cell of a permuted tensor comes from. Permuting `input` gives `output` back.
struct Mapping {
    Index outputFlat = 0;
    Coordinate output;
    Coordinate input;
    Index inputFlat = 0;
};

/// Follows one cell of a permuted tensor back to its input. FlatIndexOutOfBounds if there is no such cell.
Result<Mapping> mappingOf(Index outputFlat, const Shape& inputShape, const Permutation& axes);

}  // namespace stridescope
