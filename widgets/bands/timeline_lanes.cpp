#include "widgets/bands/timeline_lanes.h"

#include "widgets/common/fitting_text.h"
#include "widgets/common/spans.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr int kSmallestLaneFont = 8;

/// Draws the first label that fits the lane and the gaps above and below it.
void drawLaneLabel(QPainter& painter, const QRectF& area, const QStringList& texts) {
    const double gap = theme().px(2);
    paintFirstFitting(painter, area.adjusted(0, -gap, 0, gap), texts);
}

}  // namespace

void TimelineLanes::reset(BandScenePtr scene) {
    scene_ = std::move(scene);
    blocks_.clear();
}

void TimelineLanes::add(Block added) {
    Block& block = blocks_.emplace_back(std::move(added));
    const Timeline& timeline = block.timeline;
    block.balance = Balance::of(timeline);
    std::vector<bool> hasLane(timeline.workers, block.balance.unusedThreads <= 1);
    for (const TaskTiming& timing : timeline.tasks) hasLane[timing.thread] = true;
    for (int thread = 0; thread < timeline.workers; ++thread) {
        if (hasLane[thread]) block.threads.push_back(thread);
    }
    block.lanes.resize(std::min<std::size_t>(block.threads.size() + 1, timeline.workers));
    for (int task = 0; task < std::ssize(timeline.tasks); ++task)
        block.lanes[block.laneOf(timeline.tasks[task].thread)].push_back(task);
    for (std::vector<int>& lane : block.lanes)
        std::ranges::sort(lane, {}, [&](int task) { return timeline.tasks[task].endNs; });
}

QRectF TimelineLanes::barRect(std::size_t block, int task) const {
    const TaskTiming& timing = blocks_[block].timeline.tasks[task];
    const QRectF lane = laneRect(block, blocks_[block].laneOf(timing.thread));
    const double left = std::max(xOf(timing.startNs), lane.left());
    return {left, lane.top(), std::max(std::min(xOf(timing.endNs), lane.right()) - left, 1.0), lane.height()};
}

std::optional<TimelineLanes::Hit> TimelineLanes::hitAt(const QPointF& point) const {
    for (std::size_t k = 0; k < blocks_.size(); ++k) {
        const Block& block = blocks_[k];
        for (int number = 0; number < block.laneCount(); ++number) {
            if (!laneRect(k, number).contains(point)) continue;
            const auto task = firstEndingAfter(block, number, point.x());
            if (task == block.lanes[number].end() || barRect(k, *task).left() > point.x()) return std::nullopt;
            const TaskTiming& timing = block.timeline.tasks[*task];
            const double left = xOf(timing.startNs);
            const double share = (point.x() - left) / std::max(xOf(timing.endNs) - left, 1.0);
            const auto local = static_cast<Index>(std::clamp(share, 0.0, 0.999999) * scene_->plan().elementsOf(*task));
            return Hit{&block, *task, scene_->plan().firstStepOf(*task) + local};
        }
    }
    return std::nullopt;
}

void TimelineLanes::drawMoments(QPainter& painter) const {
    if (!scene_) return;
    painter.setBrush(Qt::NoBrush);
    for (std::size_t block = 0; block < blocks_.size(); ++block) {
        const QRectF bar = barRect(block, scene_->leaf());
        painter.setPen(QPen(theme().band(scene_->leaf()), 2, blocks_[block].isMeasured ? Qt::SolidLine : Qt::DashLine));
        if (bar.width() >= 5 && bar.height() >= 5) painter.drawRoundedRect(bar.adjusted(0.5, 0, -0.5, 0), 3, 3);
    }
    painter.setPen(QPen(theme().accent, 1.5, Qt::DashLine));
    const std::optional<Index> hovered = scene_->hovered();
    for (std::size_t block = 0; hovered && block < blocks_.size(); ++block) {
        const double x =
            mParentPlot->xAxis->coordToPixel(Progress::momentOf(scene_->plan(), blocks_[block].timeline, *hovered));
        const QRectF area = blockRect(block);
        if (x >= area.left() && x <= area.right()) painter.drawLine(QLineF(x, area.top(), x, area.bottom()));
    }
    drawClock(painter);
}

void TimelineLanes::draw(QCPPainter* painter) {
    if (!scene_) return;
    for (std::size_t block = 0; block < blocks_.size(); ++block) {
        drawHeading(*painter, block);
        for (int number = 0; number < blocks_[block].laneCount(); ++number) drawLane(*painter, block, number);
    }
}

double TimelineLanes::xOf(Index time) const {
    return mParentPlot->xAxis->coordToPixel(static_cast<double>(time));
}

std::vector<int>::const_iterator TimelineLanes::firstEndingAfter(const Block& block, int number, double x) const {
    return std::ranges::upper_bound(block.lanes[number], x, {},
                                    [&](int task) { return xOf(block.timeline.tasks[task].endNs); });
}

QRectF TimelineLanes::blockRect(std::size_t block) const {
    const auto shareOf = [](const Block& of) { return std::min(of.laneCount(), 12) + 0.3; };
    const QRectF all = mParentPlot->axisRect()->rect();
    const double heading = theme().px(21);
    double shares = 0;
    for (const Block& each : blocks_) shares += shareOf(each);
    const double unit = (all.height() - heading * static_cast<double>(blocks_.size())) / shares;
    const double top = all.top() + heading + (block > 0 ? heading + unit * shareOf(blocks_.front()) : 0);
    return {all.left(), top, all.width(), unit * shareOf(blocks_[block]) - theme().px(3)};
}

QRectF TimelineLanes::laneRect(std::size_t block, int number) const {
    const QRectF area = blockRect(block);
    const double pitch = area.height() / blocks_[block].laneCount();
    const double height = std::min<double>(pitch < 4                ? pitch
                                           : pitch < theme().px(18) ? pitch - 1
                                                                    : pitch * 0.84,
                                           theme().px(64));
    return {area.left(), area.top() + number * pitch + (pitch - height) / 2, area.width(), height};
}

void TimelineLanes::drawHeading(QPainter& painter, std::size_t k) const {
    const Block& block = blocks_[k];
    const QRectF area = blockRect(k);
    const QRectF line(0, area.top() - theme().px(20), area.right(), theme().px(18));
    QString summary = QObject::tr("%1 on %2")
                          .arg(qText(durationText(static_cast<double>(block.timeline.totalNs))),
                               qCount(block.timeline.workers, "thread"));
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
    // A prediction that is far off says so, since its bars or the measured ones are then too short to compare.
    const auto totalOf = [](const Block& of) { return static_cast<double>(std::max<Index>(of.timeline.totalNs, 1)); };
    const double ratio = totalOf(block) / totalOf(blocks_.front());
    const QString miss = ratio >= 3       ? QObject::tr(" · %1 times too long").arg(qGrouped(std::llround(ratio)))
                         : ratio * 3 <= 1 ? QObject::tr(" · %1 times too short").arg(qGrouped(std::llround(1 / ratio)))
                                          : QString();
    const QRectF room = line.adjusted(area.left(), 0, theme().px(18), 0);
    const Spans brief{{summary}, {miss, theme().ink, true}};
    const Spans full = brief + Spans{{block.isMeasured ? QString() : " · " + scene_->basis()}};
    drawSpans(painter, room, widthOf(full, theme().caption) < room.width() ? full : brief);
}

void TimelineLanes::drawLane(QPainter& painter, std::size_t k, int number) const {
    const Theme& look = theme();
    const Block& block = blocks_[k];
    const QRectF lane = laneRect(k, number);
    painter.fillRect(lane, look.shade);
    // The font shrinks with the lanes, and only then are labels left out.
    const double pitch = blockRect(k).height() / block.laneCount();
    QFont font = look.caption;
    font.setPixelSize(std::clamp(static_cast<int>(pitch) - 1, look.px(kSmallestLaneFont), font.pixelSize()));
    painter.setFont(font);
    painter.setPen(look.muted);
    const int labelEvery = qCeil(font.pixelSize() / pitch);
    if (number == std::ssize(block.threads))
        return drawLaneLabel(
            painter, lane,
            {QObject::tr("%1 more threads, without a %2").arg(block.balance.unusedThreads).arg(scene_->taskName())});
    if (number % labelEvery == 0 && number + labelEvery <= block.laneCount()) {
        const double height = labelEvery == 1 ? lane.height() : font.pixelSize();
        painter.drawText(QRectF(0, lane.top(), lane.left(), height), Qt::AlignVCenter | Qt::TextDontClip,
                         QObject::tr("thread %1").arg(block.threads[number]));
    }
    const auto end = block.lanes[number].end();
    for (auto task = firstEndingAfter(block, number, lane.left() - 1); task != end;) {
        const QRectF bar = barRect(k, *task);
        if (bar.left() > lane.right()) break;
        drawBar(painter, bar, *task, block.isMeasured);
        task = bar.width() > 2 ? task + 1 : std::max(task + 1, firstEndingAfter(block, number, bar.right()));
    }
}

void TimelineLanes::drawBar(QPainter& painter, const QRectF& bar, int task, bool isMeasured) const {
    const Theme& look = theme();
    const QColor colour = look.band(task);
    if (bar.width() < 5 || bar.height() < 5) return painter.fillRect(bar, look.tint(colour, isMeasured ? 0.7 : 0.45));
    painter.setPen(QPen(colour, 1, isMeasured ? Qt::SolidLine : Qt::DashLine));
    painter.setBrush(look.tint(colour, isMeasured ? 0.42 : 0.14));
    painter.drawRoundedRect(bar.adjusted(0.5, 0, -0.5, 0), 3, 3);
    const QString name = scene_->taskName(task);
    const QString size = qCount(scene_->plan().leaves()[task].rows, scene_->rowName());
    painter.setPen(look.ink);
    drawLaneLabel(painter, bar, {name + " · " + size, name, qGrouped(task)});
}

// The line leaves out the headings, and ends in the time.
void TimelineLanes::drawClock(QPainter& painter) const {
    const Theme& look = theme();
    const double nowNs = scene_->progress().nowNs;
    const double x = mParentPlot->xAxis->coordToPixel(nowNs);
    const QRectF all = mParentPlot->axisRect()->rect();
    if (x < all.left() - 1 || x > all.right()) return;
    painter.setPen(QPen(look.ink, 1.5 * look.scale));
    for (std::size_t block = 0; block < blocks_.size(); ++block)
        painter.drawLine(QLineF(x, blockRect(block).top(), x, blockRect(block).bottom() + look.px(4)));
    const QString time =
        (scene_->playsPrediction() ? QObject::tr("predicted ") : QString()) + qText(durationText(nowNs));
    QRectF label(0, all.bottom() + look.px(3), widthOf({{time}}, look.caption) + look.px(14), look.px(18));
    label.moveLeft(std::min(x - label.width() / 2, mParentPlot->width() - label.width()));
    // A label of the axis that it would cut is covered whole.
    const QCPAxis& axis = *mParentPlot->xAxis;
    for (qsizetype tick = 0; tick < axis.tickVectorLabels().size(); ++tick) {
        QRectF covered(0, label.top() + 1, widthOf({{axis.tickVectorLabels()[tick]}}, look.caption) + look.px(8),
                       label.height() + look.px(3));
        covered.moveLeft(axis.coordToPixel(axis.tickVector()[tick]) - covered.width() / 2);
        if (covered.intersects(label)) painter.fillRect(covered, look.paper);
    }
    painter.setBrush(look.ink);
    painter.drawRoundedRect(label, look.px(4), look.px(4));
    painter.setFont(look.caption);
    painter.setPen(look.paper);
    painter.drawText(label, Qt::AlignCenter, time);
}

}  // namespace stridescope
