#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "engine/core/limits.h"
#include "engine/syntax/effects.h"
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
    /// The three quotes of a string that it leaves open.
    std::string_view openQuotes;
    int indent = 0;

    explicit PhysicalLine(std::string_view whole) : text(whole), code(whole) {
        // It fails whatever it holds.
        if (std::ssize(whole) > limits::kLineBytes) return;
        Token token = tokenAt(whole, 0);
        const int first = indent = token.span.first;
        int end = first;
        int endBefore = first;
        for (; token.kind != TokenKind::End && token.kind != TokenKind::Comment; token = tokenAt(whole, end)) {
            endBefore = std::exchange(end, token.span.end);
            endsInBackslash = token.text == "\\";
            bracketsOpened += bracketsOpenedBy(token);
            if (token.kind == TokenKind::Invalid && isTripleQuoted(token))
                openQuotes = token.text.substr(token.text.find_first_of("\"'"), 3);
        }
        code = whole.substr(first, (endsInBackslash ? endBefore : end) - first);
    }
};

/// Returns the lines of a text without their prompts. What an interpreter printed after a prompt becomes a comment.
std::vector<std::string> unpromptedLinesOf(std::string_view text) {
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    std::vector<std::string> lines;
    for (bool followsPrompt = false; !text.empty();) {
        const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
        const std::string_view line = text.substr(0, end);
        const std::string_view code = line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
        if (code.starts_with(">>>") || (followsPrompt && (code == "..." || code.starts_with("... ")))) {
            lines.emplace_back(code.substr(code.substr(3).starts_with(' ') ? 4 : 3));
            followsPrompt = true;
        } else {
            followsPrompt &= !code.empty() && !code.starts_with(R"(""")");
            lines.push_back((followsPrompt && !code.starts_with('#') ? "# " : "") + std::string(line));
        }
        text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
    }
    return lines;
}

bool opensBlock(const PhysicalLine& line) {
    static constexpr std::array kHeads{"for", "while", "if", "def", "class", "with", "try", "@"};
    return std::ranges::count(kHeads, tokenAt(line.code, 0).text) > 0 && !isIdleBlock(line.code);
}

/// Returns the last line of the block or the string that starts at this one. For any other line, that is itself.
std::size_t lastLineOf(const std::vector<PhysicalLine>& lines, std::size_t first) {
    static constexpr std::array kSequels{"else", "elif", "except", "finally", ")"};
    const PhysicalLine& head = lines[first];
    const bool isBlock = opensBlock(head);
    std::string_view quotes = head.openQuotes;
    std::size_t last = first;
    for (std::size_t k = first + 1; k < lines.size() && (isBlock || !quotes.empty()); ++k) {
        const PhysicalLine& line = lines[k];
        if (!quotes.empty()) {
            if (line.text.find(quotes) != std::string_view::npos) quotes = {};
        } else if (line.code.empty()) {
            continue;
        } else if (line.indent > head.indent || lines[last].code.starts_with('@') ||
                   (line.indent == head.indent && std::ranges::count(kSequels, tokenAt(line.code, 0).text) > 0)) {
            quotes = line.openQuotes;
        } else {
            break;
        }
        last = k;
    }
    return last;
}

/// Appends the statements of a line one by one.
void appendStatements(std::string_view line, std::vector<std::string>& lines) {
    std::size_t start = 0;
    int depth = 0;
    const bool mayHaveSeveral = line.find(';') != std::string_view::npos && std::ssize(line) <= limits::kLineBytes;
    for (Token token = tokenAt(line, 0); mayHaveSeveral && token.kind != TokenKind::End;) {
        const Token next = tokenAt(line, token.span.end);
        depth += bracketsOpenedBy(token);
        if (token.text == ";" && depth == 0 && next.kind != TokenKind::End && next.kind != TokenKind::Comment) {
            lines.emplace_back(line.substr(start, token.span.first - start));
            start = next.span.first;
        }
        token = next;
    }
    lines.emplace_back(line.substr(start));
}

}  // namespace

// A bracket that never closes joins nothing, so that such a line fails alone. Going backwards finds out in linear time:
// `closes[k]` is the most brackets that the lines from k on close at any point.
std::vector<std::string> splitIntoLines(std::string_view text) {
    const std::vector<std::string> unprompted = unpromptedLinesOf(text);
    const std::vector<PhysicalLine> physical(unprompted.begin(), unprompted.end());
    std::vector<int> closes(physical.size() + 1);
    for (std::size_t k = physical.size(); k-- > 0;) closes[k] = std::max(0, closes[k + 1] - physical[k].bracketsOpened);

    std::vector<std::string> lines;
    for (std::size_t k = 0; k < physical.size(); ++k) {
        if (const std::size_t last = lastLineOf(physical, k); last > k || opensBlock(physical[k])) {
            lines.push_back(fmt::format("{}", fmt::join(std::span(unprompted).subspan(k, last + 1 - k), "\n")));
            k = last;
            continue;
        }
        int open = physical[k].bracketsOpened;
        const auto runsOn = [&] {
            return k + 1 < physical.size() && (physical[k].endsInBackslash || (open > 0 && open <= closes[k + 1]));
        };
        std::string line(runsOn() ? physical[k].code : physical[k].text);
        while (runsOn()) {
            open += physical[++k].bracketsOpened;
            if (!physical[k].code.empty()) line.append(" ").append(physical[k].code);
        }
        appendStatements(line, lines);
    }
    return lines;
}

}  // namespace stridescope
