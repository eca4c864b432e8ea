#include "engine/core/integers.h"

#include <algorithm>
#include <charconv>

namespace stridescope {

tl::expected<std::vector<Index>, std::string_view> integersIn(std::string_view text, std::string_view separators) {
    std::vector<Index> integers;
    for (std::size_t first = 0; (first = text.find_first_not_of(separators, first)) != std::string_view::npos;) {
        const std::string_view word = text.substr(first, text.find_first_of(separators, first) - first);
        const auto [end, error] = std::from_chars(word.begin(), word.end(), integers.emplace_back());
        if (error != std::errc() || end != word.end()) return tl::unexpected(word);
        first += word.size();
    }
    return integers;
}

std::vector<Index> divisorsOf(Index number, Index largestTried) {
    std::vector<Index> divisors;
    for (Index divisor = 1; divisor <= std::min(largestTried, number / divisor); ++divisor) {
        if (number % divisor != 0) continue;
        divisors.push_back(divisor);
        if (divisor != number / divisor) divisors.push_back(number / divisor);
    }
    std::ranges::sort(divisors);
    return divisors;
}

}  // namespace stridescope
