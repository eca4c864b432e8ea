#include "widgets/bands/plan_canvas.h"

#include <QMouseEvent>

#include "widgets/common/fitting_text.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

QStringList operandCaptions(const BandPlanPtr& plan) {
    if (!plan) return {QObject::tr("dense: no plan"), QObject::tr("dense")};
    const auto capacity = static_cast<Index>(std::min<std::uint64_t>(plan->capacity(), kLargestIndex));
    return {QObject::tr("capacity %1").arg(qGrouped(capacity)), qGrouped(capacity),
            QString::number(static_cast<double>(capacity), 'g', 3)};
}

QStringList resultCaptions(const BandRun& run) {
    const QString tasks = qCount(run.plan().leafCount(), run.taskName());
    if (run.kind() != BandRun::Kind::Partitioned) {
        const QString channels = qCount(run.plan().geometry().channels, "channel");
        return {QObject::tr("%1 of %2").arg(tasks, channels), tasks};
    }
    const LoopPlan& loop = run.record()->loop;
    if (!loop.isTiled()) return {QObject::tr("%1 in %2").arg(qCount(loop.count(), run.unitName()), tasks), tasks};
    return {QObject::tr("tiles of %1 × %2 cells, in %3")
                .arg(qGrouped(loop.tileRows()), qGrouped(loop.tileColumns()), tasks),
            tasks};
}

}  // namespace

PlanCanvas::PlanCanvas(Selection& selection, PlanEditor& editor) : CellWidget(selection, tr("Plans")), editor_(editor) {
    setObjectName("plans");
    setFocusPolicy(Qt::ClickFocus);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    connect(&editor, &PlanEditor::targetChanged, this, qOverload<>(&QWidget::update));
}

void PlanCanvas::setScene(BandScenePtr scene) {
    if (!scene || !scene_ || scene->plan().geometry() != scene_->plan().geometry()) window_ = {};
    scene_ = std::move(scene);
    columns_.clear();
    if (!scene_) return;
    const BandRun& run = scene_->run();
    const Operation& operation = run.operation();
    const QString label = qText(operation.label);
    if (run.kind() == BandRun::Kind::Proposed) {
        columns_.push_back({label, operandCaptions(nullptr), nullptr, run.plan().geometry().rows(), true, true});
    } else if (operation.kind != OperationKind::View) {
        for (const auto& [name, tensor] : operation.operands) {
            constexpr std::size_t kMaxOperands = 4;
            if (tensor.isPlainNumber || tensor.count() == 0 || columns_.size() == kMaxOperands) continue;
            columns_.push_back({qText(name), operandCaptions(tensor.plan()), tensor.plan(),
                                Geometry::of(tensor.shape()).rows(), run.aligns(tensor), !scene_->isPartitioned(),
                                tensor.shape()});
        }
    }
    // The tiles of a reduction are those of its operand, and not of its result.
    const QString title = run.kind() == BandRun::Kind::Proposed        ? tr("if it were cut")
                          : operation.kind == OperationKind::Reduction ? tr("steps of %1").arg(label)
                                                                       : label;
    columns_.push_back({title, resultCaptions(run), run.sharedPlan(), run.plan().geometry().rows(), false, true});
    update();
}

void PlanCanvas::setShowsAlignment(bool showsAlignment) {
    showsAlignment_ = showsAlignment;
    update();
}

void PlanCanvas::followStep() {
    const double place = (scene_->row() + 0.5) / scene_->plan().geometry().rows();
    if (!editor_.isDragging() && (place < window_.from || place > window_.to))
        window_ = RowWindow::around(place, 0.5, window_.span());
    update();
}

void PlanCanvas::zoomBy(double factor) {
    if (!scene_ || scene_->isPartitioned()) return;
    const auto rows = static_cast<double>(scene_->plan().geometry().rows());
    window_ = RowWindow::around((scene_->row() + 0.5) / rows, 0.5, std::max(window_.span() / factor, 4 / rows));
    update();
}

QSize PlanCanvas::minimumSizeHint() const {
    return {theme().px(360), theme().px(112)};
}

bool PlanCanvas::showsTiles() const {
    return scene_->isPartitioned() && scene_->run().record()->loop.isTiled();
}

// Each part has a share of the width, and an operand that is shown with its copy has two.
PlanCanvas::Frame PlanCanvas::frame() const {
    const auto shareOf = [this](const Column& column) { return showsAlignment_ && column.isAligned ? 1.9 : 1.0; };
    const double arrowShare = columns_.size() > 1 ? 0.45 : 0;
    const int levels = std::bit_width(static_cast<unsigned>(scene_->plan().leafCount() - 1));
    const double treeShare = showsTiles() ? 0 : std::clamp(0.75 * levels, 0.75, columns_.size() > 3 ? 1.4 : 2.0);
    const double resultShare = showsTiles() ? 3.2 : 1.35;
    double shares = arrowShare + treeShare + resultShare;
    for (int column = 0; column < resultColumn(); ++column) shares += shareOf(columns_[column]);

    const double top = theme().px(24);
    QRectF next(0, top, 0, height() - top - theme().px(20));
    const auto take = [&](double share) {
        next = QRectF(next.right(), top, share / shares * width(), next.height());
        return next;
    };
    Frame made;
    for (int column = 0; column < resultColumn(); ++column) made.columns.push_back(take(shareOf(columns_[column])));
    made.arrow = take(arrowShare);
    made.tree = take(treeShare);
    made.columns.push_back(take(resultShare));
    return made;
}

RowScale PlanCanvas::scaleOf(int column) const {
    const QRectF slot = frame().columns[column];
    const double inset = std::max<double>(slot.width() * 0.08, theme().px(5));
    QRectF area =
        column == resultColumn() ? slot.adjusted(0, 0, -theme().px(12), 0) : slot.adjusted(inset, 0, -inset, 0);
    if (showsAlignment_ && columns_[column].isAligned) area.setWidth(area.width() * 0.42);
    return {area, window_, columns_[column].rows};
}

QPointF PlanCanvas::borderPoint(int column, Index row) const {
    const RowScale scale = scaleOf(column);
    return {scale.area.center().x(), scale.yOf(row)};
}

void PlanCanvas::paintEvent(QPaintEvent* /*event*/) {
    if (!scene_) return;
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    for (int column = 0; column < resultColumn(); ++column) paintOperand(painter, column);
    paintResult(painter);
    for (int column = 0; column <= resultColumn(); ++column) paintLabels(painter, column);

    const QRectF arrow = frame().arrow;
    if (arrow.width() == 0) return;
    const QString verb = scene_->isPartitioned()                              ? tr("partition")
                         : !std::ranges::any_of(columns_, &Column::isAligned) ? tr("keep")
                         : scene_->run().operandCount() == 1                  ? tr("cut")
                                                                              : tr("align");
    const double y = arrow.center().y();
    paintArrow(painter, {arrow.left(), y}, {arrow.right() - theme().px(10), y}, theme().muted);
    painter.setFont(theme().caption);
    painter.drawText(QRectF(arrow.left(), y - theme().px(24), arrow.width() - theme().px(10), theme().px(18)),
                     Qt::AlignCenter | Qt::TextDontClip, verb);
}

void PlanCanvas::paintOperand(QPainter& painter, int column) const {
    const Column& operand = columns_[column];
    const RowScale scale = scaleOf(column);
    if (operand.plan) {
        const bool isEdited = editor_.isTarget(operand.plan);
        paintLeaves(painter, *operand.plan, scale,
                    {.currentLeaf = isEdited ? std::optional(operand.plan->leafOfRow(scene_->row())) : std::nullopt});
    } else {
        // Rows mean nothing to a run that has no bands.
        const QString rows = rowRangeText({0, scale.rows});
        paintDense(painter, scale.area,
                   operand.followsRun ? QStringList{tr("rows %1").arg(rows), rows}
                                      : QStringList{qTuple(operand.shape), qTuple(operand.shape).remove(u' '),
                                                    qCount(countOf(operand.shape), "cell")});
    }
    if (operand.followsRun) paintRowMarks(painter, scale);
    if (!showsAlignment_ || !operand.isAligned) return;

    const RowScale copy = scale.in(scale.area.translated(scale.area.width() * 0.58 / 0.42, 0));
    const Index row = scene_->row();
    paintLeaves(painter, scene_->plan(), copy, {.filledTo = row});
    painter.fillRect(scale.rectOfRow(row), QColor(theme().read.red(), theme().read.green(), theme().read.blue(), 170));
    painter.fillRect(copy.rectOfRow(row),
                     QColor(theme().write.red(), theme().write.green(), theme().write.blue(), 170));
    const double y = scale.rectOfRow(row).center().y();
    paintArrow(painter, {scale.area.right() + 2, y}, {copy.area.left() - 2, y}, theme().ink);
}

void PlanCanvas::paintResult(QPainter& painter) const {
    const RowScale scale = scaleOf(resultColumn());
    const Progress progress = scene_->progress();
    if (showsTiles()) return paintTiles(painter, *scene_->run().record(), scale.area, progress, scene_->inFocus());
    const BandPlan& plan = scene_->plan();
    paintTree(painter, plan, scale.in(frame().tree), scene_->leaf(), scene_->settings().schedule.acrossImages);
    paintLeaves(painter, plan, scale,
                {.sheets = static_cast<int>(std::min<Index>(plan.geometry().channels, 3)) - 1,
                 .currentLeaf = scene_->leaf(),
                 .progress = showsAlignment_ ? nullptr : &progress,
                 .taskName = scene_->run().taskName(),
                 .rowName = scene_->rowName()});
    paintRowMarks(painter, scale);
}

// A running row is a pair of wedges, so that it never strikes through a label.
void PlanCanvas::paintRowMarks(QPainter& painter, const RowScale& scale) const {
    const Theme& look = theme();
    const auto middleOf = [&](Index position) {
        const Index row = scene_->run().rowAt(position);
        return scale.rectOf({row, 1}).height() > 0 ? std::optional(scale.rectOfRow(row).center().y()) : std::nullopt;
    };
    for (const auto& [position, style] :
         {std::pair(scene_->picked(), Qt::SolidLine), std::pair(scene_->hovered(), Qt::DashLine)}) {
        const std::optional<double> y = position ? middleOf(*position) : std::nullopt;
        painter.setPen(QPen(look.accent, 1.5, style));
        if (y) painter.drawLine(QLineF(scale.area.left(), *y, scale.area.right(), *y));
    }
    const double size = look.px(4);
    painter.setPen(Qt::NoPen);
    painter.setBrush(look.ink);
    for (const Index position : showsAlignment_ ? std::vector{scene_->position()} : scene_->positionsNow()) {
        const std::optional<double> y = middleOf(position);
        if (!y) continue;
        for (const auto& [x, reach] :
             {std::pair(scale.area.left(), 1.5 * size), std::pair(scale.area.right(), -1.5 * size)})
            painter.drawPolygon(QPolygonF({{x, *y - size}, {x + reach, *y}, {x, *y + size}}));
    }
}

void PlanCanvas::paintLabels(QPainter& painter, int column) const {
    const Theme& look = theme();
    const Column& shown = columns_[column];
    const Frame parts = frame();
    const QRectF slot = parts.columns[column];
    QFont font = look.mono;
    font.setBold(true);
    painter.setFont(font);
    painter.setPen(editor_.isTarget(shown.plan) ? look.accent : look.ink);
    painter.drawText(QRectF(slot.left(), 0, slot.width(), look.px(18)), Qt::AlignCenter,
                     painter.fontMetrics().elidedText(shown.label, Qt::ElideMiddle, qFloor(slot.width()) - 4));
    painter.setFont(look.caption);
    painter.setPen(look.muted);
    const auto below = [&](const QRectF& area) {
        return QRectF(area.left() - 3, area.bottom() + 3, area.width() + 6, look.px(17));
    };
    paintFirstFitting(painter, below(slot), shown.captions);
    if (column != resultColumn()) return;

    const RowScale scale = scaleOf(column);
    const Index first = scale.rowAt(scale.area.top());
    const QString inSight = rowRangeText({first, scale.rowAt(scale.area.bottom() - 0.01) - first + 1});
    const QRectF between = below(parts.arrow.united(parts.tree));
    if (window_.span() < 1) {
        paintFirstFitting(painter, between, {tr("zoomed to rows %1").arg(inSight), inSight});
    } else if (scene_->plan().geometry().images > 1 && !scene_->settings().schedule.acrossImages) {
        paintFirstFitting(painter, between, {tr("dotted: one image after the other"), tr("dotted: sequential")});
    }
}

std::optional<int> PlanCanvas::columnAt(const QPointF& point) const {
    for (int column = 0; column <= resultColumn(); ++column) {
        const QRectF area = scaleOf(column).area;
        if (area.contains(point) || (column == resultColumn() && frame().tree.contains(point))) return column;
    }
    return std::nullopt;
}

std::optional<Index> PlanCanvas::borderAt(int column, const QPointF& point) const {
    const BandPlanPtr& plan = columns_[column].plan;
    const RowScale scale = scaleOf(column);
    if (!editor_.canEdit(plan) || !scale.area.contains(point)) return std::nullopt;
    std::optional<Index> nearest;
    double distance = theme().px(4);
    for (const ShownBranch& branch : shownBranches(*plan, scale)) {
        const Index border = branch.band.first;
        if (border % plan->geometry().height == 0 || std::abs(scale.yOf(border) - point.y()) > distance) continue;
        distance = std::abs(scale.yOf(border) - point.y());
        nearest = border;
    }
    return nearest;
}

std::optional<Index> PlanCanvas::positionAt(const QPointF& point) const {
    const std::optional<int> column = columnAt(point);
    if (!column || !columns_[*column].followsRun) return std::nullopt;
    const RowScale scale = scaleOf(*column);
    if (showsTiles()) return positionOfTileAt(scene_->run().record()->loop, scale.area, point);
    return scene_->run().positionOfRow(scale.rowAt(point.y()));
}

void PlanCanvas::mousePressEvent(QMouseEvent* event) {
    const std::optional<int> column = columnAt(event->position());
    if (!column) return;
    editor_.choose(columns_[*column].plan);
    const std::optional<Index> border = borderAt(*column, event->position());
    if (border && event->button() == Qt::LeftButton) {
        editor_.grabBorder(*border);
        scene_->hover(std::nullopt);
    } else if (const std::optional<Index> position = positionAt(event->position())) {
        scene_->pick(*position);
    }
}

void PlanCanvas::mouseMoveEvent(QMouseEvent* event) {
    if (!scene_) return;
    const QPointF point = event->position();
    if (editor_.isDragging()) return editor_.dragBorderTo(scaleOf(resultColumn()).borderAt(point.y()));
    const std::optional<int> column = columnAt(point);
    setCursor(column && borderAt(*column, point) ? Qt::SplitVCursor : Qt::ArrowCursor);
    scene_->hover(positionAt(point));
}

void PlanCanvas::mouseReleaseEvent(QMouseEvent* /*event*/) {
    editor_.releaseBorder();
}

void PlanCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
    const std::optional<int> column = columnAt(event->position());
    if (!column || !editor_.canEdit(columns_[*column].plan)) return;
    editor_.choose(columns_[*column].plan);
    if (const std::optional<Index> border = borderAt(*column, event->position())) return editor_.mergeAt(*border);
    editor_.splitAt(scaleOf(*column).rowAt(event->position().y()));
}

void PlanCanvas::wheelEvent(QWheelEvent* event) {
    if (!scene_ || scene_->isPartitioned()) return event->ignore();
    const QRectF area = scaleOf(resultColumn()).area;
    const double place = std::clamp((event->position().y() - area.top()) / area.height(), 0.0, 1.0);
    const double span = window_.span() / std::pow(2, event->angleDelta().y() / 120.0);
    window_ = RowWindow::around(window_.from + place * window_.span(), place,
                                std::max(span, 4.0 / scene_->plan().geometry().rows()));
    update();
}

}  // namespace stridescope
