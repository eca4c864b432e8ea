#pragma once

#include "widgets/bands/band_scene.h"
#include "widgets/common/plot.h"

namespace stridescope {

class TimelineLanes;

/// Plots the measured timeline above the predicted one, on one axis and with the clock across both. A click on a bar
/// goes to that moment of its band or chunk; the mouse wheel zooms, and a drag then pans.
class TimelinePlot : public Plot {
public:
    explicit TimelinePlot(QWidget* parent = nullptr);

    void setScene(BandScenePtr scene);

    /// Redraws the clock, and the markers of the step and the hover.
    void followFocus();
    /// The threads of both timelines together.
    int threadCount() const { return threadCount_; }

    /// The centre of a task's bar in the upper timeline, or for 1 in the lower.
    QPointF pointOf(int task, std::size_t block = 0) const;

    QSize minimumSizeHint() const override;

protected:
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    BandScenePtr scene_;
    TimelineLanes* lanes_;
    double longestNs_ = 1;
    int threadCount_ = 0;
};

}  // namespace stridescope
