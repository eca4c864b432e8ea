#include "engine/compare/diagnosis/strided_walk.h"

#include <algorithm>
#include <ranges>
#include "engine/compare/diagnosis/fix.h"

namespace stridescope {
namespace {

/// Cuts each axis at the places that fall inside it, counted in the reference or in the suspect.
StridedWalk cutAtPlaces(const StridedWalk& walk, const std::vector<Index>& places, bool areOfSuspect) {
    StridedWalk pieces;
    Index referencePlace = 1;
    for (WalkAxis rest : walk) {
        for (const Index place : places) {
            const Index start = areOfSuspect ? rest.place : referencePlace;
            const Index extent = place / start;
            if (place % start != 0 || extent == 1 || extent >= rest.extent || rest.extent % extent != 0) continue;
            pieces.push_back({extent, rest.place, rest.isFlipped});
            rest = {rest.extent / extent, rest.place * extent, rest.isFlipped};
            referencePlace *= extent;
        }
        pieces.push_back(rest);
        referencePlace *= rest.extent;
    }
    return pieces;
}

/// The axes whose extent is 1, or the others.
std::vector<Index> axesBySize(const Shape& shape, bool areUnits) {
    std::vector<Index> axes;
    for (Index axis = 0; axis < std::ssize(shape); ++axis) {
        if ((shape[axis] == 1) == areUnits) axes.push_back(axis);
    }
    return axes;
}

/// With one axis for each piece. Axes of extent 1 ride along where that saves a reshape.
Moves movesOverPieces(StridedWalk pieces, const Shape& suspect, const Shape& reference) {
    std::ranges::reverse(pieces);
    StridedWalk stored = pieces;
    std::ranges::sort(stored, std::greater(), &WalkAxis::place);
    const auto extentsOf = [](const StridedWalk& axes) {
        Shape extents;
        for (const WalkAxis& axis : axes) extents.push_back(axis.extent);
        return extents;
    };
    const bool endsAsReference = withoutUnitAxes(reference) == extentsOf(pieces);
    const std::vector<Index> referenceUnits = axesBySize(reference, true);

    Shape split = extentsOf(stored);
    if (withoutUnitAxes(suspect) == split) {
        split = suspect;
    } else if (endsAsReference) {
        for (const Index axis : referenceUnits) split.insert(split.begin() + axis, 1);
    }

    Move permute{Move::Kind::Permute};
    const std::vector<Index> longAxes = axesBySize(split, false);
    for (const WalkAxis& piece : pieces)
        permute.arguments.push_back(longAxes[std::ranges::find(stored, piece) - stored.begin()]);
    const std::vector<Index> units = axesBySize(split, true);
    const std::vector<Index>& homes = endsAsReference && units.size() == referenceUnits.size() ? referenceUnits : units;
    for (std::size_t k = 0; k < units.size(); ++k)
        permute.arguments.insert(permute.arguments.begin() + homes[k], units[k]);

    const Shape permutedShape = permute.shapeAfter(split);
    const std::vector<Index> homesOfPieces = axesBySize(permutedShape, false);
    Move flip{Move::Kind::Flip};
    for (std::size_t k = 0; k < pieces.size(); ++k) {
        if (pieces[k].isFlipped) flip.arguments.push_back(homesOfPieces[k]);
    }

    Moves moves;
    if (split != suspect) moves.push_back({Move::Kind::Reshape, split});
    if (!std::ranges::is_sorted(permute.arguments)) moves.push_back(permute);
    if (!flip.arguments.empty()) moves.push_back(flip);
    if (permutedShape != reference) moves.push_back({Move::Kind::Reshape, reference});
    return moves;
}

}  // namespace

std::vector<Index> placesOf(const Shape& shape) {
    std::vector<Index> places{1};
    for (const Index extent : std::views::reverse(shape)) {
        if (extent > 1) places.push_back(places.back() * extent);
    }
    return places;
}

StridedWalk cutAtReferenceAxes(const StridedWalk& walk, const Shape& reference) {
    return cutAtPlaces(walk, placesOf(reference), false);
}

Moves movesOf(const StridedWalk& walk, const Shape& suspect, const Shape& reference) {
    if (walk.empty() || (walk.size() == 1 && !walk.front().isFlipped))
        return suspect == reference ? Moves() : Moves{{Move::Kind::Reshape, reference}};
    // Of equally short ones, that which shows the reference's axes reads best.
    const StridedWalk byReference = cutAtReferenceAxes(walk, reference);
    Moves fewest = movesOverPieces(byReference, suspect, reference);
    Moves bySuspect = movesOverPieces(cutAtPlaces(walk, placesOf(suspect), true), suspect, reference);
    return bySuspect.size() < fewest.size() ? bySuspect : fewest;
}

}  // namespace stridescope
