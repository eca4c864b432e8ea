#pragma once

#include <string_view>

namespace stridescope {

/// Whether a file that begins like this holds worksheet lines, and neither a matrix nor binary data. That is so if
/// more of its lines bind or call something than are rows of numbers, and if it is blank.
bool looksLikeWorksheet(std::string_view start);

}  // namespace stridescope
