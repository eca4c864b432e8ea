#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "engine/core/buffer.h"
#include "engine/core/shape.h"

namespace stridescope {

/// The cells of a mask that are true, numbered in row-major order. It keeps one bit for each cell, and finds the
/// coordinates of a hit when they are asked for.
class Hits {
public:
    /// The hits are counted for groups of so many cells.
    static constexpr Index kGroupCells = 1024;
    static constexpr Index kWordBits = std::numeric_limits<std::uint64_t>::digits;

    /// `before` has the hits before each group, and last those of all.
    Hits(Shape shape, BufferPtr bits, BufferPtr before);

    const Shape& shape() const { return shape_; }
    Index count() const { return before_.back(); }
    /// Cell k is bit k % 64 of word k / 64.
    const std::uint64_t* words() const { return reinterpret_cast<const std::uint64_t*>(bits_->bytes().data()); }

    /// The flat index of a hit. For `count()` it is the number of cells.
    Index flatOf(Index hit) const;
    /// Lists the positions on one axis of the hits from `first` on.
    void positionsFrom(Index first, int axis, std::span<Index> positions) const;

private:
    Shape shape_;
    BufferPtr bits_;
    BufferPtr counts_;
    std::span<const Index> before_;
};

}  // namespace stridescope
