#include "widgets/lessons/page_text.h"

#include <QAbstractTextDocumentLayout>
#include <QMimeData>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextDocumentFragment>

#include "widgets/common/theme.h"
#include "widgets/lessons/markdown.h"
#include "widgets/lessons/page.h"

namespace stridescope {
namespace {

constexpr int kProsePixels = 15;
constexpr int kProseCodePixels = 14;
constexpr int kParagraphGap = 9;
/// Unicode's word joiner: no line breaks at it.
constexpr QChar kJoiner(0x2060);

QTextCharFormat proseFormat(double pixels, bool isCode = false, bool isBold = false) {
    QTextCharFormat format;
    format.setFontFamilies({(isCode ? theme().mono : theme().text).family()});
    format.setProperty(QTextFormat::FontPixelSize, qRound(pixels));
    format.setFontWeight(isBold ? QFont::Bold : QFont::Normal);
    format.setForeground(theme().ink);
    return format;
}

/// Keeps a line from breaking within short code, a tuple, an index, a short sum, or between a number and its unit.
QString unbroken(QString text, bool isCode = false) {
    static const QRegularExpression kInProse(QStringLiteral(
        "[[(][-−\\d:, ]{1,18}[])]|(?<![\\d·] . )\\b[\\d·]+( [+−=×] [\\d·]+){1,3}(?! [+−=×])|\\d [µnm]?[sB]\\b"));
    constexpr qsizetype kLongestUnbroken = 24;
    if (isCode)
        return text.size() > kLongestUnbroken
                   ? text
                   : text.replace(u' ', QChar::Nbsp).replace("!=", QString(u'!') + kJoiner + u'=');
    for (const QRegularExpressionMatch& match : kInProse.globalMatch(QString(text)))
        text.replace(match.capturedStart(), match.capturedLength(), match.captured().replace(u' ', QChar::Nbsp));
    return text;
}

/// Builds each fragment's format anew from its emphasis alone, so that no image and no link is left in it.
void keepOnlyText(QTextDocument& document, double zoom) {
    struct Run {
        int position = 0;
        int length = 0;
        QTextCharFormat format;
        QString text;
    };
    std::vector<Run> runs;
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        QTextBlockFormat shape = block.blockFormat();
        const bool isListing = isCodeBlock(block);
        const bool followsCode = isListing && block.previous().blockFormat().background() == theme().shade;
        shape.setNonBreakableLines(false);
        shape.setTopMargin(
            followsCode ? 0 : qRound(zoom * (block.textList() != nullptr ? kParagraphGap / 2 : kParagraphGap)));
        shape.setBottomMargin(0);
        if (isListing) shape.setBackground(theme().shade);
        QTextCursor cursor(block);
        cursor.setBlockFormat(shape);
        cursor.setBlockCharFormat(proseFormat(zoom * kProsePixels));
        for (auto part = block.begin(); !part.atEnd(); ++part) {
            const QTextCharFormat given = part.fragment().charFormat();
            const bool isMono = isListing || isCode(block, part.fragment());
            QTextCharFormat format = proseFormat(zoom * (isMono ? kProseCodePixels : kProsePixels), isMono,
                                                 given.fontWeight() > QFont::Normal);
            format.setFontItalic(isEmphasised(given));
            format.setFontStrikeOut(given.fontStrikeOut());
            if (isMono && !isListing) format.setForeground(theme().accent);
            const QString text = wordsOf(part.fragment());
            runs.push_back({part.fragment().position(), part.fragment().length(), format,
                            isListing ? text : unbroken(text, isMono)});
        }
    }
    // From the end, so that the positions still to come hold.
    std::for_each(runs.rbegin(), runs.rend(), [&](const Run& run) {
        QTextCursor cursor(&document);
        cursor.setPosition(run.position);
        cursor.setPosition(run.position + run.length, QTextCursor::KeepAnchor);
        cursor.setCharFormat(run.format);
        if (cursor.selectedText() != run.text) cursor.insertText(run.text, run.format);
    });
}

}  // namespace

PageText::PageText(QWidget* parent) : QTextEdit(parent) {
    setReadOnly(true);
    setTextInteractionFlags(Qt::TextSelectableByMouse);
    setFocusPolicy(Qt::NoFocus);
    setFrameShape(QFrame::NoFrame);
    viewport()->setAutoFillBackground(false);
    document()->setDocumentMargin(0);
    followTheme(this, [this] { rewrite(); });
}

void PageText::setContent(std::function<void()> write) {
    write_ = std::move(write);
    rewrite();
}

double PageText::fittingZoom() const {
    // In this room a page of usual length fits at the smallest type.
    constexpr QSizeF kRoom(310, 490);
    return std::max(theme().scale, std::min({width() / kRoom.width(), height() / kRoom.height(), 2.0}));
}

void PageText::rewrite() {
    zoom_ = fittingZoom();
    callout_.reset();
    clear();
    document()->setIndentWidth(qRound(zoom_ * 21));
    if (write_) write_();
    moveCursor(QTextCursor::Start);
    showCallout();
}

QTextCursor PageText::newBlock(QTextBlockFormat format, int spaceAbove) {
    QTextCursor cursor(document());
    cursor.movePosition(QTextCursor::End);
    format.setTopMargin(qRound(zoom_ * spaceAbove));
    cursor.block().text().isEmpty() ? cursor.setBlockFormat(format) : cursor.insertBlock(format, {});
    return cursor;
}

void PageText::addHeading(const QString& text) {
    constexpr int kHeadingPixels = 20;
    newBlock({}, 0).insertText(text.left(Page::kLongestText), proseFormat(zoom_ * kHeadingPixels, false, true));
}

void PageText::addMarkdown(const QString& markdown, const QString& label, bool isNews) {
    if (markdown.trimmed().isEmpty()) return;
    const std::unique_ptr<QTextDocument> parsed = parseMarkdown(markdown);
    keepOnlyText(*parsed, zoom_);
    QTextCursor cursor = newBlock({}, kParagraphGap);
    if (isNews) callout_ = cursor.position();
    if (!label.isEmpty()) cursor.insertText(label + ": ", proseFormat(zoom_ * kProsePixels, false, true));
    cursor.insertFragment(QTextDocumentFragment(parsed.get()));
}

void PageText::addEntry(const QString& title, const QString& remark, const QColor& colour) {
    QTextCursor cursor = newBlock({}, kParagraphGap);
    cursor.insertText(title.left(Page::kLongestText) + QChar::LineSeparator, proseFormat(zoom_ * kProsePixels));
    QTextCharFormat format = proseFormat(zoom_ * kProseCodePixels);
    format.setForeground(colour);
    cursor.insertText(remark, format);
}

void PageText::addCode(const QStringList& lines) {
    constexpr int kPixels = 12;
    for (qsizetype k = 0; k < lines.size(); ++k) {
        QTextBlockFormat format;
        format.setBackground(k + 1 == lines.size() ? theme().tint(theme().accent) : theme().shade);
        newBlock(format, k == 0 ? kParagraphGap : 0)
            .insertText(lines[k].trimmed().replace(u'\n', QChar::LineSeparator), proseFormat(zoom_ * kPixels, true));
    }
}

void PageText::addCallout(const QString& question, const QString& lead, const QString& text, const QColor& colour) {
    QTextFrameFormat box;
    box.setBackground(theme().tint(colour, 0.14));
    box.setPadding(qRound(zoom_ * 8));
    box.setTopMargin(qRound(zoom_ * kParagraphGap));
    box.setBottomMargin(qRound(zoom_ * kParagraphGap));
    QTextCursor cursor(document());
    cursor.movePosition(QTextCursor::End);
    cursor.insertFrame(box);
    callout_ = cursor.position();
    QTextCharFormat strong = proseFormat(zoom_ * kProsePixels, false, true);
    strong.setForeground(colour);
    QTextCharFormat quiet = proseFormat(zoom_ * kProseCodePixels);
    quiet.setForeground(theme().muted);
    if (!question.isEmpty()) cursor.insertText(unbroken(question.left(Page::kLongestText)) + u'\n', quiet);
    cursor.insertText(unbroken(lead), strong);
    cursor.insertText(u' ' + unbroken(text.left(Page::kLongestText)), proseFormat(zoom_ * kProsePixels));
}

void PageText::showCallout() {
    if (!callout_) return;
    const QRectF area = document()->documentLayout()->blockBoundingRect(document()->findBlock(*callout_));
    verticalScrollBar()->setValue(qRound(area.top()) - qRound(zoom_ * (2 * kParagraphGap)));
}

QMimeData* PageText::createMimeDataFromSelection() const {
    auto* copied = new QMimeData;
    copied->setText(textCursor().selection().toPlainText().remove(kJoiner));
    return copied;
}

void PageText::resizeEvent(QResizeEvent* event) {
    QTextEdit::resizeEvent(event);
    zoom_ == fittingZoom() ? showCallout() : rewrite();
}

}  // namespace stridescope
