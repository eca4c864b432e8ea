#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stridescope {

/// Splits text into worksheet lines, at any line ending, and drops a byte order mark. A statement that runs on inside
/// brackets or after a backslash becomes one line.
std::vector<std::string> splitIntoLines(std::string_view text);

}  // namespace stridescope
