#include "engine/compare/diagnosis/wording.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/core/text.h"

namespace stridescope {
namespace {

using Clauses = std::vector<std::string>;

bool isReshape(const Move& move) {
    return move.kind == Move::Kind::Reshape;
}

std::string namedAxes(const std::vector<Index>& axes) {
    return fmt::format("{} {}", axes.size() == 1 ? "axis" : "axes", listText(axes));
}

std::string permutationClause(const std::vector<Index>& axes) {
    std::vector<Index> moved;
    for (Index axis = 0; axis < std::ssize(axes); ++axis) {
        if (axes[axis] != axis) moved.push_back(axis);
    }
    if (axes.size() == 2) return "transposed";
    if (moved.size() == 2) return fmt::format("with {} swapped", namedAxes(moved));
    return fmt::format("with its axes in the order {}", tupleText(axes));
}

/// The moves taken back, from the last to the first.
Clauses clausesOfMoves(const Moves& moves, Shape shape) {
    Clauses clauses;
    for (const Move& move : moves) {
        const std::vector<Index> back = move.inverse(shape).arguments;
        clauses.insert(clauses.begin(), move.kind == Move::Kind::Reshape ? "reshaped to " + tupleText(back)
                                        : move.kind == Move::Kind::Flip  ? "flipped along " + namedAxes(back)
                                                                         : permutationClause(back));
        shape = move.shapeAfter(shape);
    }
    return clauses;
}

/// What happened within one axis of the reference. `pieces` are its parts, the least significant first. Empty if it
/// is more than one flip or one exchange of neighbours.
std::optional<std::string> clauseWithinAxis(StridedWalk pieces, Index axis, const Shape& reference) {
    const Index unit = std::ranges::min(pieces, {}, &WalkAxis::place).place;
    Index block = 1;
    if (pieces.front().place == unit && !pieces.front().isFlipped) {
        block = pieces.front().extent;
        pieces.erase(pieces.begin());
    }
    const bool hasGroups = !pieces.back().isFlipped && pieces.back().end() == unit * reference[axis];
    const Index group = reference[axis] / (hasGroups ? pieces.back().extent : 1);
    if (hasGroups) pieces.pop_back();

    const std::string things = reference.size() == 1   ? "cells"
                               : reference.size() == 2 ? (axis == 0 ? "rows" : "columns")
                                                       : fmt::format("entries of axis {}", axis);
    const std::string subject = fmt::format("with {} {} {}", hasGroups ? "each group of" : "its", group, things);
    const std::string inBlocks = block == 1 ? "" : fmt::format(" in blocks of {}", block);
    if (pieces.size() == 1) {
        if (pieces.front().extent == 2 && block > 1) return subject + " swapped half for half";
        return fmt::format("{} reversed{}", subject, inBlocks);
    }
    if (pieces.size() != 2 || pieces[0].isFlipped || pieces[1].isFlipped) return std::nullopt;
    return fmt::format("{0} interleaved{1} ({2} × {3} stored as {3} × {2})", subject, inBlocks, pieces[1].extent,
                       pieces[0].extent);
}

/// For a walk that keeps each cell on its axes and reorders within some of them; else empty.
std::optional<Clauses> clausesWithinAxes(const StridedWalk& walk, const Shape& reference) {
    const StridedWalk pieces = cutAtReferenceAxes(walk, reference);
    Clauses clauses;
    auto next = pieces.begin();
    Index place = 1;
    for (Index axis = std::ssize(reference) - 1; axis >= 0; place *= reference[axis--]) {
        StridedWalk ofAxis;
        Index extent = 1;
        for (; extent < reference[axis]; extent *= next++->extent) {
            if (next->place < place || next->end() > place * reference[axis]) return std::nullopt;
            ofAxis.push_back(*next);
        }
        if (extent != reference[axis]) return std::nullopt;
        if (ofAxis.size() == 1 && ofAxis.front().isFlipped) {
            clauses.insert(clauses.begin(), "flipped along " + namedAxes({axis}));
        } else if (ofAxis.size() > 1) {
            const std::optional<std::string> clause = clauseWithinAxis(ofAxis, axis, reference);
            if (!clause) return std::nullopt;
            clauses.insert(clauses.begin(), *clause);
        }
    }
    return clauses;
}

std::string scalingClause(const Scaling& scaling) {
    if (scaling.number == -1) return "negated";
    return fmt::format("{} by {}", scaling.divides ? "multiplied" : "divided", scaling.number);
}

}  // namespace

Clauses clausesOf(const Moves& moves, const std::optional<StridedWalk>& walk, const Shape& suspect,
                  const Shape& reference) {
    if (walk && moves.size() > 1 && std::ranges::any_of(moves, isReshape)) {
        if (std::optional<Clauses> plainer = clausesWithinAxes(*walk, reference)) {
            if (suspect != reference) plainer->push_back("reshaped to " + tupleText(suspect));
            return *plainer;
        }
    }
    return clausesOfMoves(moves, suspect);
}

std::string mistakeSentence(const Clauses& clauses, std::string_view rest) {
    return fmt::format("The suspect is the reference{}{}{}.", clauses.empty() ? "" : " ", fmt::join(clauses, ", then "),
                       rest);
}

std::string mistakeText(const Fix& fix, const std::optional<StridedWalk>& walk, const Shape& suspect,
                        const Shape& reference) {
    Clauses clauses = clausesOf(fix.moves, walk, suspect, reference);
    if (fix.scaling) clauses.push_back(scalingClause(*fix.scaling));

    // One reshape and one permutation that together keep the shape: one of them stood in for the other's inverse.
    const bool mistookReshape = suspect == reference && fix.moves.size() == 2 &&
                                isReshape(fix.moves[0]) != isReshape(fix.moves[1]) &&
                                std::ranges::count(fix.moves, Move::Kind::Permute, &Move::kind) == 1;
    return mistakeSentence(clauses, mistookReshape ? ": a reshape stands where a permute was needed" : "");
}

}  // namespace stridescope
