#include "engine/compare/explanation/verification.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/compare/comparison.h"
#include "engine/compare/derived_tensors.h"
#include "engine/compare/diagnosis/wording.h"
#include "engine/core/text.h"

namespace stridescope::explaining {
namespace {

/// Below this, the errors are those of float32 arithmetic.
constexpr double kLeastNoise = 1e-10;

/// Lists the cells of real tensors that disagree. There must be few of them.
Result<std::string> wrongCellsText(const HeldTensor& reference, const HeldTensor& restored, const Tolerance& tolerance,
                                   RunControl& control) {
    const auto findInChunk = [&](ChunkBlocks& blocks) {
        NumberReader ofReference(reference);
        NumberReader ofRestored(restored);
        std::vector<Index> found;
        while (blocks.next()) {
            const auto a = ofReference.read<double>(blocks.first(), blocks.count());
            const auto b = ofRestored.read<double>(blocks.first(), blocks.count());
            for (Index k = 0; k < blocks.count(); ++k) {
                if (!tolerance.agree(a[k], b[k])) found.push_back(blocks.first() + k);
            }
        }
        return found;
    };
    const auto merge = [](std::vector<Index>& all, const std::vector<Index>& later) {
        all.insert(all.end(), later.begin(), later.end());
    };
    std::vector<Index> flats = TRY(ChunkedReducer({reference.operand(), restored.operand()})
                                       .reduce(reference.tensor.workers, control, findInChunk, merge));
    std::ranges::sort(flats);
    std::vector<std::string> cells;
    cells.reserve(flats.size());
    for (const Index flat : flats) cells.push_back(tupleText(coordinateOf(flat, reference.tensor.shape())));
    return cells.empty() ? ""
                         : fmt::format("{} at {}.", cells.size() == 1 ? "It lies" : "They lie", fmt::join(cells, ", "));
}

Result<std::string> whereWrongText(const HeldTensor& reference, const HeldTensor& restored,
                                   const Comparison& comparison, const Tolerance& tolerance, RunControl& control) {
    constexpr Index kMaxCellsListed = 6;
    if (comparison.mismatches() == 0) return "";
    const bool areReal = !isComplex(reference.tensor.dtype) && !isComplex(restored.tensor.dtype);
    if (comparison.mismatches() <= kMaxCellsListed && areReal)
        return wrongCellsText(reference, restored, tolerance, control);
    const std::string concentration = concentrationText(comparison.axes);
    return concentration.empty() ? fmt::format("The worst lies at {}.", tupleText(comparison.worst->coordinate))
                                 : concentration;
}

std::string whyText(const Attempt& attempt, bool isNoisy, Index wrongCells) {
    std::string rest;
    if (isNoisy) {
        rest = attempt.misfit < kMaxMisfitOfRounding
                   ? ", up to rounding"
                   : fmt::format(", up to quantisation or noise of {:.0f}% of its deviation",
                                 100 * std::sqrt(attempt.misfit));
    }
    if (wrongCells > 0) rest += fmt::format(", apart from {}", countText(wrongCells, "cell"));
    return mistakeSentence(attempt.clauses, rest);
}

}  // namespace

Result<Explanation> verify(const Attempt& attempt, const HeldTensor& reference, const Tensor& suspect,
                           const Tolerance& asked, RunControl& control) {
    constexpr double kMaxWidening = 3;
    const HeldTensor restored = TRY(hold(TRY(explainedTensorOf(suspect, attempt.expression)), control));
    Tolerance tolerance = attempt.evidence.tolerance;
    const Comparison comparison = TRY(compare(reference, restored, tolerance, control));
    Explanation explanation{attempt.expression, "", 1, tolerance};

    const auto widens = [&](double Tolerance::* bound, std::optional<double> passing) {
        const bool isTail = passing && tolerance.*bound > asked.*bound && *passing <= kMaxWidening * tolerance.*bound &&
                            comparison.mismatches() <= comparison.errors.cells / 200;
        if (isTail) explanation.tolerance.*bound = *passing;
        return isTail;
    };
    if (!widens(&Tolerance::relative, comparison.passingRelative) &&
        !widens(&Tolerance::absolute, comparison.passingAbsolute)) {
        explanation.wrongCells = comparison.mismatches();
        explanation.agreeing -=
            static_cast<double>(explanation.wrongCells) / static_cast<double>(comparison.errors.cells);
        explanation.whereWrong = TRY(whereWrongText(reference, restored, comparison, tolerance, control));
    }
    explanation.why = whyText(attempt, attempt.misfit > kLeastNoise && tolerance != asked, explanation.wrongCells);
    return explanation;
}

}  // namespace stridescope::explaining
