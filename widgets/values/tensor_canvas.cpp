#include "widgets/values/tensor_canvas.h"

#include <QApplication>
#include <QClipboard>
#include <QKeyEvent>
#include <QPaintEngine>

#include "engine/ops/node.h"
#include "engine/pictures/cell_facts.h"
#include "engine/pictures/value_sample.h"
#include "widgets/common/controls.h"
#include "widgets/common/figure_controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/values/canvas_input.h"
#include "widgets/values/canvas_painter.h"
#include "widgets/values/colour_choice.h"

namespace stridescope {
namespace {

int digitsToShow(DType dtype, const ValueRange& range) {
    if (isComplex(dtype)) return 11;
    if (!isInteger(dtype)) return 6;
    return static_cast<int>(
        std::max(QString::number(range.lowest, 'f', 0).size(), QString::number(range.highest, 'f', 0).size()));
}

}  // namespace

TensorCanvas::TensorCanvas(Selection& selection, QWidget* parent)
    : QWidget(parent), selection_(selection), store_([this] { redraw(); }), editor_(new QLineEdit(this)) {
    setAccessibleName(tr("Cells"));
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    installEventFilter(new CanvasInput(*this, selection));
    editor_->setAccessibleName(tr("New value"));
    editor_->setAlignment(Qt::AlignCenter);
    editor_->installEventFilter(this);
    editor_->hide();
    markAsControl(editor_);
    setRole(editor_, TextRole::Code);
    connect(&selection, &Selection::hoverChanged, this, qOverload<>(&QWidget::update));
    connect(&selection, &Selection::pickChanged, this, &TensorCanvas::followPick);
    followTheme(this, [this] {
        store_.forgetColours();
        layOut();
    });
}

void TensorCanvas::setTensor(const Tensor* tensor, const Tensor* earlier) {
    const bool isSameShape = tensor && tensor->shape() == slicing_.shape;
    const bool isNextVersion = isSameShape && tensor_ && tensor_->storageId() == tensor->storageId();
    tensor_ = tensor ? std::optional(*tensor) : std::nullopt;
    copyJob_.cancel();
    changes_.compare(tensor, earlier);
    facetScales_.clear();
    if (tensor) {
        if (!isSameShape) {
            slicing_ = Slicing::suggestedFor(*tensor);
            viewport_ = {};
            current_.reset();
            pointedAt_.reset();
        }
        const ValueSample guess = ValueSample::scattered(*tensor);
        scale_ = ColourChoice{scale_.map}.scaleFor(guess.spread());
        viewport_.digits = digitsToShow(tensor->dtype, guess.range().value_or(scale_.range));
    }
    store_.forgetColours();
    slice(isNextVersion);
    current_ = coordinateOf(selection_.picked(), current_);
    corner_.reset();
    if (current_ && !isSameShape) reveal(*current_);
    Q_EMIT slicingChanged(slicing_);
    Q_EMIT viewportChanged(viewport_);
    Q_EMIT colourScaleChanged(scale_);
    Q_EMIT currentChanged();
}

void TensorCanvas::reload() {
    slice(true);
}

void TensorCanvas::slice(bool keepsOldPicture) {
    store_.setPlanes(hasCells() ? planesOf(*tensor_, slicing_) : FacetPlanes(), keepsOldPicture);
    layOut();
}

void TensorCanvas::layOut() {
    closeEditor();
    notice_.clear();
    grid_ = hasCells() ? PanelGrid(size(), slicing_, viewport_, {isCompact_, !facetScales_.empty()}) : PanelGrid();
    const bool isPutAway = isHidden() && !isWindow();
    store_.want(hasCells() && !grid_.showsNumbers() && !isPutAway ? std::optional(dotsInSight()) : std::nullopt);
    changes_.follow(slicing_, grid_);
    redraw();
}

/// A dot is one or two pixels wide, so that none is lost. A photo's are half that, and are scaled down smoothly.
PictureArea TensorCanvas::dotsInSight() const {
    const double ratio = slicing_.axisOf(AxisRole::Colour) ? std::max(devicePixelRatioF(), 2.0) : devicePixelRatioF();
    return {grid_.rows().inSight(ratio), grid_.columns().inSight(ratio)};
}

void TensorCanvas::redraw() {
    isPictureStale_ = true;
    update();
    Q_EMIT captionChanged();
}

void TensorCanvas::setSlicing(const Slicing& slicing) {
    if (slicing == slicing_ || slicing.shape != slicing_.shape || !slicing.isValid()) return;
    const bool keepsRoles = slicing.roles == slicing_.roles;
    slicing_ = slicing;
    corner_.reset();
    if (!keepsRoles) {
        viewport_ = {.digits = viewport_.digits};
        facetScales_.clear();
    }
    slice(keepsRoles);
    Q_EMIT slicingChanged(slicing_);
    if (!keepsRoles) Q_EMIT viewportChanged(viewport_);
}

// A viewport from outside is kept as it is, and bounded only for drawing: linked canvases may differ in size.
void TensorCanvas::setViewport(const Viewport& viewport) {
    if (viewport == viewport_) return;
    viewport_ = viewport;
    layOut();
    Q_EMIT viewportChanged(viewport_);
}

void TensorCanvas::setColourScale(const ColourScale& scale) {
    if (scale == scale_) return;
    scale_ = scale;
    store_.forgetColours();
    redraw();
    Q_EMIT colourScaleChanged(scale_);
}

void TensorCanvas::setFacetScales(std::vector<ColourScale> scales) {
    if (scales == facetScales_ || (!scales.empty() && std::ssize(scales) != grid_.facets())) return;
    facetScales_ = std::move(scales);
    store_.forgetColours();
    layOut();
}

void TensorCanvas::setMarkedPositions(MarkedPositions marked) {
    marked_ = std::move(marked);
    redraw();
}

void TensorCanvas::setCompact(bool isCompact) {
    isCompact_ = isCompact;
    layOut();
}

void TensorCanvas::fit() {
    setViewport({.digits = viewport_.digits});
}

void TensorCanvas::zoomBy(double factor) {
    if (!hasCells()) return;
    const QPointF anchor = current_ ? cellRect(*current_).center() : QPointF(-1, -1);
    // The last cell of a huge plane lies on the very edge, and rounding may put it just outside.
    const bool isAnchored = current_ && isOnSlice(*current_) &&
                            grid_.panel(slicing_.placeOf(*current_).facet).adjusted(-1, -1, 1, 1).contains(anchor);
    setViewport(grid_.with(grid_.zoomedBy(factor, anchor)).viewport());
    // A pixel of a huge plane holds many cells, so its position alone does not keep the cell in sight.
    if (isAnchored) reveal(*current_);
}

void TensorCanvas::zoomToNumbers() {
    if (hasCells() && !grid_.showsNumbers()) zoomBy(grid_.zoomForNumbers() / grid_.zoom());
}

void TensorCanvas::reveal(const Coordinate& coordinate) {
    setSlicing(slicing_.showing(coordinate));
    if (!grid_.viewport().zoom) return;
    const PicturePlace place = slicing_.placeOf(coordinate);
    Viewport next = grid_.viewport();
    next.top = grid_.rows().startShowing(place.row);
    next.left = grid_.columns().startShowing(place.column);
    setViewport(next);
}

void TensorCanvas::pick(const Coordinate& coordinate) {
    setCurrent(coordinate);
    selection_.pick(CellRef::at(*tensor_, *current_));
    Q_EMIT picked();
}

void TensorCanvas::setCurrent(const std::optional<Coordinate>& coordinate) {
    const bool changes = coordinate != current_;
    current_ = coordinate;
    corner_.reset();
    notice_.clear();
    if (current_) reveal(*current_);
    update();
    if (changes) Q_EMIT currentChanged();
}

void TensorCanvas::followPick() {
    const std::optional<Coordinate> coordinate = coordinateOf(selection_.picked(), current_);
    if (coordinate != current_) setCurrent(coordinate);
    update();
}

std::optional<Coordinate> TensorCanvas::hovered() const {
    return coordinateOf(selection_.hovered(), pointedAt_);
}

std::optional<Coordinate> TensorCanvas::coordinateOf(const std::optional<CellRef>& cell,
                                                     const std::optional<Coordinate>& preferred) const {
    if (!cell || !hasCells()) return std::nullopt;
    if (preferred && cell == CellRef::at(*tensor_, *preferred)) return preferred;
    return cell->coordinateIn(*tensor_);
}

std::optional<PictureArea> TensorCanvas::markedRange() const {
    if (!current_ || !isOnSlice(*current_)) return std::nullopt;
    const PicturePlace from = slicing_.placeOf(*current_);
    const PicturePlace to = corner_.value_or(from);
    const auto between = [](Index a, Index b) { return PixelRun{std::min(a, b), std::abs(a - b) + 1}; };
    return PictureArea{between(from.row, to.row), between(from.column, to.column)};
}

void TensorCanvas::hoverAt(const std::optional<QPointF>& point) {
    const std::optional<PicturePlace> place = point ? grid_.placeAt(*point) : std::nullopt;
    const std::optional<Coordinate> coordinate = place ? std::optional(slicing_.coordinateAt(*place)) : std::nullopt;
    if (std::exchange(pointedAt_, coordinate) == coordinate) return;
    selection_.hover(coordinate ? std::optional(CellRef::at(*tensor_, *coordinate)) : std::nullopt);
    Q_EMIT hoveredChanged();
}

void TensorCanvas::markTo(const PicturePlace& corner) {
    corner_ = corner;
    showNotice({});
}

void TensorCanvas::copy() {
    const std::optional<PictureArea> range = markedRange();
    if (!range) return showNotice(tr("Choose a cell to copy, or a range with Shift."));
    const PicturePlace place = slicing_.placeOf(*current_);
    copyJob_.start([plane = store_.planes()[place.facet][place.channel],
                    area = *range](RunControl& control) { return spreadsheetText(plane, area, control); },
                   [this, cells = range->rows.count * range->columns.count](const Result<std::string>& text) {
                       if (text) QApplication::clipboard()->setText(qText(*text));
                       showNotice(text ? tr("Copied %1.").arg(qCount(cells, "cell")) : qText(text.error().message));
                   });
}

void TensorCanvas::edit(const QString& text) {
    if (!isEditable_ || !current_) return;
    const Cell cell = valueAt(*tensor_, *current_);
    if (cell.code == AccessCode::Outside) return showNotice(tr("This cell is out of bounds."));
    reveal(*current_);
    editor_->setText(!text.isEmpty() || !cell.value ? text : qText(cell.value->text()));
    if (text.isEmpty()) editor_->selectAll();
    const QRect under = cellRect(*current_).toRect();
    const int needed = editor_->fontMetrics().horizontalAdvance(editor_->text()) + theme().px(28);
    QRect field(QPoint(), under.size().expandedTo({std::max(needed, theme().px(84)), editor_->sizeHint().height()}));
    field.moveCenter(under.center());
    field.moveTo(std::max(std::min(field.left(), width() - field.width()), 0), std::max(field.top(), 0));
    editor_->setGeometry(field);
    editor_->show();
    editor_->setFocus();
}

void TensorCanvas::closeEditor() {
    if (editor_->hasFocus()) setFocus();
    editor_->hide();
}

bool TensorCanvas::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::FocusOut) {
        const Qt::FocusReason reason = static_cast<QFocusEvent*>(event)->reason();
        if (reason != Qt::PopupFocusReason && reason != Qt::ActiveWindowFocusReason) editor_->hide();
    }
    if (event->type() != QEvent::KeyPress && event->type() != QEvent::ShortcutOverride)
        return QWidget::eventFilter(watched, event);
    const int key = static_cast<QKeyEvent*>(event)->key();
    if (key != Qt::Key_Escape && key != Qt::Key_Return && key != Qt::Key_Enter) return false;
    event->accept();
    if (event->type() == QEvent::ShortcutOverride) return true;
    const QString text = editor_->text().trimmed();
    closeEditor();
    if (key != Qt::Key_Escape && current_ && !text.isEmpty()) Q_EMIT edited(Coordinate(*current_), text);
    return true;
}

void TensorCanvas::showNotice(const QString& text) {
    notice_ = text;
    update();
    Q_EMIT captionChanged();
}

QString TensorCanvas::caption() const {
    if (!notice_.isEmpty() || !hasCells()) return notice_;
    if (store_.failure()) return qText(store_.failure()->message);
    if (const std::optional<PictureArea> range = corner_ ? markedRange() : std::nullopt)
        return (isEditable_ ? tr("%1 × %2 cells marked. S slices them, and Ctrl+C copies them.")
                            : tr("%1 × %2 cells marked. Ctrl+C copies them."))
            .arg(qGrouped(range->rows.count), qGrouped(range->columns.count));
    if (quality() == TileStore::Quality::Provisional)
        return tr("Provisional: a sample, while every cell is being read…");
    if (quality() == TileStore::Quality::Sampled) {
        return tensor_->node->stored() ? tr("A sample: too many cells to read them all. Zoom in for exact values.")
                                       : tr("A sample: this result is not stored. Zoom in for exact values.");
    }
    if (QString changed = changes_.caption(); !changed.isEmpty()) return changed;
    const Index down = dotsInSight().rows.step;
    const Index across = dotsInSight().columns.step;
    if (down == 1 && across == 1) return {};
    if (isCompact_ || width() < theme().px(440)) return tr("%1 × %2 cells a dot").arg(qGrouped(down), qGrouped(across));
    return (slicing_.axisOf(AxisRole::Colour)
                ? tr("Each dot blends %1 × %2 cells, and shows any NaN or infinity.")
                : tr("Each dot shows the most extreme of %1 × %2 cells, and any NaN or infinity."))
        .arg(qGrouped(down), qGrouped(across));
}

QSize TensorCanvas::sizeHint() const {
    return {theme().px(480), theme().px(320)};
}

QSize TensorCanvas::minimumSizeHint() const {
    return {theme().px(120), theme().px(110)};
}

void TensorCanvas::paintEvent(QPaintEvent* /*event*/) {
    if (!tensor_) return;
    QPainter painter(this);
    if (!hasCells()) {
        painter.setPen(theme().muted);
        painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap,
                         tr("No cells: the shape %1 has an extent of 0.").arg(qTuple(tensor_->shape())));
        return;
    }
    const auto scales = facetScales_.empty() ? std::span(&scale_, 1) : std::span(facetScales_);
    CanvasPainter frame(painter, *tensor_, slicing_, grid_, store_);
    const double ratio = devicePixelRatioF();
    // An export gets text and shapes, at its own resolution.
    if (painter.paintEngine()->type() != QPaintEngine::Raster ||
        !qFuzzyCompare(painter.deviceTransform().m11(), ratio)) {
        frame.paintPicture(scales, marked_);
    } else {
        if (std::exchange(isPictureStale_, false) || picture_.devicePixelRatio() != ratio) {
            if (picture_.size() != size() * ratio) picture_ = QPixmap(size() * ratio);
            picture_.setDevicePixelRatio(ratio);
            picture_.fill(theme().paper);
            QPainter cached(&picture_);
            CanvasPainter(cached, *tensor_, slicing_, grid_, store_).paintPicture(scales, marked_);
        }
        painter.drawPixmap(0, 0, picture_);
    }
    changes_.paint(painter);
    if (const std::optional<PictureArea> range = corner_ ? markedRange() : std::nullopt)
        frame.paintRange(corner_->facet, *range);
    frame.paintLit(LitCells(selection_, *tensor_));

    if (isCompact_) return;
    const bool warns = !notice_.isEmpty() || quality() != TileStore::Quality::Exact || !changes_.caption().isEmpty();
    painter.setFont(theme().caption);
    painter.setPen(store_.failure() ? theme().failure : warns ? theme().ink : theme().muted);
    painter.drawText(rect(), Qt::AlignBottom | Qt::AlignHCenter,
                     painter.fontMetrics().elidedText(caption(), Qt::ElideRight, width()));
}

}  // namespace stridescope
