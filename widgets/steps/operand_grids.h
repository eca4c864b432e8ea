#pragma once

#include <QWidget>

#include "widgets/common/cell_painting.h"
#include "widgets/common/facet_grid.h"
#include "widgets/steps/moment.h"

namespace stridescope {

/// The operands and the result as grids of the walked shape, one below the other, that turn their pages with the
/// cursor.
class OperandGrids : public QWidget {
    Q_OBJECT

public:
    explicit OperandGrids(Selection& selection, QWidget* parent = nullptr);

    void display(const Moment& moment);

    /// Empty if the cell is not on the page.
    QRect cellRect(int participant, const Coordinate& coordinate) const;
    QRect labelRect(int participant) const;
    /// What a cell shows now: the written tensor is replayed up to the moment.
    Cell cellAt(int participant, const Coordinate& coordinate) const;
    /// "read, stretched"
    QString captionOf(int participant) const;

    /// The height that it would fill if it had this much room.
    int heightUsedOf(const QSize& room) const;
    bool showsAllIn(const QSize& room) const;
    int leastHeight() const;

Q_SIGNALS:
    void followRequested(int participant);
    void positionRequested(stridescope::Index position);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    struct Lane {
        QRectF label;
        /// Empty for a plain number, which is one cell.
        std::optional<FacetGrid> grid;
        QRectF number;
        bool hasHeaders = false;
    };

    struct Hit {
        int participant = 0;
        /// Empty on the label.
        std::optional<Coordinate> coordinate;
    };

    std::vector<Lane> lanesFor(const QSize& room) const;
    bool isOneCell(int participant) const;
    std::optional<Hit> hitAt(const QPointF& point) const;
    void forEachCell(int participant, const std::function<void(const Coordinate&, const QRectF&)>& visit) const;
    CellStyle styleOf(int participant, const Coordinate& coordinate, Index position) const;
    void paintLabel(QPainter& painter, int participant) const;
    void paintCells(QPainter& painter, int participant) const;
    void paintBorders(QPainter& painter, const FacetGrid& grid) const;

    Selection& selection_;
    Moment moment_;
    double cellWidth_ = 0;
    /// In the run order: the cells that share a vector with this step's.
    std::optional<Segment> vector_;
    std::vector<Lane> lanes_;
};

}  // namespace stridescope
