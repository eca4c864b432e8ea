#include "widgets/steps/lane_layout.h"

#include <QtMath>

#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr int kLaneLabelWidth = 118;
constexpr int kNumberLaneHeight = 20;
constexpr int kNumberCellWidth = 76;
constexpr int kLaneGap = 9;
constexpr int kAbreastGap = 22;
constexpr int kLaneInset = 3;

using Lanes = std::vector<LaneLayout::Lane>;

FacetGrid gridIn(const LaneLayout::Content& content, const QSizeF& room) {
    return {content.shape, room, std::max<double>(content.narrowestCell, theme().px(26)), content.focus};
}

Lanes stackedLanes(const LaneLayout::Content& content, const QSizeF& room) {
    const Theme& look = theme();
    const Index count = std::ssize(content.isNumber);
    const Index grids = std::ranges::count(content.isNumber, false);
    const double header = FacetGrid::headerHeight();
    const double left = look.px(kLaneLabelWidth);
    const double lowest = look.px(LaneLayout::kLabelHeight);
    const double number = look.px(kNumberLaneHeight);
    const bool isTight = room.height() < content.leastHeight() + count * look.px(kLaneGap);
    const double gap = look.px(isTight ? kLaneGap / 2.0 : kLaneGap);
    const double spare = room.height() - header - look.px(kLaneInset) - (count - 1) * gap - (count - grids) * number;
    const auto fitted = [&](double height) {
        return gridIn(content, {room.width() - left - look.px(kLaneInset), height / std::max<Index>(grids, 1)});
    };
    // Facets in one row share the headers of the first grid.
    FacetGrid grid = fitted(spare);
    if (!grid.hasOneRowOfFacets()) grid = fitted(spare - (grids - 1) * header);

    Lanes lanes;
    double top = 0;
    bool hasHeaders = true;
    for (const bool isNumber : content.isNumber) {
        LaneLayout::Lane& lane = lanes.emplace_back();
        lane.hasHeaders = !isNumber && std::exchange(hasHeaders, !grid.hasOneRowOfFacets());
        top += lane.hasHeaders ? header : 0;
        lane.label = {0, top, left - look.px(8), isNumber ? number : std::max(grid.size().height(), lowest)};
        lane.number = {left, top, 1.0 * look.px(kNumberCellWidth), number};
        grid.moveTo({left, top + std::floor((lane.label.height() - grid.size().height()) / 2)});
        if (!isNumber) lane.grid = grid;
        top += lane.label.height() + gap;
    }
    return lanes;
}

Lanes lanesAbreast(const LaneLayout::Content& content, const QSizeF& room) {
    const Theme& look = theme();
    const Index count = std::ssize(content.isNumber);
    const Index grids = std::ranges::count(content.isNumber, false);
    const double gap = look.px(kAbreastGap);
    const double label = look.px(kLaneLabelWidth - 8);
    const double inset = look.px(kLaneInset);
    // They are only ever shown whole, so a single facet needs no header.
    const bool hasHeaders = content.shape.size() > 2;
    const double top = look.px(LaneLayout::kLabelHeight + 5) + (hasHeaders ? FacetGrid::headerHeight() : 0);
    const double spare = room.width() - 2 * inset - (count - 1) * gap - (count - grids) * label;
    FacetGrid grid = gridIn(content, {spare / std::max<Index>(grids, 1), room.height() - top - inset});

    Lanes lanes;
    double left = inset;
    for (const bool isNumber : content.isNumber) {
        LaneLayout::Lane& lane = lanes.emplace_back();
        lane.label = {left, 0, isNumber ? label : std::max(grid.size().width(), label),
                      1.0 * look.px(LaneLayout::kLabelHeight)};
        lane.number = {left, top, 1.0 * look.px(kNumberCellWidth), grid.cellSize().height()};
        lane.hasHeaders = hasHeaders && !isNumber;
        grid.moveTo({left, top});
        if (!isNumber) lane.grid = grid;
        left += lane.label.width() + gap;
    }
    return lanes;
}

/// Of all that is drawn, before the zoom.
QRectF boundsOf(const Lanes& lanes) {
    QRectF bounds(0, 0, 1, 1);
    for (const LaneLayout::Lane& lane : lanes) bounds |= lane.label | (lane.grid ? lane.grid->area() : lane.number);
    return bounds;
}

QSizeF cellSizeOf(const Lanes& lanes) {
    const auto lane = std::ranges::find_if(lanes, [](const LaneLayout::Lane& each) { return each.grid.has_value(); });
    return lane == lanes.end() ? QSizeF() : lane->grid->cellSize();
}

}  // namespace

int LaneLayout::Content::leastHeight() const {
    int height = qCeil(FacetGrid::headerHeight());
    for (const bool isOneCell : isNumber)
        height += theme().px((isOneCell ? kNumberLaneHeight : kLabelHeight) + kLaneGap / 2.0);
    return height;
}

LaneLayout LaneLayout::of(const Content& content, const QSize& room, Style style) {
    return {style, (style.isAbreast ? lanesAbreast : stackedLanes)(content, QSizeF(room) / style.zoom)};
}

LaneLayout LaneLayout::bestOf(const Content& content, const QSize& room) {
    const auto isWhole = [&](const LaneLayout& layout) {
        return layout.showsAll() && boundsOf(layout.lanes).right() * layout.style.zoom <= room.width() &&
               layout.height() <= room.height();
    };
    LaneLayout best = of(content, room, {});
    const bool mayGoAbreast = content.isNumber.size() > 1 && boundsOf(best.lanes).right() < 0.7 * room.width();
    if (LaneLayout abreast = of(content, room, {1, true}); mayGoAbreast && isWhole(abreast)) best = std::move(abreast);
    for (const double zoom : {1.75, 1.5, 1.25}) {
        LaneLayout larger = of(content, room, {zoom, best.style.isAbreast});
        const bool keepsItsForm = boundsOf(larger.lanes).height() <= boundsOf(best.lanes).height();
        const QSizeF cell = cellSizeOf(larger.lanes);
        const bool isEasy = cell.height() >= theme().px(28) && cell.width() >= content.narrowestCell + theme().px(10);
        if (isWhole(larger) && keepsItsForm && isEasy) return larger;
    }
    return best;
}

bool LaneLayout::showsAll() const {
    return std::ranges::all_of(lanes, [](const Lane& lane) { return !lane.grid || lane.grid->showsAll(); });
}

int LaneLayout::height() const {
    return qCeil((boundsOf(lanes).bottom() + theme().px(kLaneInset)) * style.zoom);
}

}  // namespace stridescope
