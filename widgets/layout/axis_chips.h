#pragma once

#include "engine/ops/tensor.h"
#include "widgets/common/chip_row.h"

class QLabel;
class QLineEdit;

namespace stridescope {

/// A row with a chip for each axis. Dragging a chip, or Shift with Left and Right, requests a permutation; a double
/// click or Enter renames it. Signals identify axes by their ids, which survive permutations.
class AxisChips : public ChipRow {
    Q_OBJECT

public:
    explicit AxisChips(QWidget* parent = nullptr);

    void display(const Tensor& tensor);

    /// Move and rename the chip that has the keyboard focus.
    void moveCurrent(int places);
    void nameCurrent();

Q_SIGNALS:
    /// Emitted at the start of each gesture. The edits of one gesture form one undo step.
    void gestureBegan();
    void reordered(const std::vector<int>& axisIds);
    void named(int axisId, const QString& name);

protected:
    int chipCount() const override { return static_cast<int>(chips_.size()); }
    void paintChip(QPainter& painter, const QRectF& area, int place) const override;
    void moveChip(int from, int to) override;
    void dragBegan() override { Q_EMIT gestureBegan(); }
    void dragEnded() override;

    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* /*event*/) override { placeHint(); }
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

    void placeHint();
    void finishNaming(bool isAccepted);

    std::vector<Chip> chips_;
    /// The latest tensor that arrived during a drag. It is shown afterwards, since the worksheet lags the mouse.
    std::optional<Tensor> waiting_;
    QLineEdit* name_;
    QLabel* hint_;
};

}  // namespace stridescope
