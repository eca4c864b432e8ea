#pragma once

#include "engine/compare/drift/drift.h"
#include "widgets/common/plot.h"

namespace stridescope {

/// The relative error of each pair in the order of execution, on a logarithmic scale, over the range that rounding
/// explains. An error of zero lies on a row of its own below the scale, and one that is no number on a row above it.
class DriftPlot : public Plot {
    Q_OBJECT

public:
    explicit DriftPlot(QWidget* parent = nullptr);

    /// `names` has one name for each point.
    void display(std::vector<DriftPoint> points, QStringList names);
    /// Rings the point of a pair. A row that is no pair has none.
    void showRow(int row);
    QPoint placeOf(int row) const;

Q_SIGNALS:
    void rowChosen(int row);

protected:
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void redraw();
    void scaleErrors();
    void labelLayers();
    void addLimit();
    void addPoints();
    void addCaption(const QString& text, const QPointF& corner, Qt::Alignment alignment);
    double heightOf(double error) const;
    /// Finds the point nearest to the pointer.
    std::optional<int> rowAt(const QPointF& pointer) const;

    std::vector<DriftPoint> points_;
    QStringList names_;
    int row_ = -1;
    /// The powers of ten at the ends of the scale, and from one tick to the next.
    int lowest_ = 0;
    int highest_ = 0;
    int tickStep_ = 1;
    QCPGraph* ring_ = nullptr;
};

}  // namespace stridescope
