#include "engine/core/decimal.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace stridescope {
namespace {

/// Its power of ten, give or take one. For a well-formed number that is not zero.
double decimalOrderOf(std::string_view text) {
    const std::string_view digits = text.substr(0, text.find_first_of("eE"));
    const double lead = static_cast<double>(std::min(digits.find('.'), digits.size())) -
                        static_cast<double>(digits.find_first_of("123456789"));
    if (digits.size() == text.size()) return lead;
    std::string_view exponent = text.substr(digits.size() + 1);
    const bool isNegative = exponent.starts_with('-');
    if (isNegative || exponent.starts_with('+')) exponent.remove_prefix(1);
    double size = HUGE_VAL;
    std::from_chars(exponent.data(), exponent.data() + exponent.size(), size);
    return isNegative ? lead - size : lead + size;
}

}  // namespace

std::optional<double> decimalValueOf(std::string_view text) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc::invalid_argument || end != text.data() + text.size()) return std::nullopt;
    if (error == std::errc()) return value;
    return std::copysign(decimalOrderOf(text) > 0 ? HUGE_VAL : 0.0, text.starts_with('-') ? -1.0 : 1.0);
}

double withDigits(double number, int digits) {
    return decimalValueOf(fmt::format("{:.{}e}", number, digits - 1)).value_or(number);
}

}  // namespace stridescope
