#include "engine/io/text_cell.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "engine/core/decimal.h"
#include "engine/core/text.h"
#include "engine/core/utf8.h"

namespace stridescope::io {
namespace {

constexpr std::string_view kDecimalDigits = "0123456789";

/// Whether the byte is an ASCII letter or part of a character outside ASCII.
bool isLetterByte(char byte) {
    return isAsciiLetter(byte) || static_cast<unsigned char>(byte) >= 0x80;
}

/// Parses a number as C writes it.
std::optional<Scalar> plainNumberOf(std::string_view text) {
    if (const auto value = parsedAs<std::int64_t>(text)) return Scalar(*value);
    if (const auto value = parsedAs<std::uint64_t>(text)) return Scalar(*value);
    if (const std::optional<double> value = decimalValueOf(text)) return Scalar(*value);
    return std::nullopt;
}

/// Returns the field in lower case, with typographic signs and spaces replaced by those of ASCII.
std::string foldedField(std::string_view field) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kLookalikes{{{"\u2212", "-"},
                                                                                        {"\u2013", "-"},
                                                                                        {"\u00a0", " "},
                                                                                        {"\u202f", " "},
                                                                                        {"\u2009", " "},
                                                                                        {"\u2019", "'"},
                                                                                        {"\u221e", "inf"}}};
    std::string folded;
    while (!field.empty()) {
        // East Asian keyboards have a full-width twin of each ASCII character.
        if (const utf8::Character wide = utf8::first(field); wide.code >= U'！' && wide.code <= U'～') {
            folded += asciiLower(static_cast<char>(wide.code - U'！' + '!'));
            field.remove_prefix(wide.bytes);
            continue;
        }
        const auto* alike =
            std::ranges::find_if(kLookalikes, [&](const auto& pair) { return field.starts_with(pair.first); });
        if (alike != kLookalikes.end()) {
            folded += alike->second;
        } else {
            folded += asciiLower(field[0]);
        }
        field.remove_prefix(alike != kLookalikes.end() ? alike->first.size() : 1);
    }
    folded.erase(folded.find_last_not_of(' ') + 1);
    return folded.erase(0, folded.find_first_not_of(' '));
}

/// Moves the digits before the decimal mark from `text` to `plain`, without the marks between their groups.
void takeWholePart(std::string_view& text, char decimal, std::string& plain) {
    const auto digitsFrom = [&](std::size_t first) {
        return std::min(text.find_first_not_of(kDecimalDigits, first), text.size()) - first;
    };
    const std::size_t lead = digitsFrom(0);
    const bool mayBeGrouped = lead >= 1 && lead <= 3 && text[0] != '0' && lead < text.size();
    plain += text.substr(0, lead);
    text.remove_prefix(lead);
    if (!mayBeGrouped) return;
    const char mark = text[0];
    if (mark == decimal || std::string_view(".,' ").find(mark) == std::string_view::npos) return;
    while (text.starts_with(mark) && digitsFrom(1) == 3) {
        plain += text.substr(1, 3);
        text.remove_prefix(4);
    }
}

std::optional<Scalar> realNumberOf(std::string_view text, char decimal) {
    std::string plain = text.starts_with('-') ? "-" : "";
    if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
    if (text.starts_with('-')) return std::nullopt;
    const bool isPercent = text.ends_with('%');
    if (isPercent) text.remove_suffix(text.ends_with(" %") ? 2 : 1);
    takeWholePart(text, decimal, plain);
    const bool hasDigits = plain.find_first_of(kDecimalDigits) != std::string::npos || text.starts_with(decimal);
    for (const char letter : text) {
        if (letter == '.' && decimal != '.') return std::nullopt;
        // Fortran writes the exponent of a double with a D.
        plain += letter == decimal ? '.' : (letter == 'd' && hasDigits ? 'e' : letter);
    }
    return plainNumberOf(isPercent ? plain + "e-2" : plain);
}

/// Parses a complex number as savetxt and Python write it: "(1.5-2j)".
std::optional<Scalar> complexNumberOf(std::string_view text, char decimal) {
    if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
    if (!text.ends_with('j')) return std::nullopt;
    text.remove_suffix(1);
    std::size_t sign = text.find_last_of("+-");
    if (sign != std::string_view::npos && sign > 0 && text[sign - 1] == 'e') sign = text.find_last_of("+-", sign - 1);
    if (sign == std::string_view::npos) sign = 0;
    const std::optional<Scalar> real = sign == 0 ? Scalar(0) : realNumberOf(text.substr(0, sign), decimal);
    const std::optional<Scalar> imaginary = realNumberOf(text.substr(sign), decimal);
    if (!real || !imaginary) return std::nullopt;
    const std::array parts{real->toDouble(), imaginary->toDouble()};
    return Scalar(DType::Complex128, parts.data());
}

/// Whether it has the form of a spreadsheet's error in any language: "#", one word in capitals, and "!" or "?". The
/// translations of "#N/A" have no closing mark, and most are two initials.
bool isSpreadsheetError(std::string_view field, std::string_view folded) {
    const auto isSmallLetter = [](char byte) { return byte >= 'a' && byte <= 'z'; };
    if (!folded.starts_with('#') || std::ranges::any_of(field, isSmallLetter)) return false;
    std::string_view word = folded.substr(1);
    const bool hasMark = word.ends_with('!') || word.ends_with('?');
    if (hasMark) word.remove_suffix(word.ends_with(" !") || word.ends_with(" ?") ? 2 : 1);
    if (word.empty() || !isLetterByte(word[0]) || word.find_first_of(" \t,;|#") != std::string_view::npos) return false;
    constexpr std::size_t kBytesOfTwoInitials = 5;
    return hasMark || (word.size() <= kBytesOfTwoInitials && word.find('/') != std::string_view::npos);
}

bool meansMissing(std::string_view folded) {
    // Folding leaves the capitals outside ASCII as they are.
    static const std::vector<std::string_view> kWords{"na",
                                                      "n/a",
                                                      "<na>",
                                                      "null",
                                                      "none",
                                                      "-",
                                                      "--",
                                                      "\u2014",
                                                      "?",
                                                      "#n/a",
                                                      "#nv",
                                                      "#num!",
                                                      "#div/0!",
                                                      "#value!",
                                                      "#ref!",
                                                      "#yok",
                                                      "#hiÁnyzik",
                                                      "#nedostupnÝ",
                                                      "#nenÍ_k_dispozici",
                                                      "#getting_data"};
    return std::ranges::find(kWords, folded) != kWords.end();
}

bool isWordOrDate(std::string_view folded) {
    // What begins like a number is a typing error or has a unit, and must not pass for a label.
    if (const std::size_t first = folded.find_first_not_of("[(+-.,");
        first == std::string_view::npos || !isAsciiDigit(folded[first])) {
        return std::ranges::any_of(folded, isLetterByte) ||
               folded.find_first_of(kDecimalDigits) == std::string_view::npos;
    }
    return folded.find(':') != std::string_view::npos || std::ranges::count(folded, '/') == 2 ||
           (folded[0] != '-' && (std::ranges::count(folded, '-') == 2 || std::ranges::count(folded, '.') == 2));
}

}  // namespace

TextCell readTextCell(std::string_view field, char decimal) {
    using enum TextCell::Kind;
    if (decimal == '.') {
        if (const std::optional<Scalar> number = plainNumberOf(field)) return {Number, *number};
    }
    const std::string folded = foldedField(field);
    if (folded.empty()) return {Empty, Scalar(std::nan(""))};
    if (const std::optional<Scalar> number = realNumberOf(folded, decimal)) return {Number, *number};
    if (const std::optional<Scalar> number = complexNumberOf(folded, decimal)) return {Number, *number};
    if (folded == "true" || folded == "false") return {Number, Scalar(folded == "true")};
    if (meansMissing(folded) || isSpreadsheetError(field, folded)) return {Missing, Scalar(std::nan(""))};
    return {isWordOrDate(folded) ? Word : Malformed};
}

TextCell readTextCell(std::string_view field) {
    const TextCell cell = readTextCell(field, '.');
    return cell.isText() && field.find_first_of(".,") != std::string_view::npos ? readTextCell(field, ',') : cell;
}

}  // namespace stridescope::io
