#include "engine/compare/drift/drift.h"

#include <algorithm>

#include "engine/compare/tolerance.h"
#include "engine/core/float_format.h"

namespace stridescope {
namespace {

/// Rounding may raise the error to this many times the largest before it. In trials a correct port reached about 4,
/// and a bug mostly 20 or more.
constexpr double kGrowth = 8;
/// Past this the tensors have little in common, however slowly they came apart.
constexpr double kLargestLimit = 0.5;
/// One position is wrong by itself if its error is so many times the limit, and at least kLeastErrorInPlaces.
constexpr double kExcessInPlaces = 2;
constexpr double kLeastErrorInPlaces = 0.25;
/// A fault shows again within so many tensors, unless it ends the dump.
constexpr std::size_t kWitnesses = 6;

/// The error that is allowed whatever came before. Half precision sums in float32, so its error is that of a few
/// roundings. float32 and float64 sum in their own precision, and long sums in another order lose more.
double floorOf(DType precision) {
    return unitRoundoffOf(precision) * (isFloat8(precision) ? 3 : sizeOf(precision) == 2 ? 8 : 256);
}

std::optional<DType> coarserOf(std::optional<DType> first, std::optional<DType> second) {
    if (first && second) return coarserFloatOf(*first, *second);
    return first ? first : second;
}

/// An identical pair shows no precision: float32 code may well start from bfloat16 weights.
bool showsPrecision(const DriftPoint& point) {
    return point.measured && !point.measured->isIdentical();
}

/// A reference that is zero but for its own rounding, as the mean of normalised values is, has no relative error.
bool isCancelledOut(const PairError& error, double sizeBefore, double floor) {
    const auto [reference, suspect] = error.sizes;
    return reference <= 1e-6 * sizeBefore && suspect > reference && suspect <= floor * sizeBefore &&
           (reference == 0 || error.relative > kLargestLimit);
}

/// Follows the pairs in order, and sets their limits and verdicts.
class DriftJudge {
public:
    /// Finds where the error of a pair is above a limit, which takes another pass.
    using PlaceFinder = std::function<std::vector<ErrorPlace>(std::size_t position, double limit)>;

    DriftJudge(Drift& drift, const Pairing& pairing, PlaceFinder placesAt)
        : drift_(drift), pairing_(pairing), placesAt_(std::move(placesAt)), precision_(drift.assumedPrecision) {}

    void judge() {
        for (std::size_t position = 0; position < drift_.points.size(); ++position) {
            DriftPoint& point = drift_.points[position];
            setLimit(point);
            if (!point.measured) {
                point.verdict = DriftVerdict::Unreadable;
            } else if (drift_.first) {
                point.verdict = DriftVerdict::AfterFault;
            } else if (isRounding(position) && !isMisordered(position)) {
                accept(position);
            } else if (isDoubtful(position)) {
                point.verdict = DriftVerdict::Doubtful;
            } else {
                point.verdict = DriftVerdict::FirstFault;
                drift_.first = position;
                drift_.places = placesAt_(position, point.limit);
            }
        }
    }

private:
    /// The precision is the coarsest so far. Mixed precision may store float32 long before it shows anything coarser,
    /// so the coarsest of the whole dump holds until three pairs have borne out a finer one.
    void setLimit(DriftPoint& point) {
        if (showsPrecision(point) && !drift_.first)
            precision_ = coarserOf(precision_, coarserOf(point.measured->precisions[0], point.measured->precisions[1]));
        const std::optional<DType> ofDump = coarserOf(drift_.precisions[0], drift_.precisions[1]);
        point.precision = (finePairs_ >= 3 ? precision_ : coarserOf(precision_, ofDump)).value_or(DType::Float64);
        point.largestBefore = largest_;
        point.limit = std::min(std::max(floorOf(point.precision), kGrowth * largest_), kLargestLimit);
        if (!point.measured || point.measured->shapesDiffer) return;
        const Index cells = std::max<Index>(point.measured->cells, 1);
        if (cells < kFewestJudgedCells) point.limit = std::min(point.limit * 4 / std::sqrt(cells), kLargestLimit);
        if (point.measured->isOfIntegers() && largest_ == 0) point.limit = 0;
    }

    bool isExplained(const DriftPoint& point, double limit) const {
        const PairError& error = *point.measured;
        if (error.shapesDiffer || error.nonFiniteCellsDiffer()) return false;
        if (error.relative <= limit) return true;
        if (!error.isOfIntegers() && !(error.holdsIndices && largest_ > 0))
            return isCancelledOut(error, sizeBefore_, floorOf(point.precision));
        // Rounding flips near ties, so a few indices or labels may differ by any amount. The root is for chance.
        const double flips = limit * static_cast<double>(error.cells);
        return static_cast<double>(error.differingCells) <= flips + 3 * std::sqrt(flips);
    }

    /// Judges the error as a whole, and then by where it lies. One wrong token among thousands hardly moves the whole.
    /// A token that a near tie sent to another expert is wrong without a bug.
    bool isRounding(std::size_t position) {
        DriftPoint& point = drift_.points[position];
        const PairError& error = *point.measured;
        const bool isWithinLimit = isExplained(point, point.limit);
        if (error.isOfIntegers() || error.holdsIndices || error.nonFiniteCellsDiffer()) return isWithinLimit;
        const double limitInPlaces = std::max(kExcessInPlaces * point.limit, kLeastErrorInPlaces);
        if (isWithinLimit && (error.relative > point.limit || error.largestInCell <= limitInPlaces * error.sizes[0]))
            return true;
        if (!isWithinLimit && flips_.empty()) return false;

        double largest = 0;
        for (const ErrorPlace& place : placesAt_(position, point.limit)) {
            if (const std::optional<std::size_t> indices = flipsAround(place)) {
                if (!isWithinLimit) point.flippedIndices = indices;
                return true;
            }
            if (error.cells >= kFewestJudgedCells * place.extent) largest = std::max(largest, place.largestError);
        }
        if (isWithinLimit && largest > limitInPlaces) point.errorInPlaces = largest;
        return isWithinLimit && point.errorInPlaces == 0;
    }

    /// If an index flipped at every one of these positions, returns the latest pair with such a flip.
    std::optional<std::size_t> flipsAround(const ErrorPlace& place) const {
        std::size_t latest = 0;
        for (const auto& [first, end] : place.runs) {
            for (Index at = first; at < end; ++at) {
                const auto flips = std::find_if(flips_.rbegin(), flips_.rend(), [&](const Flips& each) {
                    return each.place.extent == place.extent && each.place.contains(at);
                });
                if (flips == flips_.rend()) return std::nullopt;
                latest = std::max(latest, flips->position);
            }
        }
        return latest;
    }

    void accept(std::size_t position) {
        DriftPoint& point = drift_.points[position];
        const PairError& error = *point.measured;
        point.verdict = error.isIdentical() ? DriftVerdict::Identical : DriftVerdict::Rounding;
        if (error.holdsIndices && !error.isIdentical()) {
            if (const std::vector<ErrorPlace> places = placesAt_(position, 0); !places.empty())
                flips_.push_back({position, places.front()});
        }
        if (error.isOfIntegers() || error.holdsIndices || error.cells < kFewestJudgedCells) return;
        if (error.relative > point.limit && !point.flippedIndices) return;
        largest_ = std::max(largest_, error.relative);
        sizeBefore_ = error.sizes[0];
        if (error.relative > 0 && precision_ && error.relative <= floorOf(*precision_)) ++finePairs_;
    }

    /// Whether there are later pairs, and the next `count` are within the limit.
    bool areNextExplained(std::size_t position, std::size_t count, double limit) const {
        const auto later = std::span(drift_.points).subspan(position + 1);
        const auto next = later.first(std::min(count, later.size()));
        return !next.empty() && std::ranges::all_of(next, [&](const DriftPoint& point) {
            return !point.measured || isExplained(point, limit);
        });
    }

    /// The right shape with its cells in another order is a convention of the port if it was seen before, or if the
    /// next tensors agree. Otherwise it is the mistake.
    bool isMisordered(std::size_t position) const {
        if (!drift_.points[position].isReordered) return false;
        const auto isSameView = [&](const Pairing::Pair& pair) {
            return pair.suspectView == pairing_.pairs[position].suspectView;
        };
        return std::ranges::none_of(std::span(pairing_.pairs).first(position), isSameView) &&
               !areNextExplained(position, 1, drift_.points[position].limit);
    }

    /// Where the dumps hold different tensors, two that are left over may be paired by mistake. A true
    /// fault would leave a trace in the next tensors, if only a diluted one.
    bool isDoubtful(std::size_t position) const {
        const bool areDumpsAlike = pairing_.onlyInReference.empty() && pairing_.onlyInSuspect.empty();
        return !areDumpsAlike && pairing_.pairs[position].by != PairedBy::Name &&
               !drift_.points[position].measured->nonFiniteCellsDiffer() &&
               areNextExplained(position, kWitnesses, drift_.points[position].limit / 3);
    }

    /// A pair of indices of which a few differ, and the positions of those along the most telling axis.
    struct Flips {
        std::size_t position;
        ErrorPlace place;
    };

    Drift& drift_;
    const Pairing& pairing_;
    PlaceFinder placesAt_;
    std::vector<Flips> flips_;
    std::optional<DType> precision_;
    double largest_ = 0;
    double sizeBefore_ = 0;
    int finePairs_ = 0;
};

Result<PairError> errorOfPair(const TensorSet& references, const TensorSet& suspects, const Pairing::Pair& pair,
                              RunControl& control) {
    const auto [reference, suspect] = TRY(holdPair(references, suspects, pair, control));
    return errorOf(reference, suspect, control);
}

Result<std::vector<ErrorPlace>> placesOfPair(const TensorSet& references, const TensorSet& suspects,
                                             const Pairing::Pair& pair, const PairError& error, double limit,
                                             RunControl& control) {
    const auto [reference, suspect] = TRY(holdPair(references, suspects, pair, control));
    return placesOfError(reference, suspect, error, limit, control);
}

}  // namespace

bool Drift::passes() const {
    return !first && std::ranges::any_of(points, [](const DriftPoint& point) {
        return point.verdict == DriftVerdict::Identical || point.verdict == DriftVerdict::Rounding;
    });
}

double unitRoundoffOf(DType precision) {
    return std::ldexp(1.0, -1 - formatOf(precision).mantissaBits);
}

Result<Drift> driftOf(const TensorSet& references, const TensorSet& suspects, const Pairing& pairing,
                      std::optional<DType> precision, RunControl& control, const TensorProgress& progress) {
    Drift drift{.assumedPrecision = precision};
    for (const Pairing::Pair& pair : pairing.pairs) {
        DriftPoint& point = drift.points.emplace_back(DriftPoint{errorOfPair(references, suspects, pair, control)});
        TRY(control.check());
        point.isReordered = !pair.suspectView.part && pair.suspectView.reorders() &&
                            references.shapes[pair.reference] == suspects.shapes[pair.suspect];
        for (const int side : {0, 1}) {
            if (showsPrecision(point))
                drift.precisions[side] = coarserOf(drift.precisions[side], point.measured->precisions[side]);
        }
        if (progress) progress(drift.points.size(), pairing.pairs.size());
    }
    DriftJudge(drift, pairing, [&](std::size_t position, double limit) {
        const PairError& error = *drift.points[position].measured;
        return placesOfPair(references, suspects, pairing.pairs[position], error, limit, control)
            .value_or(std::vector<ErrorPlace>());
    }).judge();
    TRY(control.check());
    return drift;
}

}  // namespace stridescope
