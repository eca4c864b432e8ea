#pragma once

#include "widgets/cache/cache_panel.h"
#include "widgets/cache/square_grid.h"

namespace stridescope {

/// Draws each tensor of the operation whole and in its own shape. A cell's colour tells how its accesses went so far,
/// an outline that it is in the cache, and a frame that this step accesses it.
class HitMaps : public CachePanel {
public:
    explicit HitMaps(Selection& selection);

    void setPicture(CachePicturePtr next) override;

    /// Lets it be as tall as its picture needs within this height, and no taller.
    void fitInto(int tallest);

    /// The square of a cell of one of the order's tensors. Empty if that tensor is not shown.
    std::optional<QRect> cellRect(int tensor, const Coordinate& cell) const;

    QSize minimumSizeHint() const override;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    std::optional<std::uint64_t> addressAt(const QPointF& point) const override;

private:
    struct Shown {
        int tensor = 0;
        SquareGrid grid;
        /// In the grid's blocks.
        TensorHits hits;
        /// What its heading and its caption may take.
        int width = 0;
    };

    std::vector<SquareGrid> gridsIn(const std::vector<int>& tensors, const QSize& room) const;
    /// Lays the tensors out in a picture of this size, without their hits.
    std::vector<Shown> layOut(const QSize& whole) const;
    /// Lays the picture out, unless that is done for this size and theme.
    const std::vector<Shown>& shown() const;
    QString toolTipAt(const QPoint& point) const;

    void paintTexts(QPainter& painter, const Shown& map) const;
    void paintMarks(QPainter& painter, const Shown& map) const;
    void paintLegend(QPainter& painter) const;

    mutable std::vector<Shown> shown_;
    mutable std::optional<std::pair<QSize, double>> laidOutFor_;
};

}  // namespace stridescope
