#include "widgets/values/canvas_colours.h"

#include <QActionGroup>

#include "engine/ops/node.h"
#include "widgets/values/colour_legend.h"
#include "widgets/values/tensor_canvas.h"

namespace stridescope {
namespace {

/// Reads all cells if they can be read in bulk, and else so many.
Result<Spread> readSpread(const Tensor& tensor, Index sampled, RunControl& control) {
    TRY(control.check());
    if (!whyUnreadable(tensor).isEmpty()) return ValueSample::scattered(tensor, sampled).spread();
    const HeldTensor held = TRY(hold(tensor, control));
    return TRY(ValueSample::of(held, TRY(statisticsOf(held, control)), control)).spread();
}

Result<std::vector<Spread>> readFacetSpreads(const Tensor& tensor, const Slicing& slicing, RunControl& control) {
    constexpr Index kSampled = 1024;
    std::vector<Spread> spreads;
    spreads.reserve(slicing.extentOf(AxisRole::Facets));
    for (Index facet = 0; facet < slicing.extentOf(AxisRole::Facets); ++facet)
        spreads.push_back(TRY(readSpread(slicing.facetOf(tensor, facet), kSampled, control)));
    return spreads;
}

bool hasFiniteMask(const Spread& spread) {
    return spread.maskLevel && std::isfinite(*spread.maskLevel);
}

/// Whether nearly all cells of a large tensor have nearly one colour in the range of all values.
bool isDrowned(const Tensor& tensor, const Spread& spread) {
    const auto halfWidthOf = [](const ValueRange& range) { return range.highest / 2 - range.lowest / 2; };
    const double central = halfWidthOf(spread.central);
    return tensor.count() > ValueSample::kFewCells && central > 0 && central < halfWidthOf(spread.whole) / 10;
}

/// The range in which such a photo is usually kept, so that it keeps its brightness. Any other is shown as it is.
ValueRange photoRangeFor(DType dtype, const ValueRange& range) {
    constexpr double kDarkest = 32;
    if (dtype == DType::UInt8) return {0, 255};
    if (range.lowest >= -1 && range.highest <= 1) return {range.lowest < 0 ? -1.0 : 0.0, 1};
    return range.lowest >= 0 && range.highest >= kDarkest && range.highest <= 255 ? ValueRange{0, 255} : range;
}

}  // namespace

CanvasColours::CanvasColours(TensorCanvas& canvas, ColourLegend& legend, const StatisticsLoader& statistics,
                             QWidget* parent)
    : QObject(parent),
      canvas_(canvas),
      legend_(legend),
      statistics_(statistics),
      menu_(new QMenu(tr("Colours"), parent)) {
    fillMenu();
    connect(&legend, &ColourLegend::rangeChosen, this, &CanvasColours::chooseRange);
    connect(&statistics, &StatisticsLoader::changed, this, &CanvasColours::apply);
    connect(&canvas, &TensorCanvas::slicingChanged, this, &CanvasColours::followSlicing);
    for (const auto moved : {&TensorCanvas::hoveredChanged, &TensorCanvas::currentChanged}) {
        connect(&canvas, moved, this, [this] {
            if (!facetSpreads_.empty()) showLegend();
        });
    }
}

void CanvasColours::fillMenu() {
    maps_ = new QActionGroup(this);
    for (const QString& name : {tr("Automatic"), tr("Sequential"), tr("Diverging from zero"), tr("Grey")})
        maps_->addAction(menu_->addAction(name))->setCheckable(true);
    maps_->actions().front()->setChecked(true);
    connect(maps_, &QActionGroup::triggered, this, [this](QAction* map) {
        choice_.map = static_cast<ColourMap>(maps_->actions().indexOf(map));
        apply();
    });
    menu_->addSeparator();
    menu_->addAction(tr("Range of all values"), this, [this] { choose({choice_.map}); });
    for (const ColourSwitch& option : kColourSwitches) {
        switches_ << menu_->addAction(QObject::tr(option.title), this, [this, member = option.isOn](bool isOn) {
            ColourChoice next = choice_;
            next.*member = isOn;
            if (member != &ColourChoice::isLogarithmic) next.range.reset();
            choose(next);
        });
        switches_.back()->setCheckable(true);
    }
    menu_->addSeparator();
    asPicture_ = menu_->addAction(tr("Three channels as a picture"), this, [this] {
        if (const std::optional<Slicing> other = otherWayOfShowingChannels()) Q_EMIT slicingChosen(*other);
    });
    asPicture_->setCheckable(true);
}

std::optional<Slicing> CanvasColours::otherWayOfShowingChannels() const {
    if (!canvas_.hasCells()) return std::nullopt;
    const Slicing& slicing = canvas_.slicing();
    const std::optional<int> channels = slicing.axisOf(AxisRole::Colour);
    return channels ? slicing.with(*channels, AxisRole::Facets) : slicing.asPicture();
}

void CanvasColours::choose(const ColourChoice& choice) {
    choice_ = choice;
    maps_->actions()[static_cast<int>(choice.map)]->setChecked(true);
    for (int k = 0; k < switches_.size(); ++k) switches_[k]->setChecked(choice.*kColourSwitches[k].isOn);
    readSpreads();
    apply();
}

void CanvasColours::chooseRange(const std::optional<ValueRange>& range) {
    choose({.map = choice_.map, .range = range, .isLogarithmic = choice_.isLogarithmic});
}

void CanvasColours::reload() {
    readingWhole_.cancel();
    spread_ = canvas_.tensor() ? ValueSample::scattered(*canvas_.tensor()).spread() : Spread();
    isSpreadRead_ = false;
    sliced_ = {};
    facetSpreads_.clear();
    followSlicing();
}

void CanvasColours::followSlicing() {
    asPicture_->setEnabled(otherWayOfShowingChannels().has_value());
    asPicture_->setChecked(isRgb());
    readSpreads();
    apply();
}

void CanvasColours::readSpreads() {
    constexpr Index kSampled = 8192;
    const bool wantsFacets = wantsFacetScales() && canvas_.hasCells();
    // While a slider moves, the ranges of the slice before serve until the new ones arrive.
    if (!wantsFacets || sliced_.roles != canvas_.slicing().roles || sliced_.shape != canvas_.slicing().shape) {
        readingFacets_.cancel();
        facetSpreads_.clear();
        sliced_ = {};
    }
    if (!canvas_.hasCells()) return;
    const Tensor& tensor = *canvas_.tensor();
    const bool needsAll = choice_.isPercentile || choice_.isLogarithmic || hasFiniteMask(spread_);
    if (needsAll && !isSpreadRead_ && !readingWhole_.isRunning()) {
        readingWhole_.start([tensor](RunControl& control) { return readSpread(tensor, kSampled, control); },
                            [this](const Result<Spread>& spread) {
                                spread_ = spread.value_or(spread_);
                                isSpreadRead_ = true;
                                apply();
                            });
    }
    if (!wantsFacets || sliced_ == canvas_.slicing()) return;
    sliced_ = canvas_.slicing();
    readingFacets_.start(
        [tensor, slicing = sliced_](RunControl& control) { return readFacetSpreads(tensor, slicing, control); },
        [this](const Result<std::vector<Spread>>& spreads) {
            facetSpreads_ = spreads.value_or(std::vector<Spread>());
            apply();
        });
}

bool CanvasColours::isRgb() const {
    return canvas_.hasCells() && canvas_.slicing().axisOf(AxisRole::Colour);
}

Spread CanvasColours::asShown(Spread spread) const {
    if (!hasFiniteMask(spread)) spread.whole = statistics_.results().range.value_or(spread.whole);
    if (isRgb()) spread.whole = photoRangeFor(canvas_.tensor()->dtype, spread.whole);
    return spread;
}

void CanvasColours::apply() {
    if (!canvas_.tensor()) return;
    const ColourScale whole = choice_.scaleFor(asShown(spread_));
    // One map for all facets, so that a colour has one sign.
    ColourChoice ofFacet = choice_;
    if (ofFacet.map == ColourMap::Automatic)
        ofFacet.map = whole.isDiverging() ? ColourMap::Diverging : ColourMap::Sequential;
    std::vector<ColourScale> scales;
    scales.reserve(facetSpreads_.size());
    for (Spread spread : facetSpreads_) {
        if (!spread.maskLevel) spread.maskLevel = spread_.maskLevel;
        scales.push_back(ofFacet.scaleFor(spread));
    }
    canvas_.setColourScale(whole);
    canvas_.setFacetScales(std::move(scales));
    showLegend();
    Q_EMIT changed();
}

/// With a range for each facet, the legend is that of the facet that is pointed at.
void CanvasColours::showLegend() {
    if (!canvas_.hasCells()) return;
    const std::optional<Coordinate> cell = canvas_.hovered() ? canvas_.hovered() : canvas_.current();
    const bool isOfFacet = std::ssize(facetSpreads_) == canvas_.grid().facets();
    const Index facet = cell && isOfFacet ? canvas_.slicing().placeOf(*cell).facet : 0;
    const Spread& spread = isOfFacet ? facetSpreads_[facet] : spread_;
    QStringList notes;
    if (isOfFacet)
        notes
            << tr("of %1; each facet has its own").arg(textOf(facetSpans(*canvas_.tensor(), canvas_.slicing(), facet)));
    if (choice_.isLogarithmic) notes << tr("logarithmic");
    if (choice_.isPercentile && !choice_.range && spread.central != spread.whole) {
        const QString ends = spread.skipsZeros ? tr("percentiles 1 to 99 of nonzero cells") : tr("percentiles 1 to 99");
        notes << (spread.isEstimate ? tr("clipped to about %1") : tr("clipped to %1")).arg(ends);
    }
    if (choice_ == ColourChoice{choice_.map} && !isRgb() && isDrowned(*canvas_.tensor(), asShown(spread)))
        notes << tr("a few large cells set this range");
    legend_.display(canvas_.scaleOf(facet), isRgb());
    legend_.setNote(notes.join(QStringLiteral(" · ")));
    legend_.setMarks(marksToExplain(canvas_.scaleOf(facet)));
    const std::optional<Statistics>& known = statistics_.results().statistics;
    legend_.setHasRange(!known || known->finite() > 0);
}

/// The marks that can occur in this tensor.
std::vector<ValueMark> CanvasColours::marksToExplain(const ColourScale& scale) const {
    const Tensor& tensor = *canvas_.tensor();
    const std::optional<Statistics>& known = statistics_.results().statistics;
    std::vector<ValueMark> marks;
    if (known) marks = marksAmong(*known);
    if (!known && (isFloat(tensor.dtype) || isComplex(tensor.dtype)))
        marks = {ValueMark::Nan, ValueMark::PositiveInfinity, ValueMark::NegativeInfinity};
    if (scale.hasMask) {
        std::erase(marks, ValueMark::NegativeInfinity);
        marks.push_back(ValueMark::Masked);
    }
    if (choice_.range) marks.insert(marks.end(), {ValueMark::Below, ValueMark::Above});
    if (!tensor.isInside()) marks.push_back(ValueMark::Outside);
    if (tensor.node->firstFailedAccess()) marks.push_back(ValueMark::Unknown);
    return marks;
}

}  // namespace stridescope
