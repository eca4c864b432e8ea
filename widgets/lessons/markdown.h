#pragma once

#include <QTextBlock>
#include <QTextDocument>
#include <memory>

/// A page's Markdown, in which HTML is plain text.
namespace stridescope {

/// The document is never laid out, so it loads nothing.
std::unique_ptr<QTextDocument> parseMarkdown(const QString& markdown);
bool isCodeBlock(const QTextBlock& block);
bool isCode(const QTextBlock& block, const QTextFragment& fragment);
/// Qt reads `_words_` as underlined.
inline bool isEmphasised(const QTextCharFormat& format) {
    return format.fontItalic() || (format.fontUnderline() && !format.isAnchor());
}
/// The text of a fragment, or a word in place of an image.
QString wordsOf(const QTextFragment& fragment);

/// Translates it into paragraphs, lists, tables, emphasis and code. A link keeps only its words.
QString htmlOfMarkdown(const QString& markdown);

}  // namespace stridescope
