#include "widgets/bands/buffer_strip.h"

#include <QMouseEvent>
#include <QPainter>

#include "widgets/bands/plan_painting.h"
#include "widgets/common/fitting_text.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/spans.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

/// "band 1, local 240,005 ⇄ r[1, 300, 5] ⇄ flat 720,005"
Spans indexChainOf(const BandScene& scene, Index position) {
    const BandRun& run = scene.run();
    const BandCell cell = run.plan().cellAtStep(position);
    const Coordinate coordinate = run.coordinateAt(position);
    const Span arrow{" ⇄ ", theme().muted};
    const QString place =
        QObject::tr("%1, %2 %3")
            .arg(scene.taskName(cell.leaf), scene.isPartitioned() ? qText(run.unitName()) : QObject::tr("local"),
                 qGrouped(cell.local));
    constexpr int kLongestLabel = 12;
    const Participant& walked = run.walked();
    const QString label = qText(walked.label);
    const Spans flat{arrow, {QObject::tr("flat %1").arg(qGrouped(flatIndexOf(coordinate, run.trace().shape())))}};
    // Several steps go into one cell of a fold, so that leads only one way.
    const bool isFold = run.unitName() == "step" && !run.trace().written()->isAccumulator;
    const Spans name = indexSpans(label.size() > kLongestLabel ? QString() : label, walked.cellAt(coordinate),
                                  run.trace().ownAxesOf(walked));
    return isFold ? Spans{{place}} + flat + Spans{{" → ", theme().muted}} + name : Spans{{place}, arrow} + name + flat;
}

}  // namespace

BufferStrip::BufferStrip(Selection& selection) : CellWidget(selection, tr("Buffers")) {
    setObjectName("buffers");
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
}

void BufferStrip::setScene(BandScenePtr scene) {
    scene_ = std::move(scene);
    update();
}

void BufferStrip::followStep() {
    setAccessibleDescription(textOf(indexChainOf(*scene_, scene_->inFocus())));
    update();
}

QSize BufferStrip::sizeHint() const {
    return {theme().px(360), theme().px(74)};
}

int BufferStrip::leavesInSight() const {
    const bool isWide = scene_->plan().geometry().channels > 1 || scene_->plan().leafCount() > 100;
    const int fitting = std::max(width() / theme().px(isWide ? 84 : 40), 1);
    return std::min(scene_->plan().leafCount(), fitting);
}

int BufferStrip::firstInSight() const {
    return std::min(scene_->leaf() / leavesInSight() * leavesInSight(), scene_->plan().leafCount() - leavesInSight());
}

// Each visible band has a minimum width, and the rest is divided in proportion to rows.
std::vector<QRectF> BufferStrip::leafRects() const {
    const std::span leaves = std::span(scene_->plan().leaves()).subspan(firstInSight(), leavesInSight());
    const double gap = scene_->isPartitioned() ? 0 : theme().px(8);
    const double least = theme().px(22);
    const double spare = width() - 2 + gap - static_cast<double>(leaves.size()) * (least + gap);
    const Index rows = leaves.back().first + leaves.back().rows - leaves.front().first;
    std::vector<QRectF> rects;
    for (const Band& leaf : leaves) {
        rects.emplace_back(rects.empty() ? 1 : rects.back().right() + gap, theme().px(26),
                           least + spare * leaf.rows / rows, theme().px(28));
    }
    return rects;
}

bool BufferStrip::showsCells(int leaf, const QRectF& area) const {
    const QString longest = QString::number(scene_->run().trace().total() - 1);
    return area.width() / scene_->plan().elementsOf(leaf) >=
           QFontMetricsF(theme().monoCaption).horizontalAdvance(longest) + 6;
}

QPointF BufferStrip::pointOf(Index position) const {
    const auto [leaf, local] = scene_->plan().cellAtStep(position);
    const QRectF area = leafRects()[leaf - firstInSight()];
    return {area.left() + (local + 0.5) / scene_->plan().elementsOf(leaf) * area.width(), area.center().y()};
}

std::optional<Index> BufferStrip::positionAt(const QPointF& point) const {
    if (!scene_) return std::nullopt;
    int leaf = firstInSight();
    for (const QRectF& area : leafRects()) {
        const Index count = scene_->plan().elementsOf(leaf);
        if (area.contains(point)) {
            const double share = std::min((point.x() - area.left()) / area.width(), 0.999999);
            return scene_->plan().firstStepOf(leaf) + static_cast<Index>(share * count);
        }
        ++leaf;
    }
    return std::nullopt;
}

void BufferStrip::paintEvent(QPaintEvent* /*event*/) {
    if (!scene_) return;
    const Theme& look = theme();
    QPainter painter(this);
    const Spans chain = indexChainOf(*scene_, scene_->inFocus());
    const QFont chainFont = widthOf(chain, look.mono) < width() * 0.75 ? look.mono : look.monoCaption;
    const double chainWidth = std::min(widthOf(chain, chainFont) + 4, width() * 0.85);
    const QString title = scene_->run().unitName() == "step"                ? tr("Steps of %1, in run order")
                          : scene_->isPartitioned()                         ? tr("Cells of %1, in run order")
                          : scene_->run().kind() == BandRun::Kind::Proposed ? tr("Buffers that %1 would get")
                                                                            : tr("Buffers of %1");
    painter.setFont(look.title);
    painter.setPen(look.muted);
    drawSpans(painter, QRectF(0, 0, width() - chainWidth - look.px(8), look.px(20)),
              {{title.arg(qText(scene_->run().operation().label)), {}, true}});
    painter.setFont(chainFont);
    painter.setPen(look.ink);
    drawSpans(painter, QRectF(width() - chainWidth, 0, chainWidth, look.px(20)), chain, Qt::AlignRight);

    int leaf = firstInSight();
    for (const QRectF& area : leafRects()) paintLeaf(painter, leaf++, area);
    paintMarks(painter);
}

void BufferStrip::paintLeaf(QPainter& painter, int leaf, const QRectF& area) const {
    const Theme& look = theme();
    const BandPlan& plan = scene_->plan();
    const Index count = plan.elementsOf(leaf);
    const Index channels = plan.geometry().channels;
    const double done = static_cast<double>(scene_->progress().doneOf(leaf)) / static_cast<double>(count);
    painter.fillRect(area, look.tint(look.band(leaf), kWaitingTint));
    painter.fillRect(QRectF(area.topLeft(), QSizeF(area.width() * done, area.height())),
                     look.tint(look.band(leaf), kDoneTint));
    const auto forEachPart = [&](Index parts, double narrowest, const auto& paint) {
        const double partWidth = area.width() / parts;
        for (Index part = 0; partWidth >= narrowest && part < parts; ++part)
            paint(part, QRectF(area.left() + part * partWidth, area.top(), partWidth, area.height()));
    };
    const bool hasCells = showsCells(leaf, area);
    painter.setFont(hasCells ? look.monoCaption : look.caption);
    forEachPart(hasCells ? count : 0, 0, [&](Index local, const QRectF& cell) {
        if (local > 0) painter.fillRect(QRectF(cell.left(), cell.top(), 1, cell.height()), look.paper);
        const Coordinate coordinate = scene_->run().coordinateAt(plan.firstStepOf(leaf) + local);
        painter.setPen(look.ink);
        paintFirstFitting(painter, cell, {QString::number(flatIndexOf(coordinate, scene_->run().trace().shape()))});
    });
    forEachPart(channels, 5, [&](Index channel, const QRectF& part) {
        if (channel > 0)
            painter.fillRect(QRectF(part.left() - 1, part.top(), hasCells ? 3 : 2, part.height()), look.paper);
        painter.setPen(look.ink);
        if (hasCells) return;
        paintFirstFitting(painter, part,
                          channels > 1 ? QStringList{tr("channel %1").arg(channel), tr("c%1").arg(channel)}
                                       : QStringList{qCount(count, scene_->run().unitName())});
    });
    painter.setFont(look.caption);
    painter.setPen(look.muted);
    const QString name = scene_->taskName(leaf);
    const QString bytes = qText(bytesText(saturatedProduct(count, sizeOf(scene_->run().walked().tensor.dtype))));
    const QString sized = scene_->run().unitName() == "step" ? name : name + " · " + bytes;
    paintFirstFitting(painter, QRectF(area.left(), area.bottom() + look.px(4), area.width(), look.px(15)),
                      {hasCells ? tr("%1 · flat indices").arg(sized) : sized, sized, name, qGrouped(leaf)});
}

void BufferStrip::paintMarks(QPainter& painter) const {
    const Theme& look = theme();
    const auto mark = [&](std::optional<Index> position, const QPen& pen) {
        const int leaf = position ? scene_->plan().cellAtStep(*position).leaf : -1;
        if (leaf < firstInSight() || leaf >= firstInSight() + leavesInSight()) return;
        const QRectF area = leafRects()[leaf - firstInSight()];
        const double cellWidth = area.width() / scene_->plan().elementsOf(leaf);
        const double x = pointOf(*position).x();
        painter.setPen(pen);
        if (showsCells(leaf, area))
            return painter.drawRect(QRectF(x - cellWidth / 2, area.top(), cellWidth, area.height()));
        painter.drawLine(QLineF(x, area.top() - look.px(3), x, area.bottom() + look.px(3)));
    };
    for (const Index position : scene_->positionsNow()) mark(position, QPen(look.ink, look.scale));
    mark(scene_->position(), QPen(look.ink, 2.5 * look.scale, Qt::SolidLine, Qt::FlatCap, Qt::MiterJoin));
    mark(scene_->picked(), QPen(look.accent, 1.5 * look.scale));
    mark(scene_->hovered(), QPen(look.accent, 1.5 * look.scale, Qt::DashLine));
}

void BufferStrip::mousePressEvent(QMouseEvent* event) {
    if (const std::optional<Index> position = positionAt(event->position())) scene_->pick(*position);
}

void BufferStrip::mouseMoveEvent(QMouseEvent* event) {
    if (scene_) scene_->hover(positionAt(event->position()));
}

}  // namespace stridescope
