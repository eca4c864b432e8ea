#pragma once

#include <fmt/format.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/core/index.h"

/// Text for messages and views, so that numbers and names read alike everywhere.
namespace stridescope {

/// Formats a tuple as Python does: "()", "(3,)", "(2, 3)".
std::string tupleText(std::span<const Index> values);

/// Formats an integer with its thousands grouped: "1,048,576".
std::string groupedText(Index value);

/// Formats a count with its noun: "1 band", "4 bands". The plural defaults to the singular and an "s".
std::string countText(Index count, std::string_view singular, std::string_view plural = {});

/// Joins items as a sentence does: "a", "a and b", "a, b and c".
template <typename Item>
std::string listText(const std::vector<Item>& items, std::string_view conjunction = "and") {
    if (items.size() < 2) return fmt::format("{}", fmt::join(items, ""));
    return fmt::format("{} {} {}", fmt::join(items.begin(), items.end() - 1, ", "), conjunction, items.back());
}

/// Formats a size: "192 B", "1.5 MiB".
std::string bytesText(Index bytes);

/// Formats a time: "850 ns", "983 µs", "1.25 ms", "3.1 s".
std::string durationText(double nanoseconds);

/// A string literal that a worksheet and Python both read back as `text`.
std::string quotedText(std::string_view text);

/// Converts A to Z to lower case and leaves every other byte alone. Unlike `tolower`, it ignores the locale.
constexpr char asciiLower(char byte) {
    return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
}
std::string asciiLower(std::string_view text);

constexpr bool isAsciiLetter(char byte) {
    return asciiLower(byte) >= 'a' && asciiLower(byte) <= 'z';
}
constexpr bool isAsciiDigit(char byte) {
    return byte >= '0' && byte <= '9';
}

/// Returns " Did you mean 'permute'?" for the end of a message, with the candidate that `word` is most likely a
/// misspelling of. Returns nothing if no candidate is close.
std::string suggestionText(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace stridescope
