#include "engine/compare/diagnosis/survey.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/core/decimal.h"

namespace stridescope {
namespace {

/// The multiplier or divisor with the fewest digits that is within `slack` of the factor, relatively.
Scaling roundestScaling(double factor, double slack, DType dtype) {
    for (int digits = 1; digits < std::numeric_limits<double>::max_digits10; ++digits) {
        for (const bool divides : {factor < 1, factor >= 1}) {
            const double exact = divides ? 1 / factor : factor;
            // The reciprocal of a round number is seldom meant if it is itself below 1 and takes many digits.
            if (exact < 1 && digits > 2) continue;
            const double number = withDigits(exact, digits);
            if (std::abs(number - exact) <= slack * exact) return {number, divides && number != 1, dtype};
        }
    }
    return {factor, false, dtype};
}

}  // namespace

ValueSurvey ValueSurvey::scaled(const std::optional<Scaling>& scaling) const {
    if (!scaling || !hasFinite()) return *this;
    ValueSurvey after = *this;
    after.lowest = std::min(scaling->applyTo(lowest), scaling->applyTo(highest));
    after.highest = std::max(scaling->applyTo(lowest), scaling->applyTo(highest));
    return after;
}

Result<ValueSurvey> surveyOf(const SearchedValues& values, RunControl& control) {
    const auto add = [](ValueSurvey& survey, Index /*first*/, std::span<const double> block) {
        // A copy stays in registers.
        ValueSurvey part = survey;
        for (const double value : block) {
            if (!std::isfinite(value)) {
                ++part.nonFinite;
                continue;
            }
            part.nonZero += value != 0 ? 1 : 0;
            part.lowest = std::min(part.lowest, value);
            part.highest = std::max(part.highest, value);
            part.sumOfSizes += std::abs(value);
        }
        survey = part;
    };
    return reduceValues(values, control, ValueSurvey(), add, [](ValueSurvey& whole, const ValueSurvey& later) {
        whole.nonFinite += later.nonFinite;
        whole.nonZero += later.nonZero;
        whole.lowest = std::min(whole.lowest, later.lowest);
        whole.highest = std::max(whole.highest, later.highest);
        whole.sumOfSizes += later.sumOfSizes;
    });
}

// While rtol is below 1, the values that agree with a cell form a range that rises with it, so if any order of the
// suspect agrees, the sorted one does.
bool mayAgree(const ValueSurvey& reference, const ValueSurvey& suspect, const Tolerance& tolerance) {
    return reference.nonFinite == suspect.nonFinite &&
           (tolerance.relative >= 1 ||
            (tolerance.agree(reference.lowest, suspect.lowest) && tolerance.agree(reference.highest, suspect.highest)));
}

std::vector<Scaling> likelyScalings(const ValueSurvey& reference, const ValueSurvey& suspect,
                                    const Tolerance& tolerance, DType dtype) {
    // Some factor relates any two single numbers, and shrinks anything to within the tolerance of zero.
    const double factor = reference.sumOfSizes / suspect.sumOfSizes;
    if (suspect.nonZero < 2 || reference.largestSize() <= 4 * tolerance.absolute || !std::isnormal(factor)) return {};

    // Rounding errors mostly cancel in the sums, but not those of a value that is repeated.
    const double noise = tolerance.relative * (1.0 / 32 + 0.5 / std::sqrt(static_cast<double>(suspect.nonZero)));
    const double precision = dtype == DType::Float32 ? 1e-7 : 1e-13;
    std::vector<Scaling> scalings;
    for (const double slack : {std::max(noise, precision), precision}) {
        Scaling scaling = roundestScaling(factor, slack, dtype);
        for (int sign = 0; sign < 2; ++sign, scaling.number = -scaling.number) {
            if (scaling.number != 1 && std::ranges::count(scalings, scaling) == 0) scalings.push_back(scaling);
        }
    }
    return scalings;
}

}  // namespace stridescope
