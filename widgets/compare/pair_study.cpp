#include "widgets/compare/pair_study.h"

#include "engine/compare/derived_tensors.h"
#include "engine/pictures/error_pictures.h"
#include "engine/pictures/value_sample.h"

namespace stridescope {
namespace {

/// A larger derived picture is computed only where it is looked at.
constexpr Index kMaxBytesOfDerivedPicture = Index{1} << 30;

/// What is known of a picture's values: a few cells at first, and then all.
struct KnownValues {
    ValueSample sample;
    std::optional<Statistics> statistics;

    static Result<KnownValues> read(const HeldTensor& held, RunControl& control) {
        const Statistics statistics = TRY(statisticsOf(held, control));
        ValueSample sample = TRY(ValueSample::of(held, statistics, control));
        return KnownValues{std::move(sample), statistics};
    }
};

using KnownPictures = std::array<KnownValues, 3>;

/// One range for both sides, unless one of them would have so little of it that its picture went blank.
std::array<ValueRange, 2> rangesOfSides(const KnownPictures& known) {
    constexpr double kLeastShare = 1.0 / 6;
    constexpr double kPlausibleValue = 1000;
    const auto rangeOf = [&](int side) {
        return known[known[side].sample.range() ? side : 1 - side].sample.rangeWithoutOutliers(0, kPlausibleValue);
    };
    const ValueRange a = rangeOf(0);
    const ValueRange b = rangeOf(1);
    const ValueRange both{std::min(a.lowest, b.lowest), std::max(a.highest, b.highest)};
    const auto halfWidthOf = [](const ValueRange& range) { return range.highest / 2 - range.lowest / 2; };
    const auto isLost = [&](const ValueRange& range) {
        return halfWidthOf(range) > 0 && halfWidthOf(range) < kLeastShare * halfWidthOf(both);
    };
    return isLost(a) || isLost(b) ? std::array{a, b} : std::array{both, both};
}

void colourPicture(PairStudy& study, int picture, const KnownValues& known, ColourScale scale) {
    std::vector<ValueMark>& marks = study.marks[picture];
    marks = marksAmong(known.statistics.value_or(Statistics()));
    if (scale.hasMask) std::ranges::replace(marks, ValueMark::NegativeInfinity, ValueMark::Masked);
    scale.marksClipped = known.statistics && known.sample.range();
    if (scale.marksClipped && known.sample.range()->lowest < scale.range.lowest) {
        const ValueMark mark = scale.masks(known.sample.range()->lowest) ? ValueMark::Masked : ValueMark::Below;
        if (std::ranges::count(marks, mark) == 0) marks.push_back(mark);
    }
    if (scale.marksClipped && known.sample.range()->highest > scale.range.highest) marks.push_back(ValueMark::Above);
    study.scales[picture] = scale;
}

void colourPictures(PairStudy& study, const KnownPictures& known, const Tolerance& tolerance) {
    const std::array<ValueRange, 2> ranges = rangesOfSides(known);
    const bool haveOneMask =
        study.report && study.report->comparison && study.report->comparison->nonFiniteMismatches == 0;
    for (const int side : {0, 1}) {
        const Spread spread = known[side].sample.spread();
        ColourScale scale{.range = ranges[side], .typical = spread.median, .hasMask = haveOneMask};
        if (spread.maskLevel && *spread.maskLevel < scale.range.lowest) scale.maskLevel = *spread.maskLevel;
        colourPicture(study, side, known[side], scale);
    }
    if (!study.hasError()) return colourPicture(study, PairStudy::Error, known[PairStudy::Error], study.scales[0]);

    const double size = std::max({-ranges[0].lowest, ranges[0].highest, -ranges[1].lowest, ranges[1].highest});
    const KnownValues& errors = known[PairStudy::Error];
    const double top = errors.sample.rangeWithoutOutliers(tolerance.absolute + tolerance.relative * size, size).highest;
    // If the cells all agree, the colours must not blow their rounding up.
    const double allowed = study.report && study.report->isEqual() ? tolerance.absolute + tolerance.relative * size : 0;
    const double highest = std::max(top, allowed);
    colourPicture(study, PairStudy::Error, errors,
                  {.range = {0, highest > 0 ? highest : 1}, .map = ColourMap::Heat, .hasMask = true});
    study.scales[PairStudy::Mismatches] = {.range = {0, 1}, .map = ColourMap::Heat, .hasMask = true};
    study.marks[PairStudy::Mismatches].assign(std::ranges::count(study.marks[PairStudy::Error], ValueMark::Masked),
                                              ValueMark::Masked);
}

/// Computes a derived picture. Without room for it the picture is a sample, and says so.
std::optional<HeldTensor> holdDerived(PairStudy& study, int picture, RunControl& control) {
    const std::optional<Tensor>& tensor = study.tensors[picture];
    if (!tensor || tensor->bytes() > kMaxBytesOfDerivedPicture) return std::nullopt;
    const Result<HeldTensor> held = hold(*tensor, control);
    if (!held) return std::nullopt;
    study.held.push_back(held->storage);
    return *held;
}

Status fillStudy(PairStudy& study, const PairRequest& request, RunControl& control,
                 const std::function<void(PairStudy)>& publish) {
    constexpr Index kSampledErrors = 4096;
    auto [a, b] = TRY(holdPair(request.listing->sides[0], request.listing->sides[1], request.pair, control));
    if (request.applied) b = TRY(hold(TRY(explainedTensorOf(b.tensor, request.applied->expression)), control));
    const Tolerance tolerance =
        request.applied ? request.applied->tolerance : request.tolerance.forDTypes(a.tensor.dtype, b.tensor.dtype);
    study.isExplained = request.applied.has_value();
    study.tensors = {a.tensor, b.tensor};
    study.held = {a.storage, b.storage};
    KnownPictures known{{{ValueSample::scattered(a.tensor)}, {ValueSample::scattered(b.tensor)}}};
    if (a.tensor.shape() == b.tensor.shape()) {
        const ErrorPictures errors = TRY(ErrorPictures::of(a.tensor, b.tensor, tolerance));
        study.tensors[PairStudy::Error] = errors.error;
        study.tensors[PairStudy::Mismatches] = errors.mismatches;
        known[PairStudy::Error] = {ValueSample::scattered(errors.error)};
    }
    colourPictures(study, known, tolerance);
    publish(study);

    std::optional<PairReport> report = request.applied ? std::nullopt : request.known;
    if (!report) {
        report = TRY(reportOn(a, b, {tolerance.relative, tolerance.absolute}, control,
                              request.applied ? MistakeSearch::Skip : request.search));
    } else if (report->comparison) {
        report->comparison = TRY(compare(a, b, report->tolerance, control));
    }
    study.report = std::move(report);
    study.showsFixed = !study.hasError() && !study.report->diagnosis.fixes.empty();
    if (study.showsFixed)
        study.tensors[PairStudy::Error] = TRY(fixedTensorOf(b.tensor, study.report->diagnosis.fixes.front()));
    colourPictures(study, known, tolerance);
    publish(study);

    for (const int side : {0, 1}) known[side] = TRY(KnownValues::read(side == 0 ? a : b, control));
    if (const std::optional<HeldTensor> third = holdDerived(study, PairStudy::Error, control)) {
        known[PairStudy::Error] = TRY(KnownValues::read(*third, control));
    } else if (study.hasError()) {
        known[PairStudy::Error] = {ValueSample::scattered(*study.tensors[PairStudy::Error], kSampledErrors)};
    }
    colourPictures(study, known, tolerance);
    publish(study);
    holdDerived(study, PairStudy::Mismatches, control);
    return {};
}

}  // namespace

void studyPair(const PairRequest& request, RunControl& control, const std::function<void(PairStudy)>& publish) {
    PairStudy study;
    if (const Status status = fillStudy(study, request, control, publish); !status) study = {.failure = status.error()};
    publish(std::move(study));
}

}  // namespace stridescope
