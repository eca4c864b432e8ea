#pragma once

#include <unordered_map>

#include "engine/compare/diagnosis/strided_walk.h"
#include "engine/compare/diagnosis/value_counts.h"

namespace stridescope {

/// Matches digits of the flat index by their first moments, where no value is rare: in masks and flat images.
/// A digit's moment is the sum, over all cells, of a weight of the cell's value times how far that digit is above its
/// middle. A fix that takes one digit to another keeps its moment, and a flip negates it, whatever happens to the
/// other digits.
class MomentTest {
public:
    /// Weighs a cell by its cluster, which every fix keeps. So the test never rejects a fix.
    static Result<MomentTest> ofClusters(const SearchedValues& reference, const SearchedValues& suspect,
                                         const ValueCounts& counts, const std::vector<Index>& places,
                                         RunControl& control);

    /// Weighs a cell by its level. With a tolerance, the test counts on the errors to cancel as rounding errors do.
    static Result<MomentTest> ofLevels(const SearchedValues& reference, const SearchedValues& suspect,
                                       const LevelScale& scale, const std::vector<Index>& places, RunControl& control);

    /// Whether the reference's digit at this place may be that digit of the suspect.
    bool allows(Index referencePlace, const WalkAxis& digit) const;

    /// For each divisor d of the cell count, the sum of weight * floor(flat / d); under 0, the sum of the weights.
    /// All modulo 2^64.
    using QuotientSums = std::unordered_map<Index, std::uint64_t>;

private:
    MomentTest(QuotientSums reference, QuotientSums suspect, double noise)
        : reference_(std::move(reference)), suspect_(std::move(suspect)), noise_(noise) {}

    QuotientSums reference_;
    QuotientSums suspect_;
    /// By how much the errors may change the moment of a binary digit.
    double noise_;
};

}  // namespace stridescope
