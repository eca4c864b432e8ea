#include "widgets/values/histogram_plot.h"

#include "widgets/common/theme.h"

namespace stridescope {
namespace {

/// Ticks at zero and at powers of ten of either sign.
QSharedPointer<QCPAxisTicker> decadeTicker(const Histogram& histogram) {
    constexpr double kMaxTicks = 6;
    const BinAxis& axis = histogram.axis;
    const double span = axis.positionOf(histogram.edges.back()) - axis.positionOf(histogram.edges.front());
    const int stride = std::max(qCeil(span / kMaxTicks), 1);
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    const auto add = [&](double value) { ticker->addTick(axis.positionOf(value), QString::number(value, 'g', 3)); };
    ticker->addTick(axis.positionOf(0), QStringLiteral("0"));
    const double largest = std::max(std::abs(histogram.edges.front()), std::abs(histogram.edges.back()));
    for (int power = qFloor(std::log10(largest)); largest > 0 && power > std::numeric_limits<double>::min_exponent10;
         power -= stride) {
        const double value = std::pow(10.0, power);
        if (axis.positionOf(value) - axis.positionOf(0) < 0.7 * stride) break;
        add(value);
        add(-value);
    }
    if (span < 2) {
        add(histogram.edges.front());
        add(histogram.edges.back());
    }
    return ticker;
}

}  // namespace

/// Draws the bars, each in its own colour, which QCPBars cannot.
class HistogramPlot::Bars : public QCPLayerable {
public:
    explicit Bars(HistogramPlot& plot) : QCPLayerable(&plot), plot_(plot) {}

protected:
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }

    void draw(QCPPainter* painter) override {
        const QRectF area = plot_.axisRect()->rect();
        const Histogram& histogram = plot_.histogram_;
        if (histogram.counts.empty()) {
            painter->setFont(theme().caption);
            painter->setPen(theme().muted);
            return painter->drawText(area, Qt::AlignCenter | Qt::TextWordWrap, plot_.message_);
        }
        const Colouring colouring(plot_.scale_);
        const ValueRange& range = plot_.scale_.range;
        for (std::size_t bin = 0; bin < histogram.counts.size(); ++bin) {
            if (histogram.counts[bin] == 0) continue;
            const double from = histogram.edges[bin];
            const double to = histogram.edges[bin + 1];
            // One outlier among millions still gets a stub.
            const double top = std::min(plot_.yAxis->coordToPixel(histogram.counts[bin]), area.bottom() - 3);
            QRectF bar(QPointF(plot_.pixelOf(from), top), QPointF(plot_.pixelOf(to), area.bottom()));
            if (from == to) bar.adjust(-8, 0, 8, 0);
            const bool isClipped = to < range.lowest || from > range.highest;
            painter->setPen(theme().tint(theme().muted, isClipped ? 0.3 : 0.55));
            painter->setBrush(isClipped ? theme().shade : QColor(colouring.ofValue(std::midpoint(from, to))));
            painter->drawRect(bar);
        }
        for (const double end : {range.lowest, range.highest}) {
            const double at = std::clamp(plot_.pixelOf(end), area.left(), area.right());
            painter->setPen(QPen(theme().accent, 1));
            painter->setBrush(theme().accent);
            painter->drawLine(QLineF(at, area.top(), at, area.bottom()));
            painter->drawRoundedRect(QRectF(at - theme().px(3), area.top(), theme().px(6), theme().px(14)), 2, 2);
        }
    }

private:
    HistogramPlot& plot_;
};

HistogramPlot::HistogramPlot(QWidget* parent) : Plot(tr("Histogram"), parent) {
    new Bars(*this);
    setCursor(Qt::SizeHorCursor);
    setToolTip(tr("Drag to set the colour range; double-click for all values"));
    xAxis->grid()->setVisible(false);
    setCountsLogarithmic(false);
}

void HistogramPlot::setHistogram(Histogram histogram, const QString& message) {
    histogram_ = std::move(histogram);
    message_ = message;
    scaleAxes();
    if (isVisible()) replot(rpQueuedRefresh);
}

void HistogramPlot::setColourScale(const ColourScale& scale) {
    if (std::exchange(scale_, scale) != scale) replotSoon();
}

void HistogramPlot::setCountsLogarithmic(bool isLogarithmic) {
    yAxis->setScaleType(isLogarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    if (isLogarithmic) {
        yAxis->setTicker(QSharedPointer<QCPAxisTickerLog>::create());
    } else {
        useWholeTicks(yAxis);
    }
    yAxis->ticker()->setTickCount(3);
    scaleAxes();
}

void HistogramPlot::scaleAxes() {
    const bool hasBins = !histogram_.counts.empty();
    xAxis->setVisible(hasBins);
    yAxis->setVisible(hasBins);
    if (hasBins) {
        const double from = histogram_.axis.positionOf(histogram_.edges.front());
        const double to = histogram_.axis.positionOf(histogram_.edges.back());
        const double margin = to > from ? to * 0.03 - from * 0.03 : std::max(std::abs(to), 1.0);
        xAxis->setRange(from - margin, to + margin);
        xAxis->setTicker(histogram_.axis.scale == BinScale::Linear ? QSharedPointer<QCPAxisTicker>::create()
                                                                   : decadeTicker(histogram_));
        xAxis->ticker()->setTickCount(4);
        const auto tallest = static_cast<double>(std::ranges::max(histogram_.counts));
        const bool isLogarithmic = yAxis->scaleType() == QCPAxis::stLogarithmic;
        yAxis->setRange(isLogarithmic ? 0.5 : 0, tallest * (isLogarithmic ? 2 : 1.15));
    }
    replotSoon();
}

double HistogramPlot::valueAt(double pixel) const {
    return std::clamp(histogram_.axis.valueAt(xAxis->pixelToCoord(pixel)), histogram_.edges.front(),
                      histogram_.edges.back());
}

void HistogramPlot::mousePressEvent(QMouseEvent* event) {
    if (histogram_.counts.empty()) return;
    const double at = event->position().x();
    const ValueRange& range = scale_.range;
    const double toLowest = std::abs(std::max<double>(pixelOf(range.lowest), axisRect()->left()) - at);
    const double toHighest = std::abs(std::min<double>(pixelOf(range.highest), axisRect()->right()) - at);
    anchor_ = std::min(toLowest, toHighest) > theme().px(9) ? valueAt(at)
              : toLowest < toHighest                        ? range.highest
                                                            : range.lowest;
}

void HistogramPlot::mouseMoveEvent(QMouseEvent* event) {
    if (histogram_.counts.empty() || !event->buttons().testFlag(Qt::LeftButton)) return;
    const double value = valueAt(event->position().x());
    if (std::abs(pixelOf(value) - pixelOf(anchor_)) >= 3)
        Q_EMIT rangeChosen({std::min(anchor_, value), std::max(anchor_, value)});
}

void HistogramPlot::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    Q_EMIT rangeReset();
}

}  // namespace stridescope
