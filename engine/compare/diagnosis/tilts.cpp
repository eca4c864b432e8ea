#include "engine/compare/diagnosis/tilts.h"

#include "engine/compare/block_scan.h"

namespace stridescope {
namespace {

template <typename WeightOf>
Result<TiltTest::Moments> momentsOf(const SearchedValues& values, const std::vector<Index>& places, RunControl& control,
                                    const WeightOf& weightOf) {
    using Sums = std::vector<std::uint64_t>;
    const auto bands =
        TRY(scanInBands<Sums>({values.held.tensor.layout}, values.workers(), control, [&](ScanBlocks& blocks) {
            ValueReader reader(values);
            Sums sums(places.size() + 1);
            Sums fromHereOn(ScanBlocks::kCells);
            while (blocks.next()) {
                const std::span<const double> block = reader.read(blocks.first(), blocks.count());
                std::uint64_t total = 0;
                for (Index k = std::ssize(block) - 1; k >= 0; --k) fromHereOn[k] = total += weightOf(block[k]);
                sums.back() += total;
                // floor(flat / place) goes up by one at each multiple of the place, for all the cells from there on.
                for (std::size_t number = 0; number < places.size(); ++number) {
                    const Index place = places[number];
                    std::uint64_t sum = total * (blocks.first() / place);
                    for (Index k = place - blocks.first() % place; k < std::ssize(block); k += place)
                        sum += fromHereOn[k];
                    sums[number] += sum;
                }
            }
            return sums;
        }));
    TiltTest::Moments moments;
    for (const Sums& band : bands) {
        for (std::size_t number = 0; number < places.size(); ++number) moments[places[number]] += band[number];
        moments[0] += band.back();
    }
    return moments;
}

/// A digit is floor(flat / place) - extent * floor(flat / end). The tilt is doubled so that it stays whole.
std::uint64_t tiltOf(const TiltTest::Moments& moments, const WalkAxis& digit) {
    const std::uint64_t sum = moments.at(digit.place) - digit.extent * moments.at(digit.end());
    const std::uint64_t tilt = 2 * sum - (digit.extent - 1) * moments.at(0);
    return digit.isFlipped ? -tilt : tilt;
}

}  // namespace

Result<TiltTest> TiltTest::ofIslands(const SearchedValues& reference, const SearchedValues& suspect,
                                     const Census& census, const std::vector<Index>& places, RunControl& control) {
    const std::vector<Index> islands = census.islands();
    const auto weightOf = [&](double value) {
        const auto island = static_cast<std::uint64_t>(
            islands[std::clamp<Index>(census.scale.bucketOf(value), 0, std::ssize(islands) - 1)]);
        // Scattered, so that the tilts of different islands do not make up for each other.
        const std::uint64_t spread = island * 0x9e3779b97f4a7c15;
        return spread * (spread >> 32);
    };
    Moments ofReference = TRY(momentsOf(reference, places, control, weightOf));
    return TiltTest(std::move(ofReference), TRY(momentsOf(suspect, places, control, weightOf)), 0);
}

Result<TiltTest> TiltTest::ofLevels(const SearchedValues& reference, const SearchedValues& suspect,
                                    const LevelScale& scale, const std::vector<Index>& places, RunControl& control) {
    const auto weightOf = [&](double value) { return static_cast<std::uint64_t>(scale.levelOf(value)); };
    const double noise = static_cast<double>(scale.reach()) * std::sqrt(static_cast<double>(reference.count()));
    Moments ofReference = TRY(momentsOf(reference, places, control, weightOf));
    return TiltTest(std::move(ofReference), TRY(momentsOf(suspect, places, control, weightOf)), noise);
}

bool TiltTest::allows(Index referencePlace, const WalkAxis& digit) const {
    const std::uint64_t wanted = tiltOf(reference_, {digit.extent, referencePlace});
    const std::uint64_t difference = wanted - tiltOf(suspect_, digit);
    if (noise_ == 0) return difference == 0;
    // The errors of a flat area are all alike, and add up to a share of its tilt.
    constexpr double kShareOfTilt = 0.03;
    const auto magnitudeOf = [](std::uint64_t tilt) { return std::abs(static_cast<double>(static_cast<Index>(tilt))); };
    return magnitudeOf(difference) <=
           noise_ * static_cast<double>(digit.extent - 1) + kShareOfTilt * magnitudeOf(wanted);
}

}  // namespace stridescope
