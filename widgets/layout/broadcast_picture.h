#pragma once

#include "engine/layouts/broadcast_stages.h"
#include "widgets/layout/paged_grids.h"

namespace stridescope {

/// Draws one stage of a broadcast: a row for each operand, with its extents lined up by axis and its cells beside them.
class BroadcastPicture : public PagedGrids {
public:
    explicit BroadcastPicture(Selection& selection);

    /// Shows a stage. The accessible description lists the extents, and the axes that don't match.
    void display(Broadcast broadcast, BroadcastStage stage);

    /// Scrolls all grids together, if they do not fit.
    void scrollPages(FacetGrid::PageNumber pages);

    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void resizeEvent(QResizeEvent* /*event*/) override { arrange(); }

private:
    /// Chooses the largest zoom at which every cell is visible, and centres the picture.
    void arrange();
    QPointF beforeZoom(const QPointF& point) const { return (point - QPointF(indent_, 0)) / zoom_; }
    bool dragPageBar(const QPointF& from, const QPointF& to) override;
    /// The area of an operand's row, or after those of the common shape's. All areas are in unzoomed pixels.
    QRectF rowArea(int row) const;
    QRectF boxRect(int row, int axis) const;
    QString boxText(int row, int axis) const;
    bool showsBroadcast() const { return stage_ >= BroadcastStage::Expand && broadcast_->mismatches.empty(); }
    /// The row's layout at this stage, over the common rank.
    Layout layoutOf(int row) const;
    FacetGrid gridOf(int row) const;
    std::optional<CellRef> cellAt(const QPointF& point) const override;

    void paintColumns(QPainter& painter) const;
    void paintBox(QPainter& painter, int row, int axis) const;
    void paintCells(QPainter& painter, int row) const;
    void paintCounts(QPainter& painter, int row) const;

    std::optional<Broadcast> broadcast_;
    BroadcastStage stage_ = BroadcastStage::Align;
    std::vector<AxisTag> axes_;
    double narrowestCell_ = 0;
    double zoom_ = 1;
    double indent_ = 0;
    /// Any cell of the visible page.
    Coordinate focus_;
};

}  // namespace stridescope
