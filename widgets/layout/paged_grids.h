#pragma once

#include "widgets/common/cell_widget.h"
#include "widgets/common/facet_grid.h"

/// Scrolls a grid that does not fit page by page, with the mouse wheel or with bars along its right and lower edge.
namespace stridescope {

/// The thickness of a bar.
double pageBarRoom();
void paintPageBars(QPainter& painter, const FacetGrid& grid);

/// A cell of the page that a drag scrolls to. Empty unless the drag began on a bar.
std::optional<Coordinate> focusDraggedTo(const FacetGrid& grid, const QPointF& from, const QPointF& to);
/// A cell of the page that lies so many pages from the visible one.
Coordinate focusScrolledBy(const FacetGrid& grid, FacetGrid::PageNumber pages);

/// Base of the widgets that show such grids. It hovers and picks their cells, and drags their bars.
class PagedGrids : public CellWidget {
protected:
    PagedGrids(Selection& selection, const QString& name);

    virtual std::optional<CellRef> cellAt(const QPointF& point) const = 0;
    /// Scrolls for a drag, and returns whether it began on a bar.
    virtual bool dragPageBar(const QPointF& from, const QPointF& to) = 0;
    /// The pages to scroll: one for each notch, and sideways with Shift. A touchpad's small deltas add up.
    FacetGrid::PageNumber pagesOf(const QWheelEvent& event);

    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    QPointF pressedAt_;
    QPoint wheelRest_;
};

}  // namespace stridescope
