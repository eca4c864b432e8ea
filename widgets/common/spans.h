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
    /// An invalid colour stands for the painter's pen.
    QColor colour;
    bool isBold = false;
};

using Spans = std::vector<Span>;

Spans operator+(Spans left, const Spans& right);
QString textOf(const Spans& spans);

/// Formats "y[1, 1, 2]", with each index in the colour of its axis.
Spans indexSpans(const QString& label, const Coordinate& coordinate, const std::vector<AxisTag>& axes);
/// Formats "(4, 2, 3)", with each value in the colour of its axis.
Spans tupleSpans(const std::vector<Index>& values, const std::vector<AxisTag>& axes);

/// Formats "shape    (4, 2, 3)". In the fixed font, the values of several such rows line up.
Spans factSpans(const QString& name, const Spans& value);

double widthOf(const Spans& spans, const QFont& font);

/// Draws one line, centred vertically, in the painter's font. What does not fit ends in an ellipsis.
void drawSpans(QPainter& painter, const QRectF& area, const Spans& spans, Qt::Alignment alignment = Qt::AlignLeft);

/// Wraps the text to a width, and indents the lines into which a row runs on. The result's `boundingRect` gives the
/// height.
std::unique_ptr<QTextLayout> wrapSpans(const Spans& spans, const QFont& font, double width, double hangingIndent = 0);

/// Breaks a layout that has its text, font and formats into lines. It cuts only a word that is longer than a line.
void wrapLayout(QTextLayout& layout, double width, double hangingIndent = 0);

/// Draws the first of these wordings that fits the area, or else the last.
void drawFirstFitting(QPainter& painter, const QRectF& area, const std::vector<Spans>& wordings,
                      Qt::Alignment alignment = Qt::AlignLeft);

}  // namespace stridescope
