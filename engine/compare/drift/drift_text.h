#pragma once

#include "engine/compare/drift/drift.h"

/// What the command line and the window say about a drift.
namespace stridescope {

struct DriftText {
    /// "The error jumps from 0.9% to 99% at layers.2.scores."
    std::string headline;
    /// "The 31 tensors before it differ only by rounding." May be empty, like the rest.
    std::string detail;
    /// "It lies at positions 1, 3, 4, 6 of axis 0; the other positions agree."
    std::string place;
    /// What was not checked, and what was guessed. One sentence or two each.
    std::vector<std::string> caveats;
    /// "The suspect holds bfloat16 values, where one rounding costs up to 0.4%."
    std::string precision;
};

DriftText textOf(const Drift& drift, const TensorSet& references, const Pairing& pairing);

/// Formats a relative error: "99%", "0.6%", "3.1e-07", "0", "inf".
std::string relativeErrorText(double error);

/// "identical", "rounding", "first fault", "after the fault", "doubtful pair" or "unreadable".
std::string_view verdictText(DriftVerdict verdict);

/// "same cells", or "3 only in the suspect".
std::string nonFiniteText(const NonFiniteCells& cells);

}  // namespace stridescope
