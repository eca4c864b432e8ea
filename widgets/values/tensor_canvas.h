#pragma once

#include <QLineEdit>
#include <QPixmap>

#include "widgets/common/selection.h"
#include "widgets/values/change_marks.h"
#include "widgets/values/panel_labels.h"
#include "widgets/values/tile_store.h"
#include "widgets/values/viewport.h"

namespace stridescope {

/// Draws a tensor of any rank and size: as numbers when zoomed in, and as a heat map when zoomed out. It shares the
/// hovered and the picked cell through the Selection. Setters signal only on a change, so two canvases can be linked by
/// connecting the signals of each to the setters of the other.
class TensorCanvas : public QWidget {
    Q_OBJECT

public:
    explicit TensorCanvas(Selection& selection, QWidget* parent = nullptr);

    /// Shows a tensor, or nothing for null. A new shape resets the zoom and the slicing, and the colour range always
    /// restarts from a small sample. It does not compute the tensor, so call `reload` once the values are stored.
    /// It marks the cells that differ from those of an `earlier` version.
    void setTensor(const Tensor* tensor, const Tensor* earlier = nullptr);
    const Tensor* tensor() const { return tensor_ ? &*tensor_ : nullptr; }
    void reload();

    const Slicing& slicing() const { return slicing_; }
    /// Changes the roles of the axes and the sliders. A slicing that is invalid or for another shape is ignored.
    void setSlicing(const Slicing& slicing);
    const Viewport& viewport() const { return viewport_; }
    void setViewport(const Viewport& viewport);
    const ColourScale& colourScale() const { return scale_; }
    void setColourScale(const ColourScale& scale);
    /// Gives each facet a scale of its own, until the tensor or the roles of the axes change. Empty for one scale.
    void setFacetScales(std::vector<ColourScale> scales);
    /// The scale that a facet is drawn with.
    const ColourScale& scaleOf(Index facet) const { return facetScales_.empty() ? scale_ : facetScales_[facet]; }
    void setMarkedPositions(MarkedPositions marked);
    /// Leaves more room for the cells. The owner must then show the `caption`.
    void setCompact(bool isCompact);

    void fit();
    /// Zooms around the current cell, if that is visible.
    void zoomBy(double factor);
    void zoomToNumbers();
    /// Moves the sliders and scrolls, as far as it takes to show this cell.
    void reveal(const Coordinate& coordinate);
    /// Reveals this cell and picks it in the Selection.
    void pick(const Coordinate& coordinate);

    /// The picked and the hovered cell, if the tensor has them. A broadcast cell has many coordinates, and these are
    /// the ones that the user pointed at.
    const std::optional<Coordinate>& current() const { return current_; }
    std::optional<Coordinate> hovered() const;
    /// Hovers the cell under a point, or none.
    void hoverAt(const std::optional<QPointF>& point);

    /// Marks the range from the current cell to `corner`.
    void markTo(const PicturePlace& corner);
    const std::optional<PicturePlace>& corner() const { return corner_; }
    /// The marked range, or else the current cell. Empty if that is not on the slice that is shown.
    std::optional<PictureArea> markedRange() const;

    void setEditable(bool isEditable) { isEditable_ = isEditable; }
    bool isEditable() const { return isEditable_; }
    bool isEditing() const { return editor_->isVisible(); }
    /// Opens a field over the current cell, with this text or else the cell's.
    void edit(const QString& text = {});
    /// Copies the marked range, or else the current cell, as text for a spreadsheet.
    void copy();

    /// Where the panels and cells lie. Valid only if `hasCells`.
    const PanelGrid& grid() const { return grid_; }
    bool hasCells() const { return tensor_ && tensor_->count() > 0; }
    QRectF cellRect(const Coordinate& coordinate) const { return grid_.cellRect(slicing_.placeOf(coordinate)); }
    /// Whether everything visible has been loaded, at least as a sample.
    bool showsEveryPart() const { return hasCells() && store_.isComplete(); }
    TileStore::Quality quality() const { return store_.quality(); }
    /// The line below the picture: what a pixel stands for, and whether it is only a sample.
    QString caption() const;
    /// Replaces the caption until the picture or the current cell changes.
    void showNotice(const QString& text);

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

Q_SIGNALS:
    void slicingChanged(const stridescope::Slicing& slicing);
    void viewportChanged(const stridescope::Viewport& viewport);
    void colourScaleChanged(const stridescope::ColourScale& scale);
    void currentChanged();
    /// Emitted by `pick`, also for the cell that was current.
    void picked();
    /// The caption may have changed.
    void captionChanged();
    /// Emitted also when the pointer moves between two cells at one address, which the Selection does not report.
    void hoveredChanged();
    /// A plain drag ended that has marked several cells.
    void draggedOver();
    void edited(const stridescope::Coordinate& coordinate, const QString& text);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* /*event*/) override { layOut(); }
    void showEvent(QShowEvent* /*event*/) override { layOut(); }

private:
    void slice(bool keepsOldPicture);
    void layOut();
    PictureArea dotsInSight() const;
    void redraw();
    void followPick();
    void setCurrent(const std::optional<Coordinate>& coordinate);
    std::optional<Coordinate> coordinateOf(const std::optional<CellRef>& cell,
                                           const std::optional<Coordinate>& preferred) const;
    bool isOnSlice(const Coordinate& coordinate) const { return slicing_.showing(coordinate) == slicing_; }
    void closeEditor();

    Selection& selection_;
    std::optional<Tensor> tensor_;
    Slicing slicing_;
    Viewport viewport_;
    ColourScale scale_;
    std::vector<ColourScale> facetScales_;
    MarkedPositions marked_;
    bool isCompact_ = false;
    PanelGrid grid_;
    TileStore store_;
    ChangeMarks changes_{[this] { redraw(); }};
    /// A cache of everything that does not depend on the pointer.
    QPixmap picture_;
    bool isPictureStale_ = true;
    QString notice_;

    std::optional<Coordinate> current_;
    std::optional<Coordinate> pointedAt_;
    std::optional<PicturePlace> corner_;
    bool isEditable_ = false;
    QLineEdit* editor_;
    Job copyJob_;
};

}  // namespace stridescope
