#pragma once

#include <unordered_map>

#include "engine/compare/diagnosis/census.h"
#include "engine/compare/diagnosis/walk.h"

namespace stridescope {

/// The tilt of a digit of the flat index is the sum, over all cells, of a weight of the cell's value times how far
/// that digit is above its middle. A fix that takes one digit to another keeps its tilt, and a flip negates it,
/// whatever happens to the other digits. So tilts tell digits apart where no value is rare: in masks and flat images.
class TiltTest {
public:
    /// Weighs a cell by its island, which every fix keeps. So the test never turns a fix away.
    static Result<TiltTest> ofIslands(const SearchedValues& reference, const SearchedValues& suspect,
                                      const Census& census, const std::vector<Index>& places, RunControl& control);

    /// Weighs a cell by its level. With a tolerance, the test counts on the errors to cancel as rounding errors do.
    static Result<TiltTest> ofLevels(const SearchedValues& reference, const SearchedValues& suspect,
                                     const LevelScale& scale, const std::vector<Index>& places, RunControl& control);

    /// Whether the reference's digit at this place may be that digit of the suspect.
    bool allows(Index referencePlace, const WalkAxis& digit) const;

    /// For each divisor d of the cell count, the sum of weight * floor(flat / d); under 0, the sum of the weights.
    /// All modulo 2^64.
    using Moments = std::unordered_map<Index, std::uint64_t>;

private:
    TiltTest(Moments reference, Moments suspect, double noise)
        : reference_(std::move(reference)), suspect_(std::move(suspect)), noise_(noise) {}

    Moments reference_;
    Moments suspect_;
    /// By how much the errors may change the tilt of a binary digit.
    double noise_;
};

}  // namespace stridescope
