#pragma once

#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "engine/core/index.h"

namespace stridescope {

/// Parses a list of whole numbers as people type it: "2,3", "(2, -1)", "[2 3]". The error is the word that is no
/// number.
tl::expected<std::vector<Index>, std::string_view> integersIn(std::string_view text,
                                                              std::string_view separators = " \t,()[]");

/// Lists the divisors of a number in order: those up to `largestTried`, and their partners.
std::vector<Index> divisorsOf(Index number, Index largestTried = kLargestIndex);

}  // namespace stridescope
