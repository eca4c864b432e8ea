#include "widgets/values/canvas_painter.h"

#include "widgets/common/scroll_painting.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

/// The range of a tile's pixels that is visible.
std::pair<Index, Index> pixelsInSight(const PixelRun& run, const AxisRuler& ruler) {
    const PixelRun sight = ruler.inSight();
    return {std::max<Index>(sight.first - run.first, 0) / run.step,
            ceilDivide(std::clamp<Index>(sight.end() - run.first, 0, run.count), run.step)};
}

QRectF grownTo(const QRectF& area, double side) {
    const double across = std::max(side - area.width(), 0.0) / 2;
    const double down = std::max(side - area.height(), 0.0) / 2;
    return area.adjusted(-across, -down, across, down);
}

}  // namespace

void CanvasPainter::paintPicture(std::span<const ColourScale> scales, const MarkedPositions& marked) {
    const std::vector<Colouring> colourings(scales.begin(), scales.end());
    const auto scaleIndexOf = [&](Index facet) { return std::min(facet, std::ssize(scales) - 1); };
    const std::vector<CanvasTilePtr> tiles = store_.tiles();
    for (Index facet = 0; facet < grid_.facets(); ++facet) {
        painter_.fillRect(grid_.panel(facet), grid_.showsNumbers() ? theme().paper : theme().shade);
        if (grid_.showsNumbers()) paintNumbers(facet, colourings[scaleIndexOf(facet)]);
    }
    for (const CanvasTilePtr& tile : tiles) paintTile(*tile, colourings[scaleIndexOf(tile->facet)]);
    PanelLabels labels(painter_, tensor_, slicing_, grid_, marked);
    for (Index facet = 0; facet < grid_.facets(); ++facet) {
        painter_.setPen(theme().grid);
        painter_.setBrush(Qt::NoBrush);
        if (grid_.showsNumbers()) painter_.drawRect(grid_.panel(facet).toRect());
        if (tensor_.plan()) paintBands(facet);
        labels.paint(facet, scales[scaleIndexOf(facet)].range);
    }
    for (const CanvasTilePtr& tile : tiles) {
        if (!hasRoomForSigns()) paintBadges(*tile);
    }
    paintScrollBar(Qt::Vertical);
    paintScrollBar(Qt::Horizontal);
}

bool CanvasPainter::hasRoomForSigns() const {
    return std::min(grid_.rows().cellPixels, grid_.columns().cellPixels) >= theme().px(10);
}

void CanvasPainter::paintNumbers(Index facet, const Colouring& colouring) {
    const QSizeF room(grid_.columns().cellPixels - 4, grid_.rows().cellPixels / store_.planes()[facet].size());
    const double fitting =
        std::min(room.width() / (std::max(grid_.viewport().digits, 3) + 0.5) / kMonoAdvance, 4 + room.height() * 0.34);
    QFont font = theme().mono;
    font.setPixelSize(std::clamp(static_cast<int>(fitting), theme().px(10), theme().px(24)));
    painter_.setFont(font);
    const int characters = static_cast<int>(room.width() / (font.pixelSize() * kMonoAdvance));
    NumberWriter writer(painter_);
    const PixelRun rows = grid_.rows().inSight();
    const PixelRun columns = grid_.columns().inSight();
    for (Index row = rows.first; row < rows.end(); ++row) {
        for (Index column = columns.first; column < columns.end(); ++column)
            paintNumberCell({facet, row, column}, colouring, characters, writer);
    }
    writer.finish();
}

// Clips by hand, because a partly visible number would read as another number.
void CanvasPainter::paintNumberCell(const PicturePlace& place, const Colouring& colouring, int characters,
                                    NumberWriter& writer) {
    const std::vector<Tensor>& planes = store_.planes()[place.facet];
    std::array<Cell, 4> cells;
    std::array<PixelStats, 4> stats;
    for (std::size_t channel = 0; channel < planes.size(); ++channel) {
        cells[channel] = valueAt(planes[channel], {place.row, place.column});
        stats[channel] = PixelStats::of(cells[channel]);
    }
    const std::span<const PixelStats> pixel(stats.data(), planes.size());
    const QColor fill = colouring.ofPixel(pixel);
    const QRectF panel = grid_.panel(place.facet).toRect();
    const QRectF whole = grid_.areaRect(place.facet, {{place.row, 1}, {place.column, 1}});
    const QRectF shown = whole & panel;
    if (shown.isEmpty()) return;
    painter_.fillRect(whole.adjusted(1, 1, 0, 0) & panel, fill);

    const ValueMark mark = colouring.markOf(pixel);
    // In a picture of errors, -inf is only the code for a masked cell.
    if (mark == ValueMark::Masked && colouring.scale().map == ColourMap::Heat) return;
    const double corner = std::min<double>(whole.height() * 0.4, theme().px(16));
    const QRectF sign = cells.front().value ? QRectF(whole.right() - corner, whole.top() + 1, corner, corner) : shown;
    if (panel.contains(sign)) paintMarkSign(painter_, sign, mark);
    const double size = painter_.font().pixelSize();
    for (Index channel = 0; channel < std::ssize(planes); ++channel) {
        if (!cells[channel].value) continue;
        const QString text = fittedText(*cells[channel].value, characters);
        QRectF room(0, 0, text.size() * size * kMonoAdvance, size * 0.8);
        room.moveCenter(grid_.cellRect({place.facet, place.row, place.column, channel}).center() + QPointF(0.5, 0.5));
        if (panel.contains(room)) writer.write(QPointF(room.left(), room.bottom() - size * 0.04), text, inkOn(fill));
    }
}

void CanvasPainter::paintTile(CanvasTile& tile, const Colouring& colouring) {
    const PictureArea& area = tile.area();
    const auto [top, bottom] = pixelsInSight(area.rows, grid_.rows());
    const auto [left, right] = pixelsInSight(area.columns, grid_.columns());
    if (top >= bottom || left >= right) return;
    tile.colour(colouring);
    const QRectF panel = grid_.panel(tile.facet);
    const auto edge = [](const AxisRuler& ruler, const PixelRun& run, Index pixel) {
        constexpr double kFarOutside = 1e6;
        const double at = ruler.pixelOf(run.first) + static_cast<double>(pixel) * run.step * ruler.cellPixels;
        return std::clamp(at, -kFarOutside, kFarOutside);
    };
    const QRectF target(QPointF(edge(grid_.columns(), area.columns, left), edge(grid_.rows(), area.rows, top)),
                        QPointF(edge(grid_.columns(), area.columns, right), edge(grid_.rows(), area.rows, bottom)));
    // A last pixel that has few cells would vanish at the panel's exact edge.
    const QRectF clip = panel.adjusted(0, 0, 1, 1);
    painter_.save();
    painter_.setClipRect(clip, Qt::IntersectClip);
    painter_.setRenderHint(QPainter::SmoothPixmapTransform, tile.channels.size() > 1 && grid_.zoom() < 2);
    // A copy, because a paint engine may ignore a source rectangle and would squeeze the whole tile in.
    painter_.drawImage(target.translated(panel.topLeft()), tile.image.copy(left, top, right - left, bottom - top));
    const bool hasSigns = hasRoomForSigns() && area.rows.step == 1 && area.columns.step == 1;
    for (Index row = top; hasSigns && row < bottom; ++row) {
        for (Index column = left; column < right; ++column) {
            const ValueMark mark = tile.markAt(row, column, colouring);
            if (mark == ValueMark::None) continue;
            const QRectF cell = grid_.cellRect({tile.facet, area.rows.first + row, area.columns.first + column});
            painter_.fillRect(cell & clip, colourOf(mark));
            paintMarkSign(painter_, cell, mark);
        }
    }
    painter_.restore();
}

void CanvasPainter::paintBadges(const CanvasTile& tile) {
    const QRectF panel = grid_.panel(tile.facet).adjusted(-1, -1, 1, 1);
    const double radius = theme().px(7);
    painter_.save();
    painter_.setRenderHint(QPainter::Antialiasing);
    for (const CanvasTile::Badge& badge : tile.badges) {
        const PictureArea cells{tile.area().rows.cellsOf(badge.row), tile.area().columns.cellsOf(badge.column)};
        const QPointF centre = grid_.areaRect(tile.facet, cells).center();
        if (!panel.contains(centre)) continue;
        painter_.setPen(QPen(Qt::white, 1.5));
        painter_.setBrush(colourOf(badge.mark));
        painter_.drawEllipse(centre, radius, radius);
        paintMarkSign(painter_, grownTo({centre, centre}, 1.7 * radius), badge.mark);
    }
    painter_.restore();
}

void CanvasPainter::paintBands(Index facet) {
    const BandPlan& plan = *tensor_.plan();
    if (tensor_.rank() == 0) return;
    const AxisRole role = slicing_.roles[std::max(tensor_.rank() - 2, 0)];
    if (role != AxisRole::Rows && role != AxisRole::Columns) return;
    const bool isDown = role == AxisRole::Rows;
    const AxisRuler& ruler = isDown ? grid_.rows() : grid_.columns();
    const QRectF panel = grid_.panel(facet);
    const Index firstLeaf = plan.cellOf(flatIndexOf(slicing_.coordinateAt({facet}), tensor_.shape())).leaf;
    const Index imageStart = plan.leaves()[firstLeaf].first;
    const auto stripe = [&](double from, double to, double inset, double thickness) {
        return isDown ? QRectF(panel.left() + inset, panel.top() + from, thickness, to - from)
                      : QRectF(panel.left() + from, panel.top() + inset, to - from, thickness);
    };
    const double breadth = isDown ? panel.width() : panel.height();
    const double narrowest = theme().px(5);
    painter_.setFont(theme().caption);
    for (double at = 0; at < ruler.length - 0.5;) {
        const int leaf = plan.leafOfRow(imageStart + ruler.cellAt(at + 0.5));
        const Band& band = plan.leaves()[leaf];
        const double from = std::round(ruler.pixelOf(band.first - imageStart));
        const double to = std::min(std::round(ruler.pixelOf(band.first + band.rows - imageStart)), ruler.length);
        const double next = std::min(std::max(to, at + 1), ruler.length);
        painter_.fillRect(stripe(at, next, -narrowest, narrowest - 1), theme().band(leaf));
        if (from > 0 && to - from >= narrowest) {
            painter_.fillRect(stripe(from - 1, from + 2, 0, breadth), theme().paper);
            painter_.fillRect(stripe(from, from + 1, 0, breadth), theme().ink);
        }
        const QString name = QObject::tr("band %1").arg(leaf);
        const QRectF tag(stripe(at + 4, next, 3, 0).topLeft(), painter_.fontMetrics().size(0, name) + QSize(8, 2));
        if (!grid_.showsNumbers() && stripe(at, next, 0, breadth / 2).contains(tag)) {
            painter_.fillRect(tag, theme().tint(theme().band(leaf), 0.3));
            painter_.setPen(theme().ink);
            painter_.drawText(tag, Qt::AlignCenter, name);
        }
        at = next;
    }
}

void CanvasPainter::paintScrollBar(Qt::Orientation orientation) {
    const QRectF room = grid_.scrollTrack(orientation);
    if (room.isEmpty()) return;
    const bool isDown = orientation == Qt::Vertical;
    const AxisRuler& ruler = isDown ? grid_.rows() : grid_.columns();
    const double inset = theme().px(4);
    const QRectF track = isDown ? room.adjusted(inset, 0, -inset / 2, 0) : room.adjusted(0, inset, 0, -inset / 2);
    const AxisPoint last = ruler.lastStart();
    paintScrollTrack(painter_, track, orientation, ruler.length / ruler.cellPixels / ruler.extent,
                     (ruler.start.cell + ruler.start.fraction) / (last.cell + last.fraction));
}

/// The rectangles of the visible cells at an address. Along a broadcast axis that is every cell, so when zoomed out
/// they share one rectangle.
std::vector<QRectF> CanvasPainter::rectsAt(Index address, Index facet, Index channel) const {
    constexpr std::size_t kMaxOutlines = 128;
    const Layout& plane = store_.planes()[facet][channel].layout;
    const PixelRun rows = grid_.rows().inSight();
    const PixelRun columns = grid_.columns().inSight();
    const Index height = plane.strides[0] == 0 && !grid_.showsNumbers() ? rows.count : 1;
    const Index width = plane.strides[1] == 0 && !grid_.showsNumbers() ? columns.count : 1;
    const Layout sight{
        {rows.count / height, columns.count / width}, plane.strides, plane.addressOf({rows.first, columns.first})};
    std::vector<QRectF> rects;
    for (const Coordinate& found : sight.coordinatesAt(address, grid_.showsNumbers() ? sight.count() : kMaxOutlines)) {
        const PicturePlace place{facet, rows.first + found[0], columns.first + found[1], channel};
        rects.push_back(grid_.showsNumbers() ? grid_.cellRect(place)
                                             : grid_.areaRect(facet, {{place.row, height}, {place.column, width}}));
    }
    return rects;
}

void CanvasPainter::paintLit(const LitCells& lit) {
    for (const std::optional<Index>& address : {lit.hovered, lit.picked}) {
        for (Index facet = 0; address && facet < grid_.facets(); ++facet) {
            const QRectF panel = grid_.panel(facet).adjusted(-0.5, -0.5, 0.5, 0.5);
            for (Index channel = 0; channel < std::ssize(store_.planes()[facet]); ++channel) {
                for (const QRectF& cell : rectsAt(*address, facet, channel)) {
                    const QRectF shown = grownTo(cell, 1) & panel;
                    if (!shown.isEmpty())
                        lit.paint(painter_, hasRoomForSigns() ? shown : grownTo(shown, theme().px(18)), *address);
                }
            }
        }
    }
}

void CanvasPainter::paintRange(Index facet, const PictureArea& range) {
    const QRectF shown = grid_.areaRect(facet, range) & grid_.panel(facet);
    if (shown.isEmpty()) return;
    QColor wash = theme().accent;
    wash.setAlphaF(0.22F);
    painter_.fillRect(shown, wash);
    paintPickOutline(painter_, shown);
}

}  // namespace stridescope
