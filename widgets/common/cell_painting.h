#pragma once

#include <QColor>
#include <QRectF>
#include <QString>

#include "widgets/common/selection.h"

class QPainter;

/// How a cell looks in every grid and strip. Paint all cells first and their outlines after, so that none is covered.
namespace stridescope {

/// Of a character of the fixed font, as a share of its size.
inline constexpr double kMonoAdvance = 0.61;

/// The exact text if it has at most this many characters; else rounded to fit, and "…" if even that is too long.
QString fittedText(const Scalar& value, int characters);

struct CellStyle {
    /// If invalid, the paper and the ink.
    QColor fill;
    QColor ink;
    bool isBold = false;
};

/// Background, border and value. A cell outside its storage is hatched, and one whose value is unknown shows a dot.
void paintCell(QPainter& painter, const QRectF& area, const Cell& cell, const CellStyle& style = {});

/// Only the number, in a smaller font or rounded if it must be. Nothing, if the area is too small to read.
void paintNumber(QPainter& painter, const QRectF& area, const Scalar& value, const QColor& ink, bool isBold = false);

void paintHatching(QPainter& painter, const QRectF& area);

/// The thick frame of the cell that is being read or written.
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
