#pragma once

#include <optional>
#include <string>

#include "engine/pictures/picture.h"

/// Single cells and small blocks of them, exactly.
namespace stridescope {

/// A float's bits as '0' and '1', most significant first.
struct FloatFields {
    std::string sign;
    std::string exponent;
    std::string mantissa;
    /// "-1.5 × 2^3", "subnormal: +0.25 × 2^-126", "zero", "infinity" or "NaN".
    std::string meaning;
};

/// For a value of a floating dtype.
FloatFields fieldsOf(const Scalar& value);

/// Where a cell lies in the file that it was loaded from.
struct FilePlace {
    std::string path;
    /// Empty unless the file is an archive.
    std::string member;
    /// Empty if the values are compressed, or text.
    std::optional<Index> byte;
};

/// Empty unless the storage was loaded, and the cell is inside it and was not written since.
std::optional<FilePlace> filePlaceOf(const Tensor& tensor, Index address);

/// An area of a plane with tabs between columns and a line for each row, which spreadsheets paste. Each cell is its
/// shortest exact decimal, or blank if it has no value. LimitExceeded past 2^20 cells.
Result<std::string> spreadsheetText(const Tensor& plane, const PictureArea& area, RunControl& control);

}  // namespace stridescope
