#pragma once

#include <QVariantAnimation>
#include <map>

#include "widgets/layout/paged_grids.h"

namespace stridescope {

/// Draws a tensor's cells with their addresses, below those of the operand that it was made from. When the layout
/// changes, each cell can be animated from the old place of its address to the new one.
class CellGrids : public PagedGrids {
public:
    struct Scene {
        std::optional<Operand> source;
        Operand subject;
        bool isCopy = false;
    };

    explicit CellGrids(Selection& selection);

    void display(Scene scene, bool animates);

    /// Scrolls the subject's grid, if it does not fit.
    void scrollPages(FacetGrid::PageNumber pages);

    bool isAnimating() const { return animation_.state() == QAbstractAnimation::Running; }
    /// Where a cell of the subject is at this instant. Empty if it is not on the page.
    QRect cellRect(const Coordinate& coordinate) const;

    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* /*event*/) override { arrange(); }
    void wheelEvent(QWheelEvent* event) override;

private:
    struct Lane {
        Operand operand;
        QRectF title;
        /// In unzoomed pixels, like `title`.
        FacetGrid grid;
    };

    /// The rectangles of cells by address, in the widget's own pixels.
    using Places = std::multimap<Index, QRectF>;

    void arrange();
    /// Lays the grids out at one zoom. Returns whether every cell is visible and easy to read, and each vector is on
    /// one line unless it may wrap.
    bool arrangeAt(double zoom, bool mayWrap);
    /// Makes the lane that follows those in `lanes_`.
    Lane laneIn(const Operand& operand, const QRectF& room) const;
    void goToPage(std::size_t lane, Coordinate focus);
    void followPick();
    bool dragPageBar(const QPointF& from, const QPointF& to) override;
    /// Visits each cell of a lane with its address and its current rectangle, in unzoomed pixels.
    void forEachCell(const Lane& lane, const std::function<void(const Coordinate&, Index, const QRectF&)>& visit) const;
    std::optional<CellRef> cellAt(const QPointF& point) const override;
    void paintLane(QPainter& painter, const Lane& lane) const;

    std::optional<Scene> scene_;
    /// One for each tensor; the subject's is the last.
    std::vector<Lane> lanes_;
    /// For each lane, a cell of the page that it shows.
    std::vector<Coordinate> focuses_;
    double zoom_ = 1;
    Places before_;
    QVariantAnimation animation_;
};

}  // namespace stridescope
