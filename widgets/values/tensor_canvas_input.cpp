// What the mouse and the keys do in a TensorCanvas.

#include <QApplication>
#include <QKeyEvent>
#include <QLineEdit>

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/values/tensor_canvas.h"

namespace stridescope {

void TensorCanvas::hoverAt(const std::optional<QPointF>& point) {
    const std::optional<PicturePlace> place = point ? grid_.placeAt(*point) : std::nullopt;
    const std::optional<Coordinate> coordinate = place ? std::optional(slicing_.coordinateAt(*place)) : std::nullopt;
    if (std::exchange(pointedAt_, coordinate) == coordinate) return;
    selection_.hover(coordinate ? std::optional(CellRef::at(*tensor_, *coordinate)) : std::nullopt);
    Q_EMIT hoveredChanged();
}

void TensorCanvas::markTo(const PicturePlace& corner) {
    corner_ = corner;
    notice_.clear();
    update();
}

void TensorCanvas::mousePressEvent(QMouseEvent* event) {
    drag_ = Drag::None;
    if (!hasCells()) return;
    draggedFrom_ = event->position();
    const std::optional<PicturePlace> place = grid_.placeAt(draggedFrom_);
    if (event->button() == Qt::MiddleButton) drag_ = Drag::Pan;
    if (event->button() == Qt::RightButton && place && !corner_) pick(slicing_.coordinateAt(*place));
    if (event->button() != Qt::LeftButton) return;
    if (place && event->modifiers().testFlag(Qt::ShiftModifier)) {
        if (!markedRange() || slicing_.placeOf(*current_).facet != place->facet) pick(slicing_.coordinateAt(*place));
        markTo(*place);
    }
    drag_ = place                                                      ? Drag::Undecided
            : grid_.scrollTrack(Qt::Vertical).contains(draggedFrom_)   ? Drag::ScrollRows
            : grid_.scrollTrack(Qt::Horizontal).contains(draggedFrom_) ? Drag::ScrollColumns
                                                                       : Drag::None;
    if (drag_ == Drag::ScrollRows || drag_ == Drag::ScrollColumns) dragScrollBar(draggedFrom_);
}

void TensorCanvas::mouseMoveEvent(QMouseEvent* event) {
    const QPointF point = event->position();
    if (drag_ == Drag::None || !hasCells()) return hoverAt(point);
    if (drag_ == Drag::Undecided) {
        const std::optional<PicturePlace> start = grid_.placeAt(draggedFrom_);
        if (!start || (point - draggedFrom_).manhattanLength() < QApplication::startDragDistance()) return;
        const bool canPan = !grid_.rows().showsAll() || !grid_.columns().showsAll();
        drag_ = canPan && !event->modifiers().testFlag(Qt::ShiftModifier) ? Drag::Pan : Drag::Mark;
        if (drag_ == Drag::Mark) pick(slicing_.coordinateAt(*start));
    }
    if (drag_ == Drag::Pan) {
        setCursor(Qt::ClosedHandCursor);
        setViewport(grid_.pannedBy(point - std::exchange(draggedFrom_, point)));
    } else if (drag_ != Drag::Mark) {
        dragScrollBar(point);
    } else if (current_) {
        markTo(grid_.nearestPlace(point, slicing_.placeOf(*current_).facet));
    }
}

void TensorCanvas::dragScrollBar(const QPointF& point) {
    const bool isDown = drag_ == Drag::ScrollRows;
    const QRectF track = grid_.scrollTrack(isDown ? Qt::Vertical : Qt::Horizontal);
    if (track.isEmpty()) return;
    const AxisRuler& ruler = isDown ? grid_.rows() : grid_.columns();
    const double share =
        isDown ? (point.y() - track.top()) / track.height() : (point.x() - track.left()) / track.width();
    Viewport next = grid_.viewport();
    (isDown ? next.top : next.left) =
        AxisPoint().movedBy(share * ruler.extent - ruler.length / ruler.cellPixels / 2, ruler.extent);
    setViewport(next);
}

void TensorCanvas::mouseReleaseEvent(QMouseEvent* event) {
    unsetCursor();
    const bool isClick = std::exchange(drag_, Drag::None) == Drag::Undecided;
    if (!isClick || event->modifiers().testFlag(Qt::ShiftModifier)) return;
    if (const std::optional<PicturePlace> place = grid_.placeAt(draggedFrom_)) pick(slicing_.coordinateAt(*place));
}

void TensorCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
    const std::optional<PicturePlace> place = grid_.placeAt(event->position());
    if (!place || event->button() != Qt::LeftButton) return;
    pick(slicing_.coordinateAt(*place));
    if (grid_.showsNumbers()) return edit();
    zoomToNumbers();
}

void TensorCanvas::wheelEvent(QWheelEvent* event) {
    constexpr double kTurnToDouble = 240;
    if (!hasCells()) return;
    const QPointF turn = event->angleDelta();
    if (event->modifiers().testFlag(Qt::ShiftModifier) || std::abs(turn.x()) > std::abs(turn.y())) {
        setViewport(grid_.pannedBy(grid_.rows().showsAll() ? QPointF(turn.x() + turn.y(), 0) : turn));
    } else {
        const Viewport zoomed = grid_.zoomedBy(std::exp2(turn.y() / kTurnToDouble), event->position());
        setViewport(PanelGrid(size(), slicing_, zoomed).viewport());
    }
    hoverAt(event->position());
}

void TensorCanvas::leaveEvent(QEvent* /*event*/) {
    hoverAt(std::nullopt);
}

std::optional<PicturePlace> TensorCanvas::destinationOf(const QKeyEvent& event) const {
    if (event.modifiers().testFlag(Qt::AltModifier)) return std::nullopt;
    const AxisRuler& rows = grid_.rows();
    const AxisRuler& columns = grid_.columns();
    const bool marks = event.modifiers().testFlag(Qt::ShiftModifier);
    const bool goesFar = event.modifiers().testFlag(Qt::ControlModifier);
    PicturePlace place{0, rows.start.cell, columns.start.cell};
    if (current_) place = marks && corner_ ? *corner_ : slicing_.placeOf(*current_);
    const Index stride = !current_ ? 0 : goesFar ? kLargestIndex : 1;
    const auto move = [](Index& at, Index by, const AxisRuler& ruler) {
        at += std::clamp(by, -at, ruler.extent - 1 - at);
    };
    // Past the side of a panel lies the next facet.
    const auto moveAcross = [&](Index by) {
        const bool leaves = std::abs(by) == 1 && !marks && place.column == (by < 0 ? 0 : columns.extent - 1);
        if (!leaves || place.facet + by < 0 || place.facet + by >= grid_.facets())
            return move(place.column, by, columns);
        place.facet += by;
        place.column = columns.extent - 1 - place.column;
    };
    switch (event.key()) {
        case Qt::Key_Left: moveAcross(-stride); break;
        case Qt::Key_Right: moveAcross(stride); break;
        case Qt::Key_Up: move(place.row, -stride, rows); break;
        case Qt::Key_Down: move(place.row, stride, rows); break;
        case Qt::Key_PageUp:
        case Qt::Key_PageDown:
            if (goesFar) return std::nullopt;
            move(place.row, rows.inSight().count * (event.key() == Qt::Key_PageUp ? -1 : 1), rows);
            break;
        case Qt::Key_Home: place = {place.facet, goesFar ? 0 : place.row, 0, place.channel}; break;
        case Qt::Key_End:
            place = {place.facet, goesFar ? rows.extent - 1 : place.row, columns.extent - 1, place.channel};
            break;
        default: return std::nullopt;
    }
    return place;
}

std::function<void()> TensorCanvas::commandFor(const QKeyEvent& event) {
    if (!hasCells() || editor_->isVisible()) return {};
    if (const std::optional<PicturePlace> place = destinationOf(event)) {
        if (!event.modifiers().testFlag(Qt::ShiftModifier) || !markedRange())
            return [this, place] { pick(slicing_.coordinateAt(*place)); };
        return [this, place] {
            reveal(slicing_.coordinateAt(*place));
            markTo(*place);
        };
    }
    if (event.matches(QKeySequence::Copy)) return [this] { copy(); };
    if (event.matches(QKeySequence::SelectAll)) {
        return [this] {
            const PicturePlace from = current_ ? slicing_.placeOf(*current_) : PicturePlace();
            pick(slicing_.coordinateAt({from.facet, 0, 0, from.channel}));
            markTo({from.facet, grid_.rows().extent - 1, grid_.columns().extent - 1});
        };
    }
    if (!current_ || event.modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier)) return {};
    const int key = event.key();
    if (key == Qt::Key_Escape) return [this] { selection_.pick(std::nullopt); };
    if (!isEditable_) return {};
    if (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_F2) return [this] { edit(); };
    if (key >= Qt::Key_0 && key <= Qt::Key_9) return [this, text = event.text()] { edit(text); };
    return {};
}

bool TensorCanvas::event(QEvent* event) {
    if (event->type() != QEvent::ShortcutOverride || !commandFor(*static_cast<QKeyEvent*>(event)))
        return QWidget::event(event);
    event->accept();
    return true;
}

void TensorCanvas::keyPressEvent(QKeyEvent* event) {
    const std::function<void()> command = commandFor(*event);
    event->setAccepted(command != nullptr);
    if (command) command();
}

void TensorCanvas::edit(const QString& text) {
    if (!isEditable_ || !current_) return;
    const Cell cell = valueAt(*tensor_, *current_);
    if (cell.code == AccessCode::Outside) return showNotice(tr("This cell lies outside the storage (code 8)."));
    reveal(*current_);
    editor_->setText(!text.isEmpty() || !cell.value ? text : qText(cell.value->text()));
    if (text.isEmpty()) editor_->selectAll();
    const QRect under = cellRect(*current_).toRect();
    const int needed = editor_->fontMetrics().horizontalAdvance(editor_->text()) + theme().px(28);
    QRect field(QPoint(), under.size().expandedTo({std::max(needed, theme().px(84)), editor_->sizeHint().height()}));
    field.moveCenter(under.center());
    field.moveTo(std::max(std::min(field.left(), width() - field.width()), 0), std::max(field.top(), 0));
    editor_->setGeometry(field);
    editor_->show();
    editor_->setFocus();
}

void TensorCanvas::closeEditor() {
    if (editor_->hasFocus()) setFocus();
    editor_->hide();
}

bool TensorCanvas::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::FocusOut) {
        const Qt::FocusReason reason = static_cast<QFocusEvent*>(event)->reason();
        if (reason != Qt::PopupFocusReason && reason != Qt::ActiveWindowFocusReason) editor_->hide();
    }
    if (event->type() != QEvent::KeyPress && event->type() != QEvent::ShortcutOverride)
        return QWidget::eventFilter(watched, event);
    const int key = static_cast<QKeyEvent*>(event)->key();
    if (key != Qt::Key_Escape && key != Qt::Key_Return && key != Qt::Key_Enter) return false;
    event->accept();
    if (event->type() == QEvent::ShortcutOverride) return true;
    const QString text = editor_->text().trimmed();
    closeEditor();
    if (key != Qt::Key_Escape && current_ && !text.isEmpty()) Q_EMIT edited(Coordinate(*current_), text);
    return true;
}

}  // namespace stridescope
