#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stridescope {

/// Splits text into worksheet lines, at any line ending, and drops a byte order mark. A statement that runs on inside
/// brackets or after a backslash becomes one line, and statements with ";" between them become a line each. A block or
/// a docstring becomes one line that keeps its line breaks. Prompts are dropped, and the output after one becomes a
/// comment.
std::vector<std::string> splitIntoLines(std::string_view text);

}  // namespace stridescope
