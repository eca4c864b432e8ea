#pragma once

#include "widgets/common/cell_painting.h"
#include "widgets/common/cell_widget.h"
#include "widgets/steps/lane_layout.h"
#include "widgets/steps/moment.h"

namespace stridescope {

/// Draws the operands and the result as grids of the walked shape. A large grid shows the page that has the cursor.
class OperandGrids : public CellWidget {
    Q_OBJECT

public:
    explicit OperandGrids(Selection& selection, QWidget* parent = nullptr);

    void display(const Moment& moment);

    /// Empty if the cell is not on the page.
    QRect cellRect(int participant, const Coordinate& coordinate) const;
    QRect labelRect(int participant) const;
    /// What a cell shows now: the written tensor is replayed up to the moment.
    Cell cellAt(int participant, const Coordinate& coordinate) const;
    /// "read, broadcast"
    QString captionOf(int participant) const;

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
        int participant = 0;
        /// Empty on the label.
        std::optional<Coordinate> coordinate;
    };

    QRect onScreen(const QRectF& area) const;
    std::optional<Hit> hitAt(const QPointF& point) const;
    void forEachCell(int participant, const std::function<void(const Coordinate&, const QRectF&)>& visit) const;
    CellStyle styleOf(int participant, const Coordinate& coordinate, Index position) const;
    void paintLabel(QPainter& painter, int participant) const;
    void paintCells(QPainter& painter, int participant) const;
    void paintBorders(QPainter& painter, const FacetGrid& grid) const;

    Moment moment_;
    LaneLayout::Content content_;
    /// In the run order: the cells that share a vector with this step's.
    std::optional<Segment> vector_;
    QSize room_;
    LaneLayout layout_;
};

}  // namespace stridescope
