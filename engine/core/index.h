#pragma once

#include <cstdint>
#include <limits>
#include <vector>

namespace stridescope {

/// Every count, position, stride and size in the engine: signed and 64 bits wide.
using Index = std::int64_t;

using Shape = std::vector<Index>;
using Strides = std::vector<Index>;
using Coordinate = std::vector<Index>;

inline constexpr Index kLargestIndex = std::numeric_limits<Index>::max();

/// Divides and rounds up, without overflow. The numerator must be 0 or more, and the denominator positive.
constexpr Index ceilDivide(Index numerator, Index denominator) {
    return numerator / denominator + (numerator % denominator != 0 ? 1 : 0);
}

constexpr Index roundUp(Index value, Index multiple) {
    return ceilDivide(value, multiple) * multiple;
}

/// The product of two counts, or the largest Index if it does not fit.
constexpr Index saturatedProduct(Index a, Index b) {
    return b != 0 && a > kLargestIndex / b ? kLargestIndex : a * b;
}

}  // namespace stridescope
