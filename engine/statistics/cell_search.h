#pragma once

#include <optional>
#include <string_view>

#include "engine/ops/materialize.h"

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

    /// From what a person types: "nan", "inf", "min", "max", "> 0.5", "x <= -3", "!= 0", or a number to equal.
    static Result<CellCondition> parse(std::string_view text);
};

enum class SearchDirection { Forward, Backward };

/// The flat index of the nearest cell that meets the condition, strictly after (or before) the flat index `from` in
/// row-major order. Without `from` it is the first (or last) of all. It does not wrap around.
Result<std::optional<Index>> findCell(const HeldTensor& held, const CellCondition& condition, std::optional<Index> from,
                                      SearchDirection direction, RunControl& control);

}  // namespace stridescope
