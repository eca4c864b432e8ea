#pragma once

#include "widgets/bands/plan_editor.h"
#include "widgets/bands/plan_painting.h"
#include "widgets/common/cell_widget.h"

namespace stridescope {

/// Draws the operands' plans and the result's tree and bands, and marks the row of each running thread. A click goes to
/// a row, a drag moves a border, a double click splits a band or removes a border, and the mouse wheel zooms.
class PlanCanvas : public CellWidget {
public:
    PlanCanvas(Selection& selection, PlanEditor& editor);

    void setScene(BandScenePtr scene);
    /// Shows each aligned operand beside its copy, which is filled up to the step's row.
    void setShowsAlignment(bool showsAlignment);
    /// Scrolls to the step's row, if that is out of sight.
    void followStep();
    /// Zooms around the step's row: in, for a factor above 1.
    void zoomBy(double factor);

    /// The middle of a row's upper edge in a column. The operands' columns come first, and the result's last.
    QPointF borderPoint(int column, Index row) const;

    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    struct Column {
        QString label;
        /// The first that fits is shown.
        QStringList captions;
        /// Null for a dense operand.
        BandPlanPtr plan;
        Index rows = 1;
        bool isAligned = false;
        /// Whether its rows are those of the run.
        bool followsRun = false;
        /// Of a dense operand.
        Shape shape;
    };

    /// Where everything lies, at the present size.
    struct Frame {
        std::vector<QRectF> columns;
        QRectF arrow;
        QRectF tree;
    };

    Frame frame() const;
    RowScale scaleOf(int column) const;
    int resultColumn() const { return static_cast<int>(columns_.size()) - 1; }
    bool showsTiles() const;
    std::optional<int> columnAt(const QPointF& point) const;
    /// The row below the border that can be dragged at this point.
    std::optional<Index> borderAt(int column, const QPointF& point) const;
    std::optional<Index> positionAt(const QPointF& point) const;

    void paintOperand(QPainter& painter, int column) const;
    void paintResult(QPainter& painter) const;
    void paintLabels(QPainter& painter, int column) const;
    void paintRowMarks(QPainter& painter, const RowScale& scale) const;

    PlanEditor& editor_;
    BandScenePtr scene_;
    std::vector<Column> columns_;
    RowWindow window_;
    bool showsAlignment_ = false;
};

}  // namespace stridescope
