#pragma once

#include <string_view>

#include "engine/core/failure.h"
#include "engine/core/scalar.h"

namespace stridescope {

/// Which cells to look for. A complex cell counts as its magnitude.
struct CellCondition {
    enum class Test {
        Nan,
        /// Of either sign.
        Infinite,
        NotFinite,
        /// Equal to the least or the greatest finite cell. Finding those takes a pass of its own: if the statistics
        /// are at hand, ask for Equal.
        Minimum,
        Maximum,
        Less,
        LessEqual,
        Greater,
        GreaterEqual,
        Equal,
        NotEqual,
    };

    Test test = Test::Nan;
    /// What a comparison is with. As in a worksheet, it is first rounded to a floating tensor's dtype; integers
    /// compare exactly. NaN meets NotEqual only.
    Scalar value;

    /// Parses what a person types: "nan", "inf", "min", "max", "> 0.5", "x <= -3", "!= 0", or a number to equal.
    static Result<CellCondition> parse(std::string_view text);
};

}  // namespace stridescope
