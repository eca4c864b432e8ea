#pragma once

#include <cmath>
#include <optional>

#include "engine/core/dtype.h"
#include "engine/core/failure.h"

namespace stridescope {

/// A reference cell a and a suspect cell b agree when both are finite and |a - b| <= absolute + relative * |a|, when
/// both are NaN, or when they are the same infinity.
struct Tolerance {
    double relative = 0;
    double absolute = 0;

    bool isExact() const { return relative == 0 && absolute == 0; }

    bool agree(double reference, double suspect) const {
        const double error = std::abs(reference - suspect);
        if (std::isfinite(error)) return error <= absolute + relative * std::abs(reference);
        return reference == suspect || (std::isnan(reference) && std::isnan(suspect));
    }

    bool operator==(const Tolerance&) const = default;
};

/// Returns the floating dtype with the fewer mantissa bits, a complex one counting as its halves. Empty if neither is
/// one.
std::optional<DType> coarserFloatOf(DType first, DType second);

/// What the user asked for. What is left out follows the coarser floating dtype; integers are exact.
struct ToleranceChoice {
    std::optional<double> relative;
    std::optional<double> absolute;

    /// InvalidArgument unless both are finite and not negative.
    Status check() const;
    Tolerance forDTypes(DType reference, DType suspect) const;

    bool operator==(const ToleranceChoice&) const = default;
};

}  // namespace stridescope
