#pragma once

#include <QActionGroup>

#include "widgets/compare/axis_error_plot.h"

namespace stridescope {

/// The charts of a pair's errors along its axes, under buttons that choose what they measure.
class AxisErrorCharts : public QWidget {
    Q_OBJECT

public:
    explicit AxisErrorCharts(QWidget* parent = nullptr);

    AxisErrorPlot& plot() const { return *plot_; }
    /// The position of the chosen button. One that is out of range chooses the first.
    qsizetype measure() const { return measures_->actions().indexOf(measures_->checkedAction()); }
    void setMeasure(int measure) { measures_->actions().value(measure, measures_->actions().front())->trigger(); }

private:
    QActionGroup* measures_ = new QActionGroup(this);
    AxisErrorPlot* plot_ = new AxisErrorPlot;
};

}  // namespace stridescope
