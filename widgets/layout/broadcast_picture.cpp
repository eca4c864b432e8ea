#include "widgets/layout/broadcast_picture.h"

#include <QMouseEvent>
#include <QPainter>

#include "engine/stepping/narration.h"
#include "widgets/common/cell_painting.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/layout/address_shade.h"

namespace stridescope {
namespace {

constexpr int kShapeLabelWidth = 64;
constexpr int kAxisHeadingHeight = 22;
constexpr int kCommonRowHeight = 56;
constexpr int kLowestOperandRow = 64;
constexpr int kCountsWidth = 150;
/// The picture is zoomed in only while it keeps this width and this height for each row.
constexpr int kNarrowestMagnified = 620;
constexpr int kLowestMagnifiedRow = 124;

}  // namespace

BroadcastPicture::BroadcastPicture(Selection& selection) : PagedGrids(selection, tr("Broadcast")) {}

void BroadcastPicture::display(Broadcast broadcast, BroadcastStage stage) {
    if (!broadcast_ || broadcast_->shape != broadcast.shape) focus_ = Coordinate(broadcast.rank());
    broadcast_ = std::move(broadcast);
    narrowestCell_ = 0;
    for (const Broadcast::Row& row : broadcast_->rows)
        narrowestCell_ = std::max(narrowestCell_, addressedCellWidthFor(row.operand.tensor));
    stage_ = stage;
    axes_ = plainAxes(broadcast_->rank());
    const auto leader = std::ranges::find(broadcast_->rows, broadcast_->rank(),
                                          [](const Broadcast::Row& row) { return row.operand.tensor.rank(); });
    if (leader != broadcast_->rows.end()) axes_ = leader->operand.tensor.axes;

    QStringList lines;
    for (int row = 0; row <= std::ssize(broadcast_->rows); ++row) {
        QStringList extents;
        for (int axis = 0; axis < broadcast_->rank(); ++axis) extents << boxText(row, axis);
        lines << extents.join(u',');
    }
    for (const int axis : broadcast_->mismatches) lines << tr("mismatch on axis %1").arg(axis);
    setAccessibleDescription(lines.join(u'\n'));
    updateGeometry();
    arrange();
}

QSize BroadcastPicture::minimumSizeHint() const {
    const Index rows = broadcast_ ? std::ssize(broadcast_->rows) : 0;
    return {theme().px(360), theme().px(kAxisHeadingHeight + kCommonRowHeight + rows * kLowestOperandRow)};
}

void BroadcastPicture::arrange() {
    if (!broadcast_) return;
    const Theme& look = theme();
    const int rows = static_cast<int>(broadcast_->rows.size());
    const double lowest = look.px(kAxisHeadingHeight + kCommonRowHeight + rows * kLowestMagnifiedRow);
    const double most = std::min(1.0 * width() / look.px(kNarrowestMagnified), height() / lowest);
    constexpr int kTenths = 10;
    double right = 0;
    for (int tenths = std::clamp(static_cast<int>(most * kTenths), kTenths, 24); tenths >= kTenths; --tenths) {
        zoom_ = 1.0 * tenths / kTenths;
        bool showsAll = true;
        right = boxRect(0, broadcast_->rank()).left();
        for (int row = 0; row < rows; ++row) {
            const FacetGrid grid = gridOf(row);
            showsAll = showsAll && grid.showsAll();
            right = std::max(right, grid.area().right());
        }
        if (showsAll) break;
    }
    const double spare = width() - (right + look.px(kCountsWidth)) * zoom_;
    indent_ = std::floor(std::max(spare / 2, 0.0));
    update();
}

void BroadcastPicture::scrollPages(FacetGrid::PageNumber pages) {
    for (int row = 0; broadcast_ && row < std::ssize(broadcast_->rows); ++row) {
        if (gridOf(row).showsAll()) continue;
        focus_ = focusScrolledBy(gridOf(row), pages);
        return update();
    }
}

QRectF BroadcastPicture::rowArea(int row) const {
    const Theme& look = theme();
    const Index rows = std::ssize(broadcast_->rows);
    const double each = std::floor((height() / zoom_ - look.px(kAxisHeadingHeight + kCommonRowHeight)) / rows);
    return {0, look.px(kAxisHeadingHeight) + row * each, width() / zoom_,
            row < rows ? each : look.px(kCommonRowHeight)};
}

QRectF BroadcastPicture::boxRect(int row, int axis) const {
    const Theme& look = theme();
    const QRectF area = rowArea(row);
    const double pitch = std::min<double>(area.width() * 0.42 / broadcast_->rank(), look.px(68));
    return {look.px(kShapeLabelWidth) + axis * pitch, area.center().y() - look.px(21), pitch - look.px(5),
            1.0 * look.px(42)};
}

QString BroadcastPicture::boxText(int row, int axis) const {
    const Broadcast& all = *broadcast_;
    if (row == std::ssize(all.rows)) {
        if (!all.hasTarget && all.isMismatch(axis)) return "✗";
        return all.hasTarget || stage_ >= BroadcastStage::Expand ? QString::number(all.shape[axis]) : "?";
    }
    const Broadcast::Row& own = all.rows[row];
    if (stage_ == BroadcastStage::Align && axis < all.rank() - own.operand.tensor.rank()) return {};
    const bool isBroadcast = stage_ >= BroadcastStage::Expand && all.expands(own, axis);
    return QString::number(isBroadcast ? all.shape[axis] : own.padded[axis]);
}

Layout BroadcastPicture::layoutOf(int row) const {
    const Broadcast::Row& own = broadcast_->rows[row];
    Layout layout{showsBroadcast() ? broadcast_->shape : own.padded, {}, own.operand.tensor.layout.offset};
    for (int axis = 0; axis < broadcast_->rank(); ++axis) layout.strides.push_back(broadcast_->strideOf(own, axis));
    return layout;
}

// Where the shapes fit, every stage uses the grid of the common shape, so the real cells keep still.
FacetGrid BroadcastPicture::gridOf(int row) const {
    const bool fits = broadcast_->mismatches.empty() && checkedCount(broadcast_->shape).value_or(0) > 0;
    const Shape& shape = fits ? broadcast_->shape : broadcast_->rows[row].padded;
    if (broadcast_->rows[row].operand.tensor.count() == 0 || (!fits && showsBroadcast())) return {};
    QRectF room = rowArea(row).adjusted(0, FacetGrid::headerHeight(), -pageBarRoom(), -pageBarRoom());
    room.setLeft(std::ceil(boxRect(row, broadcast_->rank()).left()) + theme().px(12));
    // Leave room for the counts, unless the cells need it.
    const Coordinate focus = checkCoordinate(focus_, shape) ? focus_ : Coordinate(shape.size());
    FacetGrid grid(shape, room.size() - QSizeF(theme().px(kCountsWidth), 0), narrowestCell_ + theme().px(8), focus);
    if (!grid.showsAll() || !grid.hasOneRowOfFacets()) grid = FacetGrid(shape, room.size(), narrowestCell_, focus);
    grid.moveTo({room.left(), std::floor(room.center().y() - grid.size().height() / 2)});
    return grid;
}

void BroadcastPicture::paintColumns(QPainter& painter) const {
    const Theme& look = theme();
    const int last = static_cast<int>(broadcast_->rows.size());
    painter.setFont(look.title);
    for (int axis = 0; axis < broadcast_->rank(); ++axis) {
        const QRectF box = boxRect(0, axis);
        const bool isWrong = broadcast_->isMismatch(axis);
        painter.setPen(isWrong ? QPen(look.failure, 1.5) : QPen(Qt::NoPen));
        painter.setBrush(isWrong ? look.tint(look.failure, 0.12) : look.panel);
        painter.drawRoundedRect(QRectF(box.left() - 2, 1, box.width() + 4, rowArea(last).bottom() - 2), look.px(6),
                                look.px(6));
        QString name = axes_[axis].name.empty() ? tr("axis %1").arg(axis) : qText(axes_[axis].name);
        if (widthOf({{name}}, look.title) > box.width()) name = QString::number(axis);
        drawSpans(painter, {box.left(), 2, box.width(), 1.0 * look.px(kAxisHeadingHeight)},
                  {{name, isWrong ? look.failure : look.axis(axes_[axis].id)}}, Qt::AlignHCenter);
    }
    painter.setPen(look.grid);
    for (int row = 1; row < last; ++row)
        painter.drawLine(QLineF(rowArea(row).topLeft(), rowArea(row).topRight() - QPointF(2 * indent_ / zoom_, 0)));
    painter.setPen(look.muted);
    painter.drawLine(
        QLineF(rowArea(last).topLeft(), QPointF(boxRect(last, broadcast_->rank()).left(), rowArea(last).top())));
}

void BroadcastPicture::paintBox(QPainter& painter, int row, int axis) const {
    const Theme& look = theme();
    const Broadcast& all = *broadcast_;
    const QString text = boxText(row, axis);
    if (text.isEmpty()) return;
    const Broadcast::Row* own = row < std::ssize(all.rows) ? &all.rows[row] : nullptr;
    const bool isPadded = own != nullptr && axis < all.rank() - own->operand.tensor.rank();
    const bool isBroadcast = own != nullptr && stage_ >= BroadcastStage::Expand && all.expands(*own, axis);
    const bool isWrong = all.isMismatch(axis) && (own == nullptr || own->padded[axis] != 1);
    const QColor colour = isWrong ? look.failure : look.axis(axes_[axis].id);
    const QRectF box = boxRect(row, axis);
    painter.setPen(QPen(colour, 1.5 * look.scale, isPadded || isBroadcast ? Qt::DashLine : Qt::SolidLine));
    painter.setBrush(isBroadcast ? look.tint(colour, 0.16) : look.paper);
    painter.drawRoundedRect(box, look.px(6), look.px(6));

    QString remark = isBroadcast ? tr("from 1") : isPadded ? tr("added") : QString();
    if (own != nullptr && stage_ == BroadcastStage::StrideZero && showsBroadcast()) {
        const QString stride = qText(signedText(all.strideOf(*own, axis)));
        remark = tr("stride %1").arg(stride);
        if (widthOf({{remark}}, look.caption) > box.width() - 2) remark = u'·' + stride;
    }
    if (widthOf({{remark}}, look.caption) > box.width() - 2) remark.clear();
    QFont font = look.monoLarge;
    font.setPixelSize(std::clamp(static_cast<int>(box.width() / (0.64 * text.size())), look.px(8), font.pixelSize()));
    painter.setFont(font);
    drawSpans(painter, box.adjusted(0, 0, 0, remark.isEmpty() ? 0 : -look.px(13)), {{text, colour, true}},
              Qt::AlignHCenter);
    painter.setFont(look.caption);
    drawSpans(painter, box.adjusted(0, look.px(23), 0, 0), {{remark, isBroadcast ? look.ink : look.muted}},
              Qt::AlignHCenter);
}

void BroadcastPicture::paintCells(QPainter& painter, int row) const {
    const Tensor& tensor = broadcast_->rows[row].operand.tensor;
    const Shape& padded = broadcast_->rows[row].padded;
    const Layout layout = layoutOf(row);
    const FacetGrid grid = gridOf(row);
    const LitCells lit(selection(), tensor);
    grid.paintHeaders(painter, axes_);
    paintPageBars(painter, grid);
    grid.forEachCell([&](const Coordinate& cell, const QRectF& area) {
        const bool isReal = checkCoordinate(cell, padded).has_value();
        if (!isReal && !showsBroadcast()) {
            painter.setPen(QPen(theme().grid, 1, Qt::DotLine));
            return painter.drawRect(area);
        }
        const Index address = layout.addressOf(cell);
        CellStyle style{{}, isReal ? QColor() : theme().muted, isReal && padded != layout.shape};
        // In the last stage a repeat has the colour and the address of its original, because it is that cell.
        const bool showsAddresses = stage_ == BroadcastStage::StrideZero;
        if (isReal || showsAddresses) style.fill = addressShade(tensor, address);
        if (showsAddresses) return paintAddressedCell(painter, area, cellAtAddress(tensor, address), address, style);
        paintCell(painter, area, cellAtAddress(tensor, address), style);
    });
    grid.forEachCell([&](const Coordinate& cell, const QRectF& area) {
        if (checkCoordinate(cell, layout.shape)) lit.paint(painter, area, layout.addressOf(cell));
    });
}

// Prints the operand's shape and cell counts beside its grid, if there is room.
void BroadcastPicture::paintCounts(QPainter& painter, int row) const {
    const Theme& look = theme();
    QRectF area = rowArea(row);
    area.setLeft(boxRect(row, broadcast_->rank()).left() + gridOf(row).size().width() + look.px(32));
    if (area.width() < look.px(kCountsWidth - 32)) return;
    const Tensor& tensor = broadcast_->rows[row].operand.tensor;
    const Shape shape = stage_ == BroadcastStage::Align ? tensor.shape() : layoutOf(row).shape;
    const Result<Index> count = checkedCount(shape);
    if (!count) return;
    painter.setFont(look.text);
    painter.setPen(look.muted);
    painter.drawText(
        area, Qt::AlignVCenter | Qt::TextWordWrap,
        tr("shape %1\n%2 seen\n%3 of its own").arg(qTuple(shape), qCount(*count, "cell"), qGrouped(tensor.count())));
}

void BroadcastPicture::paintEvent(QPaintEvent* /*event*/) {
    if (!broadcast_) return;
    QPainter painter(this);
    painter.translate(indent_, 0);
    painter.scale(zoom_, zoom_);
    const int rows = static_cast<int>(broadcast_->rows.size());
    for (int row = 0; row < rows; ++row) {
        paintCells(painter, row);
        paintCounts(painter, row);
    }
    painter.setRenderHint(QPainter::Antialiasing);
    paintColumns(painter);
    for (int row = 0; row <= rows; ++row) {
        QRectF label = rowArea(row);
        label.setWidth(theme().px(kShapeLabelWidth - 6));
        painter.setFont(theme().mono);
        drawSpans(painter, label,
                  {{qText(row < rows ? broadcast_->rows[row].operand.label : broadcast_->label), theme().ink, true}});
        for (int axis = 0; axis < broadcast_->rank(); ++axis) paintBox(painter, row, axis);
    }
}

std::optional<CellRef> BroadcastPicture::cellAt(const QPointF& point) const {
    for (int row = 0; broadcast_ && row < std::ssize(broadcast_->rows); ++row) {
        const std::optional<Coordinate> cell = gridOf(row).coordinateAt(beforeZoom(point));
        if (cell && checkCoordinate(*cell, layoutOf(row).shape))
            return CellRef::atAddress(broadcast_->rows[row].operand.tensor, layoutOf(row).addressOf(*cell));
    }
    return std::nullopt;
}

bool BroadcastPicture::dragPageBar(const QPointF& from, const QPointF& to) {
    for (int row = 0; broadcast_ && row < std::ssize(broadcast_->rows); ++row) {
        if (auto focus = focusDraggedTo(gridOf(row), beforeZoom(from), beforeZoom(to))) {
            focus_ = *std::move(focus);
            update();
            return true;
        }
    }
    return false;
}

void BroadcastPicture::wheelEvent(QWheelEvent* event) {
    const Coordinate before = focus_;
    scrollPages(pagesOf(*event));
    event->setAccepted(focus_ != before);
    selection().hover(cellAt(event->position()));
}

}  // namespace stridescope
