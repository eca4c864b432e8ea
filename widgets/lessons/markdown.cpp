#include "widgets/lessons/markdown.h"

#include <QTextList>
#include <QTextTable>

#include "widgets/lessons/page.h"

namespace stridescope {
namespace {

QString tagged(const QString& tag, const QString& html) {
    return QStringLiteral("<%1>%2</%1>").arg(tag, html);
}

QString inlineHtmlOf(const QTextBlock& block) {
    QString html;
    for (auto part = block.begin(); !part.atEnd(); ++part) {
        const QTextCharFormat format = part.fragment().charFormat();
        QString words = wordsOf(part.fragment()).toHtmlEscaped().replace(QChar::LineSeparator, "<br>");
        if (isCode(block, part.fragment())) words = tagged("code", words);
        if (format.fontWeight() > QFont::Normal) words = tagged("strong", words);
        if (isEmphasised(format)) words = tagged("em", words);
        html += format.fontStrikeOut() ? tagged("s", words) : words;
    }
    return html;
}

QString tableHtmlOf(const QTextTable& table) {
    QString rows;
    for (int row = 0; row < table.rows(); ++row) {
        QString cells;
        for (int column = 0; column < table.columns(); ++column) {
            const QTextBlock block = table.cellAt(row, column).lastCursorPosition().block();
            const Qt::Alignment alignment = block.blockFormat().alignment();
            const char* side = alignment & Qt::AlignRight ? "right" : alignment & Qt::AlignHCenter ? "center" : "left";
            cells += QStringLiteral("<%1 style=\"text-align:%2\">%3</%1>")
                         .arg(row == 0 ? "th" : "td", side, inlineHtmlOf(block));
        }
        rows += tagged("tr", cells);
    }
    return tagged("table", rows);
}

/// Each run of items is a list of its own, indented by its depth.
QString itemHtmlOf(const QTextBlock& block, const QTextList& list) {
    using Marker = QTextBlockFormat::MarkerType;
    const QString tag = list.format().style() == QTextListFormat::ListDecimal ? "ol" : "ul";
    const Marker marker = block.blockFormat().marker();
    const QString box = marker == Marker::NoMarker ? "" : marker == Marker::Checked ? "☑ " : "☐ ";
    const QString opening = QStringLiteral("<%1 start=\"%2\" style=\"padding-left:%3em\">")
                                .arg(tag)
                                .arg(list.itemNumber(block) + 1)
                                .arg(1.6 * list.format().indent());
    return (block.previous().textList() == &list ? QString() : opening) + tagged("li", box + inlineHtmlOf(block)) +
           (block.next().textList() == &list ? QString() : "</" + tag + u'>');
}

QString blockHtmlOf(const QTextBlock& block) {
    if (const QTextList* list = block.textList()) return itemHtmlOf(block, *list);
    if (block.blockFormat().hasProperty(QTextFormat::BlockTrailingHorizontalRulerWidth)) return "<hr>";
    if (block.blockFormat().hasProperty(QTextFormat::BlockQuoteLevel)) return tagged("blockquote", inlineHtmlOf(block));
    if (isCodeBlock(block)) {
        return (isCodeBlock(block.previous()) ? "\n" : "<pre>") + block.text().toHtmlEscaped() +
               (isCodeBlock(block.next()) ? "" : "</pre>");
    }
    return block.text().isEmpty() ? QString() : tagged("p", inlineHtmlOf(block));
}

}  // namespace

std::unique_ptr<QTextDocument> parseMarkdown(const QString& markdown) {
    auto document = std::make_unique<QTextDocument>();
    document->setMarkdown(
        markdown.left(Page::kLongestText),
        QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) | QTextDocument::MarkdownNoHTML);
    return document;
}

bool isCodeBlock(const QTextBlock& block) {
    return block.isValid() &&
           (block.blockFormat().hasProperty(QTextFormat::BlockCodeLanguage) || block.blockFormat().nonBreakableLines());
}

bool isCode(const QTextBlock& block, const QTextFragment& fragment) {
    const QTextCharFormat format = fragment.charFormat();
    return isCodeBlock(block) || format.fontFixedPitch() || format.hasProperty(QTextFormat::FontFamilies);
}

QString wordsOf(const QTextFragment& fragment) {
    return fragment.charFormat().isImageFormat() ? QObject::tr("[image]") : fragment.text();
}

QString htmlOfMarkdown(const QString& markdown) {
    const std::unique_ptr<QTextDocument> document = parseMarkdown(markdown);
    QString html;
    for (auto part = document->rootFrame()->begin(); !part.atEnd(); ++part) {
        const auto* table = qobject_cast<const QTextTable*>(part.currentFrame());
        html += table != nullptr ? tableHtmlOf(*table) : blockHtmlOf(part.currentBlock());
    }
    return html;
}

}  // namespace stridescope
