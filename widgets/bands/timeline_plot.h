#pragma once

#include "widgets/bands/band_scene.h"
#include "widgets/common/plot.h"

namespace stridescope {

class TimelineLanes;

/// The measured timeline above the predicted one, on one axis of time, with a line at the moment of the step.
/// A click on a bar goes to that moment of its band; the wheel zooms, and a drag then pans.
class TimelinePlot : public Plot {
public:
    explicit TimelinePlot(QWidget* parent = nullptr);

    /// A prediction that would be too short to read beside the measured run is stretched, and says so.
    void setScene(BandScenePtr scene, int predictedWorkers);

    /// Draws anew what the step and the hover have moved.
    void followFocus();
    /// Of both timelines together.
    int threadCount() const { return threadCount_; }

    /// When the step's cell was computed, taking its band to go at an even pace. Measured, if the run was.
    double momentNs() const;
    /// The middle of a band's bar in the upper timeline.
    QPointF pointOf(int band) const;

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
