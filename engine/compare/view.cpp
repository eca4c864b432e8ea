#include "engine/compare/view.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/compare/diagnosis/verification.h"
#include "engine/ops/views.h"

namespace stridescope {
namespace {

/// The moves before and after the slice that takes a part, and the axis of that slice.
struct PartSteps {
    Moves before;
    int axis = 0;
    Moves after;
};

PartSteps stepsOf(const FusedPart& part, const Shape& whole) {
    if (part.groups == 1) return {{}, part.axis, {}};
    Shape split = whole;
    split[part.axis] /= part.groups;
    split.insert(split.begin() + part.axis, part.groups);
    return {{{Move::Kind::Reshape, split}}, part.axis + 1, {{Move::Kind::Reshape, part.shapeIn(whole)}}};
}

}  // namespace

Shape FusedPart::shapeIn(Shape whole) const {
    whole[axis] = (end - first) * groups;
    return whole;
}

bool FusedPart::liesBeside(const FusedPart& other) const {
    return axis == other.axis && groups == other.groups && (end <= other.first || other.end <= first);
}

bool PairedView::reorders() const {
    return std::ranges::any_of(moves, [](const Move& move) { return move.kind != Move::Kind::Reshape; });
}

Result<Tensor> PairedView::of(const Tensor& tensor) const {
    if (!part) return moves.empty() ? tensor : afterMoves(tensor, moves);
    const PartSteps steps = stepsOf(*part, whole);
    const Tensor sliced = ops::narrow(TRY(afterMoves(tensor, steps.before)), steps.axis, part->first, part->end);
    return afterMoves(TRY(afterMoves(sliced, steps.after)), moves);
}

std::string PairedView::code(std::string_view name) const {
    if (!part) return codeAfter(moves, name);
    const PartSteps steps = stepsOf(*part, whole);
    std::vector<std::string> slices(steps.axis, ":");
    slices.push_back(fmt::format("{}:{}", part->first, part->end));
    const std::string sliced = fmt::format("{}[{}]", codeAfter(steps.before, name), fmt::join(slices, ", "));
    return codeAfter(moves, codeAfter(steps.after, sliced));
}

}  // namespace stridescope
