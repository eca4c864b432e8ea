#pragma once

#include "widgets/common/job.h"
#include "widgets/common/plot.h"
#include "widgets/values/tensor_canvas.h"

namespace stridescope {

/// Plots the visible part of the row or column through a canvas's current cell. Where a pixel covers many cells, the
/// curve spans their minimum and maximum.
class CurvePlot : public Plot {
    Q_OBJECT

public:
    CurvePlot(Selection& selection, TensorCanvas& canvas, QWidget* parent = nullptr);

    /// Chooses the axis to plot: Rows runs down a column, and Columns along a row.
    void setAlong(AxisRole role);
    /// Reads the values again. Call it when the canvas's tensor changes.
    void reload();
    /// The plotted slice as an index: "[1, 2, :]".
    QString subject() const;

Q_SIGNALS:
    void subjectChanged();

protected:
    void showEvent(QShowEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    struct Slice {
        int axis = 0;
        /// The slice's first cell, which has 0 on `axis`.
        Coordinate start;
        PixelRun run;

        bool operator==(const Slice&) const = default;
    };

    std::optional<Slice> wantedSlice() const;
    void follow();
    void redraw();
    void scaleValues();
    void moveMarkers();
    std::optional<Coordinate> coordinateAt(double pixel) const;

    Selection& selection_;
    TensorCanvas& canvas_;
    AxisRole along_ = AxisRole::Columns;
    std::optional<Slice> slice_;
    PictureTile points_;
    QCPItemStraightLine* hoverMarker_;
    QCPItemStraightLine* pickMarker_;
    Job job_;
};

}  // namespace stridescope
