#pragma once

#include "engine/threading/writer_map.h"
#include "widgets/bands/band_scene.h"
#include "widgets/common/cell_widget.h"
#include "widgets/common/job.h"

namespace stridescope {

/// Draws the target of a `for` block in its own shape, with each cell in the colour and with the number of the block
/// that writes it, darker as the clock passes its writes. Shared cache lines and the cell of a race are framed, and a
/// legend stands beside it. A click goes to the first write of a cell.
class WriterCanvas : public CellWidget {
public:
    explicit WriterCanvas(Selection& selection);

    void setScene(BandScenePtr scene, std::shared_ptr<const std::vector<Index>> sharedLines);
    /// The centre of a cell of the target.
    QPointF pointOf(const Coordinate& cell) const;

    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    const Participant& target() const { return *scene_->run().trace().written(); }
    /// Lays the sheet out, and has the map made for its pixels.
    void arrange();
    QRectF binRect(int row, int column) const;
    /// At least a few pixels wide and high.
    QRectF markRect(const Coordinate& cell) const;
    std::optional<CellSheet::Place> placeAt(const QPointF& point) const;
    bool showsNumbers() const;

    void paintBins(QPainter& painter) const;
    void paintBorders(QPainter& painter) const;
    void paintNumbers(QPainter& painter) const;
    void paintAxes(QPainter& painter) const;
    void paintMarks(QPainter& painter) const;
    void paintLegend(QPainter& painter) const;

    BandScenePtr scene_;
    std::shared_ptr<const std::vector<Index>> sharedLines_;
    CellSheet sheet_;
    QRectF area_;
    /// Empty until it is made for this sheet.
    std::optional<WriterMap> map_;
    Job job_;
};

}  // namespace stridescope
