#pragma once

#include <QWidget>

#include "engine/ops/tensor.h"

class QLabel;
class QLineEdit;

namespace stridescope {

/// A row with a chip for each axis. Dragging a chip, or Shift with Left and Right, requests a permutation; a double
/// click or Enter renames it. Signals identify axes by their ids, which survive permutations.
class AxisChips : public QWidget {
    Q_OBJECT

public:
    explicit AxisChips(QWidget* parent = nullptr);

    void display(const Tensor& tensor);
    QRect chipRect(int place) const;

    /// Move and rename the chip that has the keyboard focus.
    void moveCurrent(int places);
    void nameCurrent();

    QSize sizeHint() const override;

Q_SIGNALS:
    /// Emitted at the start of each gesture. The edits of one gesture form one undo step.
    void gestureBegan();
    void reordered(const std::vector<int>& axisIds);
    void named(int axisId, const QString& name);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* /*event*/) override { placeHint(); }
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* /*event*/) override { endDrag(); }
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
        /// The latest tensor that arrived during the drag. It is shown afterwards, since the worksheet lags the mouse.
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
