#include "widgets/values/canvas_input.h"

#include <QApplication>
#include <QKeyEvent>

namespace stridescope {

bool CanvasInput::eventFilter(QObject* /*watched*/, QEvent* event) {
    switch (event->type()) {
        case QEvent::MouseButtonPress: press(*static_cast<QMouseEvent*>(event)); return true;
        case QEvent::MouseMove: move(*static_cast<QMouseEvent*>(event)); return true;
        case QEvent::MouseButtonRelease: release(*static_cast<QMouseEvent*>(event)); return true;
        case QEvent::MouseButtonDblClick: doubleClick(*static_cast<QMouseEvent*>(event)); return true;
        case QEvent::Wheel: scroll(*static_cast<QWheelEvent*>(event)); return true;
        case QEvent::Leave: canvas_.hoverAt(std::nullopt); return false;
        case QEvent::ShortcutOverride:
        case QEvent::KeyPress: break;
        default: return false;
    }
    const std::function<void()> command = commandFor(*static_cast<QKeyEvent*>(event));
    if (!command) return false;
    event->accept();
    if (event->type() == QEvent::KeyPress) command();
    return true;
}

void CanvasInput::press(const QMouseEvent& event) {
    drag_ = Drag::None;
    if (!canvas_.hasCells()) return;
    draggedFrom_ = event.position();
    const std::optional<PicturePlace> place = grid().placeAt(draggedFrom_);
    if (event.button() == Qt::MiddleButton) drag_ = Drag::Pan;
    if (event.button() == Qt::RightButton && place && !canvas_.corner()) pick(*place);
    if (event.button() != Qt::LeftButton) return;
    if (place && event.modifiers().testFlag(Qt::ShiftModifier)) {
        if (!canvas_.markedRange() || slicing().placeOf(*canvas_.current()).facet != place->facet) pick(*place);
        canvas_.markTo(*place);
    }
    drag_ = place                                                       ? Drag::Undecided
            : grid().scrollTrack(Qt::Vertical).contains(draggedFrom_)   ? Drag::ScrollRows
            : grid().scrollTrack(Qt::Horizontal).contains(draggedFrom_) ? Drag::ScrollColumns
                                                                        : Drag::None;
    if (drag_ == Drag::ScrollRows || drag_ == Drag::ScrollColumns) dragScrollBar(draggedFrom_);
}

void CanvasInput::move(const QMouseEvent& event) {
    const QPointF point = event.position();
    if (drag_ == Drag::None || !canvas_.hasCells()) return canvas_.hoverAt(point);
    if (drag_ == Drag::Undecided) {
        const std::optional<PicturePlace> start = grid().placeAt(draggedFrom_);
        if (!start || (point - draggedFrom_).manhattanLength() < QApplication::startDragDistance()) return;
        const bool canPan = !grid().rows().showsAll() || !grid().columns().showsAll();
        drag_ = event.modifiers().testFlag(Qt::ShiftModifier) ? Drag::Mark : canPan ? Drag::Pan : Drag::Slice;
        if (drag_ != Drag::Pan) pick(*start);
    }
    if (drag_ == Drag::Pan) {
        canvas_.setCursor(Qt::ClosedHandCursor);
        canvas_.setViewport(grid().pannedBy(point - std::exchange(draggedFrom_, point)));
    } else if (drag_ == Drag::ScrollRows || drag_ == Drag::ScrollColumns) {
        dragScrollBar(point);
    } else if (canvas_.current()) {
        canvas_.markTo(grid().nearestPlace(point, slicing().placeOf(*canvas_.current()).facet));
    }
}

void CanvasInput::dragScrollBar(const QPointF& point) {
    const bool isDown = drag_ == Drag::ScrollRows;
    const QRectF track = grid().scrollTrack(isDown ? Qt::Vertical : Qt::Horizontal);
    if (track.isEmpty()) return;
    const AxisRuler& ruler = isDown ? grid().rows() : grid().columns();
    const double share =
        isDown ? (point.y() - track.top()) / track.height() : (point.x() - track.left()) / track.width();
    Viewport next = grid().viewport();
    (isDown ? next.top : next.left) =
        AxisPoint().movedBy(share * ruler.extent - ruler.length / ruler.cellPixels / 2, ruler.extent);
    canvas_.setViewport(next);
}

void CanvasInput::release(const QMouseEvent& event) {
    canvas_.unsetCursor();
    const Drag ended = std::exchange(drag_, Drag::None);
    // A click that slips within its cell is no request.
    const std::optional<PictureArea> range = ended == Drag::Slice ? canvas_.markedRange() : std::nullopt;
    if (range && (range->rows.count > 1 || range->columns.count > 1)) Q_EMIT canvas_.draggedOver();
    if (ended != Drag::Undecided || event.modifiers().testFlag(Qt::ShiftModifier)) return;
    if (const std::optional<PicturePlace> place = grid().placeAt(draggedFrom_)) pick(*place);
}

void CanvasInput::doubleClick(const QMouseEvent& event) {
    const std::optional<PicturePlace> place = grid().placeAt(event.position());
    if (!place || event.button() != Qt::LeftButton) return;
    pick(*place);
    if (grid().showsNumbers()) return canvas_.edit();
    canvas_.zoomToNumbers();
}

void CanvasInput::scroll(const QWheelEvent& event) {
    constexpr double kDeltaToDouble = 240;
    if (!canvas_.hasCells()) return;
    const QPointF delta = event.angleDelta();
    if (event.modifiers().testFlag(Qt::ShiftModifier) || std::abs(delta.x()) > std::abs(delta.y())) {
        canvas_.setViewport(grid().pannedBy(grid().rows().showsAll() ? QPointF(delta.x() + delta.y(), 0) : delta));
    } else {
        const Viewport zoomed = grid().zoomedBy(std::exp2(delta.y() / kDeltaToDouble), event.position());
        canvas_.setViewport(grid().with(zoomed).viewport());
    }
    canvas_.hoverAt(event.position());
}

std::optional<PicturePlace> CanvasInput::destinationOf(const QKeyEvent& event) const {
    if (event.modifiers().testFlag(Qt::AltModifier)) return std::nullopt;
    const AxisRuler& rows = grid().rows();
    const AxisRuler& columns = grid().columns();
    const bool marks = event.modifiers().testFlag(Qt::ShiftModifier);
    const bool goesFar = event.modifiers().testFlag(Qt::ControlModifier);
    PicturePlace place{0, rows.start.cell, columns.start.cell};
    if (canvas_.current())
        place = marks && canvas_.corner() ? *canvas_.corner() : slicing().placeOf(*canvas_.current());
    const Index stride = !canvas_.current() ? 0 : goesFar ? kLargestIndex : 1;
    const auto advance = [](Index& at, Index by, const AxisRuler& ruler) {
        at += std::clamp(by, -at, ruler.extent - 1 - at);
    };
    // Past the side of a panel lies the next facet.
    const auto moveAcross = [&](Index by) {
        const bool leaves = std::abs(by) == 1 && !marks && place.column == (by < 0 ? 0 : columns.extent - 1);
        if (!leaves || place.facet + by < 0 || place.facet + by >= grid().facets())
            return advance(place.column, by, columns);
        place.facet += by;
        place.column = columns.extent - 1 - place.column;
    };
    switch (event.key()) {
        case Qt::Key_Left: moveAcross(-stride); break;
        case Qt::Key_Right: moveAcross(stride); break;
        case Qt::Key_Up: advance(place.row, -stride, rows); break;
        case Qt::Key_Down: advance(place.row, stride, rows); break;
        case Qt::Key_PageUp:
        case Qt::Key_PageDown:
            if (goesFar) return std::nullopt;
            advance(place.row, rows.inSight().count * (event.key() == Qt::Key_PageUp ? -1 : 1), rows);
            break;
        case Qt::Key_Home: place = {place.facet, goesFar ? 0 : place.row, 0, place.channel}; break;
        case Qt::Key_End:
            place = {place.facet, goesFar ? rows.extent - 1 : place.row, columns.extent - 1, place.channel};
            break;
        default: return std::nullopt;
    }
    return place;
}

std::function<void()> CanvasInput::commandFor(const QKeyEvent& event) {
    if (!canvas_.hasCells() || canvas_.isEditing()) return {};
    if (const std::optional<PicturePlace> place = destinationOf(event)) {
        if (!event.modifiers().testFlag(Qt::ShiftModifier) || !canvas_.markedRange())
            return [this, place] { pick(*place); };
        return [this, place] {
            canvas_.reveal(slicing().coordinateAt(*place));
            canvas_.markTo(*place);
        };
    }
    if (event.matches(QKeySequence::Copy)) return [this] { canvas_.copy(); };
    if (event.matches(QKeySequence::SelectAll)) {
        return [this] {
            const PicturePlace from = canvas_.current() ? slicing().placeOf(*canvas_.current()) : PicturePlace();
            pick({from.facet, 0, 0, from.channel});
            canvas_.markTo({from.facet, grid().rows().extent - 1, grid().columns().extent - 1});
        };
    }
    if (!canvas_.current() || event.modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier)) return {};
    const int key = event.key();
    if (key == Qt::Key_Escape) return [this] { selection_.pick(std::nullopt); };
    if (!canvas_.isEditable()) return {};
    if (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_F2) return [this] { canvas_.edit(); };
    if (key >= Qt::Key_0 && key <= Qt::Key_9) return [this, text = event.text()] { canvas_.edit(text); };
    return {};
}

}  // namespace stridescope
