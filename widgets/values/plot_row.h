#pragma once

#include <QJsonObject>
#include <QWidget>

#include "widgets/values/curve_plot.h"
#include "widgets/values/histogram_plot.h"

namespace stridescope {

/// The histogram and the curve side by side, each under its title and switches.
class PlotRow : public QWidget {
    Q_OBJECT

public:
    PlotRow(Selection& selection, TensorCanvas& canvas, QWidget* parent = nullptr);

    HistogramPlot& histogram() const { return *histogram_; }
    CurvePlot& curve() const { return *curve_; }
    BinScale binScale() const;

    QJsonObject state() const;
    void restoreState(const QJsonObject& state);

Q_SIGNALS:
    void binScaleChanged();

private:
    QAction* addSwitch(const QString& key, const QString& text, const QString& sign);

    HistogramPlot* histogram_;
    CurvePlot* curve_;
    QAction* logarithmicValues_;
};

}  // namespace stridescope
