#include "engine/compare/diagnosis/digit_moments.h"

#include <array>

namespace stridescope {
namespace {

template <typename WeightOf>
Result<MomentTest::QuotientSums> quotientSumsOf(const SearchedValues& values, const std::vector<Index>& places,
                                                RunControl& control, const WeightOf& weightOf) {
    using Sums = std::vector<std::uint64_t>;
    const auto add = [&](Sums& sums, Index first, std::span<const double> block) {
        std::array<std::uint64_t, ChunkedReducer::kMaxBlockCells> fromHereOn;
        std::uint64_t total = 0;
        for (Index k = std::ssize(block) - 1; k >= 0; --k) fromHereOn[k] = total += weightOf(block[k]);
        sums.back() += total;
        // floor(flat / place) goes up by one at each multiple of the place, for all the cells from there on.
        for (std::size_t number = 0; number < places.size(); ++number) {
            const Index place = places[number];
            std::uint64_t sum = total * (first / place);
            for (Index k = place - first % place; k < std::ssize(block); k += place) sum += fromHereOn[k];
            sums[number] += sum;
        }
    };
    const Sums sums = TRY(reduceValues(values, control, Sums(places.size() + 1), add, addEach<std::uint64_t>));
    MomentTest::QuotientSums byPlace{{0, sums.back()}};
    for (std::size_t number = 0; number < places.size(); ++number) byPlace[places[number]] += sums[number];
    return byPlace;
}

/// A digit is floor(flat / place) - extent * floor(flat / end). The moment is doubled so that it stays whole.
std::uint64_t digitMomentOf(const MomentTest::QuotientSums& sums, const WalkAxis& digit) {
    const std::uint64_t sum = sums.at(digit.place) - digit.extent * sums.at(digit.end());
    const std::uint64_t moment = 2 * sum - (digit.extent - 1) * sums.at(0);
    return digit.isFlipped ? -moment : moment;
}

}  // namespace

Result<MomentTest> MomentTest::ofClusters(const SearchedValues& reference, const SearchedValues& suspect,
                                          const ValueCounts& counts, const std::vector<Index>& places,
                                          RunControl& control) {
    const std::vector<Index> clusters = counts.clusters();
    const auto weightOf = [&](double value) {
        const auto cluster = static_cast<std::uint64_t>(
            clusters[std::clamp<Index>(counts.scale.bucketOf(value), 0, std::ssize(clusters) - 1)]);
        // Scattered, so that the moments of different clusters do not make up for each other.
        const std::uint64_t spread = cluster * 0x9e3779b97f4a7c15;
        return spread * (spread >> 32);
    };
    QuotientSums ofReference = TRY(quotientSumsOf(reference, places, control, weightOf));
    return MomentTest(std::move(ofReference), TRY(quotientSumsOf(suspect, places, control, weightOf)), 0);
}

Result<MomentTest> MomentTest::ofLevels(const SearchedValues& reference, const SearchedValues& suspect,
                                        const LevelScale& scale, const std::vector<Index>& places,
                                        RunControl& control) {
    const auto weightOf = [&](double value) { return static_cast<std::uint64_t>(scale.levelOf(value)); };
    const double noise = static_cast<double>(scale.reach()) * std::sqrt(static_cast<double>(reference.count()));
    QuotientSums ofReference = TRY(quotientSumsOf(reference, places, control, weightOf));
    return MomentTest(std::move(ofReference), TRY(quotientSumsOf(suspect, places, control, weightOf)), noise);
}

bool MomentTest::allows(Index referencePlace, const WalkAxis& digit) const {
    const std::uint64_t wanted = digitMomentOf(reference_, {digit.extent, referencePlace});
    const std::uint64_t difference = wanted - digitMomentOf(suspect_, digit);
    if (noise_ == 0) return difference == 0;
    // The errors of a flat area are all alike, and add up to a share of its moment.
    constexpr double kShareOfMoment = 0.03;
    const auto magnitudeOf = [](std::uint64_t moment) {
        return std::abs(static_cast<double>(static_cast<Index>(moment)));
    };
    return magnitudeOf(difference) <=
           noise_ * static_cast<double>(digit.extent - 1) + kShareOfMoment * magnitudeOf(wanted);
}

}  // namespace stridescope
