#pragma once

#include "widgets/common/job.h"
#include "widgets/common/plot.h"
#include "widgets/values/tensor_canvas.h"

namespace stridescope {

/// The row or the column through a canvas's current cell, as far as it is in sight there. Where a pixel stands for
/// many cells, the curve spans their minimum and maximum.
class CurvePlot : public Plot {
    Q_OBJECT

public:
    CurvePlot(Selection& selection, TensorCanvas& canvas, QWidget* parent = nullptr);

    /// Rows for a curve that runs down a column, and Columns for one along a row.
    void setAlong(AxisRole role);
    /// Call it when the canvas has other values.
    void reload();
    /// "[1, 2, :]"
    QString subject() const;

Q_SIGNALS:
    void subjectChanged();

protected:
    void showEvent(QShowEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    struct Course {
        int axis = 0;
        /// With 0 on that axis.
        Coordinate start;
        PixelRun run;

        bool operator==(const Course&) const = default;
    };

    std::optional<Course> wantedCourse() const;
    void follow();
    void draw();
    void moveMarkers();
    std::optional<Coordinate> coordinateAt(double pixel) const;

    Selection& selection_;
    TensorCanvas& canvas_;
    AxisRole along_ = AxisRole::Columns;
    std::optional<Course> course_;
    PictureTile points_;
    QCPItemStraightLine* hoverMarker_;
    QCPItemStraightLine* pickMarker_;
    Job job_;
};

}  // namespace stridescope
