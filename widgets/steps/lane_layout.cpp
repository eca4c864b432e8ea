#include "widgets/steps/lane_layout.h"

#include <QtMath>
#include <algorithm>
#include <functional>
#include <numeric>

#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr int kLaneLabelWidth = 118;
constexpr int kNumberLaneHeight = 20;
constexpr int kNumberCellWidth = 76;
constexpr int kLaneGap = 9;
constexpr int kAbreastGap = 22;
constexpr int kLaneInset = 3;
/// The height at which rows are easy to read, and how many of them a page should have.
constexpr int kEasyRowHeight = 22;
constexpr Index kFewestPageRows = 3;
/// A float gives up digits down to this width, so that more of its row is in sight.
constexpr int kTightFloatCell = 40;

using Lanes = std::vector<LaneLayout::Lane>;
using Grids = std::vector<std::optional<FacetGrid>>;

double insetOf(const LaneLayout::Content& content) {
    return theme().px(content.hasOneShape ? kLaneInset : LaneLayout::kOverrun + kLaneInset);
}

Index gridCountOf(const LaneLayout::Content& content) {
    return std::ranges::count(content.items, false, &LaneLayout::Item::isOneCell);
}

double narrowestCellOf(const LaneLayout::Content& content, const LaneLayout::Style& style) {
    const double wanted = std::max<double>(content.narrowestCell, theme().px(26));
    const bool mayShrink = style.isPaged && wanted <= theme().px(kTightFloatCell + 10);
    return mayShrink ? std::min<double>(wanted, theme().px(kTightFloatCell)) : wanted;
}

/// The width or the height that a grid takes to show all it should, if the other is given.
double demandOf(const LaneLayout::Item& item, const LaneLayout::Style& style, double cellWidth, double other) {
    const auto extent = [&](std::size_t back) {
        return back <= item.shape.size() ? static_cast<double>(item.shape[item.shape.size() - back]) : 1;
    };
    const double header = FacetGrid::headerHeight();
    const double facets =
        style.isPaged && !item.needsFacets ? 1 : static_cast<double>(countOf(item.shape)) / extent(1) / extent(2);
    const double width = extent(1) * cellWidth + (facets > 1 ? theme().px(12) : 0);
    const double height = extent(2) * theme().px(kEasyRowHeight);
    if (style.isAbreast)
        return std::ceil(facets / std::max(std::floor((other + header) / (height + header)), 1.0)) * width;
    if (item.shape.size() == 1) return std::ceil(width / std::max(other, 1.0)) * height;
    return std::ceil(facets / std::max(std::floor(other / width), 1.0)) * (height + header) - header;
}

/// Divides a length. If the demands exceed it, the small ones are met first, and the others get equal shares.
std::vector<double> sharesOf(std::vector<double> demands, double length) {
    const double sum = std::reduce(demands.begin(), demands.end());
    if (sum <= length) {
        for (double& demand : demands) demand *= length / std::max(sum, 1.0);
        return demands;
    }
    std::vector<double> sorted = demands;
    std::ranges::sort(sorted);
    double cap = 0;
    for (std::size_t k = 0; k < sorted.size(); length -= sorted[k++]) {
        cap = length / static_cast<double>(sorted.size() - k);
        if (sorted[k] > cap) break;
    }
    for (double& demand : demands) demand = std::min(demand, cap);
    return demands;
}

/// Fits the grids side by side, or one below the other, into a room that they have to themselves. Each gets at least
/// `leastOf` of the length that they share.
Grids gridsIn(const LaneLayout::Content& content, const LaneLayout::Style& style, const QSizeF& room,
              const std::function<double(const LaneLayout::Item&)>& leastOf) {
    const double narrowest = narrowestCellOf(content, style);
    std::vector<double> shares;
    shares.reserve(content.items.size());
    for (const LaneLayout::Item& item : content.items) {
        const double demand = demandOf(item, style, narrowest, style.isAbreast ? room.height() : room.width());
        shares.push_back(item.isOneCell ? 0 : std::max(demand, leastOf(item)));
    }
    shares = sharesOf(std::move(shares), style.isAbreast ? room.width() : room.height());
    Grids grids(shares.size());
    QSizeF cell;
    // The second round gives all the smallest cell of the first.
    for (int round = 0; round < (content.hasOneShape ? 1 : 2); ++round) {
        const QSizeF largest = cell;
        for (std::size_t k = 0; k < grids.size(); ++k) {
            const LaneLayout::Item& item = content.items[k];
            if (item.isOneCell) continue;
            const QSizeF own =
                style.isAbreast ? QSizeF(shares[k] + 0.01, room.height()) : QSizeF(room.width(), shares[k]);
            grids[k].emplace(item.shape, own, narrowest, item.focus,
                             FacetGrid::Limits{largest, style.isPaged && !item.needsFacets});
            cell = cell.isValid() ? cell.boundedTo(grids[k]->cellSize()) : grids[k]->cellSize();
        }
    }
    return grids;
}

/// Stacks the lanes, with `left` for their labels.
Lanes lanesStackedAfter(double left, const LaneLayout::Content& content, const LaneLayout::Style& style,
                        const QSizeF& room) {
    const Theme& look = theme();
    const Index count = std::ssize(content.items);
    const Index gridCount = gridCountOf(content);
    const double header = FacetGrid::headerHeight();
    const double lowest = look.px(LaneLayout::kLabelHeight);
    const double number = look.px(kNumberLaneHeight);
    const bool isTight = room.height() < content.leastHeight() + count * look.px(kLaneGap);
    const double gap = look.px(isTight ? kLaneGap / 2.0 : kLaneGap);
    const double spare = room.height() - header - insetOf(content) - (count - 1) * gap - (count - gridCount) * number;
    const auto fitted = [&](double height) {
        return gridsIn(content, style, {room.width() - left - insetOf(content), height},
                       [&](const LaneLayout::Item&) { return lowest; });
    };
    // Facets of one shape in one row share the headers of the first grid.
    Grids grids = fitted(spare);
    const bool sharesHeaders = content.hasOneShape && std::ranges::all_of(grids, [](const auto& grid) {
                                   return !grid || grid->hasOneRowOfFacets();
                               });
    if (!sharesHeaders) grids = fitted(spare - (gridCount - 1) * header);

    Lanes lanes;
    lanes.reserve(grids.size());
    double top = 0;
    bool hasHeaders = true;
    for (std::optional<FacetGrid>& grid : grids) {
        LaneLayout::Lane& lane = lanes.emplace_back();
        lane.hasHeaders = grid && std::exchange(hasHeaders, !sharesHeaders);
        top += lane.hasHeaders ? header : 0;
        lane.label = {0, top, left - look.px(8), grid ? std::max(grid->size().height(), lowest) : number};
        lane.number = {left, top, 1.0 * look.px(kNumberCellWidth), number};
        if (grid) grid->moveTo({left, top + std::floor((lane.label.height() - grid->size().height()) / 2)});
        lane.grid = std::move(grid);
        top += lane.label.height() + gap;
    }
    return lanes;
}

/// The labels get as wide as their names, unless that would hide a cell that narrow labels show.
Lanes stackedLanes(const LaneLayout::Content& content, const LaneLayout::Style& style, const QSizeF& room) {
    const auto showsAll = [](const Lanes& lanes) { return LaneLayout{.lanes = lanes}.showsAll(); };
    const double least = theme().px(kLaneLabelWidth);
    const double longest = std::ranges::max(content.items, {}, &LaneLayout::Item::labelWidth).labelWidth;
    const double wanted = std::min(longest + theme().px(8), room.width() * 0.4);
    Lanes narrow = lanesStackedAfter(least, content, style, room);
    if (wanted <= least) return narrow;
    Lanes wide = lanesStackedAfter(wanted, content, style, room);
    return showsAll(wide) || !showsAll(narrow) ? wide : narrow;
}

Lanes lanesAbreast(const LaneLayout::Content& content, const LaneLayout::Style& style, const QSizeF& room) {
    const Theme& look = theme();
    const Index count = std::ssize(content.items);
    const double gap = look.px(kAbreastGap);
    const double inset = look.px(kLaneInset);
    const double width = room.width() - inset - insetOf(content) - (count - 1) * gap;
    const auto labelOf = [&](const LaneLayout::Item& item) {
        return std::min(std::max<double>(look.px(kLaneLabelWidth - 8), item.labelWidth), width / count);
    };
    double gridsWidth = width;
    for (const LaneLayout::Item& item : content.items) gridsWidth -= item.isOneCell ? labelOf(item) : 0;
    // A single matrix that is shown whole needs no header, but a vector may wrap.
    const bool hasHeaders = style.isPaged || std::ranges::any_of(content.items, [](const LaneLayout::Item& item) {
                                return item.shape.size() != 2 && !item.isOneCell;
                            });
    const double top = look.px(LaneLayout::kLabelHeight + 5) + (hasHeaders ? FacetGrid::headerHeight() : 0);
    Grids grids = gridsIn(content, style, {gridsWidth, room.height() - top - insetOf(content)}, labelOf);
    const auto anyGrid = std::ranges::find_if(grids, [](const auto& grid) { return grid.has_value(); });
    const double rowHeight = anyGrid == grids.end() ? look.px(kNumberLaneHeight) : (*anyGrid)->cellSize().height();

    Lanes lanes;
    lanes.reserve(grids.size());
    double left = inset;
    for (std::optional<FacetGrid>& grid : grids) {
        const double label = labelOf(content.items[lanes.size()]);
        LaneLayout::Lane& lane = lanes.emplace_back();
        lane.label = {left, 0, grid ? std::max(grid->size().width(), label) : label,
                      1.0 * look.px(LaneLayout::kLabelHeight)};
        lane.number = {left, top, std::min<double>(look.px(kNumberCellWidth), label), rowHeight};
        lane.hasHeaders = hasHeaders && grid;
        if (grid) grid->moveTo({left, top});
        lane.grid = std::move(grid);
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
    if (!hasOneShape) return height + theme().px(kLabelHeight + 5 + kFewestPageRows * 18 + kOverrun + kLaneInset);
    for (const Item& item : items)
        height += theme().px((item.isOneCell ? kNumberLaneHeight : kLabelHeight) + kLaneGap / 2.0);
    return height;
}

LaneLayout LaneLayout::of(const Content& content, const QSize& room, Style style) {
    return {style, (style.isAbreast ? lanesAbreast : stackedLanes)(content, style, QSizeF(room) / style.zoom),
            insetOf(content)};
}

LaneLayout LaneLayout::bestOf(const Content& content, const QSize& room) {
    const auto isWhole = [&](const LaneLayout& layout) {
        return layout.showsAll() && boundsOf(layout.lanes).right() * layout.style.zoom <= room.width() &&
               layout.height() <= room.height();
    };
    LaneLayout best = of(content, room, {});
    const bool mayGoAbreast =
        content.items.size() > 1 && (!content.hasOneShape || boundsOf(best.lanes).right() < 0.7 * room.width());
    if (LaneLayout abreast = of(content, room, {1, true}); mayGoAbreast && isWhole(abreast)) best = std::move(abreast);
    if (!content.hasOneShape && !isWhole(best)) {
        // The headers of many pages may be wider than the room.
        for (const double zoom : {1.0, 0.85, 0.7, 0.55}) {
            best = of(content, room, {zoom, true, true});
            if (boundsOf(best.lanes).right() * zoom <= room.width()) break;
        }
        return best;
    }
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
    return qCeil((boundsOf(lanes).bottom() + margin) * style.zoom);
}

}  // namespace stridescope
