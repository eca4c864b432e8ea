#pragma once

#include <optional>
#include <string_view>

namespace stridescope {

/// The nearest float64 to a text that is one number as C writes it, in any locale. What is too large is an infinity,
/// and what is too small a zero.
std::optional<double> decimalValueOf(std::string_view text);

}  // namespace stridescope
