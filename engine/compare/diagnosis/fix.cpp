#include "engine/compare/diagnosis/fix.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include "engine/traversal/permutation.h"

namespace stridescope {
namespace {

/// NumPy has no method that flips, so slices do it: [:, ::-1].
std::string reversingSlices(const std::vector<Index>& axes) {
    std::vector<std::string_view> slices(std::ranges::max(axes) + 1, ":");
    for (const Index axis : axes) slices[axis] = "::-1";
    return fmt::format("[{}]", fmt::join(slices, ", "));
}

std::string codeOfMove(const Move& move, Notation notation) {
    const auto call = [&](std::string_view method) {
        return move.arguments.empty() ? fmt::format(".{}(())", method)
                                      : fmt::format(".{}({})", method, fmt::join(move.arguments, ", "));
    };
    switch (move.kind) {
        case Move::Kind::Reshape: return call("reshape");
        case Move::Kind::Permute: return call(notation == Notation::NumPy ? "transpose" : "permute");
        default: return notation == Notation::NumPy ? reversingSlices(move.arguments) : call("flip");
    }
}

std::string codeOfCast(DType dtype, Notation notation) {
    switch (notation) {
        case Notation::Worksheet: return fmt::format(".astype({})", nameOf(dtype));
        case Notation::NumPy: return fmt::format(".astype(np.{})", nameOf(dtype));
        default: return fmt::format(".to(torch.{})", nameOf(dtype));
    }
}

}  // namespace

DType scalingDTypeFor(DType reference, DType suspect) {
    const auto isWide = [](DType dtype) { return sizeOf(dtype) > (isFloat(dtype) ? 4 : 2); };
    return isWide(reference) || isWide(suspect) ? DType::Float64 : DType::Float32;
}

Shape Move::shapeAfter(const Shape& before) const {
    if (kind != Kind::Permute) return kind == Kind::Reshape ? arguments : before;
    Shape after;
    for (const Index axis : arguments) after.push_back(before[axis]);
    return after;
}

Move Move::inverse(const Shape& before) const {
    if (kind != Kind::Permute) return {kind, kind == Kind::Reshape ? before : arguments};
    return {kind, inverted(arguments)};
}

std::vector<Moves> rearrangementsOf(const Shape& shape) {
    // Five axes can be permuted and flipped in 3,840 ways.
    constexpr std::size_t kMaxAxesRearranged = 5;
    std::vector<Index> longAxes;
    for (Index axis = 0; axis < std::ssize(shape); ++axis) {
        if (shape[axis] > 1) longAxes.push_back(axis);
    }
    std::vector<Moves> all;
    if (longAxes.size() < 2 || longAxes.size() > kMaxAxesRearranged) return all;
    std::vector<Index> order = longAxes;
    do {
        Move permute{Move::Kind::Permute, std::vector<Index>(shape.size())};
        std::iota(permute.arguments.begin(), permute.arguments.end(), 0);
        for (std::size_t k = 0; k < order.size(); ++k) permute.arguments[longAxes[k]] = order[k];
        for (unsigned flips = 0; flips < 1U << order.size(); ++flips) {
            Move flip{Move::Kind::Flip};
            for (std::size_t k = 0; k < order.size(); ++k) {
                if ((flips >> k & 1U) != 0) flip.arguments.push_back(longAxes[k]);
            }
            Moves moves;
            if (order != longAxes) moves.push_back(permute);
            if (flips != 0) moves.push_back(flip);
            if (!moves.empty()) all.push_back(std::move(moves));
        }
    } while (std::ranges::next_permutation(order).found);
    return all;
}

std::string codeAfter(const Moves& moves, std::string_view expression, Notation notation) {
    std::string text(expression);
    for (const Move& move : moves) text += codeOfMove(move, notation);
    return text;
}

std::string Fix::code(Notation notation, std::string_view name) const {
    std::string text = codeAfter(moves, name, notation);
    if (!scaling) return text;
    if (scaling->dtype != suspectDType) text += codeOfCast(scaling->dtype, notation);
    return fmt::format("{} {} {}", text, scaling->divides ? '/' : '*', scaling->number);
}

}  // namespace stridescope
