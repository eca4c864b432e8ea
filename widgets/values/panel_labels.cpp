#include "widgets/values/panel_labels.h"

#include <QtMath>

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

/// Rounds up to 1, 2, 5, 10, 20, ...
Index tickStepFor(double cells) {
    constexpr Index kLargestDecade = 1'000'000'000'000'000'000;
    for (Index decade = 1; decade < kLargestDecade; decade *= 10) {
        for (const Index multiple : {1, 2, 5}) {
            if (static_cast<double>(decade * multiple) >= cells) return decade * multiple;
        }
    }
    return 2 * kLargestDecade;
}

}  // namespace

Spans facetSpans(const Tensor& tensor, const Slicing& slicing, Index facet) {
    const Coordinate coordinate = slicing.coordinateAt({facet});
    Spans spans{{"["}};
    for (int axis = 0; axis < tensor.rank(); ++axis) {
        const bool isFixed = slicing.roles[axis] == AxisRole::Facets || slicing.roles[axis] == AxisRole::Slider;
        spans.push_back({isFixed ? QString::number(coordinate[axis]) : ":", theme().axis(tensor.axes[axis].id)});
        spans.push_back({axis + 1 < tensor.rank() ? ", " : "]"});
    }
    return spans;
}

QString briefNumber(double value, int digits) {
    constexpr double kLongestWhole = 1e5;
    if (std::abs(value) >= 100 && std::abs(value) < kLongestWhole) return QString::number(value, 'f', 0);
    return QString::number(value, 'g', digits).replace("e-0", "e-").replace("e+0", "e").remove(u'+');
}

// All titles take the form that fits the last, which is the longest.
PanelLabels::PanelLabels(QPainter& painter, const Tensor& tensor, const Slicing& slicing, const PanelGrid& grid,
                         const MarkedPositions& marked)
    : painter_(painter), tensor_(tensor), slicing_(slicing), grid_(grid), marked_(marked) {
    const bool isSmall = grid.titleHeight() - grid.rangeHeight() < theme().px(14);
    const double room = grid.columns().length + grid.gap() - 2;
    const auto width = [this] { return widthOf(titleOf(grid_.facets() - 1), font_); };
    font_ = theme().mono;
    if (grid.style().isCompact || width() + theme().px(12) > room) font_ = theme().monoCaption;
    if (isSmall) font_.setPixelSize(theme().px(9));
    isBrief_ = grid.facets() > 1 && width() > room;
    titleStep_ = std::max(qCeil((width() + 2) / (room + 2)), 1);
}

void PanelLabels::paint(Index facet, const ValueRange& range) {
    if (grid_.titleHeight() > 0 && grid_.columnOf(facet) % titleStep_ == 0) paintTitle(facet, range);
    if (grid_.tickHeight() > 0) paintTicks(facet, AxisRole::Columns);
    if (grid_.hasRowTicks() && grid_.columnOf(facet) == 0) paintTicks(facet, AxisRole::Rows);
    for (const AxisRole role : {AxisRole::Rows, AxisRole::Columns}) {
        if (slicing_.axisOf(role) == marked_.axis) paintMarkedLines(facet, role);
    }
}

Spans PanelLabels::titleOf(Index facet) const {
    if (!isBrief_) return facetSpans(tensor_, slicing_, facet);
    const Coordinate coordinate = slicing_.coordinateAt({facet});
    Spans brief;
    for (int axis = 0; axis < tensor_.rank(); ++axis) {
        if (slicing_.roles[axis] != AxisRole::Facets || tensor_.shape()[axis] == 1) continue;
        if (!brief.empty()) brief.push_back({","});
        brief.push_back({QString::number(coordinate[axis]), theme().axis(tensor_.axes[axis].id)});
    }
    return brief;
}

bool PanelLabels::isMarked(Index facet) const {
    if (marked_.axis < 0 || marked_.axis >= tensor_.rank()) return false;
    const AxisRole role = slicing_.roles[marked_.axis];
    return (role == AxisRole::Facets || role == AxisRole::Slider) &&
           std::ranges::count(marked_.positions, slicing_.coordinateAt({facet})[marked_.axis]) > 0;
}

void PanelLabels::paintTitle(Index facet, const ValueRange& range) {
    Spans title = titleOf(facet);
    // Among marked titles the axes' colours would compete with the marks.
    if (grid_.style().isCompact) title = {{textOf(title)}};
    if (isMarked(facet)) title = {{textOf(title), theme().failure, true}};
    const QRectF panel = grid_.panel(facet);
    const bool isCentred = !grid_.style().isCompact && titleStep_ == 1;
    const double width = std::max(panel.width() + grid_.gap(), widthOf(title, font_) + 2);
    const QRectF room(isCentred ? panel.center().x() - width / 2 : panel.left(),
                      panel.top() - grid_.tickHeight() - grid_.titleHeight(), width,
                      grid_.titleHeight() - grid_.rangeHeight());
    const Qt::Alignment alignment = isCentred ? Qt::AlignHCenter : Qt::AlignLeft;
    painter_.setFont(font_);
    painter_.setPen(theme().muted);
    drawSpans(painter_, room, title, alignment);
    if (grid_.rangeHeight() == 0) return;
    painter_.setFont(theme().caption);
    for (const int digits : {3, 2, 1}) {
        const Spans ends{
            {QObject::tr("%1 to %2").arg(briefNumber(range.lowest, digits), briefNumber(range.highest, digits))}};
        if (widthOf(ends, theme().caption) > room.width() - 4) continue;
        return drawSpans(painter_, {room.left(), room.bottom() - 1, room.width(), grid_.rangeHeight()}, ends,
                         alignment);
    }
}

void PanelLabels::paintTicks(Index facet, AxisRole role) {
    const std::optional<int> axis = slicing_.axisOf(role);
    if (!axis) return;
    const bool isDown = role == AxisRole::Rows;
    const AxisRuler& ruler = isDown ? grid_.rows() : grid_.columns();
    const PixelRun sight = ruler.inSight();
    const QFontMetricsF metrics(theme().caption);
    const double needed = isDown ? metrics.height() : metrics.horizontalAdvance(qGrouped(sight.end() - 1));
    const double spacing = ruler.cellPixels >= needed + 2 ? 0 : needed + theme().px(isDown ? 16 : 24);
    const Index step = tickStepFor(spacing / ruler.cellPixels);
    const QRectF panel = grid_.panel(facet);
    painter_.setFont(theme().caption);
    painter_.setPen(theme().axis(tensor_.axes[*axis].id));
    for (Index tick = ceilDivide(sight.first, step); tick <= (sight.end() - 1) / step; ++tick) {
        const double at = ruler.pixelOf(tick * step) + ruler.cellPixels / 2;
        if (at < 0 || at > ruler.length) continue;
        const QString text = qGrouped(tick * step);
        const double width = metrics.horizontalAdvance(text);
        if (isDown) {
            painter_.drawText(QPointF(panel.left() - theme().px(8) - width, panel.top() + at + metrics.capHeight() / 2),
                              text);
        } else if (at + width / 2 <= ruler.length + theme().px(4) && at - width / 2 >= -theme().px(8)) {
            painter_.drawText(QPointF(panel.left() + at - width / 2, panel.top() - theme().px(5)), text);
        }
    }
}

/// Draws a bar at the panel's edge beside each marked row or column.
void PanelLabels::paintMarkedLines(Index facet, AxisRole role) {
    const bool isDown = role == AxisRole::Rows;
    const AxisRuler& ruler = isDown ? grid_.rows() : grid_.columns();
    const QRectF panel = grid_.panel(facet);
    const double thickness = theme().px(3);
    for (const Index position : marked_.positions) {
        const double from = std::max(ruler.pixelOf(position), 0.0);
        const double to = std::min(ruler.pixelOf(position) + std::max(ruler.cellPixels, 2.0), ruler.length);
        if (from >= to) continue;
        painter_.fillRect(isDown ? QRectF(panel.right() + 1, panel.top() + from, thickness, to - from)
                                 : QRectF(panel.left() + from, panel.bottom() + 1, to - from, thickness),
                          theme().failure);
    }
}

}  // namespace stridescope
