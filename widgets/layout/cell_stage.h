#pragma once

#include <QVariantAnimation>
#include <QWidget>
#include <map>

#include "widgets/common/selection.h"
#include "widgets/layout/page_bars.h"

namespace stridescope {

/// A tensor's cells with their addresses, as large as there is room for, below those of the operand that it was made
/// from. When the layout changes, each cell can glide from where its address was to where it is now.
class CellStage : public QWidget {
public:
    struct Scene {
        std::optional<Operand> source;
        Operand subject;
        bool isCopy = false;
    };

    explicit CellStage(Selection& selection, QWidget* parent = nullptr);

    void display(Scene scene, bool glides);

    /// Of the subject, if it does not fit.
    void turnPages(FacetGrid::PageNumber pages);

    bool isGliding() const { return glide_.state() == QAbstractAnimation::Running; }
    /// Where a cell of the subject is at this instant. Empty if it is not on the page.
    QRect cellRect(const Coordinate& coordinate) const;

    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    struct Lane {
        Operand operand;
        QRectF title;
        /// Before the zoom, like `title`.
        FacetGrid grid;
    };

    /// By address, in the widget's own pixels.
    using Places = std::multimap<Index, QRectF>;

    void arrange();
    /// Answers whether every cell is there and easy to read.
    bool arrangeAt(double zoom);
    /// The next after those of `lanes_`.
    Lane laneIn(const Operand& operand, const QRectF& room) const;
    void turnTo(std::size_t lane, Coordinate focus);
    void followPick();
    bool dragPageBar(const QPointF& point);
    /// Each cell of a lane, where it is at this instant, before the zoom.
    void forEachCell(const Lane& lane, const std::function<void(const Coordinate&, Index, const QRectF&)>& visit) const;
    std::optional<CellRef> cellAt(const QPointF& point) const;
    void paintLane(QPainter& painter, const Lane& lane) const;

    Selection& selection_;
    std::optional<Scene> scene_;
    /// The subject's is the last.
    std::vector<Lane> lanes_;
    /// For each lane, a cell of the page that it shows.
    std::vector<Coordinate> focuses_;
    PageWheel wheel_;
    QPointF pressedAt_;
    double zoom_ = 1;
    Places before_;
    QVariantAnimation glide_;
};

}  // namespace stridescope
