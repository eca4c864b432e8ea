#include "widgets/cache/miss_chart.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "widgets/common/controls.h"
#include "widgets/common/spans.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

/// Between the plot and its labels, for the lines that lead to them.
constexpr int kLeaderRoom = 14;
constexpr int kColumnHeadingRoom = 15;

}  // namespace

/// A layer of the plot, so that exports have the labels too.
class MissChart::Labels : public QCPLayerable {
public:
    explicit Labels(MissChart* chart) : QCPLayerable(chart, "legend"), chart_(chart) {}

protected:
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(true); }
    void draw(QCPPainter* painter) override { chart_->paintLabels(*painter); }

private:
    MissChart* chart_;
};

MissChart::MissChart() : Plot(tr("Misses by step")), marker_(new QCPItemStraightLine(this)) {
    new Labels(this);
    setObjectName("missPlot");
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    axisRect()->setAutoMargins(QCP::msLeft | QCP::msBottom);
    axisRect()->setMinimumMargins({});
    for (QCPAxis* axis : {xAxis, yAxis}) {
        useWholeTicks(axis);
        axis->ticker()->setTickCount(3);
        axis->setPadding(1);
    }
    marker_->setLayer("overlay");
    followTheme(this, [this] {
        marker_->setPen(QPen(theme().muted, 1.2));
        setMinimumHeight(theme().px(84));
        display(curves_);
    });
}

void MissChart::display(std::vector<MissCurve> curves) {
    curves_ = std::move(curves);
    clearGraphs();
    Index steps = 1;
    Index misses = 1;
    QStringList described;
    // The current curve comes first, and is drawn last.
    for (const MissCurve& curve : curves_ | std::views::reverse) {
        QCPGraph* line = addGraph();
        line->setPen(curve.pen());
        for (const auto& [step, counts] : curve.points)
            line->addData(static_cast<double>(step), static_cast<double>(counts.misses));
        steps = std::max(steps, curve.points.back().steps);
        misses = std::max(misses, curve.misses());
        described.prepend(tr("%1: %2 misses, %3").arg(curve.label, curve.missesText(), curve.time));
    }
    setAccessibleDescription(described.join(u'\n'));
    xAxis->setRange(0, static_cast<double>(steps) * 1.002);
    yAxis->setRange(0, static_cast<double>(misses) * 1.08);
    measureColumns();
    replotSoon();
}

const QFont& MissChart::labelFont() const {
    const bool isRoomy = height() >= theme().px(30 + 19.0 * std::ssize(curves_)) && width() >= theme().px(520);
    return isRoomy ? theme().text : theme().caption;
}

void MissChart::measureColumns() {
    const Theme& look = theme();
    const auto widen = [&](int& column, const QString& text, const QFont& font, bool isBold) {
        column = std::max(column, qCeil(widthOf({{text, {}, isBold}}, font)) + look.px(10));
    };
    columns_ = {};
    widen(columns_.misses, tr("simulated"), look.caption, false);
    widen(columns_.time, tr("measured"), look.caption, false);
    for (const MissCurve& curve : curves_) {
        const bool isCurrent = curve.role == MissCurve::Role::Current;
        widen(columns_.name, curve.label, labelFont(), isCurrent);
        widen(columns_.misses, curve.missesText(), labelFont(), isCurrent);
        widen(columns_.time, curve.time, labelFont(), isCurrent);
        if (curve.pin) columns_.cross = look.px(20);
    }
    const int others = look.px(kLeaderRoom) + columns_.misses + columns_.time + columns_.cross + 1;
    columns_.name = std::min(columns_.name, std::max(width() * 3 / 5 - others, look.px(40)));
    axisRect()->setMargins({0, look.px(kColumnHeadingRoom - 5), others + columns_.name, 0});
}

std::vector<MissChart::Label> MissChart::labels() const {
    const double pitch = QFontMetricsF(labelFont()).height();
    const double top = theme().px(kColumnHeadingRoom);
    const double bottom = viewport().height();
    std::vector<Label> placed;
    placed.reserve(curves_.size());
    for (const MissCurve& curve : curves_) {
        placed.push_back({&curve,
                          {xAxis->coordToPixel(static_cast<double>(curve.points.back().steps)),
                           yAxis->coordToPixel(static_cast<double>(curve.misses()))}});
    }
    std::ranges::stable_sort(placed, std::greater(), [](const Label& label) { return label.curve->misses(); });
    while (placed.size() > 2 && static_cast<double>(placed.size()) * pitch > bottom - top) {
        // The one that is nearest to the label above it goes.
        const auto worth = [](const Label& label) {
            const bool isWanted = label.curve->role == MissCurve::Role::Current || label.curve->pin;
            return std::pair(isWanted, label.end.y() - (&label)[-1].end.y());
        };
        placed.erase(std::ranges::min_element(placed.begin() + 1, placed.end() - 1, {}, worth));
    }
    const double left = axisRect()->right() + theme().px(kLeaderRoom);
    double edge = top;
    for (Label& label : placed) {
        label.row = {left, std::max(label.end.y() - pitch / 2, edge), viewport().width() - left, pitch};
        edge = label.row.bottom();
    }
    edge = bottom;
    for (Label& label : placed | std::views::reverse) {
        label.row.moveBottom(std::min(label.row.bottom(), edge));
        edge = label.row.top();
    }
    return placed;
}

void MissChart::paintLabels(QPainter& painter) const {
    const Theme& look = theme();
    const auto paintFigures = [&](const QRectF& row, const Span& misses, const Span& time) {
        const QRectF cell(row.left() + columns_.name, row.top(), columns_.misses, row.height());
        drawSpans(painter, cell, {misses}, Qt::AlignRight);
        drawSpans(painter, {cell.topRight(), QSizeF(columns_.time, row.height())}, {time}, Qt::AlignRight);
    };
    const std::vector<Label> placed = labels();
    if (placed.empty()) return;
    painter.setFont(look.caption);
    painter.setPen(look.muted);
    paintFigures(
        {placed.front().row.left(), placed.front().row.top() - look.px(kColumnHeadingRoom), 0, 1.0 * look.px(14)},
        {tr("simulated")}, {tr("measured")});
    painter.setFont(labelFont());
    for (const auto& [curve, end, row] : placed) {
        const bool isCurrent = curve->role == MissCurve::Role::Current;
        const QColor colour = curve->pen().color();
        painter.setPen(QPen(colour, 1, Qt::DotLine));
        const QPointF knee(axisRect()->right() + 1, end.y());
        painter.drawPolyline(QPolygonF({end, knee, {row.left() - look.px(3), row.center().y()}}));
        painter.setPen(look.ink);
        drawSpans(painter, {row.topLeft(), QSizeF(columns_.name - look.px(8), row.height())},
                  {{curve->label, colour, isCurrent}});
        paintFigures(row, {curve->missesText(), {}, isCurrent}, {curve->time, {}, isCurrent});
        if (curve->pin) drawSpans(painter, row.adjusted(0, 0, -look.px(2), 0), {{"✕", look.muted}}, Qt::AlignRight);
    }
}

QRect MissChart::labelRect(int curve) const {
    const std::vector<Label> placed = labels();
    const auto label = std::ranges::find(placed, &curves_[curve], &Label::curve);
    return label == placed.end() ? QRect() : label->row.toRect();
}

std::pair<const MissCurve*, bool> MissChart::labelAt(const QPointF& point) const {
    for (const auto& [curve, end, row] : labels()) {
        if (row.contains(point)) return {curve, curve->pin && point.x() >= row.right() - columns_.cross};
    }
    return {};
}

void MissChart::mousePressEvent(QMouseEvent* event) {
    const auto [curve, isOnCross] = labelAt(event->position());
    if (curve == nullptr || event->button() != Qt::LeftButton) return mouseMoveEvent(event);
    // A copy, since the receivers replace the curves.
    const MissCurve chosen = *curve;
    if (isOnCross) {
        Q_EMIT unpinRequested(*chosen.pin);
    } else if (!chosen.block.isEmpty() && chosen.role != MissCurve::Role::Current) {
        Q_EMIT blockChosen(chosen.block);
    }
}

void MissChart::mouseMoveEvent(QMouseEvent* event) {
    const auto [curve, isOnCross] = labelAt(event->position());
    const bool isVariant = curve != nullptr && !curve->block.isEmpty() && curve->role != MissCurve::Role::Current;
    setCursor(isOnCross || isVariant ? Qt::PointingHandCursor : Qt::ArrowCursor);
    setToolTip(isOnCross          ? tr("Removes this curve")
               : isVariant        ? tr("Rewrites the block like this")
               : curve != nullptr ? plainToolTip(curve->label)
                                  : QString());
    const bool isOnLabels = event->position().x() > axisRect()->right() + theme().px(kLeaderRoom);
    if (isOnLabels || !event->buttons().testFlag(Qt::LeftButton)) return;
    Q_EMIT positionChosen(std::llround(std::clamp(xAxis->pixelToCoord(event->position().x()), 1.0, 9e18)) - 1);
}

void MissChart::resizeEvent(QResizeEvent* event) {
    measureColumns();
    Plot::resizeEvent(event);
}

void MissChart::markPosition(Index position) {
    const auto steps = static_cast<double>(position + 1);
    marker_->point1->setCoords(steps, 0);
    marker_->point2->setCoords(steps, 1);
    marker_->layer()->replot();
}

}  // namespace stridescope
