#pragma once

#include "engine/compare/axis_errors.h"
#include "engine/ops/tensor.h"
#include "widgets/common/plot.h"

namespace stridescope {

/// A small chart of the errors along each axis longer than 1, in that axis's colour.
class AxisErrorPlot : public Plot {
    Q_OBJECT

public:
    enum class Measure { Mismatches, Largest, Mean };

    explicit AxisErrorPlot(QWidget* parent = nullptr);

    void display(std::vector<AxisErrors> axes, std::vector<AxisTag> tags);
    void setMeasure(Measure measure);
    bool hasCharts() const { return !charted_.empty(); }

Q_SIGNALS:
    void positionChosen(int axis, stridescope::Index position);

protected:
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    struct Spot {
        int axis = 0;
        Index bin = 0;
    };

    void redraw();
    void addChart(int axis);
    double heightOf(const ErrorTally& bin) const;
    /// Finds the highest bin within a few pixels, so that a thin spike can be hit.
    std::optional<Spot> spotAt(const QPointF& point) const;

    std::vector<AxisErrors> axes_;
    std::vector<AxisTag> tags_;
    std::vector<int> charted_;
    Measure measure_ = Measure::Mismatches;
};

}  // namespace stridescope
