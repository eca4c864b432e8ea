#pragma once

#include <optional>
#include <string_view>

namespace stridescope {

/// Parses a number in C's notation to the nearest float64, whatever the locale. Overflow gives an infinity, and
/// underflow a zero.
std::optional<double> decimalValueOf(std::string_view text);

}  // namespace stridescope
