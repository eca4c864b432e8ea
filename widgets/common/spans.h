#pragma once

#include <QColor>
#include <QRectF>
#include <QString>
#include <memory>
#include <vector>

#include "engine/ops/tensor.h"

class QFont;
class QPainter;
class QTextLayout;

/// Text in several colours. It is always plain text.
namespace stridescope {

struct Span {
    QString text;
    /// If invalid, the painter's pen.
    QColor colour;
    bool isBold = false;
};

using Spans = std::vector<Span>;

Spans operator+(Spans left, const Spans& right);
QString textOf(const Spans& spans);

/// "y[1, 1, 2]", each index in the colour of its axis.
Spans indexSpans(const QString& label, const Coordinate& coordinate, const std::vector<AxisTag>& axes);
/// "(4, 2, 3)", likewise.
Spans tupleSpans(const std::vector<Index>& values, const std::vector<AxisTag>& axes);

/// "shape    (4, 2, 3)": in the fixed font, the values of several line up.
Spans factSpans(const QString& name, const Spans& value);

double widthOf(const Spans& spans, const QFont& font);

/// On one line, centred vertically, in the painter's font. What does not fit ends in an ellipsis.
void drawSpans(QPainter& painter, const QRectF& area, const Spans& spans, Qt::Alignment alignment = Qt::AlignLeft);

/// Wrapped to a width. Lines after the first start `hangingIndent` further in. Its `boundingRect` gives the height.
std::unique_ptr<QTextLayout> wrapSpans(const Spans& spans, const QFont& font, double width, double hangingIndent = 0);

/// Breaks a layout that has its text, font and formats into lines.
void wrapLayout(QTextLayout& layout, double width, double hangingIndent = 0);

}  // namespace stridescope
