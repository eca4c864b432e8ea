#include "widgets/layout/cell_stage.h"

#include <QMouseEvent>
#include <QPainter>

#include "engine/stepping/narration.h"
#include "widgets/common/cell_painting.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/layout/address_shade.h"

namespace stridescope {
namespace {

constexpr int kGlideMilliseconds = 550;
constexpr int kStageTitleHeight = 18;

QRectF zoomed(const QRectF& area, double zoom) {
    return {area.topLeft() * zoom, area.size() * zoom};
}

}  // namespace

CellStage::CellStage(Selection& selection, QWidget* parent) : QWidget(parent), selection_(selection) {
    setAccessibleName(tr("Cells"));
    setMouseTracking(true);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    glide_.setStartValue(0.0);
    glide_.setEndValue(1.0);
    glide_.setDuration(kGlideMilliseconds);
    glide_.setEasingCurve(QEasingCurve::InOutCubic);
    connect(&glide_, &QVariantAnimation::valueChanged, this, qOverload<>(&QWidget::update));
    connect(&selection, &Selection::hoverChanged, this, qOverload<>(&QWidget::update));
    connect(&selection, &Selection::pickChanged, this, [this] { followPick(); });
}

QSize CellStage::minimumSizeHint() const {
    return {theme().px(200), theme().px(150)};
}

void CellStage::display(Scene scene, bool glides) {
    const bool staysPut = scene_ && scene_->subject.tensor.layout == scene.subject.tensor.layout &&
                          scene_->subject.tensor.storageId() == scene.subject.tensor.storageId();
    if (!staysPut) {
        Places places;
        if (glides && !lanes_.empty()) {
            forEachCell(lanes_.back(), [&](const Coordinate&, Index address, const QRectF& area) {
                places.emplace(address, zoomed(area, zoom_));
            });
        }
        glide_.stop();
        before_ = std::move(places);
        if (!before_.empty()) glide_.start();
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

void CellStage::turnTo(std::size_t lane, Coordinate focus) {
    focuses_[lane] = std::move(focus);
    arrange();
}

void CellStage::turnPages(FacetGrid::PageNumber pages) {
    if (!lanes_.empty() && !lanes_.back().grid.showsAll())
        turnTo(lanes_.size() - 1, focusTurnedBy(lanes_.back().grid, pages));
}

void CellStage::followPick() {
    for (std::size_t lane = 0; selection_.picked() && lane < lanes_.size(); ++lane) {
        const std::optional<Coordinate> picked = selection_.picked()->coordinateIn(lanes_[lane].operand.tensor);
        if (picked && !lanes_[lane].grid.rectOf(*picked)) turnTo(lane, *picked);
    }
    update();
}

CellStage::Lane CellStage::laneIn(const Operand& operand, const QRectF& room) const {
    const Tensor& tensor = operand.tensor;
    Lane lane{operand, {room.topLeft(), QSizeF(room.width(), theme().px(kStageTitleHeight))}};
    if (tensor.count() == 0) return lane;
    const QRectF area =
        room.adjusted(pageBarRoom(), lane.title.height() + FacetGrid::headerHeight(), -pageBarRoom(), -pageBarRoom());
    lane.grid = FacetGrid(tensor.shape(), area.size(), addressedCellWidthFor(tensor), focuses_[lanes_.size()]);
    return lane;
}

bool CellStage::arrangeAt(double zoom) {
    zoom_ = zoom;
    lanes_.clear();
    QRectF room = zoomed(rect(), 1 / zoom);
    const double frame = theme().px(kStageTitleHeight) + pageBarRoom() + FacetGrid::headerHeight();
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
    bool isEasy = true;
    for (Lane& lane : lanes_) {
        shift += std::floor(spare / (std::ssize(lanes_) + 1));
        lane.title.translate(0, shift);
        lane.grid.moveTo({std::floor((room.width() - lane.grid.size().width()) / 2),
                          lane.title.bottom() + FacetGrid::headerHeight()});
        isEasy = isEasy && lane.grid.showsAll() && lane.grid.cellSize().height() >= theme().px(kAddressedCellHeight);
    }
    return isEasy;
}

void CellStage::arrange() {
    if (!scene_) return;
    for (const double zoom : {2.0, 1.75, 1.5, 1.25, 1.0}) {
        if (arrangeAt(zoom)) break;
    }
    update();
}

void CellStage::forEachCell(const Lane& lane,
                            const std::function<void(const Coordinate&, Index, const QRectF&)>& visit) const {
    const bool moves = isGliding() && &lane == &lanes_.back();
    const double rest = 1 - glide_.currentValue().toDouble();
    lane.grid.forEachCell([&](const Coordinate& coordinate, const QRectF& area) {
        const Index address = lane.operand.tensor.layout.addressOf(coordinate);
        if (!moves) return visit(coordinate, address, area);
        // From the nearest cell that had this address. One that is new to the page grows in its place.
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

QRect CellStage::cellRect(const Coordinate& coordinate) const {
    QRectF found;
    forEachCell(lanes_.back(), [&](const Coordinate& cell, Index, const QRectF& area) {
        if (cell == coordinate) found = zoomed(area, zoom_);
    });
    return found.toRect();
}

void CellStage::paintLane(QPainter& painter, const Lane& lane) const {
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
    const LitCells lit(selection_, tensor);
    forEachCell(lane, [&](const Coordinate&, Index address, const QRectF& area) { lit.paint(painter, area, address); });
}

void CellStage::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.scale(zoom_, zoom_);
    for (const Lane& lane : lanes_) paintLane(painter, lane);
}

void CellStage::resizeEvent(QResizeEvent* /*event*/) {
    arrange();
}

std::optional<CellRef> CellStage::cellAt(const QPointF& point) const {
    for (const Lane& lane : lanes_) {
        if (const std::optional<Coordinate> cell = lane.grid.coordinateAt(point / zoom_))
            return CellRef::at(lane.operand.tensor, *cell);
    }
    return std::nullopt;
}

bool CellStage::dragPageBar(const QPointF& point) {
    for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
        if (auto focus = focusDraggedTo(lanes_[lane].grid, pressedAt_ / zoom_, point / zoom_)) {
            turnTo(lane, *std::move(focus));
            return true;
        }
    }
    return false;
}

void CellStage::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons().testFlag(Qt::LeftButton) && dragPageBar(event->position())) return;
    selection_.hover(cellAt(event->position()));
}

void CellStage::mousePressEvent(QMouseEvent* event) {
    pressedAt_ = event->position();
    if (event->button() == Qt::LeftButton && !dragPageBar(pressedAt_)) selection_.pick(cellAt(pressedAt_));
}

void CellStage::wheelEvent(QWheelEvent* event) {
    if (lanes_.empty()) return event->ignore();
    const std::size_t lane = event->position().y() / zoom_ < lanes_.back().title.top() ? 0 : lanes_.size() - 1;
    if (lanes_[lane].grid.showsAll()) return event->ignore();
    turnTo(lane, focusTurnedBy(lanes_[lane].grid, wheel_.pagesOf(*event)));
    selection_.hover(cellAt(event->position()));
}

void CellStage::leaveEvent(QEvent* /*event*/) {
    selection_.hover(std::nullopt);
}

}  // namespace stridescope
