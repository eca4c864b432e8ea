#include "widgets/bands/timeline_plot.h"

#include "engine/analysis/timeline.h"
#include "widgets/common/fitting_text.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/spans.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr int kSmallestLaneType = 8;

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

/// 1, 10, 20, 50, 100, ...: the most that keeps a prediction within the measured run.
double stretchFor(double predictedNs, double measuredNs) {
    if (predictedNs <= 0 || measuredNs < 10 * predictedNs) return 1;
    const double ratio = measuredNs / predictedNs;
    const double decade = std::pow(10, std::floor(std::log10(ratio)));
    return decade * (ratio >= 5 * decade ? 5 : ratio >= 2 * decade ? 2 : 1);
}

}  // namespace

/// Draws the bars. A lane takes one search for each bar or pixel, whichever are fewer.
class TimelineLanes : public QCPLayerable {
public:
    struct Block {
        bool isMeasured = false;
        Timeline timeline;
        /// The length of its unit of time, and how many times longer than the axis says it is drawn.
        double unitNs = 1;
        double stretch = 1;
        Balance balance;
        /// For each lane, its bands in the order of time, and its thread. If more than one thread has no band, those
        /// share the last lane, which then has no thread.
        std::vector<std::vector<int>> lanes;
        std::vector<int> threads;

        int laneCount() const { return static_cast<int>(lanes.size()); }
        int laneOf(int thread) const {
            return static_cast<int>(std::ranges::lower_bound(threads, thread) - threads.begin());
        }

        double onAxis(double time) const { return time * unitNs * stretch; }
        QString timeText(Index time) const { return qText(durationText(static_cast<double>(time) * unitNs)); }
    };
    struct Hit {
        const Block* block = nullptr;
        int band = 0;
        Index position = 0;
    };

    explicit TimelineLanes(QCustomPlot* plot) : QCPLayerable(plot) {}

    void reset(BandScenePtr scene) {
        scene_ = std::move(scene);
        blocks_.clear();
    }

    void add(Block added) {
        Block& block = blocks_.emplace_back(std::move(added));
        const Timeline& timeline = block.timeline;
        block.balance = Balance::of(timeline);
        std::vector<bool> hasLane(timeline.workers, block.balance.threadsWithoutBand <= 1);
        for (const BandTiming& timing : timeline.bands) hasLane[timing.thread] = true;
        for (int thread = 0; thread < timeline.workers; ++thread) {
            if (hasLane[thread]) block.threads.push_back(thread);
        }
        block.lanes.resize(std::min<std::size_t>(block.threads.size() + 1, timeline.workers));
        for (int band = 0; band < std::ssize(timeline.bands); ++band)
            block.lanes[block.laneOf(timeline.bands[band].thread)].push_back(band);
        for (std::vector<int>& lane : block.lanes)
            std::ranges::sort(lane, {}, [&](int band) { return timeline.bands[band].endNs; });
    }

    double momentOf(std::size_t block, Index position) const {
        const auto [leaf, local] = scene_->plan().cellAtStep(position);
        const BandTiming& timing = blocks_[block].timeline.bands[leaf];
        const double share = (local + 0.5) / scene_->plan().elementsOf(leaf);
        return blocks_[block].onAxis(timing.startNs + share * (timing.endNs - timing.startNs));
    }

    QRectF barRect(std::size_t block, int band) const {
        const BandTiming& timing = blocks_[block].timeline.bands[band];
        const QRectF lane = laneRect(block, blocks_[block].laneOf(timing.thread));
        const double left = std::max(xOf(blocks_[block], timing.startNs), lane.left());
        return {left, lane.top(), std::max(std::min(xOf(blocks_[block], timing.endNs), lane.right()) - left, 1.0),
                lane.height()};
    }

    std::optional<Hit> hitAt(const QPointF& point) const {
        for (std::size_t k = 0; k < blocks_.size(); ++k) {
            const Block& block = blocks_[k];
            for (int number = 0; number < block.laneCount(); ++number) {
                if (!laneRect(k, number).contains(point)) continue;
                const auto band = firstEndingAfter(block, number, point.x());
                if (band == block.lanes[number].end() || barRect(k, *band).left() > point.x()) return std::nullopt;
                const BandTiming& timing = block.timeline.bands[*band];
                const double left = xOf(block, timing.startNs);
                const double share = (point.x() - left) / std::max(xOf(block, timing.endNs) - left, 1.0);
                const auto local =
                    static_cast<Index>(std::clamp(share, 0.0, 0.999999) * scene_->plan().elementsOf(*band));
                return Hit{&block, *band, scene_->plan().firstStepOf(*band) + local};
            }
        }
        return std::nullopt;
    }

    void drawMoments(QPainter& painter) const {
        if (!scene_) return;
        painter.setBrush(Qt::NoBrush);
        for (std::size_t block = 0; block < blocks_.size(); ++block) {
            const QRectF bar = barRect(block, scene_->leaf());
            painter.setPen(
                QPen(theme().band(scene_->leaf()), 2, blocks_[block].isMeasured ? Qt::SolidLine : Qt::DashLine));
            if (bar.width() >= 5 && bar.height() >= 5) painter.drawRoundedRect(bar.adjusted(0.5, 0, -0.5, 0), 3, 3);
        }
        drawMoment(painter, scene_->position(), QPen(theme().ink, 1.5));
        if (const auto hovered = scene_->hovered())
            drawMoment(painter, *hovered, QPen(theme().accent, 1.5, Qt::DashLine));
    }

protected:
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(true); }

    void draw(QCPPainter* painter) override {
        if (!scene_) return;
        for (std::size_t block = 0; block < blocks_.size(); ++block) {
            drawHeading(*painter, block);
            for (int number = 0; number < blocks_[block].laneCount(); ++number) drawLane(*painter, block, number);
        }
    }

private:
    double xOf(const Block& block, Index time) const {
        return mParentPlot->xAxis->coordToPixel(block.onAxis(static_cast<double>(time)));
    }

    std::vector<int>::const_iterator firstEndingAfter(const Block& block, int number, double x) const {
        return std::ranges::upper_bound(block.lanes[number], x, {},
                                        [&](int band) { return xOf(block, block.timeline.bands[band].endNs); });
    }

    /// Under its heading. Past a few threads a block grows no more, and its lanes get thinner.
    QRectF blockRect(std::size_t block) const {
        const auto shareOf = [](const Block& of) { return std::min(of.laneCount(), 12) + 0.3; };
        const QRectF all = mParentPlot->axisRect()->rect();
        const double heading = theme().px(21);
        double shares = 0;
        for (const Block& each : blocks_) shares += shareOf(each);
        const double unit = (all.height() - heading * static_cast<double>(blocks_.size())) / shares;
        const double top = all.top() + heading + (block > 0 ? heading + unit * shareOf(blocks_.front()) : 0);
        return {all.left(), top, all.width(), unit * shareOf(blocks_[block]) - theme().px(3)};
    }

    QRectF laneRect(std::size_t block, int number) const {
        const QRectF area = blockRect(block);
        const double pitch = area.height() / blocks_[block].laneCount();
        const double height = std::min<double>(pitch < 4                ? pitch
                                               : pitch < theme().px(18) ? pitch - 1
                                                                        : pitch * 0.84,
                                               theme().px(64));
        return {area.left(), area.top() + number * pitch + (pitch - height) / 2, area.width(), height};
    }

    void drawHeading(QPainter& painter, std::size_t k) const {
        const Block& block = blocks_[k];
        const QRectF area = blockRect(k);
        const QRectF line(0, area.top() - theme().px(20), area.right(), theme().px(18));
        QString summary =
            QObject::tr("%1 on %2")
                .arg(block.timeText(block.timeline.totalNs), qText(countText(block.timeline.workers, "thread")));
        if (block.timeline.workers > 1) {
            summary += QObject::tr(" · idle %1% · imbalance %2%")
                           .arg(100 - qRound(100 * block.balance.busyShare()))
                           .arg(qRound(100 * block.balance.imbalance));
        }
        painter.setPen(theme().ink);
        painter.setFont(theme().title);
        painter.drawText(line, Qt::AlignVCenter, block.isMeasured ? QObject::tr("Measured") : QObject::tr("Predicted"));
        painter.setPen(theme().muted);
        painter.setFont(theme().caption);
        const QString stretch = QObject::tr(" · drawn %1 times as long").arg(qGrouped(std::llround(block.stretch)));
        drawSpans(painter, line.adjusted(area.left(), 0, theme().px(18), 0),
                  {{summary}, {block.stretch > 1 ? stretch : QString(), theme().ink, true}});
    }

    void drawLane(QPainter& painter, std::size_t k, int number) const {
        const Theme& look = theme();
        const Block& block = blocks_[k];
        const QRectF lane = laneRect(k, number);
        painter.fillRect(lane, look.shade);
        // The type shrinks with the lanes, and only then are labels left out.
        const double pitch = blockRect(k).height() / block.laneCount();
        QFont font = look.caption;
        font.setPixelSize(std::clamp(static_cast<int>(pitch) - 1, look.px(kSmallestLaneType), font.pixelSize()));
        painter.setFont(font);
        painter.setPen(look.muted);
        const int labelEvery = qCeil(font.pixelSize() / pitch);
        if (number == std::ssize(block.threads))
            return drawLabel(painter, lane,
                             {QObject::tr("%1 more threads, without a band").arg(block.balance.threadsWithoutBand)});
        if (number % labelEvery == 0 && number + labelEvery <= block.laneCount()) {
            const double height = labelEvery == 1 ? lane.height() : font.pixelSize();
            painter.drawText(QRectF(0, lane.top(), lane.left(), height), Qt::AlignVCenter | Qt::TextDontClip,
                             QObject::tr("thread %1").arg(block.threads[number]));
        }
        const auto end = block.lanes[number].end();
        for (auto band = firstEndingAfter(block, number, lane.left() - 1); band != end;) {
            const QRectF bar = barRect(k, *band);
            if (bar.left() > lane.right()) break;
            drawBar(painter, bar, *band, block.isMeasured);
            band = bar.width() > 2 ? band + 1 : std::max(band + 1, firstEndingAfter(block, number, bar.right()));
        }
    }

    /// It may take the gaps above and below.
    static void drawLabel(QPainter& painter, const QRectF& area, const QStringList& texts) {
        const double gap = theme().px(2);
        paintFirstFitting(painter, area.adjusted(0, -gap, 0, gap), texts);
    }

    void drawBar(QPainter& painter, const QRectF& bar, int band, bool isMeasured) const {
        const Theme& look = theme();
        const QColor colour = look.band(band);
        if (bar.width() < 5 || bar.height() < 5)
            return painter.fillRect(bar, look.tint(colour, isMeasured ? 0.7 : 0.45));
        painter.setPen(QPen(colour, 1, isMeasured ? Qt::SolidLine : Qt::DashLine));
        painter.setBrush(look.tint(colour, isMeasured ? 0.42 : 0.14));
        painter.drawRoundedRect(bar.adjusted(0.5, 0, -0.5, 0), 3, 3);
        const QString name = QObject::tr("band %1").arg(qGrouped(band));
        const QString size =
            qText(countText(scene_->plan().leaves()[band].rows, scene_->isPartitioned() ? "cell" : "row"));
        painter.setPen(look.ink);
        drawLabel(painter, bar, {name + " · " + size, name, qGrouped(band)});
    }

    void drawMoment(QPainter& painter, Index position, const QPen& pen) const {
        painter.setPen(pen);
        for (std::size_t block = 0; block < blocks_.size(); ++block) {
            const double x = mParentPlot->xAxis->coordToPixel(momentOf(block, position));
            const QRectF area = blockRect(block);
            if (x >= area.left() && x <= area.right()) painter.drawLine(QLineF(x, area.top(), x, area.bottom()));
        }
    }

    BandScenePtr scene_;
    std::vector<Block> blocks_;
};

namespace {

/// On a layer of its own, so that a step draws no bar again.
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
    lanes_->add({false, predicted, 1 / kUnitsPerNs, stretchFor(predictedNs, measuredNs)});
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

QPointF TimelinePlot::pointOf(int band) const {
    return lanes_->barRect(0, band).center();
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
    const auto [thread, startNs, endNs] = hit->block->timeline.bands[hit->band];
    setToolTip(tr("Band %1 on thread %2: %3, from %4 on (%5)")
                   .arg(qGrouped(hit->band), qGrouped(thread), hit->block->timeText(endNs - startNs),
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
