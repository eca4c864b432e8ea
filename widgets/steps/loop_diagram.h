#pragma once

#include <QWidget>

#include "widgets/steps/moment.h"

namespace stridescope {

/// The loop that the kernels run: the written axes, joined by lines to the loops that they were sorted and merged
/// into, and below them the band, tile, block, vector and lane of this step.
class LoopDiagram : public QWidget {
public:
    explicit LoopDiagram(QWidget* parent = nullptr);

    /// The walk must follow a run order.
    void display(const Moment& moment);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    /// One part among its siblings.
    struct Gauge {
        QString text;
        Index number = 0;
        Index siblings = 1;
    };

    void paintAxes(QPainter& painter, const QRectF& area) const;
    static void paintGauge(QPainter& painter, const QRectF& area, double textWidth, const Gauge& gauge);

    Moment moment_;
    std::vector<Gauge> gauges_;
};

/// What a loop of the step's plan is called: as the plan has it, or "folded" if it is not tiled and goes into running
/// results.
QString loopRoleOf(const Moment& moment, int axis);

}  // namespace stridescope
