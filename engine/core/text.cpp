#include "engine/core/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "engine/core/utf8.h"

namespace stridescope {
namespace {

/// Insertions, deletions, substitutions and swaps of neighbours, ignoring case.
std::size_t editDistance(std::string_view a, std::string_view b) {
    const auto same = [&](std::size_t i, std::size_t j) { return asciiLower(a[i]) == asciiLower(b[j]); };
    std::vector<std::size_t> twoBack(b.size() + 1);
    std::vector<std::size_t> previous(b.size() + 1);
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 0; i < a.size(); ++i) {
        twoBack.swap(previous);
        previous.swap(row);
        row[0] = i + 1;
        for (std::size_t j = 0; j < b.size(); ++j) {
            row[j + 1] = std::min({previous[j + 1] + 1, row[j] + 1, previous[j] + (same(i, j) ? 0 : 1)});
            if (i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j))
                row[j + 1] = std::min(row[j + 1], twoBack[j - 1] + 1);
        }
    }
    return row.back();
}

}  // namespace

std::string tupleText(std::span<const Index> values) {
    return fmt::format("({}{})", fmt::join(values, ", "), values.size() == 1 ? "," : "");
}

std::string groupedText(Index value) {
    std::string text = std::to_string(value);
    for (Index at = std::ssize(text) - 3; at > (value < 0 ? 1 : 0); at -= 3) text.insert(at, 1, ',');
    return text;
}

std::string countText(Index count, std::string_view singular, std::string_view plural) {
    if (count == 1) return fmt::format("1 {}", singular);
    if (plural.empty()) return fmt::format("{} {}s", groupedText(count), singular);
    return fmt::format("{} {}", groupedText(count), plural);
}

std::string bytesText(Index bytes) {
    static constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    auto amount = static_cast<double>(bytes);
    std::size_t unit = 0;
    for (; amount >= 1024; ++unit) amount /= 1024;
    return fmt::format("{:.{}g} {}", amount, amount >= 999.5 ? 4 : 3, kUnits[unit]);
}

std::string durationText(double nanoseconds) {
    static constexpr std::array kUnits{"ns", "µs", "ms"};
    double amount = nanoseconds;
    for (const char* unit : kUnits) {
        if (amount < 999.5) return fmt::format("{:.3g} {}", amount, unit);
        amount /= 1000;
    }
    return amount < 100 ? fmt::format("{:.3g} s", amount) : fmt::format("{:.0f} s", amount);
}

std::string quotedText(std::string_view text) {
    std::string quoted = "\"";
    for (std::size_t at = 0; at < text.size();) {
        const auto [code, bytes] = utf8::first(text.substr(at));
        const auto byte = static_cast<unsigned char>(text[at]);
        if (code == '"' || code == '\\') quoted += '\\';
        // Python writes a byte of a file name that is not UTF-8 as a lone surrogate.
        quoted += bytes == 1 && byte >= 0x80    ? fmt::format("\\udc{:02x}", byte)
                  : byte < 0x20 || byte == 0x7f ? fmt::format("\\x{:02x}", byte)
                                                : std::string(text.substr(at, bytes));
        at += bytes;
    }
    return quoted + '"';
}

std::string asciiLower(std::string_view text) {
    std::string lowered(text);
    for (char& byte : lowered) byte = asciiLower(byte);
    return lowered;
}

std::string suggestionText(std::string_view word, const std::vector<std::string>& candidates) {
    constexpr std::size_t kLongestWord = 200;
    if (word.size() > kLongestWord) return {};
    std::string suggestion;
    std::size_t least = (word.size() + 1) / 3 + 1;
    for (const std::string& candidate : candidates) {
        if (candidate.size() >= word.size() + least || word.size() >= candidate.size() + least) continue;
        if (const std::size_t distance = editDistance(word, candidate); distance < least) {
            least = distance;
            suggestion = fmt::format(" Did you mean '{}'?", candidate);
        }
    }
    return suggestion;
}

}  // namespace stridescope
