#pragma once

#include <optional>

#include "engine/ops/materialize.h"

namespace stridescope {

/// The counts and moments of a tensor. A complex cell counts as its magnitude, and a bool as 0 or 1.
struct Statistics {
    Index count = 0;
    Index nans = 0;
    Index positiveInfinities = 0;
    Index negativeInfinities = 0;
    /// -0.0 is one of them.
    Index zeros = 0;

    /// These four are over the finite cells, and empty if there are none. The extremes are exact, in the tensor's
    /// dtype (float64 for a complex one). The deviation divides by n.
    std::optional<Scalar> minimum;
    std::optional<Scalar> maximum;
    std::optional<double> mean;
    std::optional<double> deviation;

    Index infinities() const { return positiveInfinities + negativeInfinities; }
    Index finite() const { return count - nans - infinities(); }

    bool operator==(const Statistics&) const = default;
};

/// Takes one parallel pass on the tensor's workers. The result has the same bits for every worker count.
Result<Statistics> statisticsOf(const HeldTensor& held, RunControl& control);

/// Returns the statistics of two parts of one tensor together.
Statistics combined(const Statistics& first, const Statistics& second);

}  // namespace stridescope
