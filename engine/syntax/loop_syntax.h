#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/syntax/parser.h"

namespace stridescope {

/// Whether the text starts with `for`.
bool isLoopBlock(std::string_view text);

/// Parses perfectly nested loops around one write. Anything else is refused, with its name and its line in the block.
Status parseLoopBlock(std::string_view text, Statement& statement);

/// Makes the failure for a construct of a block that is not offered. `advice` is a whole sentence, or empty.
Failed notOfferedInLoop(std::string_view block, TextSpan span, std::string_view construct,
                        std::string_view advice = {});

/// Lists the counters of a text's loops, whether or not it parses, in an order that reordering the loops does not
/// change. A counter's position is its colour.
std::vector<std::string> counterNamesOf(std::string_view text);

}  // namespace stridescope
