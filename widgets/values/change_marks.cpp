#include "widgets/values/change_marks.h"

#include "engine/compare/derived_tensors.h"
#include "engine/statistics/statistics.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

/// The cells in sight, in blocks that are large enough for an outline.
PictureArea blocksOf(const PanelGrid& grid) {
    constexpr int kSmallestMark = 9;
    const double marksPerPixel = 1.0 / theme().px(kSmallestMark);
    return {grid.rows().inSight(marksPerPixel), grid.columns().inSight(marksPerPixel)};
}

}  // namespace

void ChangeMarks::compare(const Tensor* tensor, const Tensor* earlier) {
    changes_.reset();
    load(true);
    if (!tensor || !earlier) return job_.cancel();
    job_.start(
        [tensor = *tensor, earlier = *earlier](RunControl& control) -> Result<Changes> {
            const HeldTensor mask = TRY(hold(TRY(changedCellsOf(earlier, tensor)), control));
            const Index unchanged = TRY(statisticsOf(mask, control)).zeros;
            return Changes{mask, tensor.count() - unchanged};
        },
        [this](const Result<Changes>& found) {
            if (found) changes_ = *found;
            load(true);
            onArrival_();
        });
}

void ChangeMarks::follow(const Slicing& slicing, const PanelGrid& grid) {
    grid_ = grid;
    load(std::exchange(slicing_, slicing) != slicing);
}

void ChangeMarks::load(bool isSlicedAnew) {
    const bool hasMarks = changes_ && changes_->count > 0 && changes_->mask.tensor.shape() == slicing_.shape;
    if (isSlicedAnew) store_.setPlanes(hasMarks ? planesOf(changes_->mask.tensor, slicing_) : FacetPlanes(), false);
    if (hasMarks) store_.want(blocksOf(grid_));
}

void ChangeMarks::paint(QPainter& painter) const {
    for (const CanvasTilePtr& tile : store_.tiles()) {
        painter.save();
        painter.setClipRect(grid_.panel(tile->facet).adjusted(-1, -1, 2, 2), Qt::IntersectClip);
        paintTile(painter, *tile);
        painter.restore();
    }
}

/// Draws the border of each changed region, so that its values stay visible.
void ChangeMarks::paintTile(QPainter& painter, const CanvasTile& tile) const {
    const auto& [rows, columns] = tile.area();
    const auto isChanged = [&](Index row, Index column) {
        return row >= 0 && row < rows.pixels() && column >= 0 && column < columns.pixels() &&
               std::ranges::any_of(tile.channels, [&](const auto& each) { return each.at(row, column).highest > 0; });
    };
    QList<QLineF> border;
    QList<QRectF> dots;
    for (Index row = 0; row < rows.pixels(); ++row) {
        for (Index column = 0; column < columns.pixels(); ++column) {
            if (!isChanged(row, column)) continue;
            const QRectF block = grid_.areaRect(tile.facet, {rows.cellsOf(row), columns.cellsOf(column)});
            if (!block.intersects(grid_.panel(tile.facet))) continue;
            if (!isChanged(row - 1, column)) border << QLineF(block.topLeft(), block.topRight());
            if (!isChanged(row + 1, column)) border << QLineF(block.bottomLeft(), block.bottomRight());
            if (!isChanged(row, column - 1)) border << QLineF(block.topLeft(), block.bottomLeft());
            if (!isChanged(row, column + 1)) border << QLineF(block.topRight(), block.bottomRight());
            const double side = std::min<double>(std::min(block.width(), block.height()) / 4, theme().px(7));
            dots << QRectF(block.topLeft() + QPointF(side, side) * 0.7, QSizeF(side, side));
        }
    }
    // Black on white shows on every colour of a map.
    painter.setPen(QPen(Qt::white, theme().px(4)));
    painter.drawLines(border);
    painter.setPen(QPen(Qt::black, theme().px(2)));
    painter.drawLines(border);
    painter.setPen(QPen(Qt::white, 1));
    painter.setBrush(Qt::black);
    painter.drawRects(dots);
}

QString ChangeMarks::caption() const {
    if (!changes_) return {};
    if (changes_->count == 0) return QObject::tr("No cell changed since it was last sent.");
    QString text = QObject::tr("▪ %1 changed since it was last sent.").arg(qCount(changes_->count, "cell"));
    const auto [rows, columns] = blocksOf(grid_);
    if (rows.step * columns.step == 1) return text;
    return text + QObject::tr(" A mark covers %1 × %2 cells.").arg(qGrouped(rows.step), qGrouped(columns.step));
}

}  // namespace stridescope
