#include "widgets/steps/operand_grids.h"

#include <QMouseEvent>
#include <QPainter>

#include "engine/stepping/narration.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

bool isRepeated(const Layout& layout, const Coordinate& coordinate) {
    for (int axis = 0; axis < layout.rank(); ++axis) {
        if (layout.strides[axis] == 0 && coordinate[axis] > 0) return true;
    }
    return false;
}

void paintOutOfBounds(QPainter& painter, const QRectF& cell) {
    painter.setFont(theme().title);
    painter.setPen(theme().failure);
    const QString text = cell.width() > theme().px(36) ? QObject::tr("out") : QStringLiteral("✕");
    painter.fillRect(painter.boundingRect(cell, Qt::AlignCenter, text).adjusted(-2, 1, 2, -1), theme().paper);
    painter.drawText(cell, Qt::AlignCenter, text);
}

LaneLayout::Content contentOf(const Moment& moment) {
    if (!moment.walk) return {};
    LaneLayout::Content content{moment.trace().shape()};
    for (int participant = 0; participant < moment.trace().participantCount(); ++participant) {
        const Participant& part = moment.trace().participantAt(participant);
        content.isNumber.push_back(!part.touchesMemory());
        if (part.touchesMemory())
            content.narrowestCell = std::max(content.narrowestCell, FacetGrid::cellWidthFor(part.tensor));
    }
    return content;
}

}  // namespace

OperandGrids::OperandGrids(Selection& selection, QWidget* parent)
    : CellWidget(selection, tr("Operands and result"), parent) {}

void OperandGrids::display(const Moment& moment) {
    if (moment.walk != moment_.walk) content_ = contentOf(moment);
    moment_ = moment;
    content_.focus = moment.step.coordinate;
    vector_.reset();
    if (moment.walk && moment.walk->run()) vector_ = moment.walk->run()->placeOf(moment.position).vector;
    place(geometry(), room_, layout_.style);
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

void OperandGrids::forEachCell(int participant,
                               const std::function<void(const Coordinate&, const QRectF&)>& visit) const {
    const LaneLayout::Lane& lane = layout_.lanes[participant];
    if (lane.grid) return lane.grid->forEachCell(visit);
    visit(moment_.step.coordinate, lane.number);
}

QRect OperandGrids::cellRect(int participant, const Coordinate& coordinate) const {
    const LaneLayout::Lane& lane = layout_.lanes[participant];
    return onScreen(lane.grid ? lane.grid->rectOf(coordinate).value_or(QRectF()) : lane.number);
}

QRect OperandGrids::labelRect(int participant) const {
    return onScreen(layout_.lanes[participant].label);
}

Cell OperandGrids::cellAt(int participant, const Coordinate& coordinate) const {
    const Tensor& tensor = moment_.tensorOf(participant);
    if (moment_.walk->isWritten(participant))
        return moment_.walk->replayed(tensor.layout.addressOf(coordinate), moment_.doneBy(participant));
    return cellAtAddress(tensor, tensor.layout.addressOf(coordinate));
}

QString OperandGrids::captionOf(int participant) const {
    const Participant& read = moment_.trace().participantAt(participant);
    if (moment_.walk->isWritten(participant)) return read.isAccumulator ? tr("running result") : tr("written");
    if (moment_.trace().formula().op == kernels::Op::Select) {
        const QString role = std::array{tr("mask"), tr("yes"), tr("no")}[participant];
        if (participant == chosenBranch(*moment_.walk, moment_.step)) return tr("%1 ✓ chosen").arg(role);
        return moment_.isFused(participant) ? tr("%1, fused").arg(role) : role;
    }
    if (read.tensor.isPlainNumber) return tr("plain number");
    if (moment_.isFused(participant)) return tr("fused, not stored");
    if (read.port.bands && read.port.bands != read.tensor.plan()) return tr("read, aligned");
    return read.tensor.layout.broadcastAxis() ? tr("read, broadcast") : tr("read");
}

CellStyle OperandGrids::styleOf(int participant, const Coordinate& coordinate, Index position) const {
    const Theme& look = theme();
    const bool isDone = position < moment_.doneBy(participant);
    if (isDone && position == moment_.position) {
        return moment_.isPassedOver(participant)
                   ? CellStyle{look.tint(look.read), look.muted}
                   : CellStyle{look.tint(moment_.markOf(participant), 0.5), look.ink, true};
    }
    CellStyle style;
    if (isDone) style.fill = look.tint(moment_.colourOf(participant));
    if (!isDone && moment_.walk->isWritten(participant)) style = {look.shade, look.faint};
    if (vector_ && vector_->contains(position)) style.fill = look.tint(moment_.colourOf(participant), 0.34);
    if (isRepeated(moment_.tensorOf(participant).layout, coordinate)) style.ink = look.faint;
    return style;
}

void OperandGrids::paintLabel(QPainter& painter, int participant) const {
    const Theme& look = theme();
    QRectF area = layout_.lanes[participant].label;
    const double line = look.px(LaneLayout::kLabelHeight) / 2.0;
    const LaneLayout::Lane& lane = layout_.lanes[participant];
    const bool hasTwoLines = lane.grid || layout_.style.isAbreast;
    if (hasTwoLines) area = {area.left(), area.center().y() - line, area.width(), 2 * line};
    if (participant == moment_.followed && layout_.lanes.size() > 1) {
        painter.fillRect(area, look.tint(moment_.colourOf(participant), 0.12));
        painter.fillRect(QRectF(area.topLeft(), QSizeF(look.px(3), area.height())), moment_.colourOf(participant));
    }
    area.setLeft(area.left() + look.px(7));
    if (hasTwoLines) area.adjust(0, look.px(1), 0, look.px(1) - line);
    painter.setFont(look.mono);
    drawSpans(painter, area, {{qText(moment_.trace().participantAt(participant).label), look.ink, true}});
    const bool isChosen = participant == chosenBranch(*moment_.walk, moment_.step);
    painter.setFont(look.caption);
    // In a lane of one line, the caption stands beside the cell.
    drawSpans(painter, area.translated(hasTwoLines ? QPointF(0, line - look.px(2)) : QPointF(lane.number.right(), 0)),
              {{captionOf(participant), isChosen ? look.success : look.muted, isChosen}});
}

// Where two neighbours belong to different bands, or to different tiles of the run.
void OperandGrids::paintBorders(QPainter& painter, const FacetGrid& grid) const {
    const Walk& walk = *moment_.walk;
    const Landmark unit = walk.run() ? Landmark::Tile : Landmark::Band;
    if (walk.segmentAt(unit, 0).count == walk.trace().total()) return;
    painter.setPen(QPen(theme().ink, theme().px(2), Qt::SolidLine, Qt::FlatCap));
    grid.forEachCell([&](Coordinate cell, const QRectF& area) {
        const Segment own = walk.segmentAt(unit, walk.positionOf(cell));
        for (int back = 1; back <= std::min<Index>(std::ssize(cell), 2); ++back) {
            Index& entry = cell.end()[-back];
            if (entry-- > 0 && !own.contains(walk.positionOf(cell)))
                painter.drawLine(QLineF(area.topLeft(), back == 1 ? area.bottomLeft() : area.topRight()));
            ++entry;
        }
    });
}

void OperandGrids::paintCells(QPainter& painter, int participant) const {
    const Tensor& tensor = moment_.tensorOf(participant);
    const LitCells lit(selection(), tensor);
    std::vector<std::pair<QRectF, Index>> litCells;
    QRectF current;
    forEachCell(participant, [&](const Coordinate& coordinate, const QRectF& area) {
        const Index position = moment_.walk->positionOf(coordinate);
        paintCell(painter, area, cellAt(participant, coordinate), styleOf(participant, coordinate, position));
        if (position == moment_.position) current = area;
        if (const Index address = tensor.layout.addressOf(coordinate); lit.has(address))
            litCells.emplace_back(area, address);
    });
    if (const auto& grid = layout_.lanes[participant].grid) paintBorders(painter, *grid);

    if (moment_.accessOf(participant) != nullptr && !moment_.isPassedOver(participant)) {
        paintOutline(painter, current, moment_.markOf(participant));
    } else {
        painter.setPen(QPen(moment_.markOf(participant), theme().px(2), Qt::DashLine));
        painter.drawRect(current);
    }
    if (moment_.markOf(participant) == theme().failure) paintOutOfBounds(painter, current);
    for (const auto& [area, address] : litCells) lit.paint(painter, area, address);
}

void OperandGrids::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.scale(layout_.style.zoom, layout_.style.zoom);
    for (int participant = 0; participant < std::ssize(layout_.lanes); ++participant) {
        paintLabel(painter, participant);
        if (layout_.lanes[participant].hasHeaders)
            layout_.lanes[participant].grid->paintHeaders(painter, moment_.walk->axes());
        paintCells(painter, participant);
    }
}

std::optional<OperandGrids::Hit> OperandGrids::hitAt(const QPointF& point) const {
    std::optional<Hit> hit;
    for (int participant = 0; participant < std::ssize(layout_.lanes); ++participant) {
        if (layout_.lanes[participant].label.contains(point / layout_.style.zoom)) return Hit{participant};
        forEachCell(participant, [&](const Coordinate& coordinate, const QRectF& area) {
            if (area.contains(point / layout_.style.zoom)) hit = {participant, coordinate};
        });
    }
    return hit;
}

void OperandGrids::mouseMoveEvent(QMouseEvent* event) {
    const std::optional<Hit> hit = hitAt(event->position());
    const bool isCell = hit && hit->coordinate;
    setCursor(hit && !isCell ? Qt::PointingHandCursor : Qt::ArrowCursor);
    setToolTip(!hit ? QString()
               : isCell
                   ? tr("Step %1. Double-click to go there.").arg(qGrouped(moment_.walk->positionOf(*hit->coordinate)))
                   : tr("Show its storage and its cursor (O)"));
    selection().hover(isCell ? std::optional(CellRef::at(moment_.tensorOf(hit->participant), *hit->coordinate))
                             : std::nullopt);
}

void OperandGrids::mousePressEvent(QMouseEvent* event) {
    const std::optional<Hit> hit = hitAt(event->position());
    if (!hit || event->button() != Qt::LeftButton) return;
    Q_EMIT followRequested(hit->participant);
    if (hit->coordinate) selection().pick(CellRef::at(moment_.tensorOf(hit->participant), *hit->coordinate));
}

void OperandGrids::mouseDoubleClickEvent(QMouseEvent* event) {
    const std::optional<Hit> hit = hitAt(event->position());
    if (hit && hit->coordinate) Q_EMIT positionRequested(moment_.walk->positionOf(*hit->coordinate));
}

}  // namespace stridescope
