#pragma once

#include <string>

#include "engine/compare/tolerance.h"
#include "engine/core/index.h"

namespace stridescope {

/// A worksheet expression with one operand, whose name stands between two texts.
struct Remedy {
    std::string before;
    std::string after;

    std::string code(std::string_view name = "b") const { return before + std::string(name) + after; }

    bool operator==(const Remedy&) const = default;
};

/// What brings the suspect back to the reference where no fix does: in most cells, or within a wider tolerance, or by
/// more than moving and scaling.
struct Explanation {
    /// In the default dialect. Its value has the reference's shape.
    Remedy expression;
    /// The mistake that it undoes, as a sentence.
    std::string why;
    /// The share of the reference's cells that the expression restores within `tolerance`, counted over all of them.
    double agreeing = 0;
    Tolerance tolerance;
    /// The cells that it does not restore, and a sentence on where they lie, which may be empty.
    Index wrongCells = 0;
    std::string whereWrong;

    /// The expression over the suspect, which goes by `name`.
    std::string code(std::string_view name = "b") const { return expression.code(name); }

    bool operator==(const Explanation&) const = default;
};

}  // namespace stridescope
