#pragma once

#include <QWidget>

#include "widgets/bands/band_scene.h"

namespace stridescope {

/// The buffers of the leaves around the step, side by side and each channel by channel, under a line that maps the
/// cell in focus between its local and its flat index. The bands of a dense run have no gaps between them.
class BufferStrip : public QWidget {
public:
    explicit BufferStrip(QWidget* parent = nullptr);

    void setScene(BandScenePtr scene);
    /// Brings the step's leaf into sight, and takes up the Selection's hover.
    void followStep();

    /// The middle of a cell whose leaf is in sight.
    QPointF pointOf(Index position) const;

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return sizeHint(); }

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    int leavesInSight() const;
    /// The first of the page of leaves that holds the step's.
    int firstInSight() const;
    /// One for each leaf in sight.
    std::vector<QRectF> leafRects() const;
    /// Whether a leaf of this width has room for the flat index of each cell.
    bool showsCells(int leaf, const QRectF& area) const;
    std::optional<Index> positionAt(const QPointF& point) const;
    void paintLeaf(QPainter& painter, int leaf, const QRectF& area) const;
    void paintMarks(QPainter& painter) const;

    BandScenePtr scene_;
};

}  // namespace stridescope
