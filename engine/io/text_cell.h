#pragma once

#include <string_view>

#include "engine/core/scalar.h"

namespace stridescope::io {

/// One field of a text matrix, classified and parsed.
struct TextCell {
    enum class Kind {
        Number,
        Empty,
        /// "NA", "null", "#DIV/0!" and the like.
        Missing,
        /// A name or a date, as headings and labels are.
        Word,
        Malformed,
    };

    Kind kind = Kind::Malformed;
    /// A bool, int64, uint64, float64 or complex128. NaN if it is empty or missing.
    Scalar value;

    bool isNumber() const { return kind == Kind::Number; }
    bool isText() const { return kind == Kind::Word || kind == Kind::Malformed; }
};

/// Parses a field with the decimal mark '.' or ','. The other mark, a space or an apostrophe may separate thousands.
TextCell readTextCell(std::string_view field, char decimal);

/// Parses a field with whichever decimal mark makes it a number.
TextCell readTextCell(std::string_view field);

}  // namespace stridescope::io
