#pragma once

#include <QLabel>
#include <QPushButton>
#include <QWidget>

#include "engine/threading/speed_up.h"
#include "widgets/bands/band_scene.h"
#include "widgets/common/controls.h"
#include "widgets/common/job.h"

namespace stridescope {

class Plot;

/// Plots the chosen operation's speed-up against the workers: ideal, predicted, and measured in the background. A quick
/// operation is measured as soon as the pane is seen, and a slow one on request.
class SpeedUpPane : public QWidget {
public:
    explicit SpeedUpPane(QWidget* parent = nullptr);

    /// Measurements are kept while the run, the policy and the worker counts are the same.
    void setScene(BandScenePtr scene);
    const std::vector<SpeedUpSample>& samples() const { return samples_; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    /// The samples so far, or none at the end of the measurement.
    using Report = Result<std::vector<SpeedUpSample>>;

    void catchUp();
    void toggleMeasuring();
    void receive(const Report& report);
    void redraw();
    void markCores();
    QString summary() const;

    BandScenePtr scene_;
    SchedulePolicy policy_;
    std::vector<int> counts_;
    /// The speed-up at each of the counts.
    std::vector<double> predicted_;
    std::vector<SpeedUpSample> samples_;
    bool wasStarted_ = false;
    bool isMeasuring_ = false;
    QString problem_;
    Job predicting_;
    Job measuring_{Job::Priority::Background};

    Plot* plot_;
    QLabel* summary_ = makeParagraph({});
    QPushButton* measure_ = new QPushButton;
};

}  // namespace stridescope
