#include "widgets/common/spans.h"

#include <QFontMetricsF>
#include <QPainter>
#include <QTextLayout>

#include "widgets/common/theme.h"

namespace stridescope {
namespace {

QFont fontOfSpan(const Span& span, QFont font) {
    if (span.isBold) font.setBold(true);
    return font;
}

Spans numbersByAxis(const std::vector<Index>& values, const std::vector<AxisTag>& axes) {
    Spans spans;
    for (std::size_t axis = 0; axis < values.size(); ++axis) {
        if (axis > 0) spans.push_back({", "});
        spans.push_back({QString::number(values[axis]), axis < axes.size() ? theme().axis(axes[axis].id) : QColor()});
    }
    return spans;
}

/// Moves a break that would cut a word or a number back to the last place between two: before the dot of a method, or
/// beside a sign. Failing that it follows an underscore, and else it stays.
int breakBetweenWords(const QString& text, int first, int end) {
    // Scripts from here on are written without spaces.
    constexpr char16_t kFirstIdeograph = 0x2e80;
    const auto isInWord = [&](int at) {
        const QChar letter = text[at];
        return letter == u'_' || letter == u'.' || (letter.isLetterOrNumber() && letter.unicode() < kFirstIdeograph);
    };
    if (end >= text.size()) return end;
    for (int at = end; at > first; --at) {
        const bool startsMethod = text[at] == u'.' && at + 1 < text.size() && text[at + 1].isLetter();
        if (at == end && (!isInWord(at - 1) || !isInWord(at))) return end;
        if (startsMethod || (!isInWord(at - 1) && isInWord(at))) return at;
    }
    const auto underscore = static_cast<int>(text.lastIndexOf(u'_', end - 1));
    return underscore > first ? underscore + 1 : end;
}

}  // namespace

Spans operator+(Spans left, const Spans& right) {
    left.insert(left.end(), right.begin(), right.end());
    return left;
}

QString textOf(const Spans& spans) {
    QString text;
    for (const Span& span : spans) text += span.text;
    return text;
}

Spans indexSpans(const QString& label, const Coordinate& coordinate, const std::vector<AxisTag>& axes) {
    return Spans{{label + u'['}} + numbersByAxis(coordinate, axes) + Spans{{coordinate.empty() ? "()]" : "]"}};
}

Spans tupleSpans(const std::vector<Index>& values, const std::vector<AxisTag>& axes) {
    return Spans{{"("}} + numbersByAxis(values, axes) + Spans{{values.size() == 1 ? ",)" : ")"}};
}

Spans factSpans(const QString& name, const Spans& value) {
    constexpr int kNameWidth = 9;
    return Spans{{name.leftJustified(kNameWidth), theme().muted}} + value;
}

double widthOf(const Spans& spans, const QFont& font) {
    double width = 0;
    for (const Span& span : spans) width += QFontMetricsF(fontOfSpan(span, font)).horizontalAdvance(span.text);
    return width;
}

void drawSpans(QPainter& painter, const QRectF& area, const Spans& spans, Qt::Alignment alignment) {
    const QFont font = painter.font();
    const QPen pen = painter.pen();
    const QFontMetricsF plain(font);
    const double baseline = area.center().y() + (plain.ascent() - plain.descent()) / 2;
    const double spare = area.width() - widthOf(spans, font);
    double x = area.left();
    if (spare > 0 && alignment.testFlag(Qt::AlignRight)) x += spare;
    if (spare > 0 && alignment.testFlag(Qt::AlignHCenter)) x += spare / 2;
    const double end = spare > -1 ? area.right() + 1 : area.right() - plain.horizontalAdvance(u'…');
    for (const Span& span : spans) {
        painter.setFont(fontOfSpan(span, font));
        painter.setPen(span.colour.isValid() ? QPen(span.colour) : pen);
        const QFontMetricsF metrics(painter.font());
        const double width = metrics.horizontalAdvance(span.text);
        const bool fits = x + width <= end;
        painter.drawText(QPointF(x, baseline),
                         fits ? span.text : metrics.elidedText(span.text + "……", Qt::ElideRight, area.right() - x));
        if (!fits) break;
        x += width;
    }
    painter.setFont(font);
    painter.setPen(pen);
}

std::unique_ptr<QTextLayout> wrapSpans(const Spans& spans, const QFont& font, double width, double hangingIndent) {
    QList<QTextLayout::FormatRange> formats;
    int start = 0;
    for (const Span& span : spans) {
        QTextCharFormat format;
        if (span.colour.isValid()) format.setForeground(span.colour);
        if (span.isBold) format.setFontWeight(QFont::Bold);
        const int length = static_cast<int>(span.text.size());
        if (!format.isEmpty()) formats.push_back({start, length, format});
        start += length;
    }
    auto layout = std::make_unique<QTextLayout>(textOf(spans).replace(u'\n', QChar::LineSeparator), font);
    layout->setFormats(formats);
    wrapLayout(*layout, width, hangingIndent);
    return layout;
}

void wrapLayout(QTextLayout& layout, double width, double hangingIndent) {
    QTextOption option;
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    layout.setTextOption(option);
    layout.setCacheEnabled(true);
    layout.beginLayout();
    QPointF position;
    const QString text = layout.text();
    double indent = 0;
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
        const bool startsRow = line.textStart() == 0 || text[line.textStart() - 1] == QChar::LineSeparator;
        position.setX(startsRow ? 0 : std::min(indent + hangingIndent, width / 2));
        line.setLineWidth(width - position.x());
        const int end = line.textStart() + line.textLength();
        if (const int better = breakBetweenWords(text, line.textStart(), end); better < end)
            line.setLineWidth(line.cursorToX(better) + 0.5);
        line.setPosition(position);
        position.ry() += std::ceil(line.height()) + theme().px(2);
        if (!startsRow || hangingIndent == 0) continue;
        int first = line.textStart();
        while (first < text.size() && text[first] == u' ') ++first;
        indent = line.cursorToX(first);
    }
    layout.endLayout();
}

void drawFirstFitting(QPainter& painter, const QRectF& area, const std::vector<Spans>& wordings,
                      Qt::Alignment alignment) {
    const auto fits = [&](const Spans& wording) { return widthOf(wording, painter.font()) < area.width(); };
    drawSpans(painter, area, *std::find_if(wordings.begin(), wordings.end() - 1, fits), alignment);
}

}  // namespace stridescope
