#include "widgets/bands/timeline_plot.h"

#include "widgets/bands/timeline_lanes.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

class DurationTicker : public QCPAxisTicker {
protected:
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
        static constexpr std::array<std::pair<double, const char*>, 3> kUnits{
            {{1e9, " s"}, {1e6, " ms"}, {1e3, " µs"}}};
        for (const auto& [unit, name] : kUnits) {
            if (tick >= unit) return QString::number(tick / unit) + name;
        }
        return tick == 0 ? "0" : QString::number(tick) + " ns";
    }
};

/// The largest of 1, 10, 20, 50, 100, ... by which a prediction can be magnified and stay within the measured run.
double magnificationFor(double predictedNs, double measuredNs) {
    if (predictedNs <= 0 || measuredNs < 10 * predictedNs) return 1;
    const double ratio = measuredNs / predictedNs;
    const double decade = std::pow(10, std::floor(std::log10(ratio)));
    return decade * (ratio >= 5 * decade ? 5 : ratio >= 2 * decade ? 2 : 1);
}

/// Draws the markers on a layer of their own, so that a step redraws no bar.
class TimelineMoments : public QCPLayerable {
public:
    TimelineMoments(QCustomPlot* plot, const TimelineLanes& lanes)
        : QCPLayerable(plot, "overlay", plot->axisRect()), lanes_(lanes) {}

protected:
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(true); }
    void draw(QCPPainter* painter) override { lanes_.drawMoments(*painter); }

private:
    const TimelineLanes& lanes_;
};

}  // namespace

TimelinePlot::TimelinePlot(QWidget* parent) : Plot(tr("Timeline"), parent), lanes_(new TimelineLanes(this)) {
    setObjectName("timeline");
    new TimelineMoments(this, *lanes_);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    yAxis->setVisible(false);
    xAxis->grid()->setVisible(false);
    xAxis->setTicker(QSharedPointer<DurationTicker>::create());
    xAxis->ticker()->setTickCount(6);
    setInteractions(QCP::iRangeZoom | QCP::iRangeDrag);
    axisRect()->setRangeZoom(Qt::Horizontal);
    axisRect()->setRangeDrag(Qt::Horizontal);
    axisRect()->setAutoMargins(QCP::msNone);
    followTheme(this, [this] { axisRect()->setMargins({theme().px(76), 0, theme().px(20), theme().px(24)}); });
    connect(xAxis, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), this,
            [this](const QCPRange& range) { xAxis->setRange(range.bounded(0, longestNs_)); });
}

void TimelinePlot::setScene(BandScenePtr scene, int predictedWorkers) {
    scene_ = std::move(scene);
    lanes_->reset(scene_);
    if (!scene_) return;
    constexpr double kUnitsPerNs = 1000;
    const Timeline predicted = scene_->run().predicted(predictedWorkers, scene_->settings().schedule, kUnitsPerNs);
    const double predictedNs = static_cast<double>(predicted.totalNs) / kUnitsPerNs;
    const RunRecord* record = scene_->run().record();
    const double measuredNs = record ? static_cast<double>(record->timeline.totalNs) : 0;
    if (record) lanes_->add({true, record->timeline});
    lanes_->add({false, predicted, 1 / kUnitsPerNs, magnificationFor(predictedNs, measuredNs)});
    threadCount_ = predicted.workers + (record ? record->timeline.workers : 0);
    longestNs_ = std::max({predictedNs, measuredNs, 1 / kUnitsPerNs}) * 1.02;
    xAxis->setRange(0, longestNs_);
    replotSoon();
}

void TimelinePlot::followFocus() {
    layer("overlay")->replot();
}

double TimelinePlot::momentNs() const {
    return lanes_->momentOf(0, scene_->position());
}

QPointF TimelinePlot::pointOf(int task) const {
    return lanes_->barRect(0, task).center();
}

QSize TimelinePlot::minimumSizeHint() const {
    return {theme().px(360), theme().px(136)};
}

void TimelinePlot::mouseMoveEvent(QMouseEvent* event) {
    Plot::mouseMoveEvent(event);
    if (!scene_) return;
    const std::optional<TimelineLanes::Hit> hit = lanes_->hitAt(event->position());
    scene_->hover(hit ? std::optional(hit->position) : std::nullopt);
    if (!hit) return setToolTip({});
    const auto [thread, startNs, endNs] = hit->block->timeline.tasks[hit->task];
    setToolTip((scene_->isPartitioned() ? tr("Chunk ") : tr("Band ")) +
               tr("%1 on thread %2: %3, from %4 on (%5)")
                   .arg(qGrouped(hit->task), qGrouped(thread), hit->block->timeText(endNs - startNs),
                        hit->block->timeText(startNs), hit->block->isMeasured ? tr("measured") : tr("predicted")));
}

void TimelinePlot::mouseReleaseEvent(QMouseEvent* event) {
    const bool isClick = !mMouseHasMoved;
    Plot::mouseReleaseEvent(event);
    if (const auto hit = lanes_->hitAt(event->position()); hit && isClick) scene_->pick(hit->position);
}

void TimelinePlot::leaveEvent(QEvent* /*event*/) {
    if (scene_) scene_->hover(std::nullopt);
}

}  // namespace stridescope
