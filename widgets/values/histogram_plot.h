#pragma once

#include "engine/statistics/histogram.h"
#include "widgets/common/plot.h"
#include "widgets/values/colour_scale.h"

namespace stridescope {

/// A histogram whose bars have the colours of their values. A drag moves an end of the colour range or selects a new
/// range, and a double click resets it.
class HistogramPlot : public Plot {
    Q_OBJECT

public:
    explicit HistogramPlot(QWidget* parent = nullptr);

    /// Shows the histogram, or the message if it has no bins.
    void setHistogram(Histogram histogram, const QString& message = {});
    const Histogram& histogram() const { return histogram_; }
    void setColourScale(const ColourScale& scale);
    void setCountsLogarithmic(bool isLogarithmic);

    double pixelOf(double value) const { return xAxis->coordToPixel(histogram_.axis.positionOf(value)); }

Q_SIGNALS:
    void rangeChosen(const stridescope::ValueRange& range);
    void rangeReset();

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    class Bars;

    double valueAt(double pixel) const;
    void scaleAxes();

    Histogram histogram_;
    QString message_;
    ColourScale scale_;
    /// The end of the range that stays during a drag.
    double anchor_ = 0;
};

}  // namespace stridescope
