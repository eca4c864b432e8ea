#include <algorithm>
#include <utility>

#include "engine/core/limits.h"
#include "engine/syntax/line_splitting.h"
#include "engine/syntax/tokens.h"

namespace stridescope {
namespace {

/// One line of a text, and what it does to the statement that it is part of.
struct PhysicalLine {
    std::string_view text;
    /// Without its comment, its closing backslash and the space around.
    std::string_view code;
    int bracketsOpened = 0;
    bool endsInBackslash = false;

    explicit PhysicalLine(std::string_view whole) : text(whole), code(whole) {
        // It fails whatever it holds.
        if (std::ssize(whole) > limits::kLineBytes) return;
        Token token = tokenAt(whole, 0);
        const int first = token.span.first;
        int end = first;
        int endBefore = first;
        for (; token.kind != TokenKind::End && token.kind != TokenKind::Comment; token = tokenAt(whole, end)) {
            endBefore = std::exchange(end, token.span.end);
            endsInBackslash = token.text == "\\";
            if (token.text == "(" || token.text == "[") ++bracketsOpened;
            if (token.text == ")" || token.text == "]") --bracketsOpened;
        }
        code = whole.substr(first, (endsInBackslash ? endBefore : end) - first);
    }
};

std::vector<PhysicalLine> physicalLinesOf(std::string_view text) {
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    std::vector<PhysicalLine> lines;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
        lines.emplace_back(text.substr(0, end));
        text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
    }
    return lines;
}

}  // namespace

// A bracket that never closes joins nothing, so that such a line fails alone. Going backwards finds out in linear time:
// `closes[k]` is the most brackets that the lines from k on close at any point.
std::vector<std::string> splitIntoLines(std::string_view text) {
    const std::vector<PhysicalLine> physical = physicalLinesOf(text);
    std::vector<int> closes(physical.size() + 1);
    for (std::size_t k = physical.size(); k-- > 0;) closes[k] = std::max(0, closes[k + 1] - physical[k].bracketsOpened);

    std::vector<std::string> lines;
    for (std::size_t k = 0; k < physical.size(); ++k) {
        int open = physical[k].bracketsOpened;
        const auto runsOn = [&] {
            return k + 1 < physical.size() && (physical[k].endsInBackslash || (open > 0 && open <= closes[k + 1]));
        };
        std::string& line = lines.emplace_back(runsOn() ? physical[k].code : physical[k].text);
        while (runsOn()) {
            open += physical[++k].bracketsOpened;
            if (!physical[k].code.empty()) line.append(" ").append(physical[k].code);
        }
    }
    return lines;
}

}  // namespace stridescope
