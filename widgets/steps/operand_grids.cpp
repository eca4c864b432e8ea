#include "widgets/steps/operand_grids.h"

#include <QMouseEvent>
#include <QPainter>
#include <QPainterPath>
#include <algorithm>
#include <utility>

#include "engine/stepping/narration.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

void paintOutOfBounds(QPainter& painter, const QRectF& cell) {
    painter.setFont(theme().title);
    painter.setPen(theme().failure);
    const QString text =
        cell.width() > theme().px(36) && cell.height() > theme().px(15) ? QObject::tr("out") : QStringLiteral("✕");
    painter.fillRect(painter.boundingRect(cell, Qt::AlignCenter, text).adjusted(-2, 1, 2, -1), theme().paper);
    painter.drawText(cell, Qt::AlignCenter | Qt::TextDontClip, text);
}

/// Frames a set of cells: it draws each edge that only one of them has.
void paintFrameAround(QPainter& painter, const std::vector<QRectF>& cells, const QColor& colour) {
    painter.setPen(QPen(colour, theme().px(2), Qt::SolidLine, Qt::SquareCap));
    for (const QRectF& cell : cells) {
        const auto paintUnlessShared = [&](const QPointF& from, const QPointF& to) {
            const QPointF beyond = from + to - cell.center();
            if (std::ranges::none_of(cells, [&](const QRectF& other) { return other.contains(beyond); }))
                painter.drawLine(from, to);
        };
        paintUnlessShared(cell.topLeft(), cell.topRight());
        paintUnlessShared(cell.topRight(), cell.bottomRight());
        paintUnlessShared(cell.bottomRight(), cell.bottomLeft());
        paintUnlessShared(cell.bottomLeft(), cell.topLeft());
    }
}

}  // namespace

OperandGrids::OperandGrids(Selection& selection, QWidget* parent)
    : CellWidget(selection, tr("Operands and result"), parent) {}

bool OperandGrids::display(const Moment& moment) {
    const std::vector<ShownTensor> before = std::exchange(shown_, ShownTensor::allOf(moment));
    const auto sourceOf = [](const ShownTensor& tensor) { return tensor.part().source; };
    const bool isOther = moment.walk != moment_.walk || !std::ranges::equal(before, shown_, {}, sourceOf, sourceOf);
    moment_ = moment;
    if (isOther) {
        content_ = {.hasOneShape = !moment.walk || moment.trace().hasOneShape()};
        content_.items.reserve(shown_.size());
        for (const ShownTensor& tensor : shown_) {
            const double label = widthOf({{qText(tensor.part().label), {}, true}}, theme().mono) + theme().px(10);
            content_.items.push_back({tensor.tensor().shape(), tensor.isOneCell(), tensor.groupSpansFacets(), label});
            if (!tensor.isOneCell())
                content_.narrowestCell = std::max(content_.narrowestCell, FacetGrid::cellWidthFor(tensor.tensor()));
        }
    }
    for (std::size_t lane = 0; lane < shown_.size(); ++lane) content_.items[lane].focus = shown_[lane].focus();
    place(geometry(), room_, layout_.style);
    return isOther;
}

void OperandGrids::place(const QRect& area, const QSize& room, LaneLayout::Style style) {
    room_ = room;
    setGeometry(area);
    layout_ = moment_.walk ? LaneLayout::of(content_, room, style) : LaneLayout();
    update();
}

QRect OperandGrids::onScreen(const QRectF& area) const {
    return QRectF(area.topLeft() * layout_.style.zoom, area.size() * layout_.style.zoom).toRect();
}

void OperandGrids::forEachCell(int lane, const std::function<void(const Coordinate&, const QRectF&)>& visit) const {
    if (const auto& grid = layout_.lanes[lane].grid) return grid->forEachCell(visit);
    if (shown_[lane].tensor().count() > 0) visit(shown_[lane].current(), layout_.lanes[lane].number);
}

QRectF OperandGrids::areaOf(int lane, const Coordinate& coordinate) const {
    const LaneLayout::Lane& placed = layout_.lanes[lane];
    return placed.grid ? placed.grid->rectOf(coordinate).value_or(QRectF()) : placed.number;
}

int OperandGrids::laneOf(int participant) const {
    const auto lane = std::ranges::find_if(shown_, [&](const ShownTensor& tensor) {
        return tensor.isActive() && std::ranges::count(tensor.accessors(), participant) > 0;
    });
    return lane != shown_.end() ? static_cast<int>(lane - shown_.begin()) : -1;
}

QRectF OperandGrids::currentArea(int lane, int participant) const {
    const Coordinate current = shown_[lane].currentOf(participant);
    const Coordinate nearest = shown_[lane].nearestTo(current);
    const QRectF area = areaOf(lane, nearest);
    if (current == nearest || !layout_.lanes[lane].grid || area.isEmpty()) return area;
    const auto axis = std::ranges::mismatch(current, nearest).in1 - current.begin();
    const bool isPastEnd = current[axis] > nearest[axis];
    const double sliver = theme().px(LaneLayout::kOverrun);
    if (axis + 1 == std::ssize(current))
        return {isPastEnd ? area.right() : area.left() - sliver, area.top(), sliver, area.height()};
    const QRectF grid = layout_.lanes[lane].grid->area();
    return {area.left(), isPastEnd ? grid.bottom() : grid.top() - sliver, area.width(), sliver};
}

QRect OperandGrids::cellRect(int lane, const Coordinate& coordinate) const {
    return onScreen(areaOf(lane, coordinate));
}

QRect OperandGrids::labelRect(int lane) const {
    return onScreen(layout_.lanes[lane].label);
}

std::vector<Index> OperandGrids::addressesOfResults() const {
    std::vector<Index> addresses;
    forEachCell(static_cast<int>(shown_.size()) - 1, [&](const Coordinate& coordinate, const QRectF& /*area*/) {
        addresses.push_back(shown_.back().tensor().layout.addressOf(coordinate));
    });
    return addresses;
}

std::vector<OperandGrids::Link> OperandGrids::links() const {
    std::vector<Link> found;
    const auto add = [&](int from, int to) {
        Link link{laneOf(from), laneOf(to)};
        if (link.fromLane < 0 || link.toLane <= link.fromLane || moment_.accessOf(from) == nullptr) return;
        link.from = currentArea(link.fromLane, from);
        link.to = currentArea(link.toLane, to);
        const auto isSame = [&](const Link& other) { return other.from == link.from && other.to == link.to; };
        if (!link.from.isEmpty() && !link.to.isEmpty() && std::ranges::none_of(found, isSame)) found.push_back(link);
    };
    if (!moment_.walk) return found;
    if (!moment_.trace().pieces().empty()) add(0, 1);
    for (int picked = 0; picked < moment_.trace().participantCount(); ++picked) {
        for (const Lookup& lookup : moment_.partOf(picked).port.lookups) add(lookup.port, picked);
    }
    return found;
}

std::vector<QLine> OperandGrids::arrows() const {
    std::vector<QLine> lines;
    lines.reserve(shown_.size());
    for (const Link& link : links()) lines.emplace_back(onScreen(link.from).center(), onScreen(link.to).center());
    return lines;
}

void OperandGrids::paintLabel(QPainter& painter, int lane) const {
    const Theme& look = theme();
    const ShownTensor& tensor = shown_[lane];
    const LaneLayout::Lane& placed = layout_.lanes[lane];
    const int participant = tensor.participant();
    QRectF area = placed.label;
    const double line = look.px(LaneLayout::kLabelHeight) / 2.0;
    const bool hasTwoLines = placed.grid || layout_.style.isAbreast;
    if (hasTwoLines) area = {area.left(), area.center().y() - line, area.width(), 2 * line};
    if (lane == laneOf(moment_.followed) && shown_.size() > 1) {
        painter.fillRect(area, look.tint(moment_.colourOf(participant), 0.12));
        painter.fillRect(QRectF(area.topLeft(), QSizeF(look.px(3), area.height())), moment_.colourOf(participant));
    }
    area.setLeft(area.left() + look.px(7));
    if (hasTwoLines) area.adjust(0, look.px(1), 0, look.px(1) - line);
    painter.setFont(look.mono);
    drawSpans(painter, area, {{qText(tensor.part().label), look.ink, true}});
    const bool isChosen = participant == chosenBranch(*moment_.walk, moment_.step);
    painter.setFont(look.caption);
    Spans caption{{tensor.caption(), isChosen ? look.success : look.muted, isChosen}};
    const Spans withShape = caption + Spans{{" ", look.muted}} + tupleSpans(tensor.tensor().shape(), tensor.axes());
    painter.setPen(look.muted);
    if (!content_.hasOneShape && tensor.tensor().rank() > 0 && widthOf(withShape, look.caption) < area.width())
        caption = withShape;
    // In a lane of one line, the caption stands beside the cell.
    drawSpans(painter, area.translated(hasTwoLines ? QPointF(0, line - look.px(2)) : QPointF(placed.number.right(), 0)),
              caption);
}

// Before the second operand of a product, and before the result of any fold.
void OperandGrids::paintSign(QPainter& painter, int lane) const {
    if (lane == 0 || !layout_.style.isAbreast || !moment_.trace().formula().combiner) return;
    const LaneLayout::Lane& placed = layout_.lanes[lane];
    const QRectF cells = placed.grid ? placed.grid->area() : placed.number;
    const auto& before = layout_.lanes[lane - 1].grid;
    const double height = before ? std::min(before->area().height(), cells.height()) : cells.height();
    const double left = before ? before->area().right() : layout_.lanes[lane - 1].number.right();
    painter.setFont(theme().monoLarge);
    painter.setPen(theme().muted);
    painter.drawText(QRectF(left, cells.top(), cells.left() - left, height), Qt::AlignCenter | Qt::TextDontClip,
                     lane + 1 == std::ssize(shown_) ? QStringLiteral("→") : QStringLiteral("×"));
}

// Where two neighbours belong to different bands or pieces, or to different tiles of the run.
void OperandGrids::paintBorders(QPainter& painter, int lane) const {
    const Walk& walk = *moment_.walk;
    const ShownTensor& tensor = shown_[lane];
    const Trace& trace = walk.trace();
    const bool isReduced = trace.formula().combiner && !trace.isProduct();
    if (trace.loop() != nullptr) return;
    if (!content_.hasOneShape && lane != (isReduced ? 0 : std::ssize(shown_) - 1)) return;
    const Landmark unit = walk.run() ? Landmark::Tile : Landmark::Band;
    if (walk.segmentAt(unit, 0).count == trace.total() || !tensor.part().port.lookups.empty()) return;
    painter.setPen(QPen(theme().ink, theme().px(2), Qt::SolidLine, Qt::FlatCap));
    layout_.lanes[lane].grid->forEachCell([&](Coordinate cell, const QRectF& area) {
        const Segment own = walk.segmentAt(unit, *tensor.positionOf(cell));
        for (int back = 1; back <= std::min<Index>(std::ssize(cell), 2); ++back) {
            Index& entry = cell.end()[-back];
            if (entry-- > 0 && !own.contains(*tensor.positionOf(cell)))
                painter.drawLine(QLineF(area.topLeft(), back == 1 ? area.bottomLeft() : area.topRight()));
            ++entry;
        }
    });
}

void OperandGrids::paintCells(QPainter& painter, int lane) const {
    const ShownTensor& tensor = shown_[lane];
    const int participant = tensor.participant();
    const LitCells lit(selection(), tensor.tensor());
    std::vector<std::pair<QRectF, Index>> litCells;
    std::vector<QRectF> group;
    forEachCell(lane, [&](const Coordinate& coordinate, const QRectF& area) {
        paintCell(painter, area, tensor.cellAt(coordinate), tensor.styleOf(coordinate));
        if (tensor.isInGroup(coordinate)) group.push_back(area);
        if (const Index address = tensor.tensor().layout.addressOf(coordinate); lit.has(address))
            litCells.emplace_back(area, address);
    });
    if (layout_.lanes[lane].grid) paintBorders(painter, lane);
    paintFrameAround(painter, group, moment_.colourOf(participant));

    for (const int accessor : tensor.accessors()) {
        const QRectF current = currentArea(lane, accessor);
        if (!tensor.isActive() || current.isEmpty()) continue;
        if (moment_.accessOf(accessor) != nullptr && !moment_.isPassedOver(accessor)) {
            paintOutline(painter, current, moment_.markOf(accessor));
            if (moment_.markOf(accessor) == theme().failure) paintOutOfBounds(painter, current);
        } else {
            painter.setPen(QPen(moment_.markOf(accessor), theme().px(2), Qt::DashLine));
            painter.drawRect(current);
        }
    }
    for (const auto& [area, address] : litCells) lit.paint(painter, area, address);
}

// It runs from corner to corner along the lines of the grids, so that it strikes through no number, and it bends in
// the gap before the grid that it leads into.
void OperandGrids::paintLink(QPainter& painter, const Link& link) const {
    const Theme& look = theme();
    const bool isAbreast = layout_.style.isAbreast;
    const QPointF way = isAbreast ? QPointF(1, 0) : QPointF(0, 1);
    const auto along = [&](const QPointF& point) { return QPointF::dotProduct(point, way); };
    const auto movedTo = [&](const QPointF& point, double place) { return point + way * (place - along(point)); };
    const LaneLayout::Lane& target = layout_.lanes[link.toLane];
    const double head = look.px(8);
    const QPointF start = isAbreast ? link.from.topRight() : link.from.bottomLeft();
    const QPointF tip = link.to.topLeft();
    const QPointF end = tip - way * head;
    const double gate = std::min(along((target.grid ? target.grid->area() : target.number).topLeft()), along(end));
    const double bend = std::max(along(start), gate - look.px(22));
    QPainterPath line(start);
    line.lineTo(movedTo(start, bend));
    line.cubicTo(movedTo(start, gate), movedTo(end, bend), movedTo(end, gate));
    line.lineTo(end);
    const QPointF across = way.transposed() * head * 0.6;
    QPainterPath ends;
    ends.addPolygon(QPolygonF({tip + way * look.px(2), end + across, end - across, tip + way * look.px(2)}));
    ends.addEllipse(start, head * 0.45, head * 0.45);
    const std::optional<FailedAccess>& failure = moment_.trace().failure();
    const QColor colour = failure && failure->step == moment_.step.step ? look.failure : look.accent;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.strokePath(line, QPen(colour, 2 * look.scale));
    painter.fillPath(ends, colour);
}

void OperandGrids::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.scale(layout_.style.zoom, layout_.style.zoom);
    for (int lane = 0; lane < std::ssize(layout_.lanes); ++lane) {
        paintLabel(painter, lane);
        paintSign(painter, lane);
        if (layout_.lanes[lane].hasHeaders) layout_.lanes[lane].grid->paintHeaders(painter, shown_[lane].axes());
        paintCells(painter, lane);
    }
    for (const Link& link : links()) paintLink(painter, link);
}

std::optional<OperandGrids::Hit> OperandGrids::hitAt(const QPointF& point) const {
    std::optional<Hit> hit;
    for (int lane = 0; lane < std::ssize(layout_.lanes); ++lane) {
        if (layout_.lanes[lane].label.contains(point / layout_.style.zoom)) return Hit{&shown_[lane]};
        forEachCell(lane, [&](const Coordinate& coordinate, const QRectF& area) {
            if (area.contains(point / layout_.style.zoom)) hit = {&shown_[lane], coordinate};
        });
    }
    return hit;
}

void OperandGrids::mouseMoveEvent(QMouseEvent* event) {
    const std::optional<Hit> hit = hitAt(event->position());
    const bool isCell = hit && hit->coordinate;
    const std::optional<Index> position = isCell ? hit->tensor->positionOf(*hit->coordinate) : std::nullopt;
    setCursor(hit && !isCell ? Qt::PointingHandCursor : Qt::ArrowCursor);
    setToolTip(position         ? tr("Step %1. Double-click to go there.").arg(qGrouped(*position))
               : hit && !isCell ? tr("Show its storage and its cursor (O)")
                                : QString());
    selection().hover(isCell ? std::optional(CellRef::at(hit->tensor->tensor(), *hit->coordinate)) : std::nullopt);
}

void OperandGrids::mousePressEvent(QMouseEvent* event) {
    const std::optional<Hit> hit = hitAt(event->position());
    if (!hit || event->button() != Qt::LeftButton) return;
    // Following another tensor lists them anew.
    const auto cell =
        hit->coordinate ? std::optional(CellRef::at(hit->tensor->tensor(), *hit->coordinate)) : std::nullopt;
    Q_EMIT followRequested(hit->tensor->participant());
    if (cell) selection().pick(cell);
}

void OperandGrids::mouseDoubleClickEvent(QMouseEvent* event) {
    const std::optional<Hit> hit = hitAt(event->position());
    if (const auto position = hit && hit->coordinate ? hit->tensor->positionOf(*hit->coordinate) : std::nullopt)
        Q_EMIT positionRequested(*position);
}

}  // namespace stridescope
