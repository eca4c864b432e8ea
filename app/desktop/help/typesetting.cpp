#include "app/desktop/help/typesetting.h"

#include <QTextBlock>
#include <QTextTable>
#include <array>

#include "app/desktop/help/manual.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

/// For prose, and then for headings by their level.
constexpr std::array kTypePixels{15, 26, 20, 16};
constexpr int kTablePixels = 14;
constexpr int kCodePixels = 13;
constexpr int kGap = 12;

bool isCode(const QTextBlock& block) {
    return block.isValid() && block.blockFormat().hasProperty(QTextFormat::BlockCodeLanguage);
}

bool isInTable(const QTextBlock& block) {
    return QTextCursor(block).currentTable() != nullptr;
}

void setSpacing(const QTextBlock& block) {
    constexpr int kLeadingPercent = 120;
    QTextBlockFormat format = block.blockFormat();
    const bool isPicture = block.text() == QChar(QChar::ObjectReplacementCharacter);
    int above = block.textList() ? kGap / 2 : kGap;
    if (format.headingLevel() > 0) above = 2 * kGap;
    if (block.position() == 0 || isInTable(block) || (isCode(block) && isCode(block.previous()))) above = 0;
    format.setTopMargin(theme().px(above));
    format.setBottomMargin(0);
    // A long line of code wraps, or the whole page would scroll sideways.
    format.setNonBreakableLines(false);
    if (isCode(block)) {
        format.setBackground(theme().shade);
        format.setTextIndent(theme().px(kGap));
    } else if (!isPicture && !isInTable(block)) {
        format.setLineHeight(kLeadingPercent, QTextBlockFormat::ProportionalHeight);
    }
    QTextCursor(block).setBlockFormat(format);
}

void setType(const QTextBlock& block) {
    const int level = std::min<int>(block.blockFormat().headingLevel(), kTypePixels.size() - 1);
    const int pixels = isInTable(block) ? kTablePixels : kTypePixels[level];
    // A new format may join two fragments, so they are listed first.
    for (auto [start, length, format] : block.textFormats()) {
        const bool isMono = isCode(block) || format.fontFixedPitch() || format.hasProperty(QTextFormat::FontFamilies);
        format.clearProperty(QTextFormat::FontSizeAdjustment);
        format.clearProperty(QTextFormat::FontPointSize);
        format.setFontFamilies({(isMono ? theme().mono : theme().text).family()});
        format.setProperty(QTextFormat::FontPixelSize, theme().px(isMono && level == 0 ? kCodePixels : pixels));
        format.setForeground(format.isAnchor() ? theme().accent : theme().ink);
        if (isMono && !isCode(block)) format.setBackground(theme().shade);
        if (level > 0 && start == 0) {
            format.setAnchor(true);
            format.setAnchorNames({manual::anchorOf(block.text())});
        }
        QTextCursor cursor(block);
        cursor.setPosition(block.position() + start);
        cursor.setPosition(cursor.position() + length, QTextCursor::KeepAnchor);
        cursor.setCharFormat(format);
    }
}

void setRules(QTextTable& table) {
    QTextTableFormat format = table.format();
    format.setBorder(1);
    format.setBorderBrush(theme().grid);
    format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
    format.setBorderCollapse(true);
    format.setCellSpacing(0);
    format.setCellPadding(theme().px(kGap / 2.0));
    format.setTopMargin(theme().px(kGap));
    table.setFormat(format);
    for (int column = 0; column < table.columns(); ++column) {
        QTextTableCell cell = table.cellAt(0, column);
        QTextCharFormat head = cell.format();
        head.setBackground(theme().shade);
        cell.setFormat(head);
    }
}

}  // namespace

void typeset(QTextDocument& document, const QString& markdown) {
    // Or each cell of a table would lay out the whole table again.
    document.setLayoutEnabled(false);
    document.setMarkdown(markdown, QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) |
                                       QTextDocument::MarkdownNoHTML);
    document.setDocumentMargin(theme().px(2 * kGap));
    document.setIndentWidth(theme().px(2 * kGap));
    // Qt keeps the backslash that lets a bar stand in a table's code.
    for (QTextCursor bar = document.find("\\|"); !bar.isNull(); bar = document.find("\\|", bar)) {
        if (bar.currentTable()) bar.insertText("|");
    }
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        setSpacing(block);
        setType(block);
    }
    for (QTextFrame* frame : document.rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) setRules(*table);
    }
    document.setLayoutEnabled(true);
}

}  // namespace stridescope
