#include "widgets/compare/axis_error_plot.h"

#include "engine/compare/comparison.h"
#include "widgets/common/controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/values/axis_bar.h"

namespace stridescope {

AxisErrorPlot::AxisErrorPlot(QWidget* parent) : Plot(tr("Error along each axis"), parent) {
    followTheme(this, [this] { redraw(); });
}

void AxisErrorPlot::display(std::vector<AxisErrors> axes, std::vector<AxisTag> tags) {
    constexpr std::size_t kMaxCharts = 6;
    axes_ = std::move(axes);
    tags_ = std::move(tags);
    charted_.clear();
    for (int axis = 0; axis < std::ssize(axes_); ++axis) {
        if (axes_[axis].extent > 1) charted_.push_back(axis);
    }
    // Of too many, those stay whose mismatches are least evenly spread.
    std::ranges::stable_sort(charted_, std::greater(), [this](int axis) {
        return std::ranges::max(axes_[axis].bins, {}, &ErrorTally::mismatches).mismatches *
               std::ssize(axes_[axis].bins);
    });
    charted_.resize(std::min(charted_.size(), kMaxCharts));
    std::ranges::sort(charted_);
    redraw();
}

void AxisErrorPlot::setMeasure(Measure measure) {
    measure_ = measure;
    redraw();
}

double AxisErrorPlot::heightOf(const ErrorTally& bin) const {
    if (measure_ == Measure::Mismatches) return static_cast<double>(bin.mismatches);
    return std::min(measure_ == Measure::Largest ? bin.largest : bin.mean(), QCPRange::maxRange / 2);
}

void AxisErrorPlot::redraw() {
    clearPlottables();
    // The first chart stays, since the plot's legend lives in it.
    for (int chart = axisRectCount() - 1; chart > 0; --chart) plotLayout()->removeAt(chart);
    plotLayout()->simplify();
    plotLayout()->setColumnSpacing(theme().px(6));
    for (const int axis : charted_) addChart(axis);
    setMinimumHeight(theme().px(92));
    applyTheme();
    for (int chart = 0; chart < std::ssize(charted_); ++chart)
        axisRect(chart)->axis(QCPAxis::atBottom)->setLabelColor(theme().axis(tags_[charted_[chart]].id));
    replotSoon();
}

void AxisErrorPlot::addChart(int axis) {
    if (axis != charted_.front()) plotLayout()->addElement(0, axisRectCount(), new QCPAxisRect(this));
    QCPAxisRect* area = axisRects().back();
    area->setMinimumMargins({0, theme().px(7), theme().px(8), 0});
    area->setMinimumSize(20, 20);
    QCPAxis* along = area->axis(QCPAxis::atBottom);
    QCPAxis* up = area->axis(QCPAxis::atLeft);
    useWholeTicks(along);
    up->setTicker(QSharedPointer<QCPAxisTicker>::create());
    if (measure_ == Measure::Mismatches) useWholeTicks(up);
    along->ticker()->setTickCount(charted_.size() > 2 ? 2 : 4);
    up->ticker()->setTickCount(2);
    up->setNumberPrecision(3);
    along->setLabel(axisTitle(tags_, axis));
    along->setLabelPadding(0);
    along->grid()->setVisible(false);
    up->grid()->setLayer("grid");

    const AxisErrors& errors = axes_[axis];
    const double end = static_cast<double>(errors.extent) - 0.5;
    QCPGraph* graph = addGraph(along, up);
    double highest = 0;
    for (Index bin = 0; bin < std::ssize(errors.bins); ++bin) {
        graph->addData(static_cast<double>(bin * errors.binWidth()) - 0.5, heightOf(errors.bins[bin]));
        highest = std::max(highest, heightOf(errors.bins[bin]));
    }
    graph->addData(end, heightOf(errors.bins.back()));
    const QColor colour = theme().axis(tags_[axis].id);
    graph->setLineStyle(QCPGraph::lsStepLeft);
    graph->setPen(QPen(colour, theme().px(1)));
    graph->setBrush(theme().tint(colour, 0.3));
    // With a margin, so that the first and the last position do not hide in the frame.
    const double margin = static_cast<double>(errors.extent) / 50;
    along->setRange(-0.5 - margin, end + margin);
    up->setRange(0, highest > 0 ? highest * 1.08 : 1);
}

std::optional<AxisErrorPlot::Spot> AxisErrorPlot::spotAt(const QPointF& point) const {
    constexpr double kReach = 3;
    const qsizetype chart = axisRects().indexOf(axisRectAt(point));
    if (chart < 0 || !hasCharts()) return std::nullopt;
    const AxisErrors& errors = axes_[charted_[chart]];
    const auto binAt = [&](double pixel) {
        const double position = axisRect(static_cast<int>(chart))->axis(QCPAxis::atBottom)->pixelToCoord(pixel);
        return errors.bins.begin() +
               (std::clamp<Index>(std::llround(position), 0, errors.extent - 1) >> errors.binShift);
    };
    const auto highest = std::ranges::max_element(binAt(point.x() - kReach), binAt(point.x() + kReach) + 1, {},
                                                  [this](const ErrorTally& bin) { return heightOf(bin); });
    return Spot{charted_[chart], highest - errors.bins.begin()};
}

void AxisErrorPlot::mouseMoveEvent(QMouseEvent* event) {
    const std::optional<Spot> spot = spotAt(event->position());
    if (!spot) return setToolTip({});
    const AxisErrors& errors = axes_[spot->axis];
    const ErrorTally& bin = errors.bins[spot->bin];
    QString where = qGrouped(spot->bin * errors.binWidth());
    if (errors.binWidth() > 1)
        where += tr(" to %1").arg(qGrouped(std::min((spot->bin + 1) * errors.binWidth(), errors.extent) - 1));
    setToolTip(plainToolTip(tr("%1 at %2: %3 of %4 differ\nlargest error %5, mean %6")
                                .arg(axisTitle(tags_, spot->axis), where, qGrouped(bin.mismatches), qGrouped(bin.cells),
                                     qText(errorText(bin.largest)), qText(errorText(bin.mean())))));
}

void AxisErrorPlot::mouseReleaseEvent(QMouseEvent* event) {
    if (const std::optional<Spot> spot = spotAt(event->position()))
        Q_EMIT positionChosen(spot->axis, spot->bin * axes_[spot->axis].binWidth());
}

}  // namespace stridescope
