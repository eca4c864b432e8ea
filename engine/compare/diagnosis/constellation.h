#pragma once

#include <unordered_map>

#include "engine/compare/diagnosis/census.h"
#include "engine/compare/diagnosis/walk.h"

namespace stridescope {

/// A fix takes the stars of the suspect to those of the reference. So whatever digits it has been given, the stars
/// are spread over the values of those digits alike on both sides. Unlike a tilt, this tests the digits together,
/// which one-hot rows and sparse masks need. It never turns a fix away.
class ConstellationTest {
public:
    explicit ConstellationTest(Constellation stars) : stars_(std::move(stars)) {}

    Index starCount() const { return std::ssize(stars_.suspect); }

    /// Whether the reference's digit at this place may be that digit of the suspect. The `depth` digits below it are
    /// those that were last asked about at each lesser depth.
    bool allows(Index referencePlace, const WalkAxis& digit, std::size_t depth);

private:
    Constellation stars_;
    /// For each depth and each star of the suspect, the low digits of the flat index that it is taken to.
    std::vector<std::vector<Index>> lowDigits_;
    /// The reference's digest of the digits below each place.
    std::unordered_map<Index, std::uint64_t> wanted_;
};

}  // namespace stridescope
