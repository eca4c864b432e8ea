#include "engine/compare/pairing/arrangements.h"

#include <algorithm>
#include <numeric>
#include <set>
#include "engine/compare/diagnosis/fix.h"

namespace stridescope::pairing {
namespace {

constexpr std::size_t kMaxPermutedAxes = 6;
constexpr std::size_t kMaxArrangements = 48;
/// So many equal parts are all tried: the experts or the layers of a stack.
constexpr Index kMaxParts = 256;
/// A smaller part would match something by chance.
constexpr Index kFewestPartCells = 8;

/// Whether merging neighbouring axes of `fine` gives `coarse`. Neither has an axis of extent 1.
bool mergesInto(const Shape& fine, const Shape& coarse) {
    std::size_t next = 0;
    Index merged = 1;
    for (const Index extent : fine) {
        merged *= extent;
        if (next == coarse.size() || merged != coarse[next]) continue;
        ++next;
        merged = 1;
    }
    return next == coarse.size() && merged == 1;
}

/// Lists the permutations of `fine`, but for the identity, after which its axes merge into `coarse`.
std::vector<Move> permutationsInto(const Shape& fine, const Shape& coarse) {
    std::vector<Move> found;
    if (fine.size() > kMaxPermutedAxes || fine.size() < coarse.size()) return found;
    Move move{Move::Kind::Permute, std::vector<Index>(fine.size())};
    std::iota(move.arguments.begin(), move.arguments.end(), 0);
    while (found.size() < kMaxArrangements && std::ranges::next_permutation(move.arguments).found) {
        if (mergesInto(move.shapeAfter(fine), coarse)) found.push_back(move);
    }
    return found;
}

/// Reshapes, permutes and reshapes, and leaves out a reshape that changes nothing.
Moves movesAround(const Shape& from, const Shape& permuted, const Move& permutation, const Shape& to) {
    Moves moves;
    if (from != permuted) moves.push_back({Move::Kind::Reshape, permuted});
    moves.push_back(permutation);
    if (permutation.shapeAfter(permuted) != to) moves.push_back({Move::Kind::Reshape, to});
    return moves;
}

/// Lists the moves that take one shape to another of as many cells, and cut across no axis.
std::vector<Moves> arrangementsOf(const Shape& from, const Shape& to) {
    const Shape source = withoutUnitAxes(from);
    const Shape target = withoutUnitAxes(to);
    std::vector<Moves> all;
    if (mergesInto(source, target) || mergesInto(target, source))
        all.push_back(from == to ? Moves() : Moves{{Move::Kind::Reshape, to}});
    for (const Move& move : permutationsInto(source, target)) all.push_back(movesAround(from, source, move, to));
    if (target.size() == source.size()) return all;
    for (const Move& move : permutationsInto(target, source))
        all.push_back(movesAround(from, move.shapeAfter(target), move.inverse(target), to));
    return all;
}

/// The extent along `axis` of a part of `from` that could be a tensor of the shape `to`, or 0. A thin part of a long
/// axis must have the same extents, or every matrix would be tried as a stack of every vector.
Index partExtentOf(const Shape& from, int axis, const Shape& to) {
    const Index cells = countOf(to);
    if (cells < kFewestPartCells || cells >= countOf(from)) return 0;
    const Index others = countOf(from) / from[axis];
    if (cells % others != 0) return 0;
    Shape part = from;
    part[axis] = cells / others;
    const bool isThick = from[axis] / part[axis] <= 40 && (part[axis] > 1 || from[axis] <= 3);
    return haveSameExtents(part, to) || (isThick && !arrangementsOf(part, to).empty()) ? part[axis] : 0;
}

/// Lists where a part of this extent may lie: among equal parts, or up to two other parts away from either end.
std::vector<FusedPart> partsAlong(int axis, Index whole, Index extent, const std::set<Index>& neighbours) {
    std::set<Index> starts;
    const bool divides = whole % extent == 0;
    for (Index start = 0; divides && whole / extent <= kMaxParts && start < whole; start += extent)
        starts.insert(start);
    for (const Index one : neighbours) {
        for (const Index two : neighbours) {
            if (one + two + extent <= whole) starts.insert({one + two, whole - extent - one - two});
        }
    }
    std::vector<FusedPart> parts;
    parts.reserve(starts.size());
    for (const Index start : starts) parts.push_back({axis, start, start + extent});

    // Two or three tensors may also be fused head by head, or by groups of query heads that share a key.
    std::set<std::pair<Index, Index>> groupedStarts;
    for (const Index one : neighbours) {
        const Index two = whole - extent - one;
        if (!neighbours.contains(two)) continue;
        const Index common = std::gcd(extent, std::gcd(one, two));
        for (Index groups = 2; groups <= std::min(common, kMaxParts); ++groups) {
            if (common % groups == 0) groupedStarts.insert({{groups, 0}, {groups, one}, {groups, one + two}});
        }
    }
    for (const auto& [groups, start] : groupedStarts)
        parts.push_back({axis, start / groups, (start + extent) / groups, groups});
    return parts;
}

}  // namespace

std::vector<PairedView> wholeViewsOf(const Shape& from, const Shape& to) {
    if (countOf(from) != countOf(to)) return {};
    if (countOf(from) == 0) return std::vector<PairedView>(from == to ? 1 : 0);
    std::vector<PairedView> views;
    for (Moves& moves : arrangementsOf(from, to)) views.push_back({.moves = std::move(moves)});
    if (views.empty() || views.front().reorders()) {
        // A reshape that cuts across axes is less likely than a permutation.
        views.push_back({.moves = {{Move::Kind::Reshape, to}}});
    }
    return views;
}

std::vector<PairedView> partViewsOf(const Shape& from, const Shape& to, const std::vector<Shape>& others) {
    constexpr std::size_t kMaxNeighbours = 8;
    std::vector<PairedView> views;
    for (int axis = 0; axis < std::ssize(from); ++axis) {
        const Index extent = partExtentOf(from, axis, to);
        if (extent == 0) continue;
        std::set<Index> neighbours{0, extent};
        for (const Shape& other : others) {
            if (neighbours.size() < kMaxNeighbours) neighbours.insert(partExtentOf(from, axis, other));
        }
        const std::vector<Moves> arrangements = arrangementsOf(FusedPart{axis, 0, extent}.shapeIn(from), to);
        for (const FusedPart& part : partsAlong(axis, from[axis], extent, neighbours)) {
            for (const Moves& moves : arrangements) views.push_back({from, part, moves});
        }
    }
    return views;
}

std::vector<PairedView> interleavedViewsOf(const Shape& from, const Shape& to) {
    constexpr Index kMaxHeadSize = 256;
    std::vector<PairedView> views;
    if (withoutUnitAxes(from) != withoutUnitAxes(to) || countOf(to) < 2) return views;
    const Shape shape = withoutUnitAxes(from);
    for (const std::size_t axis : std::set<std::size_t>{0, shape.size() - 1}) {
        const Index inner = Layout::rowMajor(shape).strides[axis];
        for (Index head = 4; head <= std::min(shape[axis], kMaxHeadSize); head += 2) {
            if (shape[axis] % head != 0) continue;
            for (const Index rows : std::set<Index>{2, head / 2}) {
                Shape split{countOf(shape) / head / inner, rows, head / rows, inner};
                Move swap{Move::Kind::Permute, {0, 2, 1, 3}};
                if (inner == 1) {
                    split.pop_back();
                    swap.arguments.pop_back();
                }
                views.push_back({.moves = movesAround(from, split, swap, to)});
            }
        }
    }
    return views;
}

bool haveSameExtents(const Shape& first, const Shape& second) {
    return std::ranges::is_permutation(withoutUnitAxes(first), withoutUnitAxes(second));
}

void traceToSource(const PairedView& view, const Shape& from, std::span<Index> positions) {
    // Each layout takes the flat index after a step to the one before it.
    std::vector<Layout> steps;
    Shape shape = from;
    if (const std::optional<FusedPart>& part = view.part) {
        const Index inner = Layout::rowMajor(from).strides[part->axis];
        const Index run = from[part->axis] / part->groups * inner;
        steps.push_back({{countOf(from) / run, (part->end - part->first) * inner}, {run, 1}, part->first * inner});
        shape = part->shapeIn(from);
    }
    for (const Move& move : view.moves) {
        if (move.kind == Move::Kind::Permute)
            steps.push_back({move.shapeAfter(shape), move.shapeAfter(Layout::rowMajor(shape).strides)});
        shape = move.shapeAfter(shape);
    }
    std::ranges::reverse(steps);
    for (const Layout& step : steps) {
        for (Index& position : positions) position = step.addressAt(position);
    }
}

}  // namespace stridescope::pairing
