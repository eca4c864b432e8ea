#pragma once

#include "widgets/bands/band_scene.h"
#include "widgets/common/plot.h"

namespace stridescope {

class TimelineLanes;

/// Plots the measured timeline above the predicted one, with a line at the moment of the step. A click on a bar goes to
/// that moment of its band or chunk; the mouse wheel zooms, and a drag then pans.
class TimelinePlot : public Plot {
public:
    explicit TimelinePlot(QWidget* parent = nullptr);

    /// Shows a scene. A prediction that is too short to read beside the measured run is magnified, and labelled so.
    void setScene(BandScenePtr scene, int predictedWorkers);

    /// Redraws the markers of the step and the hover.
    void followFocus();
    /// The threads of both timelines together.
    int threadCount() const { return threadCount_; }

    /// When the step's cell was computed, assuming that its task ran at an even pace. Measured, if the run was.
    double momentNs() const;
    /// The centre of a task's bar in the upper timeline.
    QPointF pointOf(int task) const;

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
