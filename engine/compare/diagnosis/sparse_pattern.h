#pragma once

#include <unordered_map>

#include "engine/compare/diagnosis/strided_walk.h"
#include "engine/compare/diagnosis/value_counts.h"

namespace stridescope {

/// Tests whether the digits that were matched so far keep a sparse pattern, as one-hot rows and sparse masks need.
/// A fix takes the points of the suspect to those of the reference, so they are spread alike over the values of those
/// digits on both sides. Unlike a moment, this tests the digits together. It never rejects a fix.
class SparsePatternTest {
public:
    explicit SparsePatternTest(SparsePattern points) : points_(std::move(points)) {}

    Index pointCount() const { return std::ssize(points_.suspect); }

    /// Whether the reference's digit at this place may be that digit of the suspect. The `depth` digits below it are
    /// those that were last asked about at each lesser depth.
    bool allows(Index referencePlace, const WalkAxis& digit, std::size_t depth);

private:
    SparsePattern points_;
    /// For each depth and each point of the suspect, the low digits of the flat index that it is taken to.
    std::vector<std::vector<Index>> lowDigits_;
    /// The reference's digest of the digits below each place.
    std::unordered_map<Index, std::uint64_t> wanted_;
};

}  // namespace stridescope
