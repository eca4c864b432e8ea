#include "widgets/layout/paged_grids.h"

#include <QPainter>
#include <QWheelEvent>

#include "widgets/common/scroll_painting.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

QRectF pageTrackOf(const FacetGrid& grid, Qt::Orientation orientation) {
    const QRectF area = grid.area();
    return orientation == Qt::Vertical ? QRectF(area.topRight(), QSizeF(pageBarRoom(), area.height()))
                                       : QRectF(area.bottomLeft(), QSizeF(area.width(), pageBarRoom()));
}

Index& along(FacetGrid::PageNumber& page, Qt::Orientation orientation) {
    return orientation == Qt::Vertical ? page.down : page.across;
}

}  // namespace

double pageBarRoom() {
    return theme().px(9);
}

void paintPageBars(QPainter& painter, const FacetGrid& grid) {
    FacetGrid::PageNumber pages = grid.pages();
    FacetGrid::PageNumber page = grid.page();
    for (const Qt::Orientation orientation : {Qt::Vertical, Qt::Horizontal}) {
        const auto count = static_cast<double>(along(pages, orientation));
        if (count < 2) continue;
        const bool isVertical = orientation == Qt::Vertical;
        const double inset = theme().px(4);
        const QRectF track =
            pageTrackOf(grid, orientation).adjusted(isVertical ? inset : 0, isVertical ? 0 : inset, 0, 0);
        paintScrollTrack(painter, track, orientation, 1 / count,
                         static_cast<double>(along(page, orientation)) / (count - 1));
    }
}

std::optional<Coordinate> focusDraggedTo(const FacetGrid& grid, const QPointF& from, const QPointF& to) {
    FacetGrid::PageNumber pages = grid.pages();
    for (const Qt::Orientation orientation : {Qt::Vertical, Qt::Horizontal}) {
        const QRectF track = pageTrackOf(grid, orientation);
        if (along(pages, orientation) < 2 || !track.contains(from)) continue;
        const QPointF within = to - track.topLeft();
        const double share = orientation == Qt::Vertical ? within.y() / track.height() : within.x() / track.width();
        FacetGrid::PageNumber page = grid.page();
        along(page, orientation) =
            static_cast<Index>(std::clamp(share, 0.0, 1.0) * static_cast<long double>(along(pages, orientation)));
        return grid.focusOf(page);
    }
    return std::nullopt;
}

Coordinate focusScrolledBy(const FacetGrid& grid, FacetGrid::PageNumber pages) {
    // A grid that is only too wide scrolls sideways without Shift.
    if (grid.pages().down == 1) pages.across += pages.down;
    return grid.focusOf({grid.page().down + pages.down, grid.page().across + pages.across});
}

PagedGrids::PagedGrids(Selection& selection, const QString& name) : CellWidget(selection, name) {
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void PagedGrids::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons().testFlag(Qt::LeftButton) && dragPageBar(pressedAt_, event->position())) return;
    selection().hover(cellAt(event->position()));
}

void PagedGrids::mousePressEvent(QMouseEvent* event) {
    pressedAt_ = event->position();
    if (event->button() == Qt::LeftButton && !dragPageBar(pressedAt_, pressedAt_)) selection().pick(cellAt(pressedAt_));
}

FacetGrid::PageNumber PagedGrids::pagesOf(const QWheelEvent& event) {
    constexpr int kNotch = QWheelEvent::DefaultDeltasPerStep;
    wheelRest_ -= event.modifiers().testFlag(Qt::ShiftModifier) ? event.angleDelta().transposed() : event.angleDelta();
    const FacetGrid::PageNumber pages{wheelRest_.y() / kNotch, wheelRest_.x() / kNotch};
    wheelRest_ = {wheelRest_.x() % kNotch, wheelRest_.y() % kNotch};
    return pages;
}

}  // namespace stridescope
