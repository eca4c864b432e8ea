#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "stridescope/array.h"

namespace stridescope {

/// Two finite cells agree if |reference - suspect| <= absolute + relative * |reference|.
struct DifferenceOptions {
    /// The tolerances. They default to those of the coarser floating dtype; integers are exact.
    std::optional<double> relative;
    std::optional<double> absolute;
    /// A stop makes the call throw "Cancelled".
    std::stop_token stop;
};

struct ArrayDifference {
    /// The number of cells that disagree. Empty if the shapes differ.
    std::optional<std::int64_t> mismatches;
    /// Worksheet expressions over the suspect, named `b`, that give the reference in every cell; the simplest first.
    std::vector<std::string> fixes;
    /// What was found, in sentences for people. The wording may change.
    std::string finding;

    bool isEqual() const { return mismatches == 0; }
};

/// Compares them and, if they differ, looks for the layout mistake or the factor between them.
ArrayDifference differenceOf(const Array& reference, const Array& suspect, const DifferenceOptions& options = {});

}  // namespace stridescope
