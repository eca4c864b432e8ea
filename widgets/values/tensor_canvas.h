#pragma once

#include <QPixmap>
#include <QWidget>

#include "widgets/common/selection.h"
#include "widgets/values/tile_store.h"
#include "widgets/values/viewport.h"

class QLineEdit;

namespace stridescope {

/// A tensor of any rank and size: numbers when zoomed in, a heat map when out. Hovering and picking go through the
/// Selection, and a cell that is picked elsewhere is brought into sight.
///
/// Each setter signals only if it changes something, so canvases are linked by connecting their signals to each
/// other's setters.
class TensorCanvas : public QWidget {
    Q_OBJECT

public:
    explicit TensorCanvas(Selection& selection, QWidget* parent = nullptr);

    /// Null shows nothing. A new shape starts fitted, with the suggested slicing; the same shape keeps both. Either
    /// way the colour range becomes that of a small sample. It computes nothing, so call `reload` once the tensor's
    /// values are stored.
    void setTensor(const Tensor* tensor);
    const Tensor* tensor() const { return tensor_ ? &*tensor_ : nullptr; }
    void reload();

    const Slicing& slicing() const { return slicing_; }
    /// One that is invalid or for another shape is ignored.
    void setSlicing(const Slicing& slicing);
    const Viewport& viewport() const { return viewport_; }
    void setViewport(const Viewport& viewport);
    const ColourScale& colourScale() const { return scale_; }
    void setColourScale(const ColourScale& scale);

    void fit();
    /// Around the current cell, if that is in sight.
    void zoomBy(double factor);
    void zoomToNumbers();
    /// Moves the sliders and scrolls, as far as it takes to show this cell.
    void reveal(const Coordinate& coordinate);
    /// Reveals and picks it.
    void pick(const Coordinate& coordinate);

    /// The picked and the hovered cell, if the tensor has them. Of the many coordinates of a stretched cell, the one
    /// that the user pointed at.
    const std::optional<Coordinate>& current() const { return current_; }
    std::optional<Coordinate> hovered() const;

    void setEditable(bool isEditable) { isEditable_ = isEditable; }
    /// Opens a field over the current cell, with this text or else the cell's.
    void edit(const QString& text = {});
    /// The marked range, or else the current cell, as text for a spreadsheet.
    void copy();

    /// Meaningless while it has no cells.
    const PanelGrid& grid() const { return grid_; }
    bool hasCells() const { return tensor_ && tensor_->count() > 0; }
    QRectF cellRect(const Coordinate& coordinate) const { return grid_.cellRect(slicing_.placeOf(coordinate)); }
    /// At least as a sample.
    bool showsEveryPart() const { return hasCells() && store_.isWhole(); }
    TileStore::Quality quality() const { return store_.quality(); }
    /// The line below the picture: what a pixel stands for, and whether it is only a sample.
    QString caption() const;
    /// Takes the caption's place until the picture or the current cell changes.
    void showNotice(const QString& text);

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

Q_SIGNALS:
    void slicingChanged(const stridescope::Slicing& slicing);
    void viewportChanged(const stridescope::Viewport& viewport);
    void colourScaleChanged(const stridescope::ColourScale& scale);
    void currentChanged();
    /// Also when the pointer goes between two cells at one address, of which the Selection does not tell.
    void hoveredChanged();
    void edited(const stridescope::Coordinate& coordinate, const QString& text);

protected:
    bool event(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    enum class Drag { None, Undecided, Pan, Mark, ScrollRows, ScrollColumns };

    void slice(bool bridges);
    void layOut();
    void redraw();
    void followPick();
    void setCurrent(const std::optional<Coordinate>& coordinate);
    std::optional<Coordinate> coordinateOf(const std::optional<CellRef>& cell,
                                           const std::optional<Coordinate>& preferred) const;
    bool isOnSlice(const Coordinate& coordinate) const { return slicing_.showing(coordinate) == slicing_; }
    std::optional<PictureArea> markedRange() const;

    void hoverAt(const std::optional<QPointF>& point);
    void markTo(const PicturePlace& corner);
    void dragScrollBar(const QPointF& point);
    std::function<void()> commandFor(const QKeyEvent& event);
    std::optional<PicturePlace> destinationOf(const QKeyEvent& event) const;
    void closeEditor();

    Selection& selection_;
    std::optional<Tensor> tensor_;
    Slicing slicing_;
    Viewport viewport_;
    ColourScale scale_;
    PanelGrid grid_;
    TileStore store_;
    /// What stays while the pointer moves.
    QPixmap picture_;
    bool isPictureStale_ = true;
    QString notice_;

    std::optional<Coordinate> current_;
    std::optional<Coordinate> pointedAt_;
    /// The marked range lies between this and the current cell.
    std::optional<PicturePlace> corner_;
    Drag drag_ = Drag::None;
    QPointF draggedFrom_;
    bool isEditable_ = false;
    QLineEdit* editor_;
    Job copyJob_;
};

}  // namespace stridescope
