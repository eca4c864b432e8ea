#include "widgets/compare/drift_plot.h"

#include "engine/compare/drift/drift_text.h"
#include "widgets/common/controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

/// A NaN or an infinity on one side only is a finding whatever the finite cells do, so it goes above the scale.
double plottedErrorOf(const DriftPoint& point) {
    return point.measured && point.measured->nonFiniteCellsDiffer() ? qInf() : point.error();
}

/// The name up to its first number: "layers.2" of "layers.2.scores". Empty if it has none.
QString layerOf(const QString& name) {
    static const QRegularExpression kUpToNumber("^\\D*\\d+");
    return kUpToNumber.match(name).captured();
}

/// Each verdict has a shape as well as a colour.
QCPScatterStyle markerOf(DriftVerdict verdict, double size) {
    const Theme& look = theme();
    const auto filled = [](QCPScatterStyle::ScatterShape shape, const QColor& colour, double width) {
        return QCPScatterStyle(shape, colour, colour, width);
    };
    switch (verdict) {
        case DriftVerdict::Identical:
        case DriftVerdict::Rounding: return filled(QCPScatterStyle::ssCircle, look.success, size);
        case DriftVerdict::FirstFault: return filled(QCPScatterStyle::ssDiamond, look.failure, look.px(14));
        case DriftVerdict::AfterFault: return filled(QCPScatterStyle::ssSquare, look.faint, size * 0.8);
        case DriftVerdict::Doubtful: return {QCPScatterStyle::ssCircle, look.muted, look.paper, size};
        case DriftVerdict::Unreadable: return {QCPScatterStyle::ssCross, look.failure, size};
    }
    return {};
}

}  // namespace

DriftPlot::DriftPlot(QWidget* parent) : Plot(tr("Relative error in the order of execution"), parent) {
    setCursor(Qt::PointingHandCursor);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    xAxis->grid()->setVisible(false);
    followTheme(this, [this] { redraw(); });
}

void DriftPlot::display(std::vector<DriftPoint> points, QStringList names) {
    points_ = std::move(points);
    names_ = std::move(names);
    redraw();
}

void DriftPlot::showRow(int row) {
    row_ = row;
    if (ring_ == nullptr) return;
    ring_->data()->clear();
    if (row >= 0 && row < std::ssize(points_)) ring_->addData(row, heightOf(plottedErrorOf(points_[row])));
    replotSoon();
}

QPoint DriftPlot::placeOf(int row) const {
    return QPointF(xAxis->coordToPixel(row), yAxis->coordToPixel(heightOf(plottedErrorOf(points_[row])))).toPoint();
}

double DriftPlot::heightOf(double error) const {
    return error == 0 ? lowest_ - tickStep_ : std::isfinite(error) ? std::log10(error) : highest_ + tickStep_;
}

void DriftPlot::redraw() {
    clearPlottables();
    clearItems();
    ring_ = nullptr;
    setMinimumHeight(theme().px(110));
    setMaximumHeight(theme().px(190));
    applyTheme();
    if (points_.empty()) return;
    scaleErrors();
    labelLayers();
    addLimit();
    addPoints();
    addCaption(tr("relative error (L2)"), {0.005, 0}, Qt::AlignLeft | Qt::AlignTop);
    addCaption(tr("what rounding explains"), {0.995, 0.99}, Qt::AlignRight | Qt::AlignBottom);
    showRow(row_);
}

void DriftPlot::scaleErrors() {
    constexpr int kMaxTicks = 5;
    double least = 1;
    double largest = 0;
    bool hasZero = false;
    bool hasNoNumber = false;
    for (const DriftPoint& point : points_) {
        const double plotted = plottedErrorOf(point);
        hasZero |= plotted == 0;
        hasNoNumber |= !std::isfinite(plotted);
        for (const double error : {plotted, point.limit}) {
            if (error == 0 || !std::isfinite(error)) continue;
            least = std::min(least, error);
            largest = std::max(largest, error);
        }
    }
    // An error just past a power of ten fits in the margin.
    highest_ = static_cast<int>(std::ceil(std::log10(std::max(largest, least)) - 0.1));
    const int decades = std::max(highest_ - static_cast<int>(std::floor(std::log10(least))), 1);
    tickStep_ = (decades + kMaxTicks - 2) / (kMaxTicks - 1);
    lowest_ = highest_ - (decades + tickStep_ - 1) / tickStep_ * tickStep_;

    auto ticks = QSharedPointer<QCPAxisTickerText>::create();
    for (int power = lowest_; power <= highest_; power += tickStep_)
        ticks->addTick(
            power, std::abs(power + 1) > 3 ? QString("1e%1").arg(power) : QString("%1%").arg(std::pow(10, power + 2)));
    if (hasZero) ticks->addTick(heightOf(0), "0");
    if (hasNoNumber) ticks->addTick(heightOf(qInf()), tr("NaN, ∞"));
    yAxis->setTicker(ticks);
    const double bottom = ticks->ticks().firstKey();
    const double top = ticks->ticks().lastKey();
    yAxis->setRange(bottom - (hasZero ? (top - bottom) / 14 : 0), top + std::max((top - bottom) / 8, 0.25));
    const auto count = static_cast<double>(points_.size());
    const double margin = std::max(0.5, count / 80);
    xAxis->setRange(-margin, count - 1 + margin);
}

/// Names each layer at its first tensor, as far as there is room. Where no name has a number, it names the tensors.
void DriftPlot::labelLayers() {
    const QFontMetrics metrics(theme().caption);
    const bool hasLayers = std::ranges::any_of(names_, [](const QString& name) { return !layerOf(name).isEmpty(); });
    const double pixelsPerPoint = (width() - theme().px(70)) / xAxis->range().size();
    auto ticks = QSharedPointer<QCPAxisTickerText>::create();
    QString before;
    double firstFree = -qInf();
    for (int row = 0; row < names_.size(); ++row) {
        const QString layer = hasLayers ? layerOf(names_[row]) : names_[row];
        if (layer.isEmpty() || layer == std::exchange(before, layer)) continue;
        const QString label = metrics.elidedText(layer, Qt::ElideLeft, theme().px(90));
        const double halfWidth = metrics.horizontalAdvance(label) / 2.0 + theme().px(6);
        const double middle = row * pixelsPerPoint;
        if (middle - halfWidth < firstFree) continue;
        ticks->addTick(row, label);
        firstFree = middle + halfWidth;
    }
    xAxis->setTicker(ticks);
}

void DriftPlot::addLimit() {
    QCPGraph* floor = addGraph();
    QCPGraph* limit = addGraph();
    for (int row = 0; row < std::ssize(points_); ++row) {
        const double height = std::max(heightOf(points_[row].limit), yAxis->range().lower);
        limit->addData(row == 0 ? xAxis->range().lower : row - 0.5, height);
        if (row + 1 == std::ssize(points_)) limit->addData(xAxis->range().upper, height);
    }
    for (const double end : {xAxis->range().lower, xAxis->range().upper}) floor->addData(end, yAxis->range().lower);
    floor->setPen(Qt::NoPen);
    limit->setPen(Qt::NoPen);
    limit->setLineStyle(QCPGraph::lsStepLeft);
    limit->setBrush(theme().tint(theme().success, 0.13));
    limit->setChannelFillGraph(floor);
    limit->setLayer("background");
}

void DriftPlot::addPoints() {
    QCPGraph* line = addGraph();
    line->setPen(QPen(theme().faint, theme().px(1)));
    const double size = theme().scale * std::clamp(600.0 / static_cast<double>(points_.size()), 2.0, 6.0);
    std::map<DriftVerdict, QCPGraph*> graphs;
    for (int row = 0; row < std::ssize(points_); ++row) {
        const DriftVerdict verdict = points_[row].verdict;
        QCPGraph*& graph = graphs[verdict];
        if (graph == nullptr) {
            graph = addGraph();
            graph->setLineStyle(QCPGraph::lsNone);
            graph->setScatterStyle(markerOf(verdict, size));
            graph->setAdaptiveSampling(false);
            if (verdict == DriftVerdict::FirstFault) graph->setLayer("axes");
        }
        for (QCPGraph* each : {line, graph}) each->addData(row, heightOf(plottedErrorOf(points_[row])));
    }
    ring_ = addGraph();
    ring_->setLayer("axes");
    ring_->setScatterStyle({QCPScatterStyle::ssCircle, QPen(theme().accent, theme().px(2)), Qt::NoBrush,
                            static_cast<double>(theme().px(19))});
}

void DriftPlot::addCaption(const QString& text, const QPointF& corner, Qt::Alignment alignment) {
    auto* caption = new QCPItemText(this);
    caption->position->setType(QCPItemPosition::ptAxisRectRatio);
    caption->position->setCoords(corner);
    caption->setPositionAlignment(alignment);
    caption->setText(text);
    caption->setFont(theme().caption);
    caption->setColor(theme().muted);
}

std::optional<int> DriftPlot::rowAt(const QPointF& pointer) const {
    std::optional<int> nearest;
    const auto distanceTo = [&](int row) { return QLineF(pointer, placeOf(row)).length(); };
    for (int row = 0; row < std::ssize(points_); ++row) {
        if (!nearest || distanceTo(row) < distanceTo(*nearest)) nearest = row;
    }
    return nearest;
}

void DriftPlot::mouseMoveEvent(QMouseEvent* event) {
    const std::optional<int> row = rowAt(event->position());
    if (!row) return;
    const DriftPoint& point = points_[*row];
    setToolTip(plainToolTip(tr("%1: %2\nerror %3, where rounding explains %4")
                                .arg(names_[*row], qText(verdictText(point.verdict)),
                                     qText(relativeErrorText(point.error())), qText(relativeErrorText(point.limit)))));
}

void DriftPlot::mouseReleaseEvent(QMouseEvent* event) {
    if (const std::optional<int> row = rowAt(event->position())) Q_EMIT rowChosen(*row);
}

void DriftPlot::resizeEvent(QResizeEvent* event) {
    if (!points_.empty()) labelLayers();
    Plot::resizeEvent(event);
}

}  // namespace stridescope
