#pragma once

#include <QRect>
#include <algorithm>
#include <optional>

#include "engine/core/shape.h"

namespace stridescope {

/// Where the squares of a whole tensor lie on screen. A square is a cell or, if cells would be too small, a block of
/// them. The last two axes are rows and columns, and the others facets; a long vector wraps like text.
class SquareGrid {
public:
    /// Fits a shape that is not empty into a room, in blocks no finer than `block`. No square is larger than `largest`.
    SquareGrid(Shape shape, Shape block, const QSize& room, int largest);

    const Shape& block() const { return block_; }
    Index count() const { return count_; }
    /// The squares in a row of one facet.
    Index columns() const { return columns_; }
    /// The shorter side of a square.
    int side() const { return std::min(square_.width(), square_.height()); }
    QRect area() const;
    void moveTo(const QPoint& topLeft) { origin_ = topLeft; }

    /// Squares are numbered in row-major order.
    QRect rectOf(Index square) const;
    std::optional<Index> squareAt(const QPoint& point) const;
    Index squareOf(const Coordinate& cell) const;
    Coordinate firstCellOf(Index square) const;
    /// The square that touches this one, one step across or down, in the same facet.
    std::optional<Index> neighbourOf(Index square, int across, int down) const;

private:
    /// Chooses the arrangement with the largest squares, and returns their side.
    int arrange(const QSize& room, int largest);
    QSize largestSquare(const QSize& room) const;
    Index facetRows() const { return ceilDivide(ceilDivide(count_, rows_ * columns_), across_); }

    Shape shape_;
    Shape block_;
    Shape counts_;
    Index count_ = 1;
    /// Of one facet.
    Index rows_ = 1;
    Index columns_ = 1;
    /// The facets in one row.
    Index across_ = 1;
    int gap_;
    QSize square_;
    QPoint origin_;
};

}  // namespace stridescope
