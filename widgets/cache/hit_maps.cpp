#include "widgets/cache/hit_maps.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>
#include <algorithm>
#include <array>
#include <cmath>

#include "widgets/cache/cache_notes.h"
#include "widgets/common/cell_painting.h"
#include "widgets/common/controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr int kMaxHitMaps = 6;
constexpr int kMapHeadingRoom = 21;
constexpr int kMapCaptionRoom = 17;
constexpr int kMapLegendRoom = 20;
constexpr int kMapSpacing = 14;
/// Keeps the frame of a cell at the edge inside the widget.
constexpr int kMapInset = 3;
constexpr int kLargestSquare = 44;

/// Each is darker than the one before, or lighter on dark paper, so they can be told apart without their hues.
enum class Heat { Untouched, AlwaysHit, SometimesMissed, OftenMissed };

Heat heatOf(const TensorHits::Square& square) {
    if (square.misses == 0) return square.accesses == 0 ? Heat::Untouched : Heat::AlwaysHit;
    return 2 * square.misses >= square.accesses ? Heat::OftenMissed : Heat::SometimesMissed;
}

QColor colourOfHeat(Heat heat) {
    const Theme& look = theme();
    const QColor hot(look.isDark ? 0xff9a70 : 0xd6501f);
    return std::array{look.tint(look.faint, 0.16), look.tint(look.success, 0.27), look.tint(hot, 0.55),
                      hot}[static_cast<std::size_t>(heat)];
}

QColor cachedLineColour() {
    return theme().isDark ? theme().accent : theme().accent.darker(135);
}

/// Draws a dot for hits, one stroke for some misses, and a cross for many.
void paintHeatSign(QPainter& painter, const QRectF& area, Heat heat) {
    const double reach = std::min(area.width(), area.height()) * 0.19;
    const QPointF middle = area.center();
    if (heat == Heat::Untouched) return;
    if (heat == Heat::AlwaysHit) {
        painter.setPen(QPen(theme().success, reach * 1.1, Qt::SolidLine, Qt::RoundCap));
        return painter.drawLine(middle, middle + QPointF(0.01, 0));
    }
    painter.setPen(QPen(heat == Heat::OftenMissed ? theme().paper : theme().ink, std::max(reach / 3, 1.0)));
    painter.drawLine(middle + QPointF(-reach, reach), middle + QPointF(reach, -reach));
    if (heat == Heat::OftenMissed) painter.drawLine(middle - QPointF(reach, reach), middle + QPointF(reach, reach));
}

void paintSquares(QPainter& painter, const SquareGrid& grid, const TensorHits& hits) {
    const int seam = grid.side() >= 5 ? 1 : 0;
    for (Index first = 0, last = 0; first < grid.count(); first = ++last) {
        const Heat heat = heatOf(hits.squares[first]);
        while (seam == 0 && grid.neighbourOf(last, 1, 0) && heatOf(hits.squares[last + 1]) == heat) ++last;
        painter.fillRect(grid.rectOf(first).united(grid.rectOf(last)).adjusted(0, 0, -seam, -seam), colourOfHeat(heat));
    }
    if (grid.side() < theme().px(10)) return;
    painter.setRenderHint(QPainter::Antialiasing);
    for (Index square = 0; square < grid.count(); ++square)
        paintHeatSign(painter, grid.rectOf(square).adjusted(0, 0, -1, -1), heatOf(hits.squares[square]));
    painter.setRenderHint(QPainter::Antialiasing, false);
}

/// Outlines each cached line. Where squares are tiny, it outlines cached neighbours together.
void paintCachedLines(QPainter& painter, const SquareGrid& grid, const TensorHits& hits) {
    const bool isRoomy = grid.side() >= theme().px(10);
    const int thick = isRoomy ? theme().px(2) : 1;
    std::vector<QRect> edges;
    for (Index square = 0; square < grid.count(); ++square) {
        const Cache::Line line = hits.squares[square].line;
        if (line == Cache::kEmpty) continue;
        const QRect box = grid.rectOf(square).translated(-1, -1);
        for (const auto& [across, down] : {std::pair(-1, 0), {1, 0}, {0, -1}, {0, 1}}) {
            const std::optional<Index> next = grid.neighbourOf(square, across, down);
            const Cache::Line beside = next ? hits.squares[*next].line : Cache::kEmpty;
            if (beside == line || (grid.side() < 5 && beside != Cache::kEmpty)) continue;
            const int weight = beside == Cache::kEmpty && grid.side() >= 5 ? std::max(thick, 2) : thick;
            edges.emplace_back(box.x() + (across > 0 ? box.width() : 0), box.y() + (down > 0 ? box.height() : 0),
                               weight + (across == 0 ? box.width() : 0), weight + (down == 0 ? box.height() : 0));
        }
    }
    for (const QRect& edge : isRoomy ? edges : std::vector<QRect>())
        painter.fillRect(edge.adjusted(-1, -1, 1, 1), theme().paper);
    for (const QRect& edge : edges) painter.fillRect(edge, cachedLineColour());
}

void paintAccessFrame(QPainter& painter, const QRect& square) {
    const double grow = std::max((theme().px(9) - std::min(square.width(), square.height())) / 2.0, 0.0);
    const QRectF frame = QRectF(square).adjusted(-grow, -grow, grow, grow);
    for (const auto& [colour, thick] : {std::pair(theme().paper, 4), {theme().ink, 2}}) {
        painter.setPen(QPen(colour, theme().px(thick), Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
        painter.drawRect(frame);
    }
}

QString extentsText(const Shape& extents) {
    QStringList parts;
    for (const Index extent : extents) parts << qGrouped(extent);
    return parts.join("×");
}

/// The cells that a full square has along each axis.
Shape cellsOfSquare(const TensorHits& hits) {
    Shape cells = hits.block;
    for (std::size_t axis = 0; axis < cells.size(); ++axis) cells[axis] = std::min(cells[axis], hits.shape[axis]);
    return cells;
}

}  // namespace

HitMaps::HitMaps(Selection& selection) : CachePanel(selection, "hitMaps", tr("Tensors")) {
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void HitMaps::setPicture(CachePicturePtr next) {
    CachePanel::setPicture(std::move(next));
    laidOutFor_.reset();
}

QSize HitMaps::minimumSizeHint() const {
    return {theme().px(300), theme().px(kMapHeadingRoom + 48 + kMapCaptionRoom + kMapLegendRoom)};
}

// Tensors of about one size get squares of one size.
std::vector<SquareGrid> HitMaps::gridsIn(const std::vector<int>& tensors, const QSize& room) const {
    const auto gridOf = [&](int tensor, int largest) {
        const TensorHits& hits = picture()->moment.tensors[tensor];
        return SquareGrid(hits.shape, hits.block, room, largest);
    };
    std::vector<SquareGrid> grids;
    grids.reserve(tensors.size());
    for (const int tensor : tensors) grids.push_back(gridOf(tensor, theme().px(kLargestSquare)));
    const int least = std::ranges::min_element(grids, {}, &SquareGrid::side)->side();
    for (std::size_t k = 0; k < grids.size(); ++k) {
        const int own = grids[k].side();
        if (own > least) grids[k] = gridOf(tensors[k], std::max(least, own <= 3 * least ? 2 : theme().px(14)));
    }
    return grids;
}

std::vector<HitMaps::Shown> HitMaps::layOut(const QSize& whole) const {
    std::vector<int> tensors = picture() ? tensorsInSight(*picture(), kMaxHitMaps) : std::vector<int>();
    std::erase_if(tensors, [this](int tensor) { return picture()->moment.tensors[tensor].squares.empty(); });
    const auto count = static_cast<int>(tensors.size());
    const auto slotFor = [&](int across) {
        const int spacing = theme().px(kMapSpacing);
        return QSize((whole.width() - 2 * theme().px(kMapInset) + spacing) / across - spacing,
                     (whole.height() - theme().px(kMapLegendRoom)) / static_cast<int>(ceilDivide(count, across)) -
                         theme().px(kMapHeadingRoom + kMapCaptionRoom));
    };
    // Side by side, unless rows give the smallest cell clearly more room.
    std::vector<SquareGrid> grids;
    int columns = count;
    double best = 0;
    for (int tried = count; tried > 0; --tried) {
        if (tried < count && slotFor(tried).height() < theme().px(12)) break;
        std::vector<SquareGrid> candidate = gridsIn(tensors, slotFor(tried));
        double smallest = theme().px(kLargestSquare);
        for (const SquareGrid& grid : candidate)
            smallest = std::min(smallest, grid.side() / std::sqrt(static_cast<double>(countOf(grid.block()))));
        if (smallest <= best * 1.25) continue;
        best = smallest;
        columns = tried;
        grids = std::move(candidate);
    }
    std::vector<Shown> placed;
    placed.reserve(grids.size());
    int tallest = 0;
    for (const SquareGrid& grid : grids) tallest = std::max(tallest, grid.area().height());
    for (int k = 0; k < std::ssize(grids); ++k) {
        const int slotWidth = slotFor(columns).width();
        grids[k].moveTo(
            {theme().px(kMapInset) + k % columns * (slotWidth + theme().px(kMapSpacing)),
             theme().px(kMapHeadingRoom) + k / columns * (tallest + theme().px(kMapHeadingRoom + kMapCaptionRoom))});
        placed.push_back({tensors[k], grids[k], {}, slotWidth});
    }
    return placed;
}

const std::vector<HitMaps::Shown>& HitMaps::shown() const {
    if (std::exchange(laidOutFor_, {{size(), theme().scale}}) == std::pair(size(), theme().scale)) return shown_;
    shown_ = layOut(size());
    for (Shown& map : shown_) map.hits = picture()->moment.tensors[map.tensor].inBlocksOf(map.grid.block());
    return shown_;
}

void HitMaps::fitInto(int tallest) {
    const std::vector<Shown> placed = layOut({width(), std::max(tallest, minimumSizeHint().height())});
    int needed = 0;
    for (const Shown& map : placed) {
        needed = std::max(needed, placed.back().grid.area().top() + map.grid.area().height() +
                                      theme().px(kMapCaptionRoom + kMapLegendRoom + 4));
    }
    if (needed > 0) setMaximumHeight(std::max(needed, minimumSizeHint().height()));
}

std::optional<QRect> HitMaps::cellRect(int tensor, const Coordinate& cell) const {
    const auto map = std::ranges::find(shown(), tensor, &Shown::tensor);
    return map == shown().end() ? std::nullopt : std::optional(map->grid.rectOf(map->grid.squareOf(cell)));
}

std::optional<std::uint64_t> HitMaps::addressAt(const QPointF& point) const {
    for (const Shown& map : shown()) {
        const std::optional<Index> square = map.grid.squareAt(point.toPoint());
        if (!square) continue;
        const AccessOrder::AccessedTensor& accessed = picture()->order->tensors()[map.tensor];
        return picture()->order->space().addressOf(accessed.region,
                                                   CellRef::at(accessed.tensor, map.grid.firstCellOf(*square)).byte);
    }
    return std::nullopt;
}

QString HitMaps::toolTipAt(const QPoint& point) const {
    for (const Shown& map : shown()) {
        const std::optional<Index> found = map.grid.squareAt(point);
        if (!found) continue;
        const Coordinate first = map.grid.firstCellOf(*found);
        QStringList ranges;
        for (std::size_t axis = 0; axis < first.size(); ++axis) {
            const Index cells = std::min(map.hits.block[axis], map.hits.shape[axis] - first[axis]);
            ranges << QString::number(first[axis]) + (cells > 1 ? u':' + QString::number(first[axis] + cells) : "");
        }
        const TensorHits::Square& square = map.hits.squares[*found];
        return tr("%1[%2]: %3, %4%5")
            .arg(qText(picture()->order->tensors()[map.tensor].label), ranges.join(", "),
                 qCount(square.accesses - square.misses, "hit"), qText(countText(square.misses, "miss", "misses")),
                 square.line != Cache::kEmpty ? tr("; in the cache") : QString());
    }
    return {};
}

bool HitMaps::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return CachePanel::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QToolTip::showText(help->globalPos(), plainToolTip(toolTipAt(help->pos())), this);
    return true;
}

void HitMaps::paintEvent(QPaintEvent* /*event*/) {
    if (!picture()) return;
    QPainter painter(this);
    for (const Shown& map : shown()) {
        paintTexts(painter, map);
        paintSquares(painter, map.grid, map.hits);
        paintCachedLines(painter, map.grid, map.hits);
        paintMarks(painter, map);
    }
    paintLegend(painter);
}

void HitMaps::paintTexts(QPainter& painter, const Shown& map) const {
    const Theme& look = theme();
    const AccessOrder::AccessedTensor& accessed = picture()->order->tensors()[map.tensor];
    const QRect area = map.grid.area();
    const Spans name{{ellipsized(qText(accessed.label), 24), {}, true}};
    std::vector<Spans> headings{name};
    if (const std::vector<TensorHits::Mark>& marks = map.hits.marks; !marks.empty()) {
        const TensorHits::Mark& mark = *std::ranges::min_element(marks, {}, &TensorHits::Mark::isHit);
        const Spans cell = mark.cell.empty() ? name : name + indexSpans({}, mark.cell, {});
        const Spans sign{{"  "}, outcomeSign(mark.isHit)};
        const Spans word{{mark.isHit ? tr(" hit") : tr(" miss")}};
        // Chosen by the longest that it can get, so that the wording stays while the steps play.
        const double longest = widthOf(name + indexSpans({}, map.hits.shape, {}) + sign, look.text);
        if (longest + widthOf({{tr(" miss")}}, look.text) <= map.width)
            headings.insert(headings.end() - 1, cell + sign + word);
        if (longest <= map.width) headings.insert(headings.end() - 1, cell + sign);
        headings.insert(headings.end() - 1, {name + sign + word, name + sign});
    }
    painter.setPen(look.ink);
    painter.setFont(look.text);
    drawFirstFitting(painter, QRectF(area.left(), area.top() - look.px(kMapHeadingRoom), map.width, look.px(17)),
                     headings);

    QString shape = map.hits.shape.size() < 2 ? qCount(countOf(map.hits.shape), "cell") : extentsText(map.hits.shape);
    if (map.hits.shape.size() == 1 && map.grid.columns() < map.grid.count()) shape += tr(", wrapped");
    const QString block = extentsText(cellsOfSquare(map.hits));
    std::vector<Spans> captions{{{shape}}};
    if (countOf(map.hits.block) > 1)
        captions = {{{tr("%1, in blocks of %2").arg(shape, block)}}, {{tr("blocks of %1").arg(block)}}};
    painter.setPen(look.muted);
    painter.setFont(look.caption);
    drawFirstFitting(painter, QRectF(area.left(), area.bottom() + look.px(3), map.width, look.px(14)), captions);
}

void HitMaps::paintMarks(QPainter& painter, const Shown& map) const {
    for (const TensorHits::Mark& mark : map.hits.marks) paintAccessFrame(painter, *cellRect(map.tensor, mark.cell));
    const Tensor& tensor = picture()->order->tensors()[map.tensor].tensor;
    for (const auto& [lit, paint] :
         {std::pair(selection().picked(), &paintPickOutline), std::pair(selection().hovered(), &paintHoverOutline)}) {
        if (const std::optional<Coordinate> cell = lit ? lit->coordinateIn(tensor) : std::nullopt)
            paint(painter, *cellRect(map.tensor, *cell));
    }
}

void HitMaps::paintLegend(QPainter& painter) const {
    const Theme& look = theme();
    const int swatch = look.px(12);
    QStringList names{tr("not yet touched"), tr("always hit"),       tr("sometimes missed"),
                      tr("often missed"),    tr("in the cache now"), tr("this step")};
    if (picture()->moment.since > 0) names.front() = tr("not touched lately");
    const auto spare = [&] {
        return width() - widthOf({{names.join(QString())}}, look.caption) - 6.0 * (swatch + look.px(5)) -
               look.px(kMapInset);
    };
    if (spare() < look.px(40))
        names = QStringList{tr("untouched"), tr("hit"), tr("some missed"), tr("missed"), tr("cached"), tr("now")};
    const double spacing = std::clamp<double>(spare() / 5, 0, look.px(22));
    int bottom = 0;
    for (const Shown& map : shown()) bottom = std::max(bottom, map.grid.area().bottom());
    QRect box(look.px(kMapInset), bottom + look.px(kMapCaptionRoom + 5), swatch, swatch);
    painter.setFont(look.caption);
    for (int entry = 0; entry < names.size(); ++entry) {
        if (entry <= static_cast<int>(Heat::OftenMissed)) {
            painter.fillRect(box, colourOfHeat(static_cast<Heat>(entry)));
            painter.setRenderHint(QPainter::Antialiasing);
            paintHeatSign(painter, box, static_cast<Heat>(entry));
            painter.setRenderHint(QPainter::Antialiasing, false);
        } else if (entry + 1 < names.size()) {
            painter.setPen(QPen(cachedLineColour(), look.px(2)));
            painter.drawRect(box.adjusted(0, look.px(2), 0, -look.px(3)));
        } else {
            paintAccessFrame(painter, box.adjusted(1, 1, -1, -1));
        }
        const double length = widthOf({{names[entry]}}, look.caption);
        painter.setPen(look.muted);
        drawSpans(painter, QRectF(box.left() + swatch + look.px(5), box.top(), length + 1, swatch), {{names[entry]}});
        box.translate(swatch + look.px(5) + static_cast<int>(length + spacing), 0);
    }
}

}  // namespace stridescope
