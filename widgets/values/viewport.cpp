#include "widgets/values/viewport.h"

#include <QFontMetricsF>
#include <bit>
#include <cmath>

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

/// Cells are square up to this height, and then widen this much faster than they grow, to make room for numbers.
constexpr double kSquareUpTo = 22;
constexpr double kWidening = 4;
constexpr double kLargestFittedCell = 80;
constexpr double kLargestZoom = 120;
constexpr double kScrollBarRoom = 11;
constexpr double kCanvasFooter = 17;

}  // namespace

AxisPoint AxisPoint::movedBy(double cells, Index limit) const {
    const double whole = std::floor(fraction + cells);
    if (whole >= static_cast<double>(limit - cell)) return {limit};
    if (whole < -static_cast<double>(cell)) return {};
    return {cell + std::max(static_cast<Index>(whole), -cell), std::min(fraction + cells - whole, 1 - 1e-9)};
}

PixelRun AxisRuler::inSight(double pixelRatio) const {
    const double cellsPerPixel = std::clamp(std::ceil(1 / (cellPixels * pixelRatio) - 1e-9), 1.0, 0x1p62);
    const Index last = showsAll() ? extent - 1 : cellAt(length - 1e-3);
    return {start.cell, last + 1 - start.cell, static_cast<Index>(std::bit_ceil(static_cast<quint64>(cellsPerPixel)))};
}

AxisPoint AxisRuler::lastStart() const {
    return showsAll() ? AxisPoint() : AxisPoint{extent}.movedBy(-length / cellPixels, extent);
}

AxisPoint AxisRuler::startShowing(Index cell) const {
    const double before = pixelOf(cell);
    const double beyond = before + cellPixels - length;
    if (before >= 0 && beyond <= 0) return start;
    const double reach = 2 * cellPixels;
    const double lead = std::max(-before, beyond) > reach ? (length - cellPixels) / 2
                        : before < 0                      ? 0
                                                          : length - cellPixels;
    return AxisPoint{cell}.movedBy(-lead / cellPixels, extent);
}

PanelGrid::PanelGrid(const QSizeF& size, const Slicing& slicing, const Viewport& viewport, PanelStyle style)
    : size_(size),
      slicing_(slicing),
      viewport_(viewport),
      style_(style),
      rows_{slicing.extentOf(AxisRole::Rows)},
      columns_{slicing.extentOf(AxisRole::Columns)},
      facets_(slicing.extentOf(AxisRole::Facets)),
      channels_(slicing.extentOf(AxisRole::Colour)) {
    arrange();
    const QSizeF room = panelRoom();
    QSizeF cell = fittedCell(room);
    fitZoom_ = std::min(room.width() / columns_.extent, room.height() / rows_.extent);
    fitZoom_ = std::min({fitZoom_, cell.width(), cell.height()});
    if (viewport_.zoom) viewport_.zoom = std::min<double>(*viewport_.zoom, theme().px(kLargestZoom));
    if (viewport_.zoom && *viewport_.zoom <= fitZoom_ * 1.001) viewport_.zoom.reset();
    if (viewport_.zoom) cell = cellAtZoom(*viewport_.zoom, room).expandedTo(cell);

    const auto measure = [](AxisRuler& ruler, double cellPixels, double most, AxisPoint& start) {
        ruler.cellPixels = cellPixels;
        ruler.length = std::min(most, ruler.extent * cellPixels);
        ruler.start = start = std::clamp(start, AxisPoint(), ruler.lastStart());
    };
    measure(rows_, cell.height(), room.height(), viewport_.top);
    measure(columns_, cell.width(), room.width(), viewport_.left);
    const double spareWidth = (room.width() - columns_.length) * across_;
    // A compact grid stays close to the heading above it.
    const double spareHeight = style_.isCompact ? 0 : (room.height() - rows_.length) * panelRows();
    origin_ = {leftMargin_ + spareWidth / 2, titleHeight_ + tickHeight_ + spareHeight / 2 + 2};
}

/// Makes room for as many labels as leave the panels legible: titles and ticks, titles alone, or small titles.
void PanelGrid::arrange() {
    struct Labels {
        bool hasTicks;
        int titleHeight;
        int gap;
    };
    const Theme& look = theme();
    // A title names the slice, unless one panel shows every cell.
    const bool hasTitles = facets_ > 1 || slicing_.extentOf(AxisRole::Slider) > 1;
    const double tickWidth = QFontMetricsF(look.caption).horizontalAdvance(qGrouped(rows_.extent - 1));
    for (const Labels& labels : {Labels{true, 17, 16}, Labels{false, 16, 8}, Labels{false, 11, 3}}) {
        if (labels.hasTicks && style_.isCompact && facets_ > 1) continue;
        const bool hasTicks = labels.hasTicks || facets_ == 1;
        hasRowTicks_ = hasTicks && slicing_.axisOf(AxisRole::Rows);
        leftMargin_ = look.px(hasTicks || !style_.isCompact ? 12 : 1) + (hasRowTicks_ ? tickWidth : 0);
        tickHeight_ = hasTicks && slicing_.axisOf(AxisRole::Columns) ? look.px(16) : 0;
        rangeHeight_ = style_.showsRanges && facets_ > 1 && labels.gap > 3 ? look.px(13) : 0;
        titleHeight_ = hasTitles ? look.px(labels.titleHeight) + rangeHeight_ : 0;
        // Narrow grids stand side by side, and must be further apart than their panels.
        gap_ = look.px(style_.isCompact && size_.width() < look.px(300) ? 3 : labels.gap);
        wrapFacets();
        const QSizeF room = panelRoom();
        if (room.height() >= 2 * (titleHeight_ + tickHeight_) && room.width() >= look.px(36)) break;
    }
}

/// Chooses the number of panels to a row that gives the largest cells. A row holds whole runs of the inner facet axes,
/// and ends where an outer one steps, so that it never begins in one batch and ends in the next.
void PanelGrid::wrapFacets() {
    std::tuple<double, Index, Index> best{0, 1, 1};
    group_ = 1;
    for (int axis = std::ssize(slicing_.shape) - 1; axis >= 0; --axis) {
        if (slicing_.roles[axis] != AxisRole::Facets || slicing_.shape[axis] == 1) continue;
        const Index inner = std::exchange(group_, group_ * slicing_.shape[axis]);
        for (across_ = inner; across_ <= group_; across_ += inner) {
            const QSizeF room = panelRoom();
            const double side = std::min({room.width() / columns_.extent / (columns_.extent < 32 ? aspect() : 1),
                                          room.height() / rows_.extent, 1.0 * theme().px(kLargestFittedCell)});
            const bool joinsBatches = group_ == facets_ && inner > 1 && across_ > inner;
            best =
                std::max(best, {side * (group_ % across_ == 0 ? 1 : 0.8) * (joinsBatches ? 0.5 : 1), across_, group_});
        }
    }
    std::tie(std::ignore, across_, group_) = best;
}

QSizeF PanelGrid::panelRoom() const {
    const double width = size_.width() - leftMargin_ - theme().px(kScrollBarRoom);
    const double height = size_.height() - theme().px(kScrollBarRoom + (style_.isCompact ? 0 : kCanvasFooter)) - 2;
    return {std::max(std::floor((width + gap_) / across_ - gap_), 1.0),
            std::max(std::floor((height + gap_) / panelRows() - gap_ - titleHeight_ - tickHeight_), 1.0)};
}

double PanelGrid::aspect() const {
    return channels_ > 1 ? 1 : std::clamp(viewport_.digits * 0.42, 1.3, 3.6);
}

QSizeF PanelGrid::smallestNumberCell() const {
    return QSizeF(5 + 6.1 * std::clamp(viewport_.digits, 2, 5), 14.0 * channels_) * theme().scale;
}

bool PanelGrid::showsNumbers() const {
    const QSizeF needed = smallestNumberCell();
    return columns_.cellPixels >= needed.width() && rows_.cellPixels >= needed.height();
}

double PanelGrid::zoomForNumbers() const {
    return theme().px(std::max<Index>(32, 21 * channels_));
}

QSizeF PanelGrid::fittedCell(const QSizeF& room) const {
    const QSizeF most(room.width() / columns_.extent, room.height() / rows_.extent);
    const double side = std::min({most.width(), most.height(), 1.0 * theme().px(kLargestFittedCell)});
    const QSizeF needed = smallestNumberCell();
    if (most.width() < needed.width() || most.height() < needed.height()) return widenedIfThin({side, side}, room);
    const double width = std::clamp(side * aspect(), needed.width(), most.width());
    return {width, std::max(std::min(side, std::max<double>(width / 1.3, theme().px(30))), needed.height())};
}

QSizeF PanelGrid::cellAtZoom(double zoom, const QSizeF& room) const {
    const double square = theme().px(kSquareUpTo);
    const double width = zoom <= square ? zoom : std::min(zoom * aspect(), square + (zoom - square) * kWidening);
    return widenedIfThin({width, zoom}, room);
}

/// Widens cells for a long, thin plane: with square cells, a million rows of three would be a hairline.
QSizeF PanelGrid::widenedIfThin(const QSizeF& cell, const QSizeF& room) const {
    const double readable = theme().px(channels_ > 1 ? 12 : 44);
    if (channels_ > 1) {
        // A photo keeps its proportions in a room of any shape.
        const double side = std::min(room.width(), room.height()) / 4;
        return cell.expandedTo({std::min(readable, side / columns_.extent), std::min(readable, side / rows_.extent)});
    }
    // A facet is at least as wide as its title.
    const double least = std::max(room.width() / 4, facets_ > 1 ? std::min<double>(room.width(), theme().px(56)) : 0);
    return cell.expandedTo(
        {std::min(readable * aspect(), least / columns_.extent), std::min(readable, room.height() / 4 / rows_.extent)});
}

QRectF PanelGrid::panel(Index facet) const {
    const Index row = facet / group_ * ceilDivide(group_, across_) + facet % group_ / across_;
    return {std::round(origin_.x() + columnOf(facet) * (columns_.length + gap_)),
            std::round(origin_.y() + row * (rows_.length + gap_ + titleHeight_ + tickHeight_)), columns_.length,
            rows_.length};
}

QRectF PanelGrid::bounds() const {
    return panel(0) | panel(across_ - 1) | panel(facets_ - 1);
}

QRectF PanelGrid::areaRect(Index facet, const PictureArea& area) const {
    const auto edge = [](const AxisRuler& ruler, Index cell) {
        const double beyond = 2 * ruler.cellPixels + 32;
        return std::round(std::clamp(ruler.pixelOf(cell), -beyond, ruler.length + beyond));
    };
    return QRectF(QPointF(edge(columns_, area.columns.first), edge(rows_, area.rows.first)),
                  QPointF(edge(columns_, area.columns.end()), edge(rows_, area.rows.end())))
        .translated(panel(facet).topLeft());
}

QRectF PanelGrid::cellRect(const PicturePlace& place) const {
    const QRectF whole = areaRect(place.facet, {{place.row, 1}, {place.column, 1}});
    if (!showsNumbers()) return whole;
    const double height = whole.height() / channels_;
    return {whole.left(), whole.top() + place.channel * height, whole.width(), height};
}

QRectF PanelGrid::scrollTrack(Qt::Orientation orientation) const {
    const QRectF all = bounds();
    const double thickness = theme().px(kScrollBarRoom);
    if (orientation == Qt::Vertical)
        return rows_.showsAll() ? QRectF() : QRectF(all.right(), all.top(), thickness, all.height());
    return columns_.showsAll() ? QRectF() : QRectF(all.left(), all.bottom(), all.width(), thickness);
}

std::optional<PicturePlace> PanelGrid::placeAt(const QPointF& point) const {
    for (Index facet = 0; facet < facets_; ++facet) {
        if (panel(facet).contains(point)) return nearestPlace(point, facet);
    }
    return std::nullopt;
}

PicturePlace PanelGrid::nearestPlace(const QPointF& point, Index facet) const {
    const QPointF within = point - panel(facet).topLeft();
    PicturePlace place{facet, rows_.cellAt(within.y()), columns_.cellAt(within.x())};
    if (showsNumbers()) {
        const double share = (within.y() - rows_.pixelOf(place.row)) / rows_.cellPixels;
        place.channel = static_cast<Index>(std::clamp(share * channels_, 0.0, channels_ - 1.0));
    }
    return place;
}

Viewport PanelGrid::zoomedBy(double factor, const QPointF& anchor) const {
    Viewport next = viewport_;
    next.zoom = zoom() * factor;
    const PanelGrid after = with(next);
    const std::optional<PicturePlace> place = placeAt(anchor);
    const Index facet = place ? place->facet : 0;
    const QPointF from = (place ? anchor : panel(0).center()) - panel(facet).topLeft();
    QPointF to = (place ? anchor : after.panel(0).center()) - after.panel(facet).topLeft();
    // Panels move as they grow, and one may have left the anchor.
    if (to.x() < 0 || to.x() > after.columns_.length) to.setX(after.columns_.length / 2);
    if (to.y() < 0 || to.y() > after.rows_.length) to.setY(after.rows_.length / 2);
    next.top = rows_.start.movedBy(from.y() / rows_.cellPixels - to.y() / after.rows_.cellPixels, rows_.extent);
    next.left =
        columns_.start.movedBy(from.x() / columns_.cellPixels - to.x() / after.columns_.cellPixels, columns_.extent);
    return next;
}

Viewport PanelGrid::pannedBy(const QPointF& pixels) const {
    Viewport next = viewport_;
    next.top = rows_.start.movedBy(-pixels.y() / rows_.cellPixels, rows_.extent);
    next.left = columns_.start.movedBy(-pixels.x() / columns_.cellPixels, columns_.extent);
    return next;
}

}  // namespace stridescope
