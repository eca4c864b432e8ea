#pragma once

#include "widgets/common/cell_painting.h"
#include "widgets/common/cell_widget.h"

namespace stridescope {

/// A tensor's storage as one row of cells with their addresses. It shows all of a small one, and of a large one a range
/// that the mouse wheel, a drag or its scroll bar moves. Hovering and clicking go through the Selection, and a cell
/// that is picked elsewhere is brought into sight.
class StorageStrip : public CellWidget {
public:
    /// The cell that is being read or written.
    struct Mark {
        Index address = 0;
        QColor colour;
    };

    /// A jump of the cursor, drawn above the cells.
    struct Arc {
        Index from = 0;
        Index to = 0;
        QColor colour;
        bool isDashed = false;
        QString label;
    };

    /// The buffer of one band, whose addresses are not those of the tensor's storage.
    struct Leaf {
        Index count = 0;
        std::function<Index(Index local)> storageAddressOf;
        std::function<std::optional<Index>(Index storageAddress)> localAddressOf;
    };

    explicit StorageStrip(Selection& selection, QWidget* parent = nullptr);

    /// Shows the tensor's storage, or nothing for null. Addresses that the layout reaches out of bounds are hatched.
    void setTensor(const Tensor* tensor);
    /// Shows one leaf of the tensor instead. Every address that the strip takes or gives is then local to it.
    void setLeaf(const Tensor& tensor, Leaf leaf);
    /// Sets the function that styles each cell in sight, at each paint.
    void setStyler(std::function<CellStyle(Index address)> styler);
    /// Sets the function that reads a cell in place of `cellAtAddress`, as a replay needs.
    void setReader(std::function<Cell(Index address)> reader);
    /// Outlines these cells, and scrolls to the first.
    void setMarks(std::vector<Mark> marks);
    void setArcs(std::vector<Arc> arcs);
    /// Keeps room for arcs above the cells. Without it they are not drawn.
    void setRoomForArcs(bool hasRoom);
    /// Brackets the cache lines of this many bytes below the cells. 0 for none.
    void setCacheLineBytes(Index bytes);

    /// The least width at which a strip shows all of a tensor's storage.
    static double widthForAll(const Tensor& tensor);

    /// Scrolls, if the address is not in sight.
    void follow(Index address);
    Index countInSight() const;
    /// Returns where a cell lies, which is beyond the widget's edge if it is not in sight.
    QRectF cellRect(Index address) const;

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    void keep(const Tensor* tensor);
    LitCells litCells() const;
    Index storageAddressOf(Index address) const { return leaf_ ? leaf_->storageAddressOf(address) : address; }
    double cellWidth() const;
    QRectF row() const;
    QRectF scrollTrack() const;
    std::optional<CellRef> cellAt(const QPointF& point) const;
    bool isInSight(Index address) const { return address >= first_ && address < first_ + countInSight(); }
    void scrollTo(Index first);
    void followPick();
    /// Scrolls to the lowest address of the layout, unless one of its cells is in sight.
    void showSomeOfLayout();

    void paintCells(QPainter& painter) const;
    void paintAddresses(QPainter& painter) const;
    void paintArc(QPainter& painter, const Arc& arc) const;
    void paintCacheLines(QPainter& painter) const;
    void paintScrollBar(QPainter& painter) const;

    std::optional<Tensor> tensor_;
    std::optional<Leaf> leaf_;
    std::function<CellStyle(Index)> styler_;
    std::function<Cell(Index)> reader_;
    std::vector<Mark> marks_;
    std::vector<Arc> arcs_;
    bool hasRoomForArcs_ = false;
    Index cacheLineBytes_ = 0;
    /// The width that the values need, at scale 1.
    double narrowestCell_ = 0;
    /// The addresses [lowest_, end_) can be scrolled to.
    Index lowest_ = 0;
    Index end_ = 0;
    Index first_ = 0;
    QPointF pressedAt_;
    Index firstAtPress_ = 0;
    bool isDragging_ = false;
};

}  // namespace stridescope
