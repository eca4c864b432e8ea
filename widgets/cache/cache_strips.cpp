#include "widgets/cache/cache_strips.h"

#include <QPainter>

#include "widgets/cache/cache_words.h"
#include "widgets/common/cell_painting.h"
#include "widgets/common/fitting_text.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr int kMostStrips = 4;
constexpr int kStripLegendRoom = 22;
constexpr int kStripNameRoom = 76;
/// Under the cells: the names of the lines, and the map.
constexpr int kStripFootRoom = 28;

}  // namespace

QRectF CacheStrips::Strip::rectOf(Index cell) const {
    const auto edge = [this](Index at) { return std::round(row.left() + row.width() * at / cells); };
    return {edge(cell), row.top(), edge(cell + 1) - edge(cell), row.height()};
}

CacheStrips::CacheStrips(Selection& selection) : CachePanel(selection, "strips", tr("Memory")) {
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
}

int CacheStrips::stripCount() const {
    return picture() ? std::min(static_cast<int>(picture()->order->streams().size()), kMostStrips) : 1;
}

QSize CacheStrips::sizeHint() const {
    return {theme().px(400), theme().px(kStripLegendRoom + stripCount() * (kStripFootRoom + 34))};
}

QSize CacheStrips::minimumSizeHint() const {
    return {theme().px(300), theme().px(kStripLegendRoom + stripCount() * (kStripFootRoom + 17))};
}

std::vector<CacheStrips::Strip> CacheStrips::strips() const {
    const AccessOrder& order = *picture()->order;
    const double pitch = 1.0 * (height() - theme().px(kStripLegendRoom)) / std::max(stripCount(), 1);
    const double room = width() - theme().px(kStripNameRoom) - 2;
    std::vector<Strip> made;
    for (int k = 0; k < stripCount(); ++k) {
        const int stream = k + 1 == stripCount() ? static_cast<int>(order.streams().size()) - 1 : k;
        const AddressSpace::Region& region = order.space().regions()[order.streams()[stream].region];
        AddressSpace::Place place =
            order.space().placeOf(picture()->moment.latest[stream].value_or(region.bases.front()));
        const Index size = sizeOf(order.streams()[stream].tensor.dtype);
        const Index all = region.bytesOf(place.leaf) / size;
        const Index perLine = std::max<Index>(picture()->moment.cache.geometry().lineBytes / size, 1);
        const Index fitting = std::max<Index>(static_cast<Index>(room / theme().px(13)), 1);
        // Pages of whole lines, so that the strip keeps still while the cursor stays on one.
        const Index page = fitting >= perLine ? fitting / perLine * perLine : fitting;
        const Index first = all <= fitting ? 0 : place.byte / size / page * page;
        const Index cells = all <= fitting ? all : std::min(page, all - first);
        const double cellWidth =
            std::min<double>(room / std::max<Index>(all <= fitting ? all : page, 1), theme().px(56));
        place.byte = first * size;
        made.push_back({stream, place, region.bases[place.leaf] + place.byte, size, cells,
                        QRectF(theme().px(kStripNameRoom), std::round(theme().px(kStripLegendRoom) + k * pitch),
                               cellWidth * cells, std::floor(pitch) - theme().px(kStripFootRoom))});
    }
    return made;
}

std::optional<QRectF> CacheStrips::cellRect(int strip, std::uint64_t address) const {
    const Strip in = strips()[strip];
    const auto cell = static_cast<Index>((address - in.address) / in.cellBytes);
    return address >= in.address && cell < in.cells ? std::optional(in.rectOf(cell)) : std::nullopt;
}

std::optional<std::uint64_t> CacheStrips::addressAt(const QPointF& point) const {
    for (const Strip& strip : strips()) {
        if (strip.cells == 0 || !strip.row.contains(point)) continue;
        const auto cell = static_cast<Index>((point.x() - strip.row.left()) / strip.row.width() * strip.cells);
        return strip.address + std::min(cell, strip.cells - 1) * strip.cellBytes;
    }
    return std::nullopt;
}

void CacheStrips::paintEvent(QPaintEvent* /*event*/) {
    if (!picture()) return;
    const Theme& look = theme();
    QPainter painter(this);
    const QRectF heading(0, 0, width(), look.px(18));
    painter.setPen(look.muted);
    painter.setFont(look.title);
    painter.drawText(heading, Qt::AlignVCenter, tr("Memory"));
    painter.setFont(look.caption);
    drawSpans(painter, heading.adjusted(look.px(kStripNameRoom), 0, 0, 0),
              {outcomeSign(true),
               {tr(" hit   ")},
               outcomeSign(false),
               {tr(" miss   tinted: in the cache   dashed: evicted")}},
              Qt::AlignRight);
    int number = 0;
    for (const Strip& strip : strips()) {
        paintName(painter, strip);
        paintLines(painter, strip);
        paintCells(painter, strip);
        paintMap(painter, strip);
        paintLitCells(painter, [&](std::uint64_t address) { return cellRect(number, address); });
        ++number;
    }
}

void CacheStrips::paintName(QPainter& painter, const Strip& strip) const {
    const AccessOrder::Stream& stream = picture()->order->streams()[strip.stream];
    const bool isBanded = picture()->order->space().regions()[stream.region].plan != nullptr;
    const QRectF area(0, strip.row.top(), strip.row.left() - theme().px(6), strip.row.height());
    painter.setFont(theme().mono);
    painter.setPen(theme().ink);
    drawSpans(painter, area, {{qText(stream.label), {}, true}});
    painter.setFont(theme().caption);
    painter.setPen(theme().muted);
    const QString role = stream.isWrite ? tr("written") : tr("read");
    drawSpans(painter, QRectF(0, area.bottom(), area.width(), theme().px(15)),
              {{isBanded ? tr("band %1").arg(qGrouped(strip.place.leaf)) : role}});
}

void CacheStrips::paintLines(QPainter& painter, const Strip& strip) const {
    const Theme& look = theme();
    const CacheMoment& moment = picture()->moment;
    const Index lineBytes = moment.cache.geometry().lineBytes;
    const QColor colour = regionColour(*picture()->order, strip.place.region);
    painter.setFont(look.caption);
    for (Index cell = 0, end = 0; cell < strip.cells; cell = end) {
        const Index byte = strip.place.byte + cell * strip.cellBytes;
        end = std::min(cell + ceilDivide(lineBytes - byte % lineBytes, strip.cellBytes), strip.cells);
        const Cache::Line line = moment.cache.lineOf(strip.address + cell * strip.cellBytes);
        const bool isCached = moment.cache.holds(line);
        const bool isEvicted = !isCached && moment.evicted.contains(line);
        const QRectF area = strip.rectOf(cell).united(strip.rectOf(end - 1)).adjusted(1, 0, -2, 0);
        painter.fillRect(area, isCached ? look.tint(colour, 0.3) : look.paper);
        for (Index inner = cell + 1; inner < end; ++inner)
            painter.fillRect(QRectF(strip.rectOf(inner).left(), area.top(), 1, area.height()),
                             isCached ? look.paper : look.shade);
        painter.setPen(isCached ? QPen(colour) : isEvicted ? QPen(look.muted, 1, Qt::DashLine) : QPen(look.grid));
        painter.drawRect(area);

        const bool isEvictedNow =
            isEvicted && std::ranges::any_of(moment.events, [line](const CacheMoment::Event& event) {
                return event.outcome.evicted == line;
            });
        const QString number = qGrouped(byte / lineBytes);
        const QString name = tr("line %1").arg(number);
        const QString placed = tr("%1 · set %2").arg(name).arg(moment.cache.setOf(line));
        painter.setPen(isEvictedNow ? look.failure : look.muted);
        paintFirstFitting(painter, QRectF(area.left() - 3, area.bottom() + 1, area.width() + 6, look.px(14)),
                          {isEvicted ? tr("%1 · evicted").arg(name) : placed, name, number});
    }
}

void CacheStrips::paintCells(QPainter& painter, const Strip& strip) const {
    const Theme& look = theme();
    const CacheMoment& moment = picture()->moment;
    for (Index cell = 0; cell < strip.cells; ++cell) {
        const std::uint64_t address = strip.address + cell * strip.cellBytes;
        const QRectF area = strip.rectOf(cell);
        if (const auto last = moment.wasHit.find(address); last != moment.wasHit.end()) {
            const Span sign = outcomeSign(last->second);
            painter.setFont(area.width() < look.px(20) ? look.title : look.text);
            painter.setPen(sign.colour);
            painter.drawText(area, Qt::AlignCenter | Qt::TextDontClip, sign.text);
        } else {
            painter.setFont(look.monoCaption);
            painter.setPen(look.muted);
            if (area.width() >= look.px(22))
                paintFirstFitting(painter, area, {QString::number(strip.place.byte / strip.cellBytes + cell)});
        }
    }
    for (const auto& [access, outcome] : moment.events) {
        const auto cell = static_cast<Index>((access.address - strip.address) / strip.cellBytes);
        if (access.stream == strip.stream && access.address >= strip.address && cell < strip.cells)
            paintOutline(painter, strip.rectOf(cell), look.ink);
    }
}

void CacheStrips::paintMap(QPainter& painter, const Strip& strip) const {
    const Theme& look = theme();
    const AddressSpace& space = picture()->order->space();
    AddressSpace::Place end = strip.place;
    end.byte += strip.cells * strip.cellBytes;
    if (strip.cells == 0 || (space.shareOf(strip.place) == 0 && space.shareOf(end) == 1)) return;

    const QRectF map(strip.row.left(), strip.row.bottom() + look.px(17), width() - strip.row.left() - 2, look.px(5));
    const auto& parts = picture()->moment.residency[strip.place.region];
    const double partWidth = map.width() / CacheMoment::kParts;
    const QColor colour = regionColour(*picture()->order, strip.place.region);
    painter.fillRect(map, look.shade);
    for (std::size_t part = 0; part < parts.size(); ++part) {
        if (parts[part])
            painter.fillRect(QRectF(map.left() + part * partWidth, map.top(), std::max(partWidth, 1.0), map.height()),
                             colour);
    }
    painter.setPen(look.ink);
    painter.drawRect(QRectF(QPointF(map.left() + space.shareOf(strip.place) * map.width(), map.top() - 2),
                            QPointF(map.left() + space.shareOf(end) * map.width(), map.bottom() + 1)));
}

}  // namespace stridescope
