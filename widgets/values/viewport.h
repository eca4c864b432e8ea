#pragma once

#include <QRectF>
#include <optional>

#include "engine/pictures/picture.h"
#include "engine/pictures/slicing.h"

namespace stridescope {

/// A position along an axis, as a cell and a fraction of one. A double alone is too coarse for a long axis.
struct AxisPoint {
    Index cell = 0;
    /// From 0 up to 1.
    double fraction = 0;

    /// The position `cells` further on, clamped between 0 and `limit`.
    AxisPoint movedBy(double cells, Index limit) const;

    auto operator<=>(const AxisPoint&) const = default;
};

/// The part of a plane that is on screen. Canvases of one size and slicing show the same cells for the same viewport.
struct Viewport {
    /// The height of a cell in pixels. If empty, everything is fitted into the canvas.
    std::optional<double> zoom;
    AxisPoint top;
    AxisPoint left;
    /// The characters that a cell makes room for, once it is large enough for a number.
    int digits = 5;

    bool operator==(const Viewport&) const = default;
};

/// Converts between cells and pixels from the panel's edge, along one axis.
struct AxisRuler {
    Index extent = 1;
    double cellPixels = 1;
    double length = 1;
    AxisPoint start;

    double pixelOf(Index cell) const { return (static_cast<double>(cell - start.cell) - start.fraction) * cellPixels; }
    /// The cell under a pixel, clamped to the axis.
    Index cellAt(double pixel) const { return start.movedBy(pixel / cellPixels, extent - 1).cell; }
    /// The visible cells. The step is the smallest power of two of cells that covers a whole device pixel.
    PixelRun inSight(double pixelRatio = 1) const;
    bool showsAll() const { return extent * cellPixels <= length + 0.5; }
    AxisPoint lastStart() const;
    /// The scroll position that shows a cell: unchanged if it is visible, the nearest if it is close, else centred.
    AxisPoint startShowing(Index cell) const;
};

/// What a canvas makes room for around its panels.
struct PanelStyle {
    /// For little room: there is no caption, and several facets have no ticks.
    bool isCompact = false;
    /// Whether each facet states its own colour range below its title.
    bool showsRanges = false;
};

/// The geometry of a canvas. Each facet has a panel, and all panels show the same rows and columns.
class PanelGrid {
public:
    PanelGrid() = default;
    /// The slicing's shape must not be empty.
    PanelGrid(const QSizeF& size, const Slicing& slicing, const Viewport& viewport, PanelStyle style = {});
    /// The same canvas under another viewport.
    PanelGrid with(const Viewport& viewport) const { return {size_, slicing_, viewport, style_}; }

    /// The given viewport, clamped to valid zooms and scroll positions.
    const Viewport& viewport() const { return viewport_; }
    const AxisRuler& rows() const { return rows_; }
    const AxisRuler& columns() const { return columns_; }
    Index facets() const { return facets_; }
    Index across() const { return across_; }
    /// The position of a panel in its row.
    Index columnOf(Index facet) const { return facet % group_ % across_; }
    const PanelStyle& style() const { return style_; }
    double gap() const { return gap_; }
    bool showsNumbers() const;
    /// The heights of the title and the tick labels above each panel; 0 if they are left out.
    double titleHeight() const { return titleHeight_; }
    double tickHeight() const { return tickHeight_; }
    /// The part of the title's height that the facet's colour range takes.
    double rangeHeight() const { return rangeHeight_; }
    bool hasRowTicks() const { return hasRowTicks_; }

    QRectF panel(Index facet) const;
    /// All panels together.
    QRectF bounds() const;
    /// The rectangles of cells, clipped a little beyond the panel. With numbers, each channel has its own part of a
    /// cell.
    QRectF areaRect(Index facet, const PictureArea& area) const;
    QRectF cellRect(const PicturePlace& place) const;
    /// The track of a scroll bar. Empty if everything fits in that direction.
    QRectF scrollTrack(Qt::Orientation orientation) const;

    std::optional<PicturePlace> placeAt(const QPointF& point) const;
    PicturePlace nearestPlace(const QPointF& point, Index facet) const;

    /// The viewport after a zoom that keeps the point `anchor` in place.
    Viewport zoomedBy(double factor, const QPointF& anchor) const;
    Viewport pannedBy(const QPointF& pixels) const;
    /// The least zoom at which numbers show.
    double zoomForNumbers() const;
    double zoom() const { return viewport_.zoom.value_or(fitZoom_); }

private:
    void arrange();
    void wrapFacets();
    Index panelRows() const { return facets_ / group_ * ceilDivide(group_, across_); }
    /// The room for one panel.
    QSizeF panelRoom() const;
    QSizeF fittedCell(const QSizeF& room) const;
    QSizeF cellAtZoom(double zoom, const QSizeF& room) const;
    QSizeF widenedIfThin(const QSizeF& cell, const QSizeF& room) const;
    QSizeF smallestNumberCell() const;
    double aspect() const;

    QSizeF size_;
    Slicing slicing_;
    Viewport viewport_;
    PanelStyle style_;
    AxisRuler rows_;
    AxisRuler columns_;
    Index facets_ = 0;
    Index channels_ = 1;
    Index across_ = 1;
    /// A new row of panels begins after each so many facets, whether or not the last one is full.
    Index group_ = 1;
    double fitZoom_ = 1;
    double leftMargin_ = 0;
    double gap_ = 0;
    double titleHeight_ = 0;
    double tickHeight_ = 0;
    double rangeHeight_ = 0;
    bool hasRowTicks_ = false;
    QPointF origin_;
};

}  // namespace stridescope
