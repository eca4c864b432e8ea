#include "widgets/steps/address_plot.h"

#include "widgets/common/cell_painting.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr Index kShortPlotPage = 128;
constexpr Index kLongestPlotPage = 2048;
constexpr Index kLargestPlainStep = 1'000'000;

/// All of a short walk, else enough to show a few carries.
Index plotSpanOf(const Walk& walk) {
    if (walk.length() <= kShortPlotPage) return walk.length();
    const Index run = std::min(walk.segmentAt(Landmark::Run, 0).count, kLongestPlotPage);
    const Index runs = std::max<Index>(std::min<Index>(4, kLongestPlotPage / run), kShortPlotPage / 2 / run);
    return std::min(runs > 1 ? run * runs : kShortPlotPage, walk.length());
}

}  // namespace

AddressPlot::AddressPlot(Selection& selection, QWidget* parent)
    : Plot(tr("Address by step"), parent), selection_(selection) {
    for (QCPAxis* axis : {xAxis, yAxis}) {
        useWholeTicks(axis);
        axis->ticker()->setTickCount(3);
        axis->setPadding(0);
    }
    axisRect()->setMinimumMargins({0, 6, 14, 0});
    current_->setLineStyle(QCPGraph::lsNone);
    lit_->setLineStyle(QCPGraph::lsNone);
    setToolTip(tr("Click to go to a step. The wheel shows more or fewer steps."));
    connect(&selection, &Selection::hoverChanged, this, &AddressPlot::showLitCells);
    connect(&selection, &Selection::pickChanged, this, &AddressPlot::showLitCells);
}

void AddressPlot::display(const Moment& moment) {
    const bool isOther = moment.walk != moment_.walk || moment.followed != moment_.followed;
    if (moment.walk && moment.walk != moment_.walk) span_ = plotSpanOf(*moment.walk);
    moment_ = moment;
    if (!moment.walk) return page_.clear();
    if (isOther || moment.position < first_ || moment.position - first_ >= std::ssize(page_)) loadPage();
    showProgress();
}

void AddressPlot::loadPage() {
    const Walk& walk = *moment_.walk;
    first_ = std::min(moment_.position / span_ * span_, walk.length() - span_);
    origin_ = first_ > kLargestPlainStep ? first_ : 0;
    page_.clear();
    QVector<QCPGraphData> points;
    for (Index step = 0; step < span_; ++step) {
        const Coordinate coordinate = walk.coordinateAt(first_ + step);
        const Participant& part = walk.trace().participantAt(moment_.followed, walk.stepAt(first_ + step));
        page_.push_back({walk.trace().placeOf(moment_.followed, coordinate).address, part.port.addressOf(coordinate),
                         &part.tensor});
        points.push_back({static_cast<double>(first_ - origin_ + step), static_cast<double>(page_.back().address)});
    }
    ahead_->data()->set(points, true);

    const auto [lowest, highest] = std::ranges::minmax(page_, {}, &Visit::address);
    const auto frame = [](QCPAxis* axis, double lower, double upper) {
        const double margin = std::max({(upper - lower) * 0.04, 0.5, std::abs(upper) * 1e-12});
        axis->setRange(lower - margin, upper + margin);
    };
    frame(xAxis, points.front().key, points.back().key);
    frame(yAxis, static_cast<double>(lowest.address), static_cast<double>(highest.address));
    xAxis->setLabel(origin_ > 0 ? tr("steps after %1").arg(qGrouped(origin_)) : QString());
}

void AddressPlot::showProgress() {
    const Theme& look = theme();
    const QColor colour = moment_.colourOf(moment_.followed);
    const auto here = ahead_->data()->constBegin() + (moment_.position - first_);
    behind_->data()->set(QVector<QCPGraphData>(ahead_->data()->constBegin(), here + 1), true);
    current_->data()->set(QVector<QCPGraphData>{*here}, true);
    ahead_->setPen(QPen(look.tint(look.faint, 0.6), 1));
    // Wide lines are slow to draw, and would fill a crowded plot.
    behind_->setPen(QPen(colour, span_ <= kShortPlotPage / 2 ? look.px(2) : 1));
    const QColor mark = moment_.markOf(moment_.followed);
    current_->setScatterStyle({QCPScatterStyle::ssCircle, mark, mark, 1.0 * look.px(9)});
    lit_->setScatterStyle({QCPScatterStyle::ssCircle, QPen(look.accent, look.px(2)), Qt::NoBrush, 1.0 * look.px(12)});
    showLitCells();
    replotSoon();
}

void AddressPlot::showLitCells() {
    if (!moment_.walk) return;
    QVector<QCPGraphData> points;
    for (int step = 0; step < std::ssize(page_); ++step) {
        if (LitCells(selection_, *page_[step].tensor).has(page_[step].storageAddress))
            points.push_back(*ahead_->data()->at(step));
    }
    if (points.isEmpty() && lit_->data()->isEmpty()) return;
    lit_->data()->set(points, true);
    if (isVisible()) replotSoon();
}

QPoint AddressPlot::pointOf(Index position) const {
    return ahead_->dataPixelPosition(static_cast<int>(position - first_)).toPoint();
}

std::optional<Index> AddressPlot::positionAt(const QPointF& point) const {
    if (page_.empty() || !axisRect()->rect().contains(point.toPoint())) return std::nullopt;
    const Index step = std::llround(xAxis->pixelToCoord(point.x())) - (first_ - origin_);
    return first_ + std::clamp<Index>(step, 0, std::ssize(page_) - 1);
}

CellRef AddressPlot::cellOf(Index position) const {
    return CellRef::atAddress(*page_[position - first_].tensor, page_[position - first_].storageAddress);
}

void AddressPlot::mouseMoveEvent(QMouseEvent* event) {
    const std::optional<Index> position = positionAt(event->position());
    selection_.hover(position ? std::optional(cellOf(*position)) : std::nullopt);
}

void AddressPlot::mousePressEvent(QMouseEvent* event) {
    const std::optional<Index> position = positionAt(event->position());
    if (!position || event->button() != Qt::LeftButton) return;
    selection_.pick(cellOf(*position));
    Q_EMIT positionRequested(*position);
}

void AddressPlot::wheelEvent(QWheelEvent* event) {
    if (!moment_.walk || event->angleDelta().y() == 0) return;
    const Index wanted = event->angleDelta().y() > 0 ? span_ / 2 : span_ * 2;
    span_ = std::min(std::clamp<Index>(wanted, 8, kLongestPlotPage), moment_.walk->length());
    loadPage();
    showProgress();
}

void AddressPlot::leaveEvent(QEvent* /*event*/) {
    selection_.hover(std::nullopt);
}

}  // namespace stridescope
