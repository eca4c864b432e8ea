#include "widgets/steps/loop_diagram.h"

#include <QPainter>
#include <QPainterPath>

#include "widgets/common/qt_text.h"
#include "widgets/common/spans.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

QRectF slotIn(const QRectF& row, Index place, Index count) {
    const double gap = theme().px(5);
    const double pitch = (row.width() + gap) / count;
    return {row.left() + place * pitch, row.top(), pitch - gap, row.height()};
}

void paintLoopBox(QPainter& painter, const QRectF& area, const QPen& pen, const std::vector<Spans>& wordings) {
    painter.setPen(pen);
    painter.setBrush(theme().tint(pen.color(), 0.08));
    painter.drawRoundedRect(area, theme().px(5), theme().px(5));
    painter.setPen(theme().ink);
    drawFirstFitting(painter, area.adjusted(2, 0, -2, 0), wordings, Qt::AlignHCenter);
}

}  // namespace

QString loopRoleOf(const Moment& moment, int axis) {
    const LoopPlan& loop = moment.walk->run()->loopAt(moment.position);
    const bool isFolded = moment.trace().isFolded(loop.axes()[axis].sources.back());
    return isFolded && !loop.isTiled() ? QObject::tr("folded") : qText(loop.roleOf(axis));
}

LoopDiagram::LoopDiagram(QWidget* parent) : QWidget(parent) {
    setAccessibleName(tr("Loop as run"));
}

void LoopDiagram::display(const Moment& moment) {
    moment_ = moment;
    const RunOrder& run = *moment.walk->run();
    const RunPlace place = run.placeOf(moment.position);
    const auto gauge = [](const QString& name, const Segment& part, const QString& remark = {}) {
        return Gauge{tr("%1 %2 of %3").arg(name, qGrouped(part.number), qGrouped(part.siblings)) + remark, part.number,
                     part.siblings};
    };
    gauges_ = {gauge(qText(run.pass().taskName()), place.task,
                     place.thread ? tr(", thread %1").arg(*place.thread) : QString()),
               gauge(tr("tile"), place.tile), gauge(tr("block"), place.block), gauge(tr("vector"), place.vector),
               gauge(tr("lane"), {0, 0, moment.position - place.vector.first, run.lanes()})};
    if (run.lanes() == 1) gauges_.resize(gauges_.size() - 2);
    // A dense run is partitioned into chunks only when it starts.
    if (!run.record() && !run.pass().plan) gauges_.erase(gauges_.begin());
    QStringList lines;
    for (const Gauge& each : gauges_) lines << each.text;
    setAccessibleDescription(lines.join(u'\n'));
    update();
}

void LoopDiagram::paintAxes(QPainter& painter, const QRectF& area) const {
    const Theme& look = theme();
    const RunOrder& run = *moment_.walk->run();
    const LoopPlan& loop = run.loopAt(moment_.position);
    const Shape shape = moment_.plannedShape();
    const auto leading = static_cast<int>(moment_.walk->axes().size() - shape.size());
    const double height = std::clamp<double>(area.height() / 3, look.px(18), look.px(38));
    const QRectF written(area.topLeft(), QSizeF(area.width(), height));
    const QRectF loops = written.translated(0, area.height() - height);
    const auto colourOf = [&](int axis) { return look.axis(moment_.walk->axes()[leading + axis].id); };

    for (int axis = 0; axis < std::ssize(shape); ++axis) {
        const std::string& given = moment_.walk->axes()[leading + axis].name;
        const Span brief{given.empty() ? QString::number(leading + axis) : qText(given), colourOf(axis), true};
        const Span name{given.empty() ? tr("axis %1").arg(leading + axis) : brief.text, brief.colour, true};
        const bool isDropped = shape[axis] == 1;
        const Span extent{isDropped ? tr(" dropped") : " · " + qGrouped(shape[axis]), look.muted};
        paintLoopBox(painter, slotIn(written, axis, std::ssize(shape)),
                     isDropped ? QPen(look.faint, 1, Qt::DashLine) : QPen(brief.colour),
                     {{name, extent}, {brief, extent}, {brief}});
    }
    if (loop.axes().empty()) paintLoopBox(painter, loops, QPen(look.faint), {{{tr("one cell: no loop")}}});
    const Coordinate counters = run.countersAt(moment_.position);
    for (int place = 0; place < std::ssize(loop.axes()); ++place) {
        const LoopAxis& axis = loop.axes()[place];
        const QRectF box = slotIn(loops, place, std::ssize(loop.axes()));
        const Span counter{qGrouped(counters[place]), {}, true};
        const Span extent{tr(" of %1").arg(qGrouped(axis.extent))};
        const Span role{loopRoleOf(moment_, place) + ": ", look.muted};
        const Span merged{axis.sources.size() > 1 ? tr("merged ") : QString(), look.muted};
        paintLoopBox(painter, box, QPen(axis.sources.size() > 1 ? look.muted : colourOf(axis.sources[0])),
                     {{merged, role, counter, extent}, {role, counter, extent}, {counter, extent}, {counter}});
        for (int source = 0; source < std::ssize(axis.sources); ++source) {
            const QPointF from(slotIn(written, axis.sources[source], std::ssize(shape)).center().x(), written.bottom());
            const QPointF to(box.center().x() + (source - (std::ssize(axis.sources) - 1) / 2.0) * look.px(6),
                             box.top());
            const QPointF bend(0, (to.y() - from.y()) / 2);
            QPainterPath path(from);
            path.cubicTo(from + bend, to - bend, to);
            painter.strokePath(path, QPen(colourOf(axis.sources[source]), 1.6 * look.scale));
        }
    }
}

void LoopDiagram::paintGauge(QPainter& painter, const QRectF& area, double textWidth, const Gauge& gauge) {
    const Theme& look = theme();
    drawSpans(painter, {area.topLeft(), QSizeF(textWidth, area.height())}, {{gauge.text, look.ink}});
    const QRectF bar = area.adjusted(textWidth + look.px(6), area.height() / 6, 0, -area.height() / 6);
    const double each = bar.width() / gauge.siblings;
    painter.fillRect(bar, look.shade);
    painter.fillRect(QRectF(bar.topLeft(), QSizeF(each * gauge.number, bar.height())), look.tint(look.accent, 0.25));
    const double width = std::max<double>(each, look.px(3));
    painter.fillRect(
        QRectF(std::min(bar.left() + each * gauge.number, bar.right() - width), bar.top(), width, bar.height()),
        look.tint(look.accent, 0.75));
    for (Index border = 1; each >= look.px(5) && border < gauge.siblings; ++border)
        painter.fillRect(QRectF(bar.left() + each * border - 1, bar.top(), 2, bar.height()), look.paper);
}

void LoopDiagram::paintEvent(QPaintEvent* /*event*/) {
    if (!moment_.walk) return;
    const Theme& look = theme();
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(height() > look.px(200) ? look.text : look.caption);
    const double line = std::clamp<double>(height() / 10.0, look.px(13), look.px(28));
    const double top = height() - line * std::ssize(gauges_);
    paintAxes(painter, QRectF(1, 1, width() - 2, top - look.px(6)));
    double textWidth = width() * 0.42;
    for (const Gauge& gauge : gauges_) textWidth = std::max(textWidth, widthOf({{gauge.text}}, painter.font()));
    for (int gauge = 0; gauge < std::ssize(gauges_); ++gauge)
        paintGauge(painter, QRectF(0, top + gauge * line, width(), line), std::min(textWidth, width() * 0.75),
                   gauges_[gauge]);
}

}  // namespace stridescope
