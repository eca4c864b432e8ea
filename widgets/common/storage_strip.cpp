#include "widgets/common/storage_strip.h"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QPainterPath>

#include "widgets/common/facet_grid.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/scroll_painting.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr int kStripInset = 2;
constexpr int kArcRoom = 34;
constexpr int kStripCellHeight = 28;
constexpr int kWidestStripCell = 96;
constexpr int kAddressRoom = 16;
constexpr int kBracketRoom = 22;
constexpr int kScrollRoom = 9;
/// Keeps the distance between any two addresses of the strip within an Index.
constexpr Index kFurthestAddress = kLargestIndex / 4;

/// The least width of a cell whose values would like `wanted`, which is at scale 1. A float gives up digits, and a bool
/// all but its first letter.
double squeezedCellWidth(DType dtype, double wanted) {
    if (isFloat(dtype) || isComplex(dtype)) return theme().px(28);
    return theme().px(dtype == DType::Bool ? 22 : std::max(wanted - 8, 22.0));
}

}  // namespace

StorageStrip::StorageStrip(Selection& selection, QWidget* parent) : CellWidget(selection, tr("Storage"), parent) {
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    connect(&selection, &Selection::valuesArrived, this, qOverload<>(&QWidget::update));
    connect(&selection, &Selection::pickChanged, this, &StorageStrip::followPick);
}

void StorageStrip::followPick() {
    if (const auto picked = tensor_ ? litCells().picked : std::nullopt) follow(*picked);
}

void StorageStrip::keep(const Tensor* tensor) {
    if (tensor && (!tensor_ || tensor->node != tensor_->node || tensor->dtype != tensor_->dtype))
        narrowestCell_ = FacetGrid::cellWidthFor(tensor->storageView()) / theme().scale;
    tensor_ = tensor ? std::optional(*tensor) : std::nullopt;
}

void StorageStrip::setTensor(const Tensor* tensor) {
    const bool isAnother = !tensor || !tensor_ || tensor->storageId() != tensor_->storageId();
    const bool hasMoved = tensor && (isAnother || tensor->layout != tensor_->layout);
    if (isAnother) first_ = 0;
    keep(tensor);
    leaf_.reset();
    lowest_ = 0;
    end_ = tensor ? std::min(tensor->storageCount(), kFurthestAddress) : 0;
    if (tensor && tensor->count() > 0) {
        const Reach reach = tensor->layout.reach();
        lowest_ = std::clamp<Index>(reach.lowest, -kFurthestAddress, 0);
        end_ = std::max(end_, std::min(reach.highest, kFurthestAddress) + 1);
    }
    scrollTo(first_);
    if (hasMoved) showSomeOfLayout();
    if (isAnother) followPick();
}

void StorageStrip::showSomeOfLayout() {
    if (tensor_->count() == 0) return;
    // The first few decide, since the strip may not have its final width yet.
    constexpr Index kSurelyInSight = 8;
    const Index end = first_ + (isVisible() ? countInSight() : kSurelyInSight);
    for (Index address = first_; address < end; ++address) {
        if (!tensor_->layout.coordinatesAt(address).empty()) return;
    }
    scrollTo(std::clamp(tensor_->layout.reach().lowest, lowest_, end_) - 1);
}

void StorageStrip::setLeaf(const Tensor& tensor, Leaf leaf) {
    keep(&tensor);
    lowest_ = 0;
    end_ = leaf.count;
    leaf_ = std::move(leaf);
    scrollTo(first_);
}

LitCells StorageStrip::litCells() const {
    LitCells lit(selection(), *tensor_);
    for (std::optional<Index>* address : {&lit.hovered, &lit.picked}) {
        if (leaf_ && *address) *address = leaf_->localAddressOf(**address);
    }
    return lit;
}

void StorageStrip::setStyler(std::function<CellStyle(Index)> styler) {
    styler_ = std::move(styler);
    update();
}

void StorageStrip::setReader(std::function<Cell(Index)> reader) {
    reader_ = std::move(reader);
    update();
}

void StorageStrip::setMarks(std::vector<Mark> marks) {
    marks_ = std::move(marks);
    if (!marks_.empty()) follow(marks_.front().address);
    update();
}

void StorageStrip::setArcs(std::vector<Arc> arcs) {
    arcs_ = std::move(arcs);
    update();
}

void StorageStrip::setRoomForArcs(bool hasRoom) {
    if (std::exchange(hasRoomForArcs_, hasRoom) != hasRoom) updateGeometry();
    update();
}

void StorageStrip::setCacheLineBytes(Index bytes) {
    if (std::exchange(cacheLineBytes_, bytes) != bytes) updateGeometry();
    update();
}

void StorageStrip::follow(Index address) {
    if (!isInSight(address)) scrollTo(std::clamp(address, lowest_, end_) - countInSight() / 2);
}

void StorageStrip::scrollTo(Index first) {
    first_ = std::clamp(first, lowest_, end_ - countInSight());
    update();
}

double StorageStrip::widthForAll(const Tensor& tensor) {
    const double cell = squeezedCellWidth(tensor.dtype, FacetGrid::cellWidthFor(tensor.storageView()) / theme().scale);
    return static_cast<double>(tensor.storageCount()) * cell + 2 * theme().px(kStripInset);
}

Index StorageStrip::countInSight() const {
    // A storage that nearly fits is squeezed in whole.
    if (!tensor_ ||
        end_ - lowest_ <= static_cast<Index>(row().width() / squeezedCellWidth(tensor_->dtype, narrowestCell_)))
        return end_ - lowest_;
    const bool isWide = isFloat(tensor_->dtype) || isComplex(tensor_->dtype);
    const auto fitting =
        static_cast<Index>(row().width() / theme().px(isWide ? 46 : std::max(narrowestCell_ + 3, 32.0)));
    return std::min(std::max<Index>(fitting, 1), end_ - lowest_);
}

double StorageStrip::cellWidth() const {
    return std::min<double>(row().width() / std::max<Index>(countInSight(), 1), theme().px(kWidestStripCell));
}

QRectF StorageStrip::row() const {
    const double inset = theme().px(kStripInset);
    return {inset, inset + (hasRoomForArcs_ ? theme().px(kArcRoom) : 0), width() - 2 * inset,
            1.0 * theme().px(kStripCellHeight)};
}

QRectF StorageStrip::scrollTrack() const {
    return {row().left(), 1.0 * height() - theme().px(kScrollRoom), row().width(), 1.0 * theme().px(kScrollRoom)};
}

QRectF StorageStrip::cellRect(Index address) const {
    const Index beyond = countInSight();
    const Index column = std::clamp(address, first_ - beyond, first_ + 2 * beyond) - first_;
    const double left = std::round(row().left() + column * cellWidth());
    return {left, row().top(), std::round(row().left() + (column + 1) * cellWidth()) - left, row().height()};
}

QSize StorageStrip::sizeHint() const {
    const int below = kAddressRoom + (cacheLineBytes_ > 0 ? kBracketRoom : 0) + kScrollRoom;
    return {theme().px(400), qCeil(row().bottom()) + theme().px(below)};
}

QSize StorageStrip::minimumSizeHint() const {
    return {theme().px(80), sizeHint().height()};
}

void StorageStrip::paintEvent(QPaintEvent* /*event*/) {
    if (!tensor_) return;
    QPainter painter(this);
    if (end_ == lowest_) {
        painter.setPen(theme().muted);
        return painter.drawText(row(), Qt::AlignVCenter, tr("The storage is empty."));
    }
    paintCells(painter);
    paintAddresses(painter);
    if (cacheLineBytes_ > 0) paintCacheLines(painter);
    painter.setRenderHint(QPainter::Antialiasing);
    for (const Arc& arc : arcs_) paintArc(painter, arc);
    if (countInSight() < end_ - lowest_) paintScrollBar(painter);
}

void StorageStrip::paintCells(QPainter& painter) const {
    for (Index address = first_; isInSight(address); ++address) {
        CellStyle style = styler_ ? styler_(address) : CellStyle();
        const auto mark = std::ranges::find(marks_, address, &Mark::address);
        if (mark != marks_.end()) style = {theme().tint(mark->colour, 0.5), theme().ink, true};
        paintCell(painter, cellRect(address),
                  reader_ ? reader_(address) : cellAtAddress(*tensor_, storageAddressOf(address)), style);
    }
    for (const Mark& mark : marks_) {
        if (isInSight(mark.address)) paintOutline(painter, cellRect(mark.address), mark.colour);
    }
    const LitCells lit = litCells();
    for (const std::optional<Index>& address : {lit.hovered, lit.picked}) {
        if (address && isInSight(*address)) lit.paint(painter, cellRect(*address), *address);
    }
}

void StorageStrip::paintAddresses(QPainter& painter) const {
    QFont font = theme().caption;
    font.setPixelSize(theme().px(10));
    painter.setFont(font);
    painter.setPen(theme().muted);
    const Index last = first_ + countInSight() - 1;
    const QFontMetricsF metrics(font);
    const double needed =
        std::max(metrics.horizontalAdvance(qGrouped(first_)), metrics.horizontalAdvance(qGrouped(last))) + 6;
    const auto every = static_cast<Index>(std::bit_ceil(static_cast<unsigned>(qCeil(needed / cellWidth()))));
    for (Index address = first_; address <= last; ++address) {
        const QRectF cell = cellRect(address);
        const QRectF area(cell.center().x() - needed / 2, cell.bottom() + 2, needed, theme().px(kAddressRoom) - 2);
        if (address % every != 0 || (every > 1 && (area.left() < -3 || area.right() > width() + 3))) continue;
        if (every > 1) painter.drawLine(QLineF(cell.center().x(), cell.bottom(), cell.center().x(), area.top() + 1));
        painter.drawText(area, Qt::AlignCenter, qGrouped(address));
    }
}

void StorageStrip::paintArc(QPainter& painter, const Arc& arc) const {
    if (!hasRoomForArcs_ || (!isInSight(arc.from) && !isInSight(arc.to))) return;
    const QPointF from(cellRect(arc.from).center().x(), row().top() - 1);
    const QPointF to(cellRect(arc.to).center().x(), from.y());
    const double room = theme().px(kArcRoom) - 2;
    const double rise = std::clamp(std::abs(to.x() - from.x()) / 8, room / 4, room);
    const double loop = arc.from == arc.to ? cellWidth() / 2 : 0;
    const QPointF lift(0, -rise * 4 / 3);
    QPainterPath path(from);
    path.cubicTo(from + (to - from) / 4 + lift - QPointF(loop, 0), to + (from - to) / 4 + lift + QPointF(loop, 0), to);
    painter.strokePath(path, QPen(arc.colour, 1.6 * theme().scale, arc.isDashed ? Qt::DashLine : Qt::SolidLine));
    if (arc.label.isEmpty()) return;

    painter.setFont(theme().monoCaption);
    QRectF label(QPointF(), QFontMetricsF(painter.font()).size(0, arc.label) + QSizeF(6, 0));
    const double middle = (std::clamp<double>(from.x(), 0, width()) + std::clamp<double>(to.x(), 0, width())) / 2;
    const bool fitsBelow = rise > label.height() + 6 && isInSight(arc.from) && isInSight(arc.to);
    label.moveTop(fitsBelow ? from.y() - rise + 5 : std::max(from.y() - rise - label.height() - 2, 0.0));
    label.moveLeft(std::max(std::min(middle - label.width() / 2, width() - label.width()), 0.0));
    painter.fillRect(label, theme().paper);
    painter.setPen(theme().muted);
    painter.drawText(label, Qt::AlignCenter, arc.label);
}

void StorageStrip::paintCacheLines(QPainter& painter) const {
    const Index perLine = std::max<Index>(cacheLineBytes_ / sizeOf(tensor_->dtype), 1);
    const Index count = leaf_ ? leaf_->count : tensor_->storageCount();
    const Index end = std::min(first_ + countInSight(), count);
    const double top = row().bottom() + theme().px(kAddressRoom);
    const double bottom = top + theme().px(5);
    painter.setFont(theme().caption);
    for (Index line = std::max<Index>(first_, 0) / perLine; line * perLine < end; ++line) {
        const Index last = std::min((line + 1) * perLine, count) - 1;
        const double left = cellRect(std::max(line * perLine, first_)).left() + 2;
        const double right = cellRect(std::min(last, end - 1)).right() - 2;
        painter.setPen(theme().faint);
        painter.drawLine(QLineF(left, bottom, right, bottom));
        if (isInSight(line * perLine)) painter.drawLine(QLineF(left, top, left, bottom));
        if (isInSight(last)) painter.drawLine(QLineF(right, top, right, bottom));
        painter.setPen(theme().muted);
        for (const QString& label : {tr("cache line %1").arg(qGrouped(line)), qGrouped(line)}) {
            if (painter.fontMetrics().horizontalAdvance(label) > right - left) continue;
            painter.drawText(QRectF(left, bottom, right - left, theme().px(kBracketRoom - 5)), Qt::AlignCenter, label);
            break;
        }
    }
}

void StorageStrip::paintScrollBar(QPainter& painter) const {
    const QRectF track = scrollTrack().adjusted(0, theme().px(3), 0, -theme().px(2));
    const Index total = end_ - lowest_;
    paintScrollTrack(painter, track, Qt::Horizontal, static_cast<double>(countInSight()) / total,
                     static_cast<double>(first_ - lowest_) / (total - countInSight()));
}

std::optional<CellRef> StorageStrip::cellAt(const QPointF& point) const {
    if (!tensor_ || !row().contains(point)) return std::nullopt;
    const Index address = first_ + static_cast<Index>((point.x() - row().left()) / cellWidth());
    return isInSight(address) ? std::optional(CellRef::atAddress(*tensor_, storageAddressOf(address))) : std::nullopt;
}

void StorageStrip::resizeEvent(QResizeEvent* /*event*/) {
    scrollTo(first_);
    if (!marks_.empty()) follow(marks_.front().address);
}

void StorageStrip::mousePressEvent(QMouseEvent* event) {
    pressedAt_ = event->position();
    firstAtPress_ = first_;
    isDragging_ = false;
    mouseMoveEvent(event);
}

void StorageStrip::mouseMoveEvent(QMouseEvent* event) {
    const QPointF point = event->position();
    if (!event->buttons().testFlag(Qt::LeftButton)) return selection().hover(cellAt(point));
    if (scrollTrack().contains(pressedAt_)) {
        const double fraction = std::clamp((point.x() - row().left()) / row().width(), 0.0, 1.0);
        return scrollTo(lowest_ + std::llround(fraction * static_cast<long double>(end_ - lowest_ - countInSight())));
    }
    isDragging_ = isDragging_ || std::abs(point.x() - pressedAt_.x()) >= QApplication::startDragDistance();
    if (isDragging_) scrollTo(firstAtPress_ + std::llround((pressedAt_.x() - point.x()) / cellWidth()));
}

void StorageStrip::mouseReleaseEvent(QMouseEvent* event) {
    const std::optional<CellRef> cell = cellAt(pressedAt_);
    if (cell && event->button() == Qt::LeftButton && !isDragging_) selection().pick(cell);
}

void StorageStrip::wheelEvent(QWheelEvent* event) {
    constexpr int kTurnPerCell = 30;
    scrollTo(first_ - (event->angleDelta().x() + event->angleDelta().y()) / kTurnPerCell);
    selection().hover(cellAt(event->position()));
}

}  // namespace stridescope
