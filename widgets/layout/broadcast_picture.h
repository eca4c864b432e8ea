#pragma once

#include <QWidget>

#include "engine/layouts/broadcast_stages.h"
#include "widgets/common/selection.h"
#include "widgets/layout/page_bars.h"

namespace stridescope {

/// One stage of a broadcast: a row for each operand, with its extents lined up by axis and its cells beside them.
class BroadcastPicture : public QWidget {
public:
    explicit BroadcastPicture(Selection& selection, QWidget* parent = nullptr);

    /// The accessible description has the rows' numbers, and names the axes that don't match.
    void display(Broadcast broadcast, BroadcastStage stage);

    /// Of all the grids together, if they do not fit.
    void turnPages(FacetGrid::PageNumber pages);

    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    /// Takes the largest zoom at which every cell is in sight, and centres the picture.
    void arrange();
    QPointF beforeZoom(const QPointF& point) const { return (point - QPointF(indent_, 0)) / zoom_; }
    bool dragPageBar(const QPointF& point);
    /// All areas are before the zoom. The row after the operands' is that of the common shape.
    QRectF rowArea(int row) const;
    QRectF boxRect(int row, int axis) const;
    QString boxText(int row, int axis) const;
    bool showsBroadcast() const { return stage_ >= BroadcastStage::Stretch && broadcast_->mismatches.empty(); }
    /// The row's layout at this stage, over the common rank.
    Layout layoutOf(int row) const;
    FacetGrid gridOf(int row) const;
    std::optional<CellRef> cellAt(const QPointF& point) const;

    void paintColumns(QPainter& painter) const;
    void paintBox(QPainter& painter, int row, int axis) const;
    void paintCells(QPainter& painter, int row) const;
    void paintTally(QPainter& painter, int row) const;

    Selection& selection_;
    std::optional<Broadcast> broadcast_;
    BroadcastStage stage_ = BroadcastStage::Align;
    std::vector<AxisTag> axes_;
    double narrowestCell_ = 0;
    double zoom_ = 1;
    double indent_ = 0;
    /// A cell of the page in sight.
    Coordinate focus_;
    PageWheel wheel_;
    QPointF pressedAt_;
};

}  // namespace stridescope
