#include "engine/functions/patterns/einsum_equation.h"
#include "engine/core/text.h"
#include "engine/core/utf8.h"
#include "engine/traversal/broadcast.h"

#include <fmt/format.h>
#include <algorithm>

namespace stridescope {

namespace {

constexpr std::string_view kEllipsis = "...";

/// Checks the letters of one side, and returns how many it has besides its "...".
Result<Index> letterCountOf(std::string term) {
    if (const std::size_t dots = term.find(kEllipsis); dots != std::string::npos) term.erase(dots, kEllipsis.size());
    if (std::ranges::all_of(term, isAsciiLetter)) return std::ssize(term);
    return fail(FailureKind::InvalidArgument, R"(An operand of einsum has letters and at most one "...", not {}.)",
                quotedText(utf8::shortened(term, 40)));
}

/// Puts the last `count` of these letters in the place of "...".
std::string withEllipsisExpanded(std::string term, std::string_view letters, Index count) {
    const std::size_t dots = term.find(kEllipsis);
    return dots == std::string::npos ? term
                                     : term.replace(dots, kEllipsis.size(), letters.substr(letters.size() - count));
}

Status findExtents(EinsumEquation& equation, std::span<const Shape> shapes) {
    std::map<char, std::pair<std::size_t, int>> firstSeen;
    for (std::size_t operand = 0; operand < shapes.size(); ++operand) {
        const Shape& shape = shapes[operand];
        const std::string& letters = equation.inputs[operand];
        for (int axis = 0; axis < std::ssize(shape); ++axis) {
            const int repeated = static_cast<int>(letters.find(letters[axis]));
            if (shape[repeated] != shape[axis]) return axesDisagree(shape, repeated, shape, axis);
            Index& extent = equation.extents.emplace(letters[axis], 1).first->second;
            if (extent == 1) {
                extent = shape[axis];
                firstSeen[letters[axis]] = {operand, axis};
            } else if (const auto [other, otherAxis] = firstSeen[letters[axis]];
                       shape[axis] != 1 && shape[axis] != extent) {
                return axesDisagree(shapes[other], otherAxis, shape, axis);
            }
        }
    }
    return {};
}

}  // namespace

std::string EinsumEquation::text() const {
    return fmt::format("{}->{}", fmt::join(inputs, ","), output);
}

Result<EinsumEquation> parseEinsum(std::string_view equation, std::span<const Shape> shapes) {
    std::string text(equation);
    std::erase(text, ' ');
    const std::size_t arrow = text.find("->");
    EinsumEquation parsed{{""}};
    for (const char character : text.substr(0, arrow))
        character == ',' ? parsed.inputs.emplace_back() : parsed.inputs.back() += character;
    if (parsed.inputs.size() != shapes.size()) {
        return fail(FailureKind::InvalidArgument, "The equation has {}, but got {}.",
                    countText(std::ssize(parsed.inputs), "operand"), countText(std::ssize(shapes), "tensor"));
    }

    std::vector<Index> unnamed;
    for (std::size_t k = 0; k < shapes.size(); ++k) {
        const Index left = unnamed.emplace_back(std::ssize(shapes[k]) - TRY(letterCountOf(parsed.inputs[k])));
        if (left < 0 || (left > 0 && parsed.inputs[k].find(kEllipsis) == std::string::npos))
            return fail(FailureKind::InvalidArgument, "{} does not name each axis of the shape {}.",
                        quotedText(utf8::shortened(parsed.inputs[k], 80)), tupleText(shapes[k]));
    }
    std::string spare = "zyxwvutsrqponmlkjihgfedcbaZYXWVUTSRQPONMLKJIHGFEDCBA";
    std::erase_if(spare, [&](char letter) { return text.find(letter) != std::string::npos; });
    const Index batch = std::ranges::max(unnamed);
    TRY(checkLimit("axes with letters", batch + 52 - std::ssize(spare), 52));
    for (std::size_t k = 0; k < shapes.size(); ++k)
        parsed.inputs[k] = withEllipsisExpanded(parsed.inputs[k], spare, unnamed[k]);
    TRY(findExtents(parsed, shapes));

    // Without an arrow, the output has the letters that stand once, in the order of the alphabet.
    std::string output(arrow == std::string::npos ? kEllipsis : std::string_view(text).substr(arrow + 2));
    for (const auto& [letter, extent] : parsed.extents) {
        if (arrow == std::string::npos && std::ranges::count(text, letter) == 1) output += letter;
    }
    TRY(letterCountOf(output));
    parsed.output = withEllipsisExpanded(output, spare, batch);
    for (const char letter : parsed.output) {
        if (!parsed.extents.contains(letter) || std::ranges::count(parsed.output, letter) > 1)
            return fail(FailureKind::InvalidArgument, "The output has '{}' {}.", letter,
                        parsed.extents.contains(letter) ? "twice" : "but no operand has");
    }
    return parsed;
}

}  // namespace stridescope
