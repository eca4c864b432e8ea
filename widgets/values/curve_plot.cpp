#include "widgets/values/curve_plot.h"

#include "widgets/common/theme.h"

namespace stridescope {
namespace {

/// Ticks for the finite values, and beyond them a named lane for each kind of value that has no height.
class LaneTicker : public QCPAxisTicker {
public:
    LaneTicker(const std::optional<QCPRange>& finite, QMap<double, QString> lanes)
        : finite_(finite), lanes_(std::move(lanes)) {
        setTickCount(3);
    }

    void generate(const QCPRange& range, const QLocale& locale, QChar format, int precision, QVector<double>& ticks,
                  QVector<double>* subTicks, QVector<QString>* labels) override {
        if (lanes_.isEmpty()) return QCPAxisTicker::generate(range, locale, format, precision, ticks, subTicks, labels);
        ticks.clear();
        if (finite_ && finite_->size() > 0)
            QCPAxisTicker::generate(*finite_, locale, format, precision, ticks, nullptr, nullptr);
        ticks.removeIf([this](double tick) { return !finite_->contains(tick); });
        if (finite_ && ticks.isEmpty()) ticks << finite_->lower;
        ticks << lanes_.keys();
        std::ranges::sort(ticks);
        if (subTicks) subTicks->clear();
        if (labels) *labels = createLabelVector(ticks, locale, format, precision);
    }

protected:
    QString getTickLabel(double tick, const QLocale& locale, QChar format, int precision) override {
        return lanes_.value(tick, QCPAxisTicker::getTickLabel(tick, locale, format, precision));
    }

private:
    std::optional<QCPRange> finite_;
    QMap<double, QString> lanes_;
};

}  // namespace

CurvePlot::CurvePlot(Selection& selection, TensorCanvas& canvas, QWidget* parent)
    : Plot(tr("Curve"), parent), selection_(selection), canvas_(canvas) {
    useWholeTicks(xAxis);
    xAxis->ticker()->setTickCount(4);
    yAxis->setNumberPrecision(4);
    xAxis->grid()->setVisible(false);
    addGraph();
    for (const auto shape :
         {QCPScatterStyle::ssCross, QCPScatterStyle::ssTriangle, QCPScatterStyle::ssTriangleInverted}) {
        QCPGraph* marks = addGraph();
        marks->setLineStyle(QCPGraph::lsNone);
        marks->setScatterStyle(shape);
    }
    // On a buffered layer, so that hovering does not draw the curve again.
    setCurrentLayer(QStringLiteral("overlay"));
    hoverMarker_ = new QCPItemStraightLine(this);
    pickMarker_ = new QCPItemStraightLine(this);
    connect(&canvas, &TensorCanvas::slicingChanged, this, &CurvePlot::follow);
    connect(&canvas, &TensorCanvas::viewportChanged, this, &CurvePlot::follow);
    connect(&canvas, &TensorCanvas::currentChanged, this, &CurvePlot::follow);
    connect(&canvas, &TensorCanvas::colourScaleChanged, this, &CurvePlot::redraw);
    connect(&canvas, &TensorCanvas::hoveredChanged, this, &CurvePlot::moveMarkers);
    connect(&selection, &Selection::hoverChanged, this, &CurvePlot::moveMarkers);
    followTheme(this, [this] { redraw(); });
}

void CurvePlot::setAlong(AxisRole role) {
    along_ = role;
    follow();
}

void CurvePlot::reload() {
    job_.cancel();
    slice_.reset();
    points_ = {};
    follow();
    redraw();
}

std::optional<CurvePlot::Slice> CurvePlot::wantedSlice() const {
    constexpr Index kMaxPoints = 256;
    if (!canvas_.hasCells()) return std::nullopt;
    const Slicing& slicing = canvas_.slicing();
    const AxisRole across = along_ == AxisRole::Rows ? AxisRole::Columns : AxisRole::Rows;
    const AxisRole role = slicing.extentOf(along_) > 1 ? along_ : across;
    const std::optional<int> axis = slicing.axisOf(role);
    if (!axis) return std::nullopt;
    const PanelGrid& grid = canvas_.grid();
    Slice slice{*axis, slicing.coordinateAt(canvas_.current() ? slicing.placeOf(*canvas_.current()) : PicturePlace()),
                (role == AxisRole::Rows ? grid.rows() : grid.columns()).inSight()};
    slice.start[*axis] = 0;
    slice.run.step = slice.run.count <= 2 * kMaxPoints ? 1 : ceilDivide(slice.run.count, kMaxPoints);
    return slice;
}

void CurvePlot::follow() {
    if (!isVisible()) return;
    const std::optional<Slice> wanted = wantedSlice();
    if (wanted == slice_) return moveMarkers();
    slice_ = wanted;
    Q_EMIT subjectChanged();
    if (!slice_) {
        job_.cancel();
        return redraw();
    }
    Tensor line = *canvas_.tensor();
    line.layout = {
        {1, line.shape()[slice_->axis]}, {0, line.layout.strides[slice_->axis]}, line.layout.addressOf(slice_->start)};
    job_.start([line, run = slice_->run](RunControl& control) { return reduceTile(line, {{0, 1}, run}, control); },
               [this](const Result<PictureTile>& points) {
                   points_ = points.value_or(PictureTile());
                   redraw();
                   // At once, for an export that only waits for the jobs.
                   replot(rpQueuedRefresh);
                   Q_EMIT subjectChanged();
               });
}

QString CurvePlot::subject() const {
    if (!slice_) return {};
    QStringList entries;
    for (const Index entry : slice_->start) entries << QString::number(entry);
    entries[slice_->axis] = QStringLiteral(":");
    const bool isSample = !points_.pixels.empty() && !points_.isExact;
    return QStringLiteral("[%1]%2").arg(entries.join(", "), isSample ? tr(", sampled") : QString());
}

void CurvePlot::redraw() {
    constexpr Index kMaxDots = 48;
    static constexpr std::array kMarks{ValueMark::Nan, ValueMark::PositiveInfinity, ValueMark::NegativeInfinity};
    const bool isThere =
        slice_ && !points_.pixels.empty() && canvas_.hasCells() && slice_->axis < canvas_.tensor()->rank();
    for (int index = 0; index < graphCount(); ++index) graph(index)->data()->clear();
    xAxis->setVisible(isThere);
    yAxis->setVisible(isThere);
    replotSoon();
    moveMarkers();
    if (!isThere) return;

    const PixelRun& run = points_.area.columns;
    const ColourScale& scale = canvas_.colourScale();
    const auto finite = [&](double value) { return std::isfinite(value) && !scale.masks(value) ? value : qQNaN(); };
    const auto keyOf = [&run](Index pixel) { return run.first + pixel * run.step + (run.step - 1) / 2.0; };
    for (Index pixel = 0; pixel < run.pixels(); ++pixel) {
        const PixelStats& point = points_.pixels[pixel];
        graph(0)->addData(keyOf(pixel), finite(point.lowest));
        if (run.step > 1) graph(0)->addData(keyOf(pixel), finite(point.highest));
    }
    // The axis would cover a peak in the first cell, such as an attention sink.
    const double margin = std::max(0.5, run.count * 0.012);
    xAxis->setRange(run.first - margin, run.end() - 1 + margin);
    for (Index pixel = 0; pixel < run.pixels(); ++pixel) {
        const PixelStats& point = points_.pixels[pixel];
        if (point.hasNan) graph(1)->addData(keyOf(pixel), 0);
        if (point.hasPositiveInfinity()) graph(2)->addData(keyOf(pixel), 0);
        if (point.hasNegativeInfinity() || scale.masks(point.lowest)) graph(3)->addData(keyOf(pixel), 0);
    }
    scaleValues();

    const QColor colour = theme().axis(canvas_.tensor()->axes[slice_->axis].id);
    const bool hasDots = run.count <= kMaxDots;
    graph(0)->setPen(QPen(colour, hasDots ? 1.6 : 1));
    graph(0)->setAntialiased(run.step == 1);
    graph(0)->setScatterStyle({hasDots ? QCPScatterStyle::ssDisc : QCPScatterStyle::ssNone, 5.0 * theme().scale});
    for (int kind = 0; kind < std::ssize(kMarks); ++kind) {
        const QColor mark = colourOf(kMarks[kind]);
        graph(kind + 1)->setScatterStyle(
            {graph(kind + 1)->scatterStyle().shape(), QPen(mark, 2), QBrush(mark), 8.0 * theme().scale});
    }
}

/// Fits the axis to the finite values, and moves NaN and the infinities to lanes of their own beyond those.
void CurvePlot::scaleValues() {
    bool hasValues = false;
    QCPRange values = graph(0)->getValueRange(hasValues);
    if (!hasValues) values = {0, 0};
    const double unit = values.size() > 0 ? values.size() : 4 * std::max(std::abs(values.upper), 1.0);
    QCPRange all = values;
    QMap<double, QString> lanes;
    const char* lowest = std::isfinite(canvas_.colourScale().maskLevel) ? "mask" : "−inf";
    for (const auto& [index, name] : {std::pair(3, lowest), std::pair(2, "+inf"), std::pair(1, "NaN")}) {
        if (graph(index)->data()->isEmpty()) continue;
        const double height = index == 3 ? all.lower - 0.45 * unit : all.upper + 0.45 * unit;
        all.expand(height);
        lanes[height] = QString::fromUtf8(name);
        for (QCPGraphData& point : *graph(index)->data()) point.value = height;
    }
    yAxis->setTicker(QSharedPointer<LaneTicker>::create(hasValues ? std::optional(values) : std::nullopt, lanes));
    yAxis->setRange(all.lower - 0.14 * unit, all.upper + 0.14 * unit);
}

void CurvePlot::moveMarkers() {
    if (!isVisible()) return;
    bool moves = false;
    const auto move = [&](QCPItemStraightLine* marker, std::optional<Coordinate> cell, Qt::PenStyle style) {
        const bool fits = cell && slice_ && cell->size() == slice_->start.size();
        const Index at = fits ? std::exchange((*cell)[slice_->axis], 0) : 0;
        const bool isOnCurve = fits && *cell == slice_->start;
        moves = moves || isOnCurve || marker->visible();
        marker->setVisible(isOnCurve);
        marker->setPen(QPen(theme().accent, 1, style));
        marker->point1->setCoords(at, 0);
        marker->point2->setCoords(at, yAxis->range().size());
    };
    move(hoverMarker_, canvas_.hovered(), Qt::DotLine);
    move(pickMarker_, canvas_.current(), Qt::SolidLine);
    if (moves) hoverMarker_->layer()->replot();
}

std::optional<Coordinate> CurvePlot::coordinateAt(double pixel) const {
    if (!slice_ || pixel < axisRect()->left() || pixel > axisRect()->right()) return std::nullopt;
    Coordinate coordinate = slice_->start;
    const double share = (pixel - axisRect()->left()) / axisRect()->width();
    coordinate[slice_->axis] =
        AxisPoint{slice_->run.first}.movedBy(share * slice_->run.count, slice_->run.end() - 1).cell;
    return coordinate;
}

void CurvePlot::showEvent(QShowEvent* event) {
    Plot::showEvent(event);
    follow();
}

void CurvePlot::mousePressEvent(QMouseEvent* event) {
    if (const std::optional<Coordinate> cell = coordinateAt(event->position().x())) canvas_.pick(*cell);
}

void CurvePlot::mouseMoveEvent(QMouseEvent* event) {
    const std::optional<Coordinate> cell = coordinateAt(event->position().x());
    selection_.hover(cell ? std::optional(CellRef::at(*canvas_.tensor(), *cell)) : std::nullopt);
}

void CurvePlot::leaveEvent(QEvent* /*event*/) {
    selection_.hover(std::nullopt);
}

}  // namespace stridescope
