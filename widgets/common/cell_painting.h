#pragma once

#include <QColor>
#include <QRectF>
#include <QString>

#include "widgets/common/selection.h"

class QPainter;

/// How a cell looks in every grid and strip. Paint all cells first and their outlines after, so that none is covered.
namespace stridescope {

/// The width of a character of the fixed font, as a share of the font's size.
inline constexpr double kMonoAdvance = 0.61;

/// Formats a value in at most this many characters: exactly if it fits, else rounded, and as "…" if even that fails.
QString fittedText(const Scalar& value, int characters);

struct CellStyle {
    /// Invalid colours stand for the theme's paper and ink.
    QColor fill;
    QColor ink;
    bool isBold = false;
    /// Whether its value is left out, since nothing has written it yet.
    bool isBlank = false;
};

/// Paints a cell's background, border and value. One that is out of bounds is hatched, and an unknown value is a dot.
void paintCell(QPainter& painter, const QRectF& area, const Cell& cell, const CellStyle& style = {});

/// Paints just the number, smaller or rounded if it must be. It paints nothing in an area too small to read.
void paintNumber(QPainter& painter, const QRectF& area, const Scalar& value, const QColor& ink, bool isBold = false);

void paintHatching(QPainter& painter, const QRectF& area);

/// Paints the thick frame of the cell that is being read or written.
void paintOutline(QPainter& painter, const QRectF& area, const QColor& colour);
void paintHoverOutline(QPainter& painter, const QRectF& area);
void paintPickOutline(QPainter& painter, const QRectF& area);

/// The hovered and the picked address in one tensor's storage. Make it once for each paint.
struct LitCells {
    std::optional<Index> hovered;
    std::optional<Index> picked;

    LitCells(const Selection& selection, const Tensor& tensor);

    bool has(Index address) const { return address == hovered || address == picked; }
    /// Outlines the cell if it is one of the two.
    void paint(QPainter& painter, const QRectF& area, Index address) const;
};

}  // namespace stridescope
