#pragma once

#include <QLabel>
#include <QPushButton>
#include <QWidget>

#include "engine/threading/speed_up.h"
#include "widgets/common/controls.h"
#include "widgets/common/job.h"

namespace stridescope {

class Plot;

/// Plots speed-up against size: a curve predicted from the prices and, on request, points measured in the background.
class SpeedUpPane : public QWidget {
public:
    explicit SpeedUpPane(QWidget* parent = nullptr);

    /// Shows a trial, and marks the size `cells`. Measurements are kept while the trial is the same.
    void setTrial(const SpeedUpTrial& trial, const Prices& prices, Index cells);
    /// Starts to measure, or stops if it is measuring.
    void toggleMeasuring();
    const std::vector<SpeedUpSample>& samples() const { return samples_; }

private:
    /// One sample, or none at the end of the measurement.
    using Report = Result<std::optional<SpeedUpSample>>;

    void receive(const Report& report);
    void redraw();
    QString summary() const;

    SpeedUpTrial trial_;
    Prices prices_;
    Index cells_ = 1;
    std::vector<SpeedUpSample> samples_;
    bool isMeasuring_ = false;
    QString problem_;
    Job job_{Job::Priority::Background};

    Plot* plot_;
    QLabel* summary_ = makeParagraph({}, TextRole::Caption);
    QPushButton* measure_ = new QPushButton;
};

}  // namespace stridescope
