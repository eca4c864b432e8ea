#include "widgets/bands/speed_up_pane.h"

#include "widgets/common/boxes.h"
#include "widgets/common/plot.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr Index kMaxMeasuredCells = Index{1} << 23;

class CellCountTicker : public QCPAxisTickerLog {
protected:
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
        return tick < 1e10 ? qGrouped(std::llround(tick)) : QString::number(tick);
    }
};

void addCurve(Plot& plot, const QString& name, const QPen& pen, const QVector<QCPGraphData>& points) {
    QCPGraph* graph = plot.addGraph();
    graph->setName(name);
    graph->setPen(pen);
    graph->data()->set(points, true);
    if (name.isEmpty()) graph->removeFromLegend();
}

}  // namespace

SpeedUpPane::SpeedUpPane(QWidget* parent) : QWidget(parent), plot_(new Plot(tr("Speed-up against size"))) {
    measure_->setObjectName("measureSpeedUp");
    plot_->xAxis->setScaleType(QCPAxis::stLogarithmic);
    plot_->xAxis->setTicker(QSharedPointer<CellCountTicker>::create());
    plot_->xAxis->setLabel(tr("cells"));
    plot_->xAxis->setLabelPadding(0);
    plot_->yAxis->setLabel(tr("speed-up"));
    plot_->legend->setVisible(true);
    plot_->axisRect()->insetLayout()->setInsetAlignment(0, Qt::AlignLeft | Qt::AlignTop);
    plot_->legend->setRowSpacing(-4);

    summary_->setAlignment(Qt::AlignTop);
    setLayout(makeRow({{plot_, 7}, {makeColumn({{summary_, 1}, measure_}), 3}}));
    connect(measure_, &QPushButton::clicked, this, &SpeedUpPane::toggleMeasuring);
    followTheme(this, [this] { redraw(); });
}

void SpeedUpPane::setTrial(const SpeedUpTrial& trial, const Prices& prices, Index cells) {
    if (std::exchange(trial_, trial) != trial) {
        job_.cancel();
        isMeasuring_ = false;
        samples_.clear();
    }
    prices_ = prices;
    cells_ = cells;
    redraw();
}

void SpeedUpPane::toggleMeasuring() {
    job_.cancel();
    problem_.clear();
    isMeasuring_ = !isMeasuring_;
    if (isMeasuring_) {
        samples_.clear();
        job_.startReporting<Report>(
            [trial = trial_](RunControl& control, const auto& report) {
                const Status status = measureSpeedUp(trial, kMaxMeasuredCells, control,
                                                     [&](const SpeedUpSample& sample) { report(Report(sample)); });
                report(status ? Report(std::nullopt) : Failed(status.error()));
            },
            [this](const Report& report) { receive(report); });
    }
    redraw();
}

void SpeedUpPane::receive(const Report& report) {
    isMeasuring_ = report && report->has_value();
    if (isMeasuring_) samples_.push_back(**report);
    if (!report) problem_ = qText(report.error().message);
    redraw();
}

QString SpeedUpPane::summary() const {
    const std::array names{tr("negation"), tr("addition"), tr("select")};
    QString text = tr("A float32 %1 in %2 equal bands, on %3 workers against one. ")
                       .arg(names[trial_.operands - 1], qGrouped(trial_.leaves), qGrouped(trial_.workers));
    const double forksFrom = trial_.smallestParallelCells(prices_);
    text += forksFrom < 1e18
                ? tr("The schedule forks from %1 cells on.").arg(qGrouped(std::llround(std::ceil(forksFrom))))
                : tr("At these prices it never forks.");
    if (!problem_.isEmpty()) return text + ' ' + problem_;
    if (samples_.empty() || isMeasuring_) return text;
    const auto lastLoss = std::find_if(samples_.rbegin(), samples_.rend(),
                                       [](const SpeedUpSample& sample) { return sample.speedUp() <= 1; });
    if (lastLoss == samples_.rbegin()) return text + tr(" Measured, threads did not pay at the largest size.");
    return text + tr(" Measured, threads pay from %1 on.").arg(qGrouped(lastLoss.base()->cells));
}

void SpeedUpPane::redraw() {
    const Theme& look = theme();
    const auto cells = static_cast<double>(cells_);
    const QCPRange sizes(std::min(1e3, cells / 2), std::max(3e7, cells * 2));
    QVector<QCPGraphData> predicted;
    constexpr int kPoints = 120;
    for (int point = 0; point <= kPoints; ++point) {
        const double size = sizes.lower * std::pow(sizes.upper / sizes.lower, 1.0 * point / kPoints);
        predicted.append({size, trial_.predictedSpeedUp(size, prices_)});
    }
    QVector<QCPGraphData> measured;
    double highest = std::max(predicted.back().value, 1.0);
    for (const SpeedUpSample& sample : samples_) {
        measured.append({static_cast<double>(sample.cells), sample.speedUp()});
        highest = std::max(highest, sample.speedUp());
    }

    plot_->clearGraphs();
    addCurve(*plot_, {}, QPen(look.faint), {{sizes.lower, 1}, {sizes.upper, 1}});
    addCurve(*plot_, tr("predicted"), QPen(look.accent, 2 * look.scale, Qt::DashLine), predicted);
    if (!measured.isEmpty()) {
        addCurve(*plot_, tr("measured"), QPen(look.axis(1), 2 * look.scale), measured);
        plot_->graph()->setScatterStyle({QCPScatterStyle::ssDisc, 6 * look.scale});
    }
    addCurve(*plot_, tr("this size"), QPen(look.ink, 1.5), {{cells, trial_.predictedSpeedUp(cells, prices_)}});
    plot_->graph()->setLineStyle(QCPGraph::lsNone);
    plot_->graph()->setScatterStyle({QCPScatterStyle::ssDiamond, 11 * look.scale});
    plot_->xAxis->setRange(sizes);
    plot_->yAxis->setRange(0, highest * 1.12);
    plot_->replotSoon();
    summary_->setText(summary());
    measure_->setText(isMeasuring_ ? tr("Stop measuring") : tr("Measure"));
}

}  // namespace stridescope
