#pragma once

#include "widgets/values/tensor_canvas.h"

namespace stridescope {

/// The event filter that turns a TensorCanvas's mouse and key events into picks, marks, pans and zooms.
class CanvasInput : public QObject {
public:
    CanvasInput(TensorCanvas& canvas, Selection& selection)
        : QObject(&canvas), canvas_(canvas), selection_(selection) {}

    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    /// Slice marks cells too, and asks for their slice when it ends.
    enum class Drag { None, Undecided, Pan, Mark, Slice, ScrollRows, ScrollColumns };

    const PanelGrid& grid() const { return canvas_.grid(); }
    const Slicing& slicing() const { return canvas_.slicing(); }
    void pick(const PicturePlace& place) { canvas_.pick(slicing().coordinateAt(place)); }

    void press(const QMouseEvent& event);
    void move(const QMouseEvent& event);
    void release(const QMouseEvent& event);
    void doubleClick(const QMouseEvent& event);
    void scroll(const QWheelEvent& event);
    void dragScrollBar(const QPointF& point);
    /// What a key does. Empty if the canvas has no use for it, which leaves it to the window's shortcuts.
    std::function<void()> commandFor(const QKeyEvent& event);
    std::optional<PicturePlace> destinationOf(const QKeyEvent& event) const;

    TensorCanvas& canvas_;
    Selection& selection_;
    Drag drag_ = Drag::None;
    QPointF draggedFrom_;
};

}  // namespace stridescope
