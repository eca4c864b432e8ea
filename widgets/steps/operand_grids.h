#pragma once

#include "widgets/common/cell_widget.h"
#include "widgets/steps/lane_layout.h"
#include "widgets/steps/shown_tensor.h"

namespace stridescope {

/// Draws the operands and the result as grids, with a frame around the cells that belong with the step's, and arrows
/// where a cell is looked up or copied. A large grid shows the page that has the cursor.
class OperandGrids : public CellWidget {
    Q_OBJECT

public:
    explicit OperandGrids(Selection& selection, QWidget* parent = nullptr);

    /// Returns whether it now has other shapes to show, and so has to be placed again.
    bool display(const Moment& moment);

    /// A lane is a position in this list.
    const std::vector<ShownTensor>& shown() const { return shown_; }
    /// Empty if the cell is not on the page.
    QRect cellRect(int lane, const Coordinate& coordinate) const;
    QRect labelRect(int lane) const;
    /// From each index to the cell that it names, or from the cell of a piece to its copy.
    std::vector<QLine> arrows() const;
    /// The addresses of the cells on the last lane's page.
    std::vector<Index> addressesOfResults() const;

    /// What it would make of this much room.
    LaneLayout layoutIn(const QSize& room) const { return LaneLayout::bestOf(content_, room); }
    int leastHeight() const { return content_.leastHeight(); }
    /// Takes the area, which is the part of `room` that this style fills.
    void place(const QRect& area, const QSize& room, LaneLayout::Style style);

Q_SIGNALS:
    void followRequested(int participant);
    void positionRequested(stridescope::Index position);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    struct Hit {
        const ShownTensor* tensor = nullptr;
        /// Empty on the label.
        std::optional<Coordinate> coordinate;
    };

    struct Link {
        int fromLane = 0;
        int toLane = 0;
        QRectF from;
        QRectF to;
    };

    QRect onScreen(const QRectF& area) const;
    std::optional<Hit> hitAt(const QPointF& point) const;
    void forEachCell(int lane, const std::function<void(const Coordinate&, const QRectF&)>& visit) const;
    QRectF areaOf(int lane, const Coordinate& coordinate) const;
    /// The lane that has this participant's cells, or -1.
    int laneOf(int participant) const;
    /// Where the cell lies that a participant of a lane accesses. For a bad index it is a sliver beyond the nearest
    /// cell.
    QRectF currentArea(int lane, int participant) const;
    std::vector<Link> links() const;
    void paintLabel(QPainter& painter, int lane) const;
    void paintSign(QPainter& painter, int lane) const;
    void paintCells(QPainter& painter, int lane) const;
    void paintBorders(QPainter& painter, int lane) const;
    void paintLink(QPainter& painter, const Link& link) const;

    Moment moment_;
    std::vector<ShownTensor> shown_;
    LaneLayout::Content content_;
    QSize room_;
    LaneLayout layout_;
};

}  // namespace stridescope
