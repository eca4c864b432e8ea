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
    /// Where a click removes a pinned curve. Empty if its label is not shown.
    QRect crossOf(int pin) const;

Q_SIGNALS:
    /// Emitted when the user clicks or drags in the plot.
    void positionChosen(stridescope::Index position);
    void unpinRequested(int pin);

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
    void paintLabels(QPainter& painter) const;

    std::vector<MissCurve> curves_;
    Columns columns_;
    QCPItemStraightLine* marker_;
};

}  // namespace stridescope
