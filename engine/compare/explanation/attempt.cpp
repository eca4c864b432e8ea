#include "engine/compare/explanation/attempt.h"

#include <algorithm>
#include <cmath>

#include "engine/compare/derived_tensors.h"
#include "engine/compare/explanation/value_fit.h"
#include "engine/core/text.h"
#include "engine/ops/access.h"
#include "engine/ops/generated.h"
#include "engine/ops/views.h"

namespace stridescope::explaining {
namespace {

/// Runs the code on a tensor that numbers the suspect's cells from 1, to see where the sampled cells come from. Those
/// that it fills with zeros are left out. Nothing is computed in bulk for a large tensor.
Result<std::vector<CellPair>> pairsAfter(const std::string& code, Cells& suspect, const ReferenceSample& sample,
                                         RunControl& control) {
    constexpr Index kMaxCellsComputed = Index{1} << 17;
    const Tensor numbers =
        TRY(ops::arange(Scalar(Index{1}), Scalar(suspect.count() + 1), Scalar(Index{1}), DType::Int64, 1));
    const Tensor sources = TRY(explainedTensorOf(TRY(ops::viewAs(numbers, suspect.shape())), {"", code}));
    const StoragePtr held = suspect.count() <= kMaxCellsComputed ? TRY(hold(sources, control)).storage : nullptr;
    std::vector<CellPair> pairs;
    for (std::size_t k = 0; k < sample.flats().size(); ++k) {
        const Index flat = sample.flats()[k];
        const Index source = valueAtFlat(sources, flat).value.value_or(Scalar(Index{0})).toInteger();
        if (source > 0) pairs.push_back({flat, sample.values()[k], suspect[source - 1]});
    }
    return pairs;
}

/// Whether a change of the values takes away at least half of the squared error of the cells that then agree.
bool halvesTheError(const std::vector<CellPair>& pairs, const std::vector<CellPair>& restored,
                    const Tolerance& tolerance) {
    double before = 0;
    double after = 0;
    for (std::size_t k = 0; k < pairs.size(); ++k) {
        const double reference = pairs[k].reference;
        if (!std::isfinite(reference) || !tolerance.agree(reference, restored[k].suspect)) continue;
        before += std::pow(reference - pairs[k].suspect, 2);
        after += std::pow(reference - restored[k].suspect, 2);
    }
    return 2 * after <= before;
}

}  // namespace

double costOf(std::string_view code) {
    const auto marks = std::ranges::count_if(
        code, [](char mark) { return std::string_view("([,*/+-").find(mark) != std::string_view::npos; });
    return 3.4 * static_cast<double>(std::ranges::count_if(code, isAsciiDigit)) + 1.5 * static_cast<double>(marks);
}

Result<std::optional<Attempt>> Attempter::bestAfter(const Undoing& reading, Cells& suspect,
                                                    const Undoing& rearrangement, bool mayScale) const {
    constexpr Index kFewestCellsOfChannel = 4;
    // Any two tensors that are correlated have a slope. It is a scale only if the rest is no more than four bits leave.
    constexpr double kMaxMisfitOfScaling = 0.03;
    const std::vector<CellPair> pairs = TRY(pairsAfter(rearrangement.code, suspect, sample, control));
    Undoing moved = reading;
    moved.append(rearrangement);
    const DType dtype = suspect.tensor().dtype;

    std::optional<Attempt> best;
    // Returns the length of its code.
    const auto consider = [&](const std::optional<ValueFit>& fit, bool hasChannels) -> std::size_t {
        if (!fit) return 0;
        Attempt attempt{fit->appliedTo(moved.code, dtype), fit->clauses()};
        attempt.clauses.insert(attempt.clauses.end(), moved.clauses.begin(), moved.clauses.end());
        const std::vector<CellPair> restored = fit->restore(pairs);
        attempt.evidence = sample.weighWithNoise(restored, fit->widen(tolerance));
        // Noise alone gives a slope just below 1.
        if (!fit->isUnchanged() && !halvesTheError(pairs, restored, attempt.evidence.tolerance)) return 0;
        // A wider tolerance may take in cells that the fit left out as outliers.
        const bool isNoisy = attempt.evidence.tolerance != fit->widen(tolerance);
        attempt.misfit = std::max(fit->misfit(), isNoisy ? attempt.evidence.misfit : 0);
        if (attempt.misfit > (fit->isUnchanged() ? kMaxMisfit : kMaxMisfitOfScaling)) return 0;
        attempt.cost = costOf(fit->appliedTo(moved.code, scalingDTypeFor(reference.tensor().dtype, dtype)).after);
        attempt.share = static_cast<double>(attempt.evidence.agreeing) / static_cast<double>(sample.flats().size());
        attempt.hasChannels = hasChannels;
        attempt.isCombined = !fit->isUnchanged() && !moved.code.empty();
        const std::size_t length = attempt.expression.code().size();
        // More numbers always fit a little better. Fewer digits are worth a loss if they make it short enough to show.
        const bool isShortened = best && best->hasChannels && hasChannels && attempt.evidence.isClear &&
                                 best->expression.code().size() >= kMaxCodeLength && length < kMaxCodeLength;
        // A sample cannot show that a value is rarer than one in a few thousand, so the merit misses a small offset.
        const bool isCloser = best && 16 * attempt.misfit < best->misfit && best->misfit > 1e-12 &&
                              attempt.share >= best->share && attempt.merit() > 0.7 * best->merit();
        if (!best || isShortened || isCloser || attempt.merit() > best->merit() + 0.03 * std::abs(best->merit()))
            best = std::move(attempt);
        return length;
    };
    const auto isExact = [&] { return best && best->evidence.agreeing == std::ssize(pairs) && best->misfit < 1e-12; };
    const auto tryFit = [&](const ValueFit::Channels& channels) {
        const DType computed = scalingDTypeFor(reference.tensor().dtype, dtype);
        for (const double slack : {computed == DType::Float32 ? 1e-7 : 1e-13, 1e-4, 1e-3, 5e-3}) {
            const std::optional<ValueFit> fit = ValueFit::of(pairs, sample.commonest(), channels, computed, slack);
            if (consider(fit, channels.count > 1) < kMaxCodeLength || channels.count == 1) break;
        }
    };

    consider(ValueFit::unchanged(pairs, sample.commonest()), false);
    if (mayScale && !isExact()) tryFit({});
    for (const int axis : reference.longAxes()) {
        const Index extent = reference.shape()[axis];
        if (mayScale && !isExact() && extent * kFewestCellsOfChannel <= std::ssize(pairs))
            tryFit({axis, extent, reference.strides()[axis], reference.tensor().rank() - 1 - axis});
    }
    return best;
}

}  // namespace stridescope::explaining
