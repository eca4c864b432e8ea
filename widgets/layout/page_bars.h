#pragma once

#include "widgets/common/facet_grid.h"

class QWheelEvent;

/// Scrolling through the pages of a grid that does not fit, by the wheel and by bars along its right and lower edge.
namespace stridescope {

/// What the bars take beside the grid.
double pageBarRoom();
void paintPageBars(QPainter& painter, const FacetGrid& grid);

/// The focus that a drag asks for. Empty unless it began on a bar.
std::optional<Coordinate> focusDraggedTo(const FacetGrid& grid, const QPointF& from, const QPointF& to);
Coordinate focusTurnedBy(const FacetGrid& grid, FacetGrid::PageNumber pages);

/// Adds up the small turns of a touchpad.
class PageWheel {
public:
    /// A page for each notch, and sideways with Shift.
    FacetGrid::PageNumber pagesOf(const QWheelEvent& event);

private:
    QPoint rest_;
};

}  // namespace stridescope
