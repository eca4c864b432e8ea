#include "widgets/cache/set_grid.h"

#include <QPainter>

#include "widgets/cache/cache_notes.h"
#include "widgets/common/fitting_text.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

/// Above and below the ways.
constexpr int kSetHeadingRoom = 42;
constexpr int kSetFooterRoom = 18;
constexpr int kTallestWay = 100;

}  // namespace

QRectF SetGrid::Page::rectOf(Index set, Index way) const {
    const auto left = [this](Index at) { return std::round(area.left() + area.width() * (at - firstSet) / sets); };
    const auto top = [this](Index at) { return std::round(area.top() + area.height() * at / ways); };
    const double gap =
        area.width() / sets > theme().px(40) && area.height() / ways > theme().px(14) ? theme().px(4) : 1;
    return QRectF(QPointF(left(set), top(way)), QPointF(left(set + 1) - gap, top(way + 1) - gap));
}

QRectF SetGrid::HeldCells::rectOf(Index cell) const {
    return {area.left() + area.width() * cell / count, area.top(), area.width() / count, area.height()};
}

SetGrid::SetGrid(Selection& selection) : CachePanel(selection, "sets", tr("Sets")) {
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

QSize SetGrid::minimumSizeHint() const {
    return {theme().px(180), theme().px(106)};
}

SetGrid::Page SetGrid::page() const {
    const CacheMoment& moment = picture()->moment;
    const CacheGeometry& geometry = moment.cache.geometry();
    Page made{.area = QRectF(rect()).adjusted(1, theme().px(kSetHeadingRoom), 0, -theme().px(kSetFooterRoom))};
    made.area.setHeight(std::min<double>(made.area.height(), theme().px(kTallestWay * geometry.ways)));
    made.sets = std::min<Index>(geometry.sets(), std::bit_floor(static_cast<unsigned>(std::max(width() / 4, 1))));
    made.ways = std::clamp<Index>(static_cast<Index>(made.area.height() / 4), 1, geometry.ways);
    if (!moment.events.empty()) {
        const auto set =
            static_cast<Index>(moment.cache.setOf(moment.cache.lineOf(moment.events.front().access.address)));
        made.firstSet = std::min(set / made.sets * made.sets, geometry.sets() - made.sets);
    }
    return made;
}

std::optional<QRectF> SetGrid::wayRect(std::uint64_t address) const {
    const Cache& cache = picture()->moment.cache;
    const Page shown = page();
    const Cache::Line line = cache.lineOf(address);
    const auto set = static_cast<Index>(cache.setOf(line));
    if (!cache.holds(line)) return std::nullopt;
    const std::vector<Cache::Line> lines = cache.linesOf(set);
    const Index way = std::ranges::find(lines, line) - lines.begin();
    const bool isInSight = set >= shown.firstSet && set < shown.firstSet + shown.sets && way < shown.ways;
    return isInSight ? std::optional(shown.rectOf(set, way)) : std::nullopt;
}

std::optional<SetGrid::HeldCells> SetGrid::heldCells(const QRectF& way, Cache::Line line) const {
    const Theme& look = theme();
    if (way.height() < look.px(42)) return std::nullopt;
    const AddressSpace& space = picture()->order->space();
    const Index lineBytes = picture()->moment.cache.geometry().lineBytes;
    const AddressSpace::Place place = space.placeOf(line * lineBytes);
    const AddressSpace::Region& region = space.regions()[place.region];
    const Index size = sizeOf(region.tensor.dtype);
    const Index count = std::min(lineBytes, region.bytesOf(place.leaf) - place.byte) / size;
    const double margin = std::min<double>(way.height() / 10, look.px(14));
    const double cellWidth = (way.width() - 2 * margin) / std::max<Index>(lineBytes / size, 1);
    if (count < 1 || cellWidth < widthOf({{QString::number(place.byte / size + count)}}, look.monoCaption) + look.px(8))
        return std::nullopt;
    const double height = std::min(way.height() * 0.46, cellWidth);
    const double top = way.center().y() + (way.height() - height) * 0.3 - height / 2;
    return HeldCells{{way.left() + margin, top, cellWidth * count, height}, count, size};
}

std::optional<QRectF> SetGrid::placeOf(std::uint64_t address) const {
    const Cache& cache = picture()->moment.cache;
    const std::optional<QRectF> way = wayRect(address);
    const std::optional<HeldCells> cells = way ? heldCells(*way, cache.lineOf(address)) : std::nullopt;
    if (!cells) return way;
    return cells->rectOf(static_cast<Index>(address % cache.geometry().lineBytes) / cells->cellBytes);
}

std::optional<std::uint64_t> SetGrid::addressAt(const QPointF& point) const {
    const Page shown = page();
    if (!shown.area.contains(point)) return std::nullopt;
    const auto column = static_cast<Index>((point.x() - shown.area.left()) / shown.area.width() * shown.sets);
    const auto way = static_cast<Index>((point.y() - shown.area.top()) / shown.area.height() * shown.ways);
    const Cache& cache = picture()->moment.cache;
    const Index set = shown.firstSet + std::min(column, shown.sets - 1);
    const std::vector<Cache::Line> lines = cache.linesOf(set);
    if (way >= std::ssize(lines)) return std::nullopt;
    const std::uint64_t first = lines[way] * cache.geometry().lineBytes;
    const std::optional<HeldCells> cells = heldCells(shown.rectOf(set, way), lines[way]);
    for (Index cell = 0; cells && cell < cells->count; ++cell) {
        if (cells->rectOf(cell).contains(point)) return first + cell * cells->cellBytes;
    }
    return first;
}

void SetGrid::paintEvent(QPaintEvent* /*event*/) {
    if (!picture()) return;
    QPainter painter(this);
    const Page shown = page();
    paintHeadings(painter, shown);
    paintWays(painter, shown);
    for (const auto& [access, outcome] : picture()->moment.events) {
        const std::optional<QRectF> area = wayRect(access.address);
        if (!area) continue;
        const Span sign = outcomeSign(outcome.isHit);
        const bool isRoomy = area->width() > theme().px(70) && area->height() > theme().px(14);
        painter.setPen(QPen(theme().ink, isRoomy ? 2 : 1, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
        painter.drawRect(*area);
        painter.drawRect(*placeOf(access.address));
        painter.setPen(sign.colour);
        painter.setFont(theme().text);
        if (isRoomy) painter.drawText(area->adjusted(theme().px(6), theme().px(1), 0, 0), Qt::AlignTop, sign.text);
    }
    paintLitCells(painter, [this](std::uint64_t address) { return placeOf(address); });
}

void SetGrid::paintHeadings(QPainter& painter, const Page& shown) const {
    const Theme& look = theme();
    const Cache& cache = picture()->moment.cache;
    const CacheGeometry& geometry = cache.geometry();
    painter.setPen(look.muted);
    painter.setFont(look.title);
    const QString title =
        shown.sets == geometry.sets()
            ? tr("Sets")
            : tr("Sets %1…%2 of %3")
                  .arg(qGrouped(shown.firstSet), qGrouped(shown.firstSet + shown.sets - 1), qGrouped(geometry.sets()));
    const QString sizes =
        tr(" · %1 in lines of %2").arg(qText(bytesText(geometry.bytes)), qText(bytesText(geometry.lineBytes)));
    const bool hasRoom = painter.fontMetrics().horizontalAdvance(title + sizes) < width();
    painter.drawText(QRectF(0, 0, width(), look.px(18)), Qt::AlignVCenter, hasRoom ? title + sizes : title);
    painter.setFont(look.caption);
    const double setWidth = shown.area.width() / shown.sets;
    const double needed = painter.fontMetrics().horizontalAdvance(qGrouped(shown.firstSet + shown.sets)) + look.px(10);
    const Index every = std::bit_ceil(static_cast<unsigned>(qCeil(needed / setWidth)));
    for (Index set = shown.firstSet; set + every <= shown.firstSet + shown.sets; set += every) {
        const QRectF area(shown.rectOf(set, 0).left(), shown.area.top() - look.px(18), setWidth * every, look.px(16));
        if (every > 1) painter.drawText(area, Qt::AlignVCenter, qGrouped(set));
        if (every == 1) paintFirstFitting(painter, area, {tr("set %1").arg(qGrouped(set)), qGrouped(set)});
    }
    const QString ways = shown.ways == geometry.ways ? qCount(geometry.ways, "way")
                                                     : tr("%1 of %2 ways").arg(shown.ways).arg(geometry.ways);
    paintFirstFitting(
        painter, QRectF(0, shown.area.bottom(), width(), look.px(18)),
        {tr("%1: newest on top, next to be evicted at the bottom").arg(ways), tr("%1, newest on top").arg(ways), ways});
}

void SetGrid::paintWays(QPainter& painter, const Page& shown) const {
    const Theme& look = theme();
    const Cache& cache = picture()->moment.cache;
    const AccessOrder& order = *picture()->order;
    const QRectF corner = shown.rectOf(shown.firstSet, 0);
    const bool hasLabels = corner.width() >= look.px(24) && corner.height() >= look.px(11);
    const bool isWide = corner.width() > look.px(150);
    painter.setFont(!isWide || corner.height() < look.px(42) ? look.monoCaption
                    : corner.height() < look.px(90)          ? look.mono
                                                             : look.monoLarge);
    for (Index set = shown.firstSet; set < shown.firstSet + shown.sets; ++set) {
        const std::vector<Cache::Line> lines = cache.linesOf(set);
        for (Index way = 0; way < shown.ways; ++way) {
            const QRectF area = shown.rectOf(set, way);
            if (way >= std::ssize(lines)) {
                painter.fillRect(area, look.shade);
                painter.setPen(look.faint);
                if (hasLabels) paintFirstFitting(painter, area, {tr("empty")});
                continue;
            }
            const Cache::Line line = lines[way];
            const int region = order.space().placeOf(line * cache.geometry().lineBytes).region;
            painter.fillRect(area, look.tint(regionColour(order, region), hasLabels ? 0.3 : 0.75));
            if (hasLabels) paintHeldLine(painter, area, line);
        }
    }
}

void SetGrid::paintHeldLine(QPainter& painter, const QRectF& area, Cache::Line line) const {
    const std::optional<HeldCells> cells = heldCells(area, line);
    QRectF name = area;
    if (cells) name.setBottom(cells->area.top());
    painter.setPen(theme().ink);
    const QString brief = lineName(*picture(), line, true);
    paintFirstFitting(painter, name,
                      {lineName(*picture(), line), brief,
                       painter.fontMetrics().elidedText(brief, Qt::ElideMiddle, static_cast<int>(name.width()) - 12)});
    if (!cells) return;
    const Index byte = picture()->order->space().placeOf(line * picture()->moment.cache.geometry().lineBytes).byte;
    const QFont font = painter.font();
    if (cells->rectOf(0).width() < widthOf({{QString::number(byte / cells->cellBytes + cells->count)}}, font) + 8)
        painter.setFont(theme().monoCaption);
    for (Index cell = 0; cell < cells->count; ++cell) {
        painter.fillRect(cells->rectOf(cell).adjusted(1, 0, -1, 0), theme().paper);
        painter.drawText(cells->rectOf(cell), Qt::AlignCenter, QString::number(byte / cells->cellBytes + cell));
    }
    painter.setFont(font);
}

}  // namespace stridescope
