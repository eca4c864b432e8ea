#pragma once

#include "widgets/cache/miss_curves.h"
#include "widgets/common/plot.h"

namespace stridescope {

/// Plots cumulative misses by step. Each curve is labelled at its end, with its simulated misses and its measured time.
class MissChart : public Plot {
    Q_OBJECT

public:
    MissChart();

    void display(std::vector<MissCurve> curves);
    const std::vector<MissCurve>& curves() const { return curves_; }
    void markPosition(Index position);
    /// Where the label of one of the curves is, with the ✕ of a pinned one at its right end. Empty if it is left out.
    QRect labelRect(int curve) const;

Q_SIGNALS:
    /// Emitted when the user clicks or drags in the plot.
    void positionChosen(stridescope::Index position);
    void unpinRequested(int pin);
    /// Emitted when the user clicks the label of a variant that a sweep tried.
    void blockChosen(const QString& text);

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    class Labels;

    /// The widths of the labels' columns, each with the space before it.
    struct Columns {
        int name = 0;
        int misses = 0;
        int time = 0;
        int cross = 0;
    };
    struct Label {
        const MissCurve* curve = nullptr;
        QPointF end;
        QRectF row;
    };

    void measureColumns();
    const QFont& labelFont() const;
    /// Places the labels beside the ends of their curves, and apart. Of too many it leaves out some in the middle.
    std::vector<Label> labels() const;
    /// Returns the curve whose label is under a point, or null, and whether the point is on its ✕.
    std::pair<const MissCurve*, bool> labelAt(const QPointF& point) const;
    void paintLabels(QPainter& painter) const;

    std::vector<MissCurve> curves_;
    Columns columns_;
    QCPItemStraightLine* marker_;
};

}  // namespace stridescope
