#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace stridescope {

/// Parses the whole text as a number of this type, whatever the locale. Returns nothing if it is none, or out of range.
template <typename Number>
std::optional<Number> parsedAs(std::string_view text) {
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// Parses a number in C's notation to the nearest float64, whatever the locale. Overflow gives an infinity, and
/// underflow a zero.
std::optional<double> decimalValueOf(std::string_view text);

/// Rounds to so many significant decimal digits.
double withDigits(double number, int digits);

}  // namespace stridescope
