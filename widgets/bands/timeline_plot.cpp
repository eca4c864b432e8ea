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
    connect(this, &QCustomPlot::beforeReplot, this,
            [this] { xAxis->ticker()->setTickCount(std::clamp(width() / theme().px(150), 2, 6)); });
    setInteractions(QCP::iRangeZoom | QCP::iRangeDrag);
    axisRect()->setRangeZoom(Qt::Horizontal);
    axisRect()->setRangeDrag(Qt::Horizontal);
    axisRect()->setAutoMargins(QCP::msNone);
    followTheme(this, [this] { axisRect()->setMargins({theme().px(76), 0, theme().px(20), theme().px(24)}); });
    connect(xAxis, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), this,
            [this](const QCPRange& range) { xAxis->setRange(range.bounded(0, longestNs_)); });
}

void TimelinePlot::setScene(BandScenePtr scene) {
    scene_ = std::move(scene);
    lanes_->reset(scene_);
    if (!scene_) return;
    const RunRecord* record = scene_->run().record();
    if (record) lanes_->add({true, record->timeline});
    lanes_->add({false, scene_->predicted()});
    threadCount_ = scene_->predicted().workers + (record ? record->timeline.workers : 0);
    longestNs_ =
        static_cast<double>(std::max({scene_->predicted().totalNs, record ? record->timeline.totalNs : 0, Index{1}})) *
        1.02;
    xAxis->setRange(0, longestNs_);
    replotSoon();
}

void TimelinePlot::followFocus() {
    layer("overlay")->replot();
}

QPointF TimelinePlot::pointOf(int task, std::size_t block) const {
    return lanes_->barRect(block, task).center();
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
    const auto timeText = [](Index ns) { return qText(durationText(static_cast<double>(ns))); };
    setToolTip(tr("%1: %2 on thread %3 takes %4, from %5 on")
                   .arg(hit->block->isMeasured ? tr("Measured") : tr("Predicted"), scene_->taskName(hit->task),
                        qGrouped(thread), timeText(endNs - startNs), timeText(startNs)));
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
