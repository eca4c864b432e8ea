#include "widgets/layout/cell_grids.h"

#include <QMouseEvent>
#include <QPainter>

#include "engine/stepping/narration.h"
#include "widgets/common/cell_painting.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/layout/address_shade.h"

namespace stridescope {
namespace {

constexpr int kAnimationMilliseconds = 550;
constexpr int kLaneTitleHeight = 18;

QRectF zoomed(const QRectF& area, double zoom) {
    return {area.topLeft() * zoom, area.size() * zoom};
}

}  // namespace

CellGrids::CellGrids(Selection& selection) : PagedGrids(selection, tr("Cells")) {
    animation_.setStartValue(0.0);
    animation_.setEndValue(1.0);
    animation_.setDuration(kAnimationMilliseconds);
    animation_.setEasingCurve(QEasingCurve::InOutCubic);
    connect(&animation_, &QVariantAnimation::valueChanged, this, qOverload<>(&QWidget::update));
    connect(&selection, &Selection::pickChanged, this, [this] { followPick(); });
}

QSize CellGrids::minimumSizeHint() const {
    return {theme().px(200), theme().px(150)};
}

void CellGrids::display(Scene scene, bool animates) {
    const bool staysPut = scene_ && scene_->subject.tensor.layout == scene.subject.tensor.layout &&
                          scene_->subject.tensor.storageId() == scene.subject.tensor.storageId();
    if (!staysPut) {
        Places places;
        if (animates && !lanes_.empty()) {
            forEachCell(lanes_.back(), [&](const Coordinate&, Index address, const QRectF& area) {
                places.emplace(address, zoomed(area, zoom_));
            });
        }
        animation_.stop();
        before_ = std::move(places);
        if (!before_.empty()) animation_.start();
    }
    scene_ = std::move(scene);
    std::vector<const Tensor*> tensors{&scene_->subject.tensor};
    if (scene_->source) tensors.insert(tensors.begin(), &scene_->source->tensor);
    focuses_.resize(tensors.size());
    for (std::size_t lane = 0; lane < tensors.size(); ++lane) {
        if (!staysPut || !checkCoordinate(focuses_[lane], tensors[lane]->shape()))
            focuses_[lane] = Coordinate(tensors[lane]->rank());
    }
    arrange();
    if (!staysPut) followPick();
}

void CellGrids::goToPage(std::size_t lane, Coordinate focus) {
    focuses_[lane] = std::move(focus);
    arrange();
}

void CellGrids::scrollPages(FacetGrid::PageNumber pages) {
    if (!lanes_.empty() && !lanes_.back().grid.showsAll())
        goToPage(lanes_.size() - 1, focusScrolledBy(lanes_.back().grid, pages));
}

void CellGrids::followPick() {
    for (std::size_t lane = 0; selection().picked() && lane < lanes_.size(); ++lane) {
        const std::optional<Coordinate> picked = selection().picked()->coordinateIn(lanes_[lane].operand.tensor);
        if (picked && !lanes_[lane].grid.rectOf(*picked)) goToPage(lane, *picked);
    }
}

CellGrids::Lane CellGrids::laneIn(const Operand& operand, const QRectF& room) const {
    const Tensor& tensor = operand.tensor;
    Lane lane{operand, {room.topLeft(), QSizeF(room.width(), theme().px(kLaneTitleHeight))}};
    if (tensor.count() == 0) return lane;
    const QRectF area =
        room.adjusted(pageBarRoom(), lane.title.height() + FacetGrid::headerHeight(), -pageBarRoom(), -pageBarRoom());
    lane.grid = FacetGrid(tensor.shape(), area.size(), addressedCellWidthFor(tensor), focuses_[lanes_.size()]);
    return lane;
}

bool CellGrids::arrangeAt(double zoom, bool mayWrap) {
    zoom_ = zoom;
    lanes_.clear();
    QRectF room = zoomed(rect(), 1 / zoom);
    const double frame = theme().px(kLaneTitleHeight) + pageBarRoom() + FacetGrid::headerHeight();
    if (scene_->source) {
        // The two share the height as the rows of their facets do, within bounds.
        const auto rowsOf = [](const Tensor& tensor) {
            return std::clamp<double>(tensor.rank() > 1 ? tensor.shape().end()[-2] : 1, 1.5, 8);
        };
        const double upper = rowsOf(scene_->source->tensor);
        const double share = upper / (upper + rowsOf(scene_->subject.tensor));
        const double height = frame + std::max<double>((room.height() - 2 * frame) * share, theme().px(20));
        lanes_.push_back(laneIn(*scene_->source, {room.topLeft(), QSizeF(room.width(), height)}));
        room.setTop(std::floor(frame + lanes_.back().grid.size().height()));
    }
    lanes_.push_back(laneIn(scene_->subject, room));
    const double spare = std::max(room.height() - frame - lanes_.back().grid.size().height(), 0.0);
    double shift = 0;
    bool isLegible = true;
    for (Lane& lane : lanes_) {
        shift += std::floor(spare / (std::ssize(lanes_) + 1));
        lane.title.translate(0, shift);
        lane.grid.moveTo({std::floor((room.width() - lane.grid.size().width()) / 2),
                          lane.title.bottom() + FacetGrid::headerHeight()});
        isLegible = isLegible && lane.grid.showsAll() &&
                    (!lane.grid.wraps() || (mayWrap && lane.grid.hasLineHeaders())) &&
                    lane.grid.cellSize().height() >= theme().px(kAddressedCellHeight);
    }
    return isLegible;
}

void CellGrids::arrange() {
    if (!scene_) return;
    update();
    for (const bool mayWrap : {false, true}) {
        for (const double zoom : {2.0, 1.75, 1.5, 1.25, 1.0}) {
            if (arrangeAt(zoom, mayWrap)) return;
        }
    }
}

void CellGrids::forEachCell(const Lane& lane,
                            const std::function<void(const Coordinate&, Index, const QRectF&)>& visit) const {
    const bool moves = isAnimating() && &lane == &lanes_.back();
    const double rest = 1 - animation_.currentValue().toDouble();
    lane.grid.forEachCell([&](const Coordinate& coordinate, const QRectF& area) {
        const Index address = lane.operand.tensor.layout.addressOf(coordinate);
        if (!moves) return visit(coordinate, address, area);
        // Start from the nearest cell that had this address. A cell that is new to the page grows in place.
        const auto [first, end] = before_.equal_range(address);
        const auto nearest = std::ranges::min_element(first, end, {}, [&](const auto& place) {
            return (place.second.center() / zoom_ - area.center()).manhattanLength();
        });
        const QRectF from = nearest != end ? zoomed(nearest->second, 1 / zoom_) : QRectF(area.center(), QSizeF(0, 0));
        visit(coordinate, address,
              {area.topLeft() + (from.topLeft() - area.topLeft()) * rest,
               area.size() + (from.size() - area.size()) * rest});
    });
}

QRect CellGrids::cellRect(const Coordinate& coordinate) const {
    QRectF found;
    forEachCell(lanes_.back(), [&](const Coordinate& cell, Index, const QRectF& area) {
        if (cell == coordinate) found = zoomed(area, zoom_);
    });
    return found.toRect();
}

void CellGrids::paintLane(QPainter& painter, const Lane& lane) const {
    const Theme& look = theme();
    const Tensor& tensor = lane.operand.tensor;
    QFont font = look.mono;
    font.setPixelSize(qRound(font.pixelSize() / std::sqrt(zoom_)));
    painter.setFont(font);
    painter.setPen(look.muted);
    const QString remark = tensor.count() == 0    ? tr("  no cells")
                           : lane.grid.showsAll() ? ""
                                                  : tr("  (scroll for more)");
    drawSpans(painter, lane.title,
              Spans{{qText(indexableLabel(lane.operand.label)), look.ink, true}, {tr("  shape ")}} +
                  tupleSpans(tensor.shape(), tensor.axes) + Spans{{tr("  strides ")}} +
                  tupleSpans(tensor.layout.strides, tensor.axes) +
                  Spans{{tr("  offset %1").arg(tensor.layout.offset) + remark}},
              Qt::AlignHCenter);
    lane.grid.paintHeaders(painter, tensor.axes);
    paintPageBars(painter, lane.grid);
    const bool isCopy = scene_->isCopy && &lane == &lanes_.back();
    forEachCell(lane, [&](const Coordinate&, Index address, const QRectF& area) {
        paintAddressedCell(painter, area, cellAtAddress(tensor, address), address,
                           {inheritedShade(tensor, address, isCopy)});
    });
    const LitCells lit(selection(), tensor);
    forEachCell(lane, [&](const Coordinate&, Index address, const QRectF& area) { lit.paint(painter, area, address); });
}

void CellGrids::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.scale(zoom_, zoom_);
    for (const Lane& lane : lanes_) paintLane(painter, lane);
}

std::optional<CellRef> CellGrids::cellAt(const QPointF& point) const {
    for (const Lane& lane : lanes_) {
        if (const std::optional<Coordinate> cell = lane.grid.coordinateAt(point / zoom_))
            return CellRef::at(lane.operand.tensor, *cell);
    }
    return std::nullopt;
}

bool CellGrids::dragPageBar(const QPointF& from, const QPointF& to) {
    for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
        if (auto focus = focusDraggedTo(lanes_[lane].grid, from / zoom_, to / zoom_)) {
            goToPage(lane, *std::move(focus));
            return true;
        }
    }
    return false;
}

void CellGrids::wheelEvent(QWheelEvent* event) {
    if (lanes_.empty()) return event->ignore();
    const std::size_t lane = event->position().y() / zoom_ < lanes_.back().title.top() ? 0 : lanes_.size() - 1;
    if (lanes_[lane].grid.showsAll()) return event->ignore();
    goToPage(lane, focusScrolledBy(lanes_[lane].grid, pagesOf(*event)));
    selection().hover(cellAt(event->position()));
}

}  // namespace stridescope
