#pragma once

#include <string>
#include <string_view>

namespace stridescope::utf8 {

inline constexpr char32_t kReplacement = 0xfffd;

struct Character {
    char32_t code = 0;
    std::size_t bytes = 1;
};

/// Decodes the first character of a text that is not empty. An invalid byte gives one kReplacement.
Character first(std::string_view text);

std::string encoded(char32_t code);

constexpr bool isContinuation(char byte) {
    return (static_cast<unsigned char>(byte) & 0xc0) == 0x80;
}

/// The position of the first byte that is not UTF-8, or npos.
std::size_t firstInvalid(std::string_view text);

/// Cuts a text to at most `bytes`, between characters, and ends it in "…" if it was cut.
std::string shortened(std::string_view text, std::size_t bytes);

}  // namespace stridescope::utf8
