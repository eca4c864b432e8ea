#pragma once

#include "engine/compare/explanation/evidence.h"
#include "engine/compare/explanation/explanation.h"
#include "engine/compare/explanation/undoing.h"

namespace stridescope::explaining {

/// An expression of this many characters is too long to show.
inline constexpr std::size_t kMaxCodeLength = 400;

/// A misfit below this may be the rounding of a half-precision float.
inline constexpr double kMaxMisfitOfRounding = 1e-4;

/// An expression that restores the sampled cells.
struct Attempt {
    Remedy expression;
    /// See `Undoing`.
    std::vector<std::string> clauses;
    Evidence evidence;
    /// See `ValueFit::misfit`.
    double misfit = 0;
    /// The bits that it takes to choose this expression among all that the search could have come up with.
    double cost = 0;
    /// The share of the sample that it restores.
    double share = 0;
    bool hasChannels = false;
    /// It both moves the cells and changes their values.
    bool isCombined = false;

    /// It leaves the suspect as it is, and so only shows that the two are close.
    bool isIdle() const { return expression.after.empty(); }
    double merit() const { return evidence.bits - cost; }
};

/// Fits the values of a suspect after its rearrangement.
struct Attempter {
    Cells& reference;
    const ReferenceSample& sample;
    Tolerance tolerance;
    RunControl& control;

    /// Tries the values as they are and, if `mayScale`, with a scale and an offset, for the whole and along each axis.
    /// Returns the best. `suspect` is the tensor after `reading`. Empty if none fits.
    Result<std::optional<Attempt>> bestAfter(const Undoing& reading, Cells& suspect, const Undoing& rearrangement,
                                             bool mayScale) const;
};

/// Estimates `Attempt::cost` from the digits and the operations of some code.
double costOf(std::string_view code);

}  // namespace stridescope::explaining
