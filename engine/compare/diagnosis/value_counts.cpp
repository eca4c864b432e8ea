#include "engine/compare/diagnosis/value_counts.h"

#include <algorithm>
#include <numeric>

namespace stridescope {
namespace {

constexpr Index kMaxValueBuckets = Index{1} << 15;
constexpr Index kMaxLandmarks = 16;
/// The suspect's cells that are looked at, and those that are kept, for all landmarks together.
constexpr Index kMaxCollected = Index{1} << 15;
constexpr Index kMaxCandidates = 2048;
constexpr Index kEnoughPoints = 128;
constexpr Index kMaxPoints = 2048;

Result<std::vector<Index>> bucketCountsOf(const SearchedValues& values, const LevelScale& scale, RunControl& control) {
    const auto add = [&](std::vector<Index>& counts, Index /*first*/, std::span<const double> block) {
        // A file that is being rewritten may hold values that the survey did not see.
        for (const double value : block) ++counts[std::clamp<Index>(scale.bucketOf(value), 1, scale.bucketCount() - 2)];
    };
    return reduceValues(values, control, std::vector<Index>(scale.bucketCount()), add, addEach<Index>);
}

struct CollectedCell {
    Index flat = 0;
    double value = 0;
};

Result<std::vector<CollectedCell>> cellsInBuckets(const SearchedValues& values, const LevelScale& scale,
                                                  const std::vector<char>& isWanted, RunControl& control) {
    using Cells = std::vector<CollectedCell>;
    const auto add = [&](Cells& cells, Index flat, std::span<const double> block) {
        if (std::ssize(cells) > kMaxCollected) return;
        for (const double value : block) {
            const auto bucket = static_cast<std::size_t>(scale.bucketOf(value));
            if (bucket < isWanted.size() && isWanted[bucket] != 0) cells.push_back({flat, value});
            ++flat;
        }
    };
    return reduceValues(values, control, Cells(), add,
                        [](Cells& all, const Cells& later) { all.insert(all.end(), later.begin(), later.end()); });
}

}  // namespace

// atol + rtol * |a| is rtol * (knee + |a|), and the top half of a double's bits grows by at most 2^21 times the
// relative growth of the number.
LevelScale::LevelScale(const Tolerance& tolerance, const ValueSurvey& reference, const ValueSurvey& suspect) {
    const double relative = std::max(tolerance.relative, 0x1p-20);
    knee_ = std::min(tolerance.absolute / relative, 1e300);
    if (!tolerance.isExact())
        reach_ = relative < 0.99 ? static_cast<Index>(0x1p21 * relative / (1 - relative)) + 2 : 2 * kNanLevel;

    Index span = 0;
    if (reference.hasFinite()) {
        lowestLevel_ = levelOf(std::min(reference.lowest, suspect.lowest));
        span = levelOf(std::max(reference.highest, suspect.highest)) - lowestLevel_;
    }
    while ((Index{1} << bucketShift_) < reach_ || (span >> bucketShift_) > kMaxValueBuckets) ++bucketShift_;
    bucketCount_ = kFirstFiniteBucket + (span >> bucketShift_) + 2;
}

Result<ValueCounts> ValueCounts::of(const SearchedValues& reference, const SearchedValues& suspect,
                                    const LevelScale& scale, RunControl& control) {
    std::vector<Index> referenceCounts = TRY(bucketCountsOf(reference, scale, control));
    std::vector<Index> suspectCounts = TRY(bucketCountsOf(suspect, scale, control));
    return ValueCounts{scale, std::move(referenceCounts), std::move(suspectCounts)};
}

// The cells up to any bucket need as many partners up to the next.
bool ValueCounts::mayAgree() const {
    if (scale.reach() == 0) return referenceCounts == suspectCounts;
    Index surplus = 0;
    for (Index bucket = 0; bucket + 1 < scale.bucketCount(); ++bucket) {
        surplus += referenceCounts[bucket] - suspectCounts[bucket];
        if (surplus > suspectCounts[bucket + 1] || -surplus > referenceCounts[bucket + 1]) return false;
    }
    return true;
}

std::vector<Index> ValueCounts::clusters() const {
    const auto isInUse = [&](Index bucket) { return referenceCounts[bucket] + suspectCounts[bucket] > 0; };
    std::vector<Index> numbers(scale.bucketCount());
    for (Index bucket = 1; bucket < scale.bucketCount(); ++bucket)
        numbers[bucket] = numbers[bucket - 1] + (isInUse(bucket) && !isInUse(bucket - 1) ? 1 : 0);
    return numbers;
}

Result<RareCells> ValueCounts::rareCells(const SearchedValues& reference, const SearchedValues& suspect,
                                         const Tolerance& tolerance, RunControl& control) const {
    RareCells rare{TRY(landmarks(reference, suspect, tolerance, control))};
    if (rare.areLandmarksWeak()) rare.pattern = TRY(pattern(reference, suspect, control));
    return rare;
}

Result<SparsePattern> ValueCounts::pattern(const SearchedValues& reference, const SearchedValues& suspect,
                                           RunControl& control) const {
    const std::vector<Index> clusterOf = clusters();
    std::vector<Index> sizes(clusterOf.back() + 1);
    for (Index bucket = 0; bucket < scale.bucketCount(); ++bucket)
        sizes[clusterOf[bucket]] += std::max(referenceCounts[bucket], suspectCounts[bucket]);
    std::vector<Index> bySize(sizes.size());
    std::iota(bySize.begin(), bySize.end(), 0);
    std::ranges::stable_sort(bySize, {}, [&](Index cluster) { return sizes[cluster]; });
    // The points of all other clusters show where the cells of the largest are.
    bySize.pop_back();

    std::vector<char> isChosen(sizes.size());
    Index pointCount = 0;
    for (const Index cluster : bySize) {
        if (pointCount + sizes[cluster] > (pointCount < kEnoughPoints ? kMaxPoints : kEnoughPoints)) break;
        pointCount += sizes[cluster];
        isChosen[cluster] = 1;
    }
    SparsePattern found;
    if (pointCount == 0) return found;
    std::vector<char> isWanted(clusterOf.size());
    std::ranges::transform(clusterOf, isWanted.begin(), [&](Index cluster) { return isChosen[cluster]; });
    for (const auto& [values, points] :
         {std::pair(&reference, &found.reference), std::pair(&suspect, &found.suspect)}) {
        const std::vector<CollectedCell> cells = TRY(cellsInBuckets(*values, scale, isWanted, control));
        for (const CollectedCell& cell : cells) points->push_back({cell.flat, clusterOf[scale.bucketOf(cell.value)]});
    }
    return found;
}

Result<std::vector<ValueLandmark>> ValueCounts::landmarks(const SearchedValues& reference,
                                                          const SearchedValues& suspect, const Tolerance& tolerance,
                                                          RunControl& control) const {
    const Index around = scale.reach() == 0 ? 0 : 1;
    std::vector<std::pair<Index, Index>> crowdsAndBuckets;
    for (Index bucket = 1; bucket + 1 < scale.bucketCount(); ++bucket) {
        const Index crowd = suspectCounts[bucket] + around * (suspectCounts[bucket - 1] + suspectCounts[bucket + 1]);
        if (referenceCounts[bucket] > 0) crowdsAndBuckets.emplace_back(crowd, bucket);
    }
    std::ranges::sort(crowdsAndBuckets);

    std::vector<char> inReference(scale.bucketCount());
    std::vector<char> inSuspect(scale.bucketCount());
    Index collected = 0;
    Index cells = 0;
    for (const auto& [crowd, bucket] : crowdsAndBuckets) {
        collected += crowd;
        if (cells >= kMaxLandmarks || collected > kMaxCollected) break;
        cells += referenceCounts[bucket];
        inReference[bucket] = inSuspect[bucket - around] = inSuspect[bucket] = inSuspect[bucket + around] = 1;
    }
    std::vector<ValueLandmark> found;
    if (cells == 0) return found;

    const std::vector<CollectedCell> rare = TRY(cellsInBuckets(reference, scale, inReference, control));
    const std::vector<CollectedCell> partners = TRY(cellsInBuckets(suspect, scale, inSuspect, control));
    for (std::size_t k = 0; k < rare.size(); k += rare.size() / (8 * kMaxLandmarks) + 1) {
        ValueLandmark& landmark = found.emplace_back(ValueLandmark{rare[k].flat});
        for (const CollectedCell& partner : partners) {
            if (tolerance.agree(rare[k].value, partner.value)) landmark.candidates.push_back(partner.flat);
        }
    }
    std::ranges::stable_sort(found, {}, [](const ValueLandmark& landmark) { return landmark.candidates.size(); });
    Index kept = 0;
    for (Index candidates = 0; kept < std::min(kMaxLandmarks, std::ssize(found)); ++kept) {
        candidates += std::ssize(found[kept].candidates);
        if (candidates > kMaxCandidates) break;
    }
    found.resize(kept);
    return found;
}

}  // namespace stridescope
