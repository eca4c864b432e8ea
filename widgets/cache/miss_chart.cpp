#include "widgets/cache/miss_chart.h"

#include <QGridLayout>
#include <QLabel>

#include "widgets/cache/cache_notes.h"
#include "widgets/common/boxes.h"
#include "widgets/common/controls.h"
#include "widgets/common/plot.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr std::array kBothOrders{WalkOrder::AsWritten, WalkOrder::AsRun};

QPen penOfOrder(WalkOrder order) {
    return {orderColour(order), 2.2 * theme().scale, order == WalkOrder::AsRun ? Qt::DashLine : Qt::SolidLine,
            Qt::FlatCap};
}

QString timeTextOf(const CacheRunner& runner, WalkOrder order) {
    if (runner.isTiming()) return QObject::tr("timing…");
    if (!runner.times()) return QObject::tr("not timed yet");
    const Result<OrderTimes>& times = *runner.times();
    if (!times) return QObject::tr("cannot be timed");
    return QObject::tr("%1 measured")
        .arg(qText(durationText(order == WalkOrder::AsRun ? times->runNs : times->writtenNs)));
}

}  // namespace

MissChart::MissChart(QWidget* parent)
    : QWidget(parent), plot_(new Plot(tr("Misses by step"))), marker_(new QCPItemStraightLine(plot_)) {
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setVerticalSpacing(2);
    for (int k = 0; k < std::ssize(cards_); ++k) {
        Card& card = cards_[k] = {makeLabel(), makeLabel(), makeLabel(), plot_->addGraph()};
        const QString key = k == 0 ? "written" : "run";
        card.misses->setObjectName(key + "Misses");
        card.time->setObjectName(key + "Time");
        QLabel* title = makeLabel(k == 0 ? tr("As written") : tr("As run"), TextRole::Title);
        grid->addLayout(makeRow({title, {card.swatch, 1}}, 8), 0, k);
        grid->addWidget(card.misses, 1, k);
        grid->addWidget(card.time, 2, k);
        grid->setColumnStretch(k, 1);
    }
    grid->addWidget(plot_, 3, 0, 1, 2);
    grid->setRowStretch(3, 1);
    plot_->setObjectName("missPlot");
    plot_->xAxis->setLabel(tr("steps"));
    plot_->xAxis->setLabelPadding(0);
    plot_->yAxis->setLabel(tr("misses"));
    for (QCPAxis* axis : {plot_->xAxis, plot_->yAxis}) {
        Plot::useWholeTicks(axis);
        axis->ticker()->setTickCount(3);
    }
    marker_->setLayer("overlay");
    const auto choose = [this](QMouseEvent* event) {
        const double steps = std::clamp(plot_->xAxis->pixelToCoord(event->position().x()), 1.0, 9e18);
        if (event->buttons().testFlag(Qt::LeftButton)) Q_EMIT positionChosen(std::llround(steps) - 1);
    };
    connect(plot_, &QCustomPlot::mousePress, this, choose);
    connect(plot_, &QCustomPlot::mouseMove, this, choose);
    followTheme(this, [this] { applyColours(); });
}

void MissChart::applyColours() {
    for (std::size_t k = 0; k < cards_.size(); ++k) {
        cards_[k].curve->setPen(penOfOrder(kBothOrders[k]));
        QPixmap swatch(QSize(theme().px(32), theme().px(8)) * 2);
        swatch.setDevicePixelRatio(2);
        swatch.fill(Qt::transparent);
        QPainter painter(&swatch);
        painter.setPen(penOfOrder(kBothOrders[k]));
        painter.drawLine(0, theme().px(4), theme().px(32), theme().px(4));
        painter.end();
        cards_[k].swatch->setPixmap(swatch);
    }
    marker_->setPen(QPen(theme().ink, 1.2));
    plot_->setMinimumHeight(theme().px(110));
}

void MissChart::display(const CacheRunner& runner) {
    Index steps = 1;
    Index misses = 1;
    for (std::size_t k = 0; k < cards_.size(); ++k) {
        const Card& card = cards_[k];
        const CacheRun* run = runner.run(kBothOrders[k]);
        card.time->setText(timeTextOf(runner, kBothOrders[k]));
        card.time->setToolTip(runner.times() && !*runner.times()
                                  ? plainToolTip(qText(runner.times()->error().message))
                                  : tr("On one thread of this machine, with its own caches"));
        card.curve->data()->clear();
        card.misses->setText(runner.isSimulating() ? tr("simulating…") : tr("not simulated"));
        if (run == nullptr) continue;
        for (const auto& [step, counts] : run->curve)
            card.curve->addData(static_cast<double>(step), static_cast<double>(counts.misses));
        const bool isWhole = run->steps() == runner.order(kBothOrders[k]).steps();
        card.misses->setText((isWhole ? tr("%1 · %2") : tr("%2 miss so far"))
                                 .replace("%1", qText(countText(run->counts().misses, "miss", "misses")))
                                 .replace("%2", percentText(run->counts().missRate())));
        steps = std::max(steps, run->steps());
        misses = std::max(misses, run->counts().misses);
    }
    plot_->xAxis->setRange(0, static_cast<double>(steps) * 1.03);
    plot_->yAxis->setRange(0, static_cast<double>(misses) * 1.08);
    plot_->replotSoon();
}

void MissChart::markPosition(Index position) {
    const auto steps = static_cast<double>(position + 1);
    marker_->point1->setCoords(steps, 0);
    marker_->point2->setCoords(steps, 1);
    marker_->layer()->replot();
}

}  // namespace stridescope
