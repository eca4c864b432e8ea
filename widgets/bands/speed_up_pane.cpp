#include "widgets/bands/speed_up_pane.h"

#include <algorithm>

#include "widgets/common/boxes.h"
#include "widgets/common/figure_controls.h"
#include "widgets/common/plot.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

/// If one run at each count may take longer than this, measuring waits to be asked for.
constexpr double kLongestUnaskedNs = 5e9;

QCPGraph* addCurve(Plot& plot, const QString& name, const QPen& pen, const QVector<QCPGraphData>& points) {
    QCPGraph* graph = plot.addGraph();
    graph->setName(name);
    graph->setPen(pen);
    graph->data()->set(points, true);
    return graph;
}

QString speedUpText(double ratio) {
    return QString::number(ratio, 'f', 1);
}

}  // namespace

SpeedUpPane::SpeedUpPane(QWidget* parent) : QWidget(parent), plot_(new Plot(tr("Speed-up against workers"))) {
    measure_->setObjectName("measureSpeedUp");
    markAsControl(measure_);
    summary_->setObjectName("speedUpSummary");
    Plot::useWholeTicks(plot_->xAxis);
    plot_->xAxis->ticker()->setTickCount(8);
    plot_->xAxis->setLabel(tr("workers"));
    plot_->xAxis->setLabelPadding(0);
    plot_->yAxis->setLabel(tr("speed-up"));
    plot_->legend->setVisible(true);
    plot_->axisRect()->insetLayout()->setInsetAlignment(0, Qt::AlignLeft | Qt::AlignTop);
    plot_->legend->setRowSpacing(-4);

    summary_->setAlignment(Qt::AlignTop);
    summary_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setLayout(makeRow({{plot_, 13}, {makeColumn({{summary_, 1}, measure_}), 7}}));
    connect(measure_, &QPushButton::clicked, this, &SpeedUpPane::toggleMeasuring);
}

void SpeedUpPane::setScene(BandScenePtr scene) {
    std::vector<int> counts;
    if (scene) counts = workerCountsFor(defaultWorkers(), std::max(scene->run().workers(), scene->predictedWorkers()));
    if (!scene || !scene_ || scene->run().record() != scene_->run().record() || counts != counts_ ||
        scene->settings().schedule != policy_) {
        measuring_.cancel();
        wasStarted_ = isMeasuring_ = false;
        samples_.clear();
        problem_.clear();
    }
    scene_ = std::move(scene);
    counts_ = std::move(counts);
    predicting_.cancel();
    predicted_.clear();
    if (scene_) policy_ = scene_->settings().schedule;
    if (isVisible()) catchUp();
}

void SpeedUpPane::showEvent(QShowEvent* /*event*/) {
    catchUp();
}

void SpeedUpPane::catchUp() {
    if (!scene_) return;
    predicting_.start(
        [run = scene_->run(), counts = counts_, policy = policy_, prices = scene_->prices()](RunControl& /*control*/) {
            std::vector<double> ratios;
            ratios.reserve(counts.size());
            for (const int workers : counts) ratios.push_back(run.predictedSpeedUp(workers, policy, prices));
            return ratios;
        },
        [this](std::vector<double> ratios) {
            predicted_ = std::move(ratios);
            redraw();
        });
    const RunRecord* record = scene_->run().record();
    if (!wasStarted_ && record != nullptr &&
        Balance::of(record->timeline).busyNs * static_cast<double>(counts_.size()) < kLongestUnaskedNs)
        return toggleMeasuring();
    redraw();
}

void SpeedUpPane::toggleMeasuring() {
    measuring_.cancel();
    problem_.clear();
    wasStarted_ = true;
    isMeasuring_ = !isMeasuring_;
    if (isMeasuring_) {
        samples_.clear();
        measuring_.startReporting<Report>(
            [run = scene_->run(), counts = counts_, policy = policy_](RunControl& control, const auto& report) {
                const Status status =
                    measureSpeedUp(run, counts, policy, control,
                                   [&](const std::vector<SpeedUpSample>& known) { report(Report(known)); });
                report(status ? Report() : Failed(status.error()));
            },
            [this](const Report& report) { receive(report); });
    }
    redraw();
}

void SpeedUpPane::receive(const Report& report) {
    isMeasuring_ = report && !report->empty();
    if (isMeasuring_) samples_ = *report;
    if (!report) problem_ = qText(report.error().message);
    redraw();
}

QString SpeedUpPane::summary() const {
    QStringList sentences;
    if (!problem_.isEmpty()) {
        sentences << problem_;
    } else if (scene_->run().record() == nullptr) {
        sentences << tr("Nothing ran, so there is nothing to measure.");
    } else if (samples_.size() > 1) {
        const SpeedUpSample best = std::ranges::min(samples_, {}, &SpeedUpSample::ns);
        const double gain = samples_.front().ns / best.ns;
        const QString ending =
            std::ranges::none_of(samples_, &SpeedUpSample::forks) ? tr(". It stays on one thread at every count.")
            : gain < 1.05                                         ? tr(", and more are no faster.")
                                                                  : tr(", and at best %1 on %2: %3 times as fast.")
                                .arg(qText(durationText(best.ns)), qGrouped(best.workers), speedUpText(gain));
        sentences << tr("Measured: %1 on 1 worker").arg(qText(durationText(samples_.front().ns))) + ending;
    } else if (!isMeasuring_) {
        sentences << tr("Measuring runs this operation again at each count of workers.");
    }
    const auto asked = std::ranges::find(counts_, scene_->predictedWorkers()) - counts_.begin();
    if (asked < std::ssize(predicted_) && counts_[asked] > 1) {
        sentences << tr("Predicted for %1, if each has a core: %2 times.")
                         .arg(qGrouped(counts_[asked]), speedUpText(predicted_[asked]));
    }
    return sentences.join("\n\n");
}

void SpeedUpPane::markCores() {
    const Theme& look = theme();
    const int cores = defaultWorkers();
    const auto place = [&](QCPItemPosition* position, double workers, double height) {
        position->setTypeY(QCPItemPosition::ptAxisRectRatio);
        position->setCoords(workers, height);
    };
    auto* beyond = new QCPItemRect(plot_);
    beyond->setLayer("grid");
    place(beyond->topLeft, cores, 0);
    place(beyond->bottomRight, plot_->xAxis->range().upper, 1);
    beyond->setPen(Qt::NoPen);
    beyond->setBrush(look.shade);
    auto* border = new QCPItemLine(plot_);
    place(border->start, cores, 0);
    place(border->end, cores, 1);
    border->setPen(QPen(look.muted, look.scale));
    auto* label = new QCPItemText(plot_);
    place(label->position, cores, 1);
    label->setPositionAlignment(Qt::AlignLeft | Qt::AlignBottom);
    label->setPadding({look.px(6), 0, 0, look.px(3)});
    label->setFont(look.caption);
    label->setColor(look.muted);
    label->setText(tr("past the machine's %1").arg(qCount(cores, "core")));
}

void SpeedUpPane::redraw() {
    const Theme& look = theme();
    const double last = counts_.back();
    double highest = std::min<double>(last, defaultWorkers());
    const auto pointsOf = [&](std::size_t count, const auto& ratioAt) {
        QVector<QCPGraphData> points;
        for (std::size_t k = 0; k < count; ++k) {
            points.append({static_cast<double>(counts_[k]), ratioAt(k)});
            highest = std::max(highest, points.back().value);
        }
        return points;
    };
    plot_->clearGraphs();
    plot_->clearItems();
    addCurve(*plot_, tr("ideal"), QPen(look.muted, 1.2 * look.scale, Qt::DotLine), {{1, 1}, {last, last}});
    addCurve(*plot_, tr("predicted"), QPen(look.accent, 2 * look.scale, Qt::DashLine),
             pointsOf(predicted_.size(), [&](std::size_t k) { return predicted_[k]; }));
    if (!samples_.empty()) {
        addCurve(*plot_, tr("measured"), QPen(look.axis(1), 2.2 * look.scale),
                 pointsOf(samples_.size(), [&](std::size_t k) { return samples_.front().ns / samples_[k].ns; }))
            ->setScatterStyle({QCPScatterStyle::ssDisc, 7 * look.scale});
    }
    plot_->xAxis->setRange(1 - (last - 1) * 0.03, last + (last - 1) * 0.03);
    plot_->yAxis->setRange(0, highest * 1.35);
    markCores();
    plot_->replotSoon();
    summary_->setText(summary());
    measure_->setEnabled(scene_->run().record() != nullptr);
    measure_->setText(isMeasuring_ ? tr("Stop measuring") : samples_.empty() ? tr("Measure") : tr("Measure again"));
}

}  // namespace stridescope
