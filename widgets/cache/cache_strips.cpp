#include "widgets/cache/cache_strips.h"

#include <QPainter>
#include <algorithm>
#include <cstdlib>

#include "widgets/cache/cache_notes.h"
#include "widgets/common/cell_painting.h"
#include "widgets/common/fitting_text.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr int kMaxStrips = 4;
constexpr int kStripLegendRoom = 22;
constexpr int kStripNameRoom = 76;
/// Under each row for the names of its lines, and under each strip for the map.
constexpr int kLineNameRoom = 16;
constexpr int kMapRoom = 11;
constexpr int kLowestMemoryCell = 15;
constexpr int kTallestMemoryCell = 42;
constexpr int kNarrowestMemoryCell = 13;
constexpr int kReadableMemoryCell = 22;
constexpr int kWidestMemoryCell = 80;
constexpr Index kMaxWrappedRows = 12;

}  // namespace

QRectF CacheStrips::Row::rectOf(Index cell) const {
    const auto edge = [this](Index at) { return std::round(area.left() + area.width() * at / cells); };
    return {edge(cell), area.top(), edge(cell + 1) - edge(cell), area.height()};
}

std::optional<QRectF> CacheStrips::Row::rectAt(std::uint64_t byte) const {
    const auto cell = static_cast<Index>((byte - address) / cellBytes);
    return byte >= address && cell < cells ? std::optional(rectOf(cell)) : std::nullopt;
}

CacheStrips::CacheStrips(Selection& selection) : CachePanel(selection, "strips", tr("Memory")) {
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
}

void CacheStrips::setPicture(CachePicturePtr next) {
    const bool isOther = !next || !picture() || next->order != picture()->order;
    CachePanel::setPicture(std::move(next));
    if (isOther) updateGeometry();
}

int CacheStrips::stripCount() const {
    return picture() ? std::min(static_cast<int>(picture()->order->tensors().size()), kMaxStrips) : 1;
}

int CacheStrips::streamOf(int strip) const {
    return picture()->order->tensors()[tensorsInSight(*picture(), kMaxStrips)[strip]].streams.back();
}

double CacheStrips::rowWidth() const {
    return width() - theme().px(kStripNameRoom) - 2;
}

std::pair<AddressSpace::Place, Index> CacheStrips::bufferOf(int stream) const {
    const AccessOrder& order = *picture()->order;
    const AddressSpace::Region& region = order.space().regions()[order.streams()[stream].region];
    const AddressSpace::Place place =
        order.space().placeOf(picture()->moment.latest[stream].value_or(region.bases.front()));
    return {place, region.bytesOf(place.leaf) / sizeOf(order.streams()[stream].tensor.dtype)};
}

CacheStrips::Wrap CacheStrips::wrapOf(int stream) const {
    const Layout& own = picture()->order->streams()[stream].own.layout;
    const Index all = bufferOf(stream).second;
    const Index fitting = std::max<Index>(static_cast<Index>(rowWidth() / theme().px(kNarrowestMemoryCell)), 1);
    // A row of the storage is as long as the shortest stride above 1.
    Index row = all;
    for (int axis = 0; axis < own.rank(); ++axis) {
        if (const Index stride = std::abs(own.strides[axis]); stride > 1 && own.shape[axis] > 1)
            row = std::min(row, stride);
    }
    const bool isReadable = static_cast<double>(all) <= rowWidth() / theme().px(kReadableMemoryCell);
    if (!isReadable && own.rank() > 1 && row < all && row <= fitting && ceilDivide(all, row) <= kMaxWrappedRows)
        return {ceilDivide(all, row), row, true};
    return {1, std::clamp<Index>(all, 1, fitting)};
}

QSize CacheStrips::minimumSizeHint() const {
    return {theme().px(300),
            theme().px(kStripLegendRoom + stripCount() * (kMapRoom + kLineNameRoom + kLowestMemoryCell))};
}

CacheStrips::Strip CacheStrips::stripOf(int stream, const Wrap& wrap, double cellWidth, double top,
                                        double pitch) const {
    const AccessOrder& order = *picture()->order;
    const AddressSpace::Region& region = order.space().regions()[order.streams()[stream].region];
    auto [place, all] = bufferOf(stream);
    const Index size = sizeOf(order.streams()[stream].tensor.dtype);
    const Index perLine = std::max<Index>(picture()->moment.cache.geometry().lineBytes / size, 1);
    // Pages of whole rows or lines, so that the strip keeps still while the cursor stays on one.
    const Index unit = wrap.isByTensorRows || all <= wrap.cells ? wrap.cells : wrap.cells >= perLine ? perLine : 1;
    const Index perRow = wrap.cells / unit * unit;
    const Index rows = wrap.rows;
    const Index page = perRow * rows;
    const Index lastPage = std::max<Index>(ceilDivide(all, unit) * unit - page, 0);
    const Index first = all <= page ? 0 : std::min(place.byte / size / page * page, lastPage);

    Strip strip{stream};
    for (Index row = 0; row < rows && (row == 0 || first + row * perRow < all); ++row) {
        const Index cells = std::min(perRow, all - first - row * perRow);
        place.byte = (first + row * perRow) * size;
        strip.rows.push_back({place, region.bases[place.leaf] + place.byte, size, cells,
                              QRectF(theme().px(kStripNameRoom), top + row * pitch, cellWidth * cells,
                                     pitch - theme().px(kLineNameRoom))});
    }
    return strip;
}

std::vector<CacheStrips::Strip> CacheStrips::strips() const {
    const double room = height() - theme().px(kStripLegendRoom + stripCount() * kMapRoom);
    const Index affordable =
        std::max<Index>(static_cast<Index>(room / theme().px(kLineNameRoom + kLowestMemoryCell)), stripCount());
    std::vector<Wrap> wraps(stripCount());
    Index rows = 0;
    for (int strip = 0; strip < stripCount(); ++strip) rows += (wraps[strip] = wrapOf(streamOf(strip))).rows;
    for (; rows > affordable; --rows) --std::ranges::max_element(wraps, {}, &Wrap::rows)->rows;
    const double cellWidth = std::clamp<double>(
        std::floor(rowWidth() / std::ranges::max(wraps, {}, &Wrap::cells).cells), 1, theme().px(kWidestMemoryCell));
    const double pitch =
        std::min<double>(std::floor(room / std::max<Index>(rows, 1)), theme().px(kTallestMemoryCell + kLineNameRoom));
    std::vector<Strip> made;
    made.reserve(wraps.size());
    double top = theme().px(kStripLegendRoom);
    for (int strip = 0; strip < stripCount(); ++strip) {
        made.push_back(stripOf(streamOf(strip), wraps[strip], cellWidth, top, pitch));
        top += wraps[strip].rows * pitch + theme().px(kMapRoom);
    }
    return made;
}

std::optional<QRectF> CacheStrips::cellRect(int strip, std::uint64_t address) const {
    const Strip in = strips()[strip];
    for (const Row& row : in.rows) {
        if (const std::optional<QRectF> area = row.rectAt(address)) return area;
    }
    return std::nullopt;
}

std::optional<std::uint64_t> CacheStrips::addressAt(const QPointF& point) const {
    if (picture()->order->streams().empty()) return std::nullopt;
    for (const Strip& strip : strips()) {
        for (const Row& row : strip.rows) {
            if (row.cells == 0 || !row.area.contains(point)) continue;
            const auto cell = static_cast<Index>((point.x() - row.area.left()) / row.area.width() * row.cells);
            return row.address + std::min(cell, row.cells - 1) * row.cellBytes;
        }
    }
    return std::nullopt;
}

void CacheStrips::paintEvent(QPaintEvent* /*event*/) {
    if (!picture() || picture()->order->streams().empty()) return;
    QPainter painter(this);
    paintHeading(painter);
    for (const Strip& strip : strips()) {
        paintName(painter, strip);
        for (const Row& row : strip.rows) {
            paintLines(painter, row);
            paintCells(painter, row, strip.stream);
            paintLitCells(painter, [&](std::uint64_t address) { return row.rectAt(address); });
        }
        paintMap(painter, strip);
    }
}

void CacheStrips::paintHeading(QPainter& painter) const {
    const Theme& look = theme();
    const QRectF heading(0, 0, width(), look.px(18));
    const QString title = picture()->order->pass() != nullptr ? tr("Memory, as run") : tr("Memory, as written");
    painter.setPen(look.muted);
    painter.setFont(look.title);
    painter.drawText(heading, Qt::AlignVCenter, title);
    const double taken = painter.fontMetrics().horizontalAdvance(title) + look.px(12);
    painter.setFont(look.caption);
    drawSpans(painter, heading.adjusted(taken, 0, 0, 0),
              {outcomeSign(true),
               {tr(" hit   ")},
               outcomeSign(false),
               {tr(" miss   tinted: in the cache   dashed: evicted")}},
              Qt::AlignRight);
}

void CacheStrips::paintName(QPainter& painter, const Strip& strip) const {
    const AccessOrder::Stream& stream = picture()->order->streams()[strip.stream];
    const bool isBanded = picture()->order->space().regions()[stream.region].plan != nullptr;
    const Row& row = strip.rows.front();
    const QRectF area(0, row.area.top(), row.area.left() - theme().px(6),
                      std::min<double>(row.area.height(), theme().px(22)));
    painter.setFont(theme().mono);
    painter.setPen(theme().ink);
    drawSpans(painter, area, {{qText(stream.label), {}, true}});
    painter.setFont(theme().caption);
    painter.setPen(theme().muted);
    const QString role = stream.isWrite ? tr("written") : tr("read");
    drawSpans(painter, QRectF(0, area.bottom(), area.width(), theme().px(15)),
              {{isBanded ? tr("band %1").arg(qGrouped(row.place.leaf)) : role}});
}

void CacheStrips::paintLines(QPainter& painter, const Row& row) const {
    const Theme& look = theme();
    const CacheMoment& moment = picture()->moment;
    const Index lineBytes = moment.cache.geometry().lineBytes;
    const QColor colour = regionColour(*picture()->order, row.place.region);
    painter.setFont(look.caption);
    for (Index cell = 0, end = 0; cell < row.cells; cell = end) {
        const Index byte = row.place.byte + cell * row.cellBytes;
        end = std::min(cell + ceilDivide(lineBytes - byte % lineBytes, row.cellBytes), row.cells);
        const Cache::Line line = moment.cache.lineOf(row.address + cell * row.cellBytes);
        const bool isCached = moment.cache.holds(line);
        const bool isEvicted = !isCached && moment.evicted.contains(line);
        const QRectF area = row.rectOf(cell).united(row.rectOf(end - 1)).adjusted(1, 0, -2, 0);
        painter.fillRect(area, isCached ? look.tint(colour, 0.3) : look.paper);
        for (Index inner = cell + 1; inner < end; ++inner)
            painter.fillRect(QRectF(row.rectOf(inner).left(), area.top(), 1, area.height()),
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

void CacheStrips::paintCells(QPainter& painter, const Row& row, int stream) const {
    const Theme& look = theme();
    const CacheMoment& moment = picture()->moment;
    const Index first = row.place.byte / row.cellBytes;
    const double numberWidth = widthOf({{QString::number(first + row.cells)}}, look.monoCaption);
    for (Index cell = 0; cell < row.cells; ++cell) {
        QRectF area = row.rectOf(cell);
        const auto last = moment.wasHit.find(row.address + cell * row.cellBytes);
        const bool hasSign = last != moment.wasHit.end();
        if (area.width() >= numberWidth + look.px(hasSign ? 24 : 8)) {
            painter.setFont(look.monoCaption);
            painter.setPen(look.muted);
            painter.drawText(area.adjusted(hasSign ? look.px(14) : 0, 0, 0, 0), Qt::AlignCenter,
                             QString::number(first + cell));
            area.setWidth(area.width() - numberWidth - look.px(4));
        }
        if (!hasSign) continue;
        const Span sign = outcomeSign(last->second);
        painter.setFont(area.width() < look.px(20) ? look.title : look.text);
        painter.setPen(sign.colour);
        painter.drawText(area, Qt::AlignCenter | Qt::TextDontClip, sign.text);
    }
    const std::vector<AccessOrder::Stream>& streams = picture()->order->streams();
    for (const auto& [access, outcome] : moment.events) {
        if (const auto area = row.rectAt(access.address); area && streams[access.stream].owner == streams[stream].owner)
            paintOutline(painter, *area, look.ink);
    }
}

void CacheStrips::paintMap(QPainter& painter, const Strip& strip) const {
    const Theme& look = theme();
    const AddressSpace& space = picture()->order->space();
    const AddressSpace::Place& start = strip.rows.front().place;
    const Row& last = strip.rows.back();
    AddressSpace::Place end = last.place;
    end.byte += last.cells * last.cellBytes;
    if (last.cells == 0 || (space.shareOf(start) == 0 && space.shareOf(end) == 1)) return;

    const QRectF map(last.area.left(), last.area.bottom() + look.px(kLineNameRoom), rowWidth(), look.px(5));
    const auto& parts = picture()->moment.residency[start.region];
    const double partWidth = map.width() / CacheMoment::kParts;
    const QColor colour = regionColour(*picture()->order, start.region);
    painter.fillRect(map, look.shade);
    for (std::size_t part = 0; part < parts.size(); ++part) {
        if (parts[part])
            painter.fillRect(QRectF(map.left() + part * partWidth, map.top(), std::max(partWidth, 1.0), map.height()),
                             colour);
    }
    painter.setPen(look.ink);
    painter.drawRect(QRectF(QPointF(map.left() + space.shareOf(start) * map.width(), map.top() - 2),
                            QPointF(map.left() + space.shareOf(end) * map.width(), map.bottom() + 1)));
}

}  // namespace stridescope
