#include "widgets/bands/plan_painting.h"

#include <QPainterPath>

#include <cmath>

#include "widgets/common/fitting_text.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

Index clampedIndex(double value, Index last) {
    return value >= static_cast<double>(last) ? last : static_cast<Index>(std::max(value, 0.0));
}

ShownBranch shownAs(const BandPlan& plan, const Band& band) {
    const int first = plan.leafOfRow(band.first);
    return {band, first, plan.leafOfRow(band.first + band.rows - 1) - first + 1};
}

bool isOutOfSight(const Band& band, const RowScale& scale) {
    return scale.rectOf(band).height() <= 0;
}

/// Whether the picture goes no deeper than this branch.
bool endsHere(const BandPlan& plan, const BandPlan::Branch& branch, const RowScale& scale) {
    if (branch.isLeaf()) return true;
    const double height = scale.yOf(branch.band.first + branch.band.rows) - scale.yOf(branch.band.first);
    return height < theme().px(34) && height / shownAs(plan, branch.band).leafCount < theme().px(6);
}

template <typename Visit>
void forEachShown(const BandPlan& plan, const RowScale& scale, int position, int depth, const Visit& visit) {
    const BandPlan::Branch& branch = plan.tree()[position];
    if (isOutOfSight(branch.band, scale)) return;
    const bool isEnd = endsHere(plan, branch, scale);
    visit(branch, depth, isEnd);
    if (isEnd) return;
    for (const int half : {branch.left, branch.right}) forEachShown(plan, scale, half, depth + 1, visit);
}

void paintGroup(QPainter& painter, const QRectF& area, const ShownBranch& group, const LeafLook& leafLook) {
    const int current = leafLook.currentLeaf.value_or(-1) - group.firstLeaf;
    const bool isCurrent = current >= 0 && current < group.leafCount;
    const Theme& look = theme();
    painter.fillRect(area, look.tint(look.muted, isCurrent ? 0.3 : 0.12));
    int leaf = group.firstLeaf;
    for (int y = 0; y + 1 < area.height(); y += 2) {
        const QRectF stripe(area.left(), area.top() + y, look.px(8), 2);
        painter.fillRect(stripe, look.tint(look.band(leaf++), 0.6));
    }
    painter.setPen(look.ink);
    const QString count = qCount(group.leafCount, leafLook.taskName);
    paintFirstFitting(painter, area.adjusted(look.px(8), 0, 0, 0), {count, qGrouped(group.leafCount)});
}

void paintLeaf(QPainter& painter, const RowScale& scale, const ShownBranch& leaf, const LeafLook& leafLook) {
    const Theme& look = theme();
    const QRectF area = scale.rectOf(leaf.band);
    const QColor colour = look.band(leaf.firstLeaf);
    const bool isCurrent = leafLook.currentLeaf == leaf.firstLeaf;
    QRectF filled = area;
    if (leafLook.filledTo) filled.setBottom(std::clamp(scale.yOf(*leafLook.filledTo + 1), area.top(), area.bottom()));
    painter.fillRect(area, look.paper);
    painter.fillRect(filled, look.tint(colour, leafLook.filledTo ? kDoneTint : kWaitingTint));
    if (const Progress* progress = leafLook.progress) {
        // A band goes channel by channel, so the rows above the running one are a channel ahead.
        const Geometry& geometry = progress->plan.geometry();
        const Index rows = progress->doneOf(leaf.firstLeaf) / geometry.width;
        const auto paintDone = [&](const Band& band, Index channels) {
            const double share = static_cast<double>(channels) / static_cast<double>(geometry.channels);
            painter.fillRect(scale.rectOf(band), look.tint(colour, std::lerp(kWaitingTint, kDoneTint, share)));
        };
        paintDone(leaf.band, rows / leaf.band.rows);
        paintDone({leaf.band.first, rows % leaf.band.rows}, rows / leaf.band.rows + 1);
    }
    const double weight = isCurrent ? 2 : 1;
    painter.setPen(QPen(colour, weight, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(area.adjusted(weight / 2, weight / 2, -weight / 2, -weight / 2));
    painter.setPen(look.ink);
    const QString range = rowRangeText(leaf.band);
    const QString name = qText(leafLook.taskName) + u' ' + qGrouped(leaf.firstLeaf);
    const auto withUnit = [&](const Band& band) {
        return qText(leafLook.rowName) + (band.rows == 1 ? " " : "s ") + rowRangeText(band);
    };
    // Every label is judged by the longest possible one, so that all bands of a plan are labelled alike.
    const auto hasRoomFor = [&](const QString& prefix) {
        const Band longest = scale.rows > 1 ? Band{scale.rows - 2, 2} : leaf.band;
        return area.width() > painter.fontMetrics().horizontalAdvance(prefix + withUnit(longest)) + look.px(14);
    };
    // A bare range would be read as rows.
    const QString label = hasRoomFor(name + " · ")    ? name + " · " + withUnit(leaf.band)
                          : hasRoomFor({})            ? withUnit(leaf.band)
                          : leafLook.rowName == "row" ? range
                                                      : name;
    paintFirstFitting(painter, area, {label, name});
}

void paintImageBorders(QPainter& painter, const Geometry& geometry, const RowScale& scale) {
    if (scale.yOf(geometry.height) - scale.yOf(0) < theme().px(12)) return;
    painter.setPen(QPen(theme().ink, 1.5));
    const Index last = scale.rowAt(scale.area.bottom());
    for (Index image = scale.rowAt(scale.area.top()) / geometry.height + 1; image * geometry.height <= last; ++image) {
        const double y = scale.yOf(image * geometry.height);
        painter.drawLine(QLineF(scale.area.left() - theme().px(4), y, scale.area.right() + theme().px(4), y));
    }
}

/// A fork as the tree draws it.
struct ForkMark {
    QRectF area;
    QString label;
};

ForkMark forkMarkOf(const Band& band, const RowScale& scale, double left, double levelWidth) {
    const QRectF rows = scale.rectOf(band);
    const QString label = rowRangeText(band);
    const double width = QFontMetricsF(theme().monoCaption).horizontalAdvance(label) + theme().px(14);
    const bool fits = width < levelWidth - theme().px(16) && rows.height() >= theme().px(34);
    const QSizeF size = fits ? QSizeF(width, theme().px(21)) : QSizeF(theme().px(7), theme().px(7));
    return {QRectF(QPointF(left, rows.center().y() - size.height() / 2), size), fits ? label : QString()};
}

QRectF rectOfTile(const LoopPlan& loop, const QRectF& area, const Tile& tile) {
    const Index rowCount = loop.count() / loop.depth() / loop.columnCount();
    const double rowHeight = area.height() / static_cast<double>(rowCount);
    const double columnWidth = area.width() / static_cast<double>(loop.columnCount());
    return {area.left() + tile.firstColumn * columnWidth,
            area.top() + (tile.outer * loop.rowCount() + tile.firstRow) * rowHeight, tile.columns * columnWidth,
            tile.rows * rowHeight};
}

/// Adds the tiles that run before this one: the panels above, the columns to its left, and the tiles above it.
void addTilesBefore(QPainterPath& path, const LoopPlan& loop, const QRectF& area, Index number) {
    const Tile tile = loop.tileAt(number);
    const QRectF own = rectOfTile(loop, area, tile);
    const QRectF panel = rectOfTile(loop, area, loop.panelWith(tile.outer, tile.firstRow));
    path.addRect(QRectF(area.topLeft(), panel.topRight()));
    path.addRect(QRectF(panel.topLeft(), QPointF(own.left(), panel.bottom())));
    path.addRect(QRectF(QPointF(own.left(), panel.top()), own.topRight()));
}

/// The outline of the tiles [first, end). What lies before both is covered twice, and so is not filled.
QPainterPath shapeOfTiles(const LoopPlan& loop, const QRectF& area, Index first, Index end) {
    QPainterPath path;
    addTilesBefore(path, loop, area, first);
    addTilesBefore(path, loop, area, end);
    return path;
}

}  // namespace

RowWindow RowWindow::around(double anchor, double place, double span) {
    constexpr double kSmallestSpan = 1e-9;
    span = std::clamp(span, kSmallestSpan, 1.0);
    const double from = std::clamp(anchor - place * span, 0.0, 1 - span);
    return {from, from + span};
}

double RowScale::yOf(Index row) const {
    return area.top() + (static_cast<double>(row) / rows - window.from) / window.span() * area.height();
}

Index RowScale::rowAt(double y) const {
    return clampedIndex((window.from + (y - area.top()) / area.height() * window.span()) * rows, rows - 1);
}

Index RowScale::borderAt(double y) const {
    return clampedIndex((window.from + (y - area.top()) / area.height() * window.span()) * rows + 0.5, rows);
}

QRectF RowScale::rectOf(const Band& band) const {
    const auto edge = [this](Index row) { return std::clamp(yOf(row), area.top(), area.bottom()); };
    return {QPointF(area.left(), edge(band.first)), QPointF(area.right(), edge(band.first + band.rows))};
}

QRectF RowScale::rectOfRow(Index row) const {
    const QRectF exact = rectOf({row, 1});
    return exact.height() >= 2 ? exact : QRectF(exact.left(), exact.center().y() - 1, exact.width(), 2);
}

std::vector<ShownBranch> shownBranches(const BandPlan& plan, const RowScale& scale) {
    std::vector<ShownBranch> shown;
    forEachShown(plan, scale, 0, 0, [&](const BandPlan::Branch& branch, int, bool isEnd) {
        if (isEnd) shown.push_back(shownAs(plan, branch.band));
    });
    return shown;
}

QString rowRangeText(const Band& band) {
    return qGrouped(band.first) + (band.rows == 1 ? QString() : "…" + qGrouped(band.first + band.rows - 1));
}

void paintLeaves(QPainter& painter, const BandPlan& plan, const RowScale& scale, const LeafLook& look) {
    const std::vector<ShownBranch> shown = shownBranches(plan, scale);
    for (int sheet = look.sheets; sheet > 0; --sheet) {
        const double shift = sheet * theme().px(5);
        for (const ShownBranch& branch : shown) {
            const QColor colour = branch.leafCount == 1 ? theme().band(branch.firstLeaf) : theme().faint;
            painter.setPen(colour);
            painter.setBrush(theme().tint(colour));
            painter.drawRect(scale.rectOf(branch.band).translated(shift, -shift / 2).adjusted(0.5, 0.5, -0.5, -0.5));
        }
    }
    painter.setFont(theme().monoCaption);
    for (const ShownBranch& branch : shown) {
        if (branch.leafCount == 1) {
            paintLeaf(painter, scale, branch, look);
        } else {
            paintGroup(painter, scale.rectOf(branch.band).adjusted(0, 0, 0, -1), branch, look);
        }
    }
    paintImageBorders(painter, plan.geometry(), scale);
}

void paintDense(QPainter& painter, const QRectF& area, const QStringList& labels) {
    painter.fillRect(area, theme().tint(theme().muted, 0.18));
    painter.setFont(theme().monoCaption);
    painter.setPen(theme().ink);
    paintFirstFitting(painter, area, labels);
}

void paintTree(QPainter& painter, const BandPlan& plan, const RowScale& scale, int currentLeaf, bool acrossImages) {
    const Theme& look = theme();
    int levels = 1;
    forEachShown(plan, scale, 0, 0,
                 [&](const BandPlan::Branch&, int depth, bool) { levels = std::max(levels, depth); });
    const double levelWidth = scale.area.width() / levels;
    const auto leftOf = [&](int depth) { return scale.area.left() + depth * levelWidth; };
    const auto isOnPath = [row = plan.leaves()[currentLeaf].first](const Band& band) {
        return row >= band.first && row < band.first + band.rows;
    };
    painter.setFont(look.monoCaption);
    forEachShown(plan, scale, 0, 0, [&](const BandPlan::Branch& fork, int depth, bool isEnd) {
        if (isEnd && depth > 0) return;
        const ForkMark mark = forkMarkOf(fork.band, scale, leftOf(depth), levelWidth);
        const bool isSequential = plan.spansImages(fork.band) && !acrossImages;
        const QPointF from(mark.area.right(), mark.area.center().y());
        for (const int position : isEnd ? std::vector{0} : std::vector{fork.left, fork.right}) {
            const BandPlan::Branch& half = plan.tree()[position];
            if (isOutOfSight(half.band, scale)) continue;
            const QPointF to(endsHere(plan, half, scale) ? scale.area.right() : leftOf(depth + 1),
                             scale.rectOf(half.band).center().y());
            const double middle = (from.x() + std::min(to.x(), leftOf(depth + 1))) / 2;
            QPainterPath edge(from);
            edge.cubicTo({middle, from.y()}, {middle, to.y()}, {std::min(to.x(), leftOf(depth + 1)), to.y()});
            edge.lineTo(to);
            const bool isLit = isOnPath(half.band);
            painter.strokePath(edge, QPen(isLit ? look.accent : look.muted, (isLit ? 2 : 1.1) * look.scale,
                                          isSequential ? Qt::DotLine : Qt::SolidLine));
        }
        painter.setPen(isOnPath(fork.band) ? look.accent : look.muted);
        painter.setBrush(look.paper);
        painter.drawRoundedRect(mark.area, mark.area.height() / 2, mark.area.height() / 2);
        painter.setPen(look.ink);
        painter.drawText(mark.area, Qt::AlignCenter, mark.label);
    });
}

void paintTiles(QPainter& painter, const RunRecord& record, const QRectF& area, const Progress& progress,
                Index position) {
    const Theme& look = theme();
    const LoopPlan& loop = record.loop;
    const auto rectOf = [&](Index tile) { return rectOfTile(loop, area, loop.tileAt(tile)); };
    // All edges are upright, and smoothing them would cost more than the rest of a step.
    painter.setRenderHint(QPainter::Antialiasing, false);
    for (Index chunk = 0; chunk < record.partition.chunks; ++chunk) {
        const auto task = static_cast<int>(chunk);
        const Index first = record.partition.firstTileOf(chunk);
        const Index end = record.partition.firstTileOf(chunk + 1);
        const Index done = progress.doneOf(task);
        const Index reached =
            done == progress.plan.elementsOf(task) ? end : loop.tileOf(progress.plan.firstStepOf(task) + done);
        if (reached > first)
            painter.fillPath(shapeOfTiles(loop, area, first, reached), look.tint(look.band(chunk), kDoneTint));
        if (reached < end)
            painter.fillPath(shapeOfTiles(loop, area, reached, end), look.tint(look.band(chunk), kWaitingTint));
    }
    painter.setFont(look.monoCaption);
    painter.setBrush(Qt::NoBrush);
    const QRectF corner = rectOf(0);
    for (Index tile = 0, chunk = 0; corner.width() >= 4 && corner.height() >= 4 && tile < loop.tileCount(); ++tile) {
        if (tile == record.partition.firstTileOf(chunk + 1)) ++chunk;
        painter.setPen(look.paper);
        painter.drawRect(rectOf(tile));
        painter.setPen(look.ink);
        paintFirstFitting(painter, rectOf(tile), {QObject::tr("chunk %1").arg(chunk), QString::number(chunk)});
    }
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(look.ink, 1.5));
    for (const Index running : progress.running()) painter.drawRect(rectOf(loop.tileOf(running)));
    painter.setPen(QPen(look.accent, 2));
    painter.drawRect(rectOf(loop.tileOf(position)));
}

Index positionOfTileAt(const LoopPlan& loop, const QRectF& area, const QPointF& point) {
    const Index rows = loop.count() / loop.depth() / loop.columnCount();
    const Index row = clampedIndex((point.y() - area.top()) / area.height() * rows, rows - 1);
    const Index column =
        clampedIndex((point.x() - area.left()) / area.width() * loop.columnCount(), loop.columnCount() - 1);
    return loop.cellsBefore(loop.tileWith(row * loop.columnCount() + column));
}

void paintArrow(QPainter& painter, const QPointF& from, const QPointF& to, const QColor& colour) {
    const double head = theme().px(5);
    painter.setPen(QPen(colour, 1.4 * theme().scale));
    painter.drawLine(from, to);
    for (const double side : {-head, head}) painter.drawLine(to, to + QPointF(-1.4 * head, side));
}

}  // namespace stridescope
