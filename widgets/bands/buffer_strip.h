#pragma once

#include "widgets/bands/band_scene.h"
#include "widgets/common/cell_widget.h"

namespace stridescope {

/// Draws the buffers of the bands around the step, each channel by channel, under a line that gives the local and the
/// flat index of the cell in focus. The chunks of a dense run share one buffer, so they have no gaps.
class BufferStrip : public CellWidget {
public:
    explicit BufferStrip(Selection& selection);

    void setScene(BandScenePtr scene);
    /// Updates for the Selection's step and hover, and scrolls to the step's band.
    void followStep();

    /// The centre of a cell, whose band must be visible.
    QPointF pointOf(Index position) const;

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return sizeHint(); }

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    int leavesInSight() const;
    /// The first band of the page that holds the step's band.
    int firstInSight() const;
    std::vector<QRectF> leafRects() const;
    /// Whether a band of this width has room to print the flat index of each cell.
    bool showsCells(int leaf, const QRectF& area) const;
    std::optional<Index> positionAt(const QPointF& point) const;
    void paintLeaf(QPainter& painter, int leaf, const QRectF& area) const;
    void paintMarks(QPainter& painter) const;

    BandScenePtr scene_;
};

}  // namespace stridescope
