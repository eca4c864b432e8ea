#pragma once

#include <QWidget>

#include "engine/ops/tensor.h"

class QLabel;
class QLineEdit;

namespace stridescope {

/// A chip for each axis, in a row. Dragging one, or Shift with Left and Right, asks for another order; a double click
/// or Enter names it. Axes are identified by their ids, which stay with them through every permutation.
class AxisChips : public QWidget {
    Q_OBJECT

public:
    explicit AxisChips(QWidget* parent = nullptr);

    void display(const Tensor& tensor);
    QRect chipRect(int place) const;

    /// These act on the chip that has the keyboard.
    void moveCurrent(int places);
    void nameCurrent();

    QSize sizeHint() const override;

Q_SIGNALS:
    /// What follows, up to the next of these, is one gesture.
    void gestureBegan();
    void reordered(const std::vector<int>& axisIds);
    void named(int axisId, const QString& name);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Chip {
        AxisTag tag;
        Index extent = 0;
        Index stride = 0;

        bool operator==(const Chip&) const = default;
    };

    struct Drag {
        /// From the chip's left edge to the mouse.
        int grip = 0;
        int x = 0;
        /// The last tensor that came meanwhile. The worksheet answers later than the mouse moves, so it has to wait.
        std::optional<Tensor> waiting;
    };

    int pitch() const;
    void placeHint();
    std::optional<int> placeAt(const QPoint& point) const;
    void moveCurrentTo(int place);
    void endDrag();
    void finishNaming(bool isAccepted);
    void paintChip(QPainter& painter, const QRectF& area, int place) const;

    std::vector<Chip> chips_;
    int current_ = 0;
    std::optional<Drag> drag_;
    QLineEdit* name_;
    QLabel* hint_;
};

}  // namespace stridescope
