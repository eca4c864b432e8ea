#pragma once

#include <compare>

#include "engine/compare/diagnosis/fix.h"

namespace stridescope {

/// One digit of the reference's flat index, and the place value that it has in the suspect's.
struct WalkAxis {
    Index extent = 1;
    Index place = 1;
    /// It counts down in the suspect.
    bool isFlipped = false;

    /// The place value of the suspect's next digit.
    Index end() const { return place * extent; }

    auto operator<=>(const WalkAxis&) const = default;
};

/// A strided walk that visits each of the suspect's cells once, in the reference's order: the least significant digit
/// first. Every permutation, flip and reshape is one, and so is every reordering of split axes.
using StridedWalk = std::vector<WalkAxis>;

/// A number whose bits show no pattern of the given one.
inline std::uint64_t scrambled(std::uint64_t bits) {
    bits *= 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 31)) * 0xd6e8feb86659fd93;
    return bits ^ (bits >> 32);
}

/// The suspect's flat index for one of the reference. Digits above those of the walk are left out.
inline Index suspectIndexOf(const StridedWalk& walk, Index flat) {
    Index index = 0;
    for (const WalkAxis& axis : walk) {
        const Index digit = flat % axis.extent;
        flat /= axis.extent;
        index += (axis.isFlipped ? axis.extent - 1 - digit : digit) * axis.place;
    }
    return index;
}

/// The row-major place values of a shape's axes, smallest first and each once.
std::vector<Index> placesOf(const Shape& shape);

/// The same walk, with its axes cut wherever an axis of the reference's shape begins inside one.
StridedWalk cutAtReferenceAxes(const StridedWalk& walk, const Shape& reference);

/// The fewest moves that take a suspect of one shape along the walk into the other: of a reshape, a permutation, a
/// flip and a reshape, those that are needed.
Moves movesOf(const StridedWalk& walk, const Shape& suspect, const Shape& reference);

}  // namespace stridescope
