#pragma once

#include "engine/compare/diagnosis/value_reader.h"
#include "engine/compare/tolerance.h"

namespace stridescope {

/// Statistics of a tensor's values that no rearrangement changes. All but `nonFinite` is about the finite ones.
struct ValueSurvey {
    Index nonFinite = 0;
    Index nonZero = 0;
    double lowest = std::numeric_limits<double>::infinity();
    double highest = -std::numeric_limits<double>::infinity();
    double sumOfSizes = 0;

    bool hasFinite() const { return lowest <= highest; }
    double largestSize() const { return hasFinite() ? std::max(-lowest, highest) : 0; }

    /// With the extremes that the scaled values have.
    ValueSurvey scaled(const std::optional<Scaling>& scaling) const;
};

Result<ValueSurvey> surveyOf(const SearchedValues& values, RunControl& control);

/// False only if no rearrangement of the suspect can agree with the reference.
bool mayAgree(const ValueSurvey& reference, const ValueSurvey& suspect, const Tolerance& tolerance);

/// Guesses the constant that would give the suspect the reference's size, with either sign: first as the roundest
/// number that the values allow, then as measured. `dtype` is the one to scale in.
std::vector<Scaling> likelyScalings(const ValueSurvey& reference, const ValueSurvey& suspect,
                                    const Tolerance& tolerance, DType dtype);

}  // namespace stridescope
