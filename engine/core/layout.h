#pragma once

#include <optional>

#include "engine/core/shape.h"

namespace stridescope {

/// The lowest and the highest address that a layout touches.
struct Reach {
    Index lowest = 0;
    Index highest = 0;
};

/// Where the cells of a tensor lie in a storage, counted in elements. It owns no data.
///
///     address(c) = offset + c[0] * strides[0] + ... + c[rank - 1] * strides[rank - 1]
struct Layout {
    Shape shape;
    Strides strides;
    Index offset = 0;

    static Layout rowMajor(Shape shape);
    static Layout columnMajor(Shape shape);
    /// Lays the cells out with no gaps, with the axes in this order in memory, outermost first.
    static Layout dense(Shape shape, const std::vector<int>& order);

    int rank() const { return static_cast<int>(shape.size()); }
    Index count() const { return countOf(shape); }

    Index addressOf(const Coordinate& coordinate) const;
    /// The address of the cell with this row-major index: `addressOf(coordinateOf(flat, shape))`.
    Index addressAt(Index flat) const;

    /// Whether the cells are contiguous in C or Fortran order. As in NumPy, axes of extent 1 don't count, and an empty
    /// layout is both.
    bool isRowMajor() const;
    bool isColumnMajor() const;

    /// The axes in memory order: by the size of their strides, the largest first. Equal ones keep their order.
    std::vector<int> axisOrder() const;
    /// The first axis that has stride 0 and an extent above 1.
    std::optional<int> broadcastAxis() const;

    /// The range of addresses that the cells touch. The layout must not be empty.
    Reach reach() const;

    /// The first row-major step whose address is not in [0, storageCount). Takes time in proportion to the rank.
    std::optional<Index> firstStepOutside(Index storageCount) const;

    /// Drops axes of extent 1 and merges neighbours where it can. The addresses and their order stay the same.
    Layout merged() const;

    /// Finds up to `limit` coordinates that lie at this address. The search is bounded: it finds all of them in a
    /// layout whose cells don't interleave, and may miss some in a huge one made by `as_strided`.
    std::vector<Coordinate> coordinatesAt(Index address, std::size_t limit = 1) const;

    bool operator==(const Layout&) const = default;
};

}  // namespace stridescope
