#pragma once

#include <QRectF>
#include <functional>
#include <optional>

#include "widgets/common/spans.h"

namespace stridescope {

/// Where the cells of a shape lie on screen: the last two axes as rows and columns, the others as facets side by side.
/// One axis wraps like text, into lines that stand apart. Of a shape that does not fit it shows the page that holds one
/// cell, so its cost follows the room and not the shape.
class FacetGrid {
public:
    struct Facet {
        QRectF area;
        /// Its top left cell.
        Coordinate corner;
    };

    /// The position of a page, or a count of pages. Downwards come the rows of the facets in sight, then further
    /// facets.
    struct PageNumber {
        Index down = 0;
        Index across = 0;
    };

    /// What a grid keeps to, even if it has room for more. An invalid size sets no limit.
    struct Limits {
        QSizeF cell;
        bool isOneFacet;
    };

    FacetGrid() = default;
    /// Lays out a shape that is not empty. The room includes a header above each row of facets but the first.
    FacetGrid(Shape shape, const QSizeF& room, double narrowestCell, const Coordinate& focus,
              const Limits& limits = {});

    static double headerHeight();
    /// The narrowest cell in which a sample of the tensor's values can be read.
    static double cellWidthFor(const Tensor& tensor);

    QSizeF size() const { return size_; }
    QRectF area() const { return {origin_, size_}; }
    QSizeF cellSize() const { return cell_; }
    bool hasOneRowOfFacets() const { return down_ == 1; }
    bool showsAll() const;
    /// Whether it has one axis, which takes several lines.
    bool wraps() const { return shape_.size() == 1 && rows_.extent > 1; }
    bool hasLineHeaders() const { return lineGap_ == headerHeight(); }
    void moveTo(const QPointF& topLeft) { origin_ = topLeft; }

    PageNumber pages() const;
    PageNumber page() const;
    /// Returns the focus that shows this page, or the nearest that there is.
    Coordinate focusOf(PageNumber page) const;

    void forEachCell(const std::function<void(const Coordinate&, const QRectF&)>& visit) const;
    std::optional<Coordinate> coordinateAt(const QPointF& point) const;
    /// Returns where a cell lies, or nothing if it is on another page.
    std::optional<QRectF> rectOf(const Coordinate& coordinate) const;

    /// Paints above each facet the slice that it shows: "[1, :, 8:16]". One axis that wraps gets a slice above each
    /// line or, where room is short, says where it wraps.
    void paintHeaders(QPainter& painter, const std::vector<AxisTag>& axes) const;

private:
    /// The part [first, first + count) of `extent`.
    struct Page {
        Index extent = 1;
        Index first = 0;
        Index count = 1;

        void scrollTo(Index focus);
        Index number() const { return ceilDivide(first, count); }
        Index total() const { return ceilDivide(extent, count); }
    };

    Facet facetAt(Index place) const;
    Spans headerOf(const Facet& facet, const std::vector<AxisTag>& axes) const;
    double widestHeader() const;
    void paintLineHeaders(QPainter& painter, const std::vector<AxisTag>& axes) const;

    Shape shape_;
    Shape leading_;
    Page facets_{0, 0, 0};
    Page rows_;
    Page columns_;
    Index across_ = 1;
    Index down_ = 1;
    double roomWidth_ = 0;
    double lineGap_ = 0;
    QSizeF cell_;
    QSizeF pitch_;
    QSizeF size_;
    QPointF origin_;
};

}  // namespace stridescope
