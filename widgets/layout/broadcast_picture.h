#pragma once

#include <QWidget>

#include "engine/analysis/broadcast_stages.h"
#include "widgets/common/facet_grid.h"
#include "widgets/common/selection.h"

namespace stridescope {

/// One stage of a broadcast: a row for each operand, with its extents lined up by axis and its cells beside them.
class BroadcastPicture : public QWidget {
public:
    explicit BroadcastPicture(Selection& selection, QWidget* parent = nullptr);

    /// The accessible description has the rows' numbers, and names the axes that don't match.
    void display(Broadcast broadcast, BroadcastStage stage);

    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    double zoom() const;
    /// All areas are before the zoom. The row after the operands' is that of the common shape.
    QRectF rowArea(int row) const;
    QRectF boxRect(int row, int axis) const;
    QString boxText(int row, int axis) const;
    bool showsStretched() const { return stage_ >= BroadcastStage::Stretch && broadcast_->mismatches.empty(); }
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
};

}  // namespace stridescope
