#include "widgets/worksheet/syntax_colours.h"

#include "engine/functions/functions.h"
#include "engine/syntax/tokens.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

/// Muted, and none of the first three axis colours, which mean something else.
QColor colourOfToken(const Token& token, const Token& next) {
    const Theme& look = theme();
    switch (token.kind) {
        case TokenKind::Name:
            return (next.text == "(" && findFunction(token.text)) || dtypeNamed(token.text) ? look.axis(5) : QColor();
        case TokenKind::Number: return look.axis(6);
        case TokenKind::String: return look.axis(4);
        case TokenKind::Comment: return look.muted;
        case TokenKind::Invalid: return look.failure;
        default: return {};
    }
}

}  // namespace

QList<QTextLayout::FormatRange> syntaxFormats(std::string_view line, const std::vector<std::string>& counters) {
    QList<QTextLayout::FormatRange> formats;
    const std::vector<Token> tokens = tokenize(line);
    int byte = 0;
    int position = 0;
    for (std::size_t k = 0; k + 1 < tokens.size(); ++k) {
        const auto counter = std::ranges::find(counters, tokens[k].text);
        const bool isCounter = counter != counters.end() && (k == 0 || tokens[k - 1].text != ".");
        // In a block, colour is kept for the counters.
        const bool isPlain =
            !counters.empty() && tokens[k].kind != TokenKind::Comment && tokens[k].kind != TokenKind::Invalid;
        const QColor colour = isCounter ? theme().axis(static_cast<int>(counter - counters.begin()))
                              : isPlain ? QColor()
                                        : colourOfToken(tokens[k], tokens[k + 1]);
        if (!colour.isValid()) continue;
        position += static_cast<int>(qText(line.substr(byte, tokens[k].span.first - byte)).size());
        byte = tokens[k].span.first;
        QTextCharFormat format;
        format.setForeground(colour);
        if (isCounter) format.setFontWeight(QFont::Bold);
        formats.push_back({position, static_cast<int>(qText(tokens[k].text).size()), format});
    }
    return formats;
}

QTextLayout::FormatRange rangeOf(std::string_view line, TextSpan span, const QTextCharFormat& format) {
    const auto positionOf = [&](int byte) { return static_cast<int>(qText(line.substr(0, std::max(byte, 0))).size()); };
    return {positionOf(span.first), positionOf(span.end) - positionOf(span.first), format};
}

}  // namespace stridescope
