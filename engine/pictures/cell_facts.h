#pragma once

#include <optional>
#include <string>

#include "engine/pictures/picture.h"

/// Exact information about single cells and small blocks of them.
namespace stridescope {

/// A float's bits as '0' and '1', most significant first.
struct FloatFields {
    std::string sign;
    std::string exponent;
    std::string mantissa;
    /// "-1.5 × 2^3", "subnormal: +0.25 × 2^-126", "zero", "infinity" or "NaN".
    std::string meaning;
};

/// Splits a floating-point value into its bit fields.
FloatFields fieldsOf(const Scalar& value);

/// Where a cell lies in the file that it was loaded from.
struct FilePlace {
    std::string path;
    /// The member of the archive, if the file is one.
    std::string member;
    /// The offset in the file. Empty if the values are compressed, or text.
    std::optional<Index> byte;
};

/// Finds a cell in its file. Empty unless the storage was loaded, and the cell is in bounds and was not written since.
std::optional<FilePlace> filePlaceOf(const Tensor& tensor, Index address);

/// Formats an area as tab-separated text for a spreadsheet. Each cell is its shortest exact decimal, or blank if it has
/// no value. Fails with LimitExceeded past 2^20 cells.
Result<std::string> spreadsheetText(const Tensor& plane, const PictureArea& area, RunControl& control);

}  // namespace stridescope
