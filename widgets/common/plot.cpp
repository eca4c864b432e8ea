#include "widgets/common/plot.h"

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

/// Ticks at whole numbers, far enough apart for their labels.
class WholeTicker : public QCPAxisTicker {
public:
    explicit WholeTicker(const QCPAxis& axis) : axis_(axis) {}

protected:
    double getTickStep(const QCPRange& range) override {
        step_ = std::max(1.0, std::floor(QCPAxisTicker::getTickStep(range)));
        const auto labelsTouch = [&] {
            const QString label = getTickLabel(std::floor(range.upper / step_) * step_ - step_, {}, {}, 0) + "   ";
            return QFontMetrics(axis_.tickLabelFont()).horizontalAdvance(label) >
                   axis_.axisRect()->width() * step_ / range.size();
        };
        while (axis_.orientation() == Qt::Horizontal && axis_.axisRect()->width() > 0 && step_ < range.size() &&
               labelsTouch())
            step_ *= 2;
        return step_;
    }

    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
        static constexpr std::array<std::pair<double, char>, 5> kUnits{
            {{1e18, 'E'}, {1e15, 'P'}, {1e12, 'T'}, {1e9, 'G'}, {1e6, 'M'}}};
        for (const auto& [unit, letter] : kUnits) {
            if (std::abs(tick) >= unit && step_ >= unit / 100)
                return QString::number(tick / unit) + QLatin1Char(letter);
        }
        return qGrouped(std::llround(tick));
    }

private:
    const QCPAxis& axis_;
    double step_ = 1;
};

}  // namespace

Plot::Plot(const QString& accessibleName, QWidget* parent) : QCustomPlot(parent) {
    setAccessibleName(accessibleName);
    setFocusPolicy(Qt::NoFocus);
    followTheme(this, [this] { applyTheme(); });
}

void Plot::applyTheme() {
    const Theme& look = theme();
    setBackground(look.paper);
    for (const QCPAxisRect* area : axisRects()) {
        for (QCPAxis* axis : area->axes()) {
            axis->setBasePen(QPen(look.faint));
            axis->setTickPen(QPen(look.faint));
            axis->setTickLength(0, look.px(3));
            axis->setSubTicks(false);
            axis->setTickLabelFont(look.caption);
            axis->setTickLabelColor(look.muted);
            axis->setLabelFont(look.caption);
            axis->setLabelColor(look.muted);
            axis->grid()->setPen(QPen(look.shade));
            axis->grid()->setZeroLinePen(Qt::NoPen);
        }
    }
    legend->setBrush(look.paper);
    legend->setBorderPen(QPen(look.grid));
    legend->setFont(look.caption);
    legend->setTextColor(look.ink);
    if (isVisible()) replotSoon();
}

void Plot::useWholeTicks(QCPAxis* axis) {
    axis->setTicker(QSharedPointer<WholeTicker>::create(*axis));
}

void Plot::paintEvent(QPaintEvent* event) {
    // QCustomPlot shows a cached bitmap, which is blurred on another screen and has the colours of its last replot.
    if (!qFuzzyCompare(bufferDevicePixelRatio(), devicePixelRatioF()) || paintedOn_ != theme().paper) {
        paintedOn_ = theme().paper;
        setBufferDevicePixelRatio(devicePixelRatioF());
        replot(rpQueuedRefresh);
    }
    QCustomPlot::paintEvent(event);
}

}  // namespace stridescope
