#include "engine/compare/pairing/signature.h"

#include <algorithm>
#include <numeric>

#include "engine/compare/diagnosis/value_reader.h"
#include "engine/compare/masks.h"

namespace stridescope::pairing {
namespace {

/// A spread counts as at least this share of the values' size.
constexpr double kLeastSpread = 0.02;

/// The finaliser of SplitMix64.
std::uint64_t scrambled(std::uint64_t bits) {
    bits = (bits + 1) * 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
}

/// A quotient for which 0 / 0 is 0.
double ratioOf(double part, double whole) {
    return part == 0 ? 0 : part / whole;
}

/// The sums of a signature over some cells.
struct SignatureSums : Signature {
    SignatureSums() {
        least = HUGE_VAL;
        largest = -HUGE_VAL;
    }

    void add(double value, std::size_t entry, double weight) {
        const double cube = value * value * value;
        ++count;
        sketch[entry] += weight * value;
        sum += value;
        squares += value * value;
        cubes += cube;
        sixthPowers += cube * cube;
        least = value < least ? value : least;
        largest = value > largest ? value : largest;
    }

    void add(const SignatureSums& other) {
        count += other.count;
        for (std::size_t entry = 0; entry < kDigestSize; ++entry) sketch[entry] += other.sketch[entry];
        sum += other.sum;
        squares += other.squares;
        cubes += other.cubes;
        sixthPowers += other.sixthPowers;
        least = std::min(least, other.least);
        largest = std::max(largest, other.largest);
    }
};

/// The sums over the plain cells, and over those that may be a mask.
using SplitSums = std::array<SignatureSums, 2>;

void addToSums(SplitSums& sums, Index first, std::span<const double> values) {
    auto flat = static_cast<std::uint64_t>(first);
    for (const double value : values) {
        const std::uint64_t draw = scrambled(flat++);
        if (!std::isfinite(value)) continue;
        // Weights of about ±1. With exactly ±1, two tensors that each have one odd cell would often collide.
        const auto signedDraw = static_cast<double>(static_cast<std::int64_t>(draw));
        const double weight = signedDraw * 0x1p-64 + std::copysign(0.75, signedDraw);
        sums[MaskGap::mayBeMask(value) ? 1 : 0].add(value, draw % kDigestSize, weight);
    }
}

double dotOf(const Digest& first, const Digest& second) {
    return std::transform_reduce(first.begin(), first.end(), second.begin(), 0.0);
}

}  // namespace

SamplePositions samplePositionsOf(Index count) {
    // One cell from each of 64 equal ranges, so that a small tensor is sampled whole.
    SamplePositions positions{};
    const Index range = count / Index{kDigestSize};
    for (std::size_t k = 0; k < kDigestSize; ++k) {
        const auto at = static_cast<Index>(k);
        positions[k] = range == 0 ? at % count : at * range + static_cast<Index>(scrambled(k) % range);
    }
    return positions;
}

Sample::Sample(const HeldTensor& held, const SamplePositions& positions) {
    ValueReader reader(SearchedValues::of(held));
    Digest cells{};
    MaskGap gap;
    for (std::size_t k = 0; k < kDigestSize; ++k) {
        const double value = reader.at(positions[k]);
        if (!std::isfinite(value)) continue;
        cells[k] = value;
        MaskGap::mayBeMask(value) ? gap.addSuspected(-value) : gap.addOther(std::abs(value));
    }
    if (gap.isMask()) std::ranges::replace_if(cells, MaskGap::mayBeMask, 0.0);
    mean_ = std::accumulate(cells.begin(), cells.end(), 0.0) / kDigestSize;
    std::ranges::transform(cells, centred_.begin(), [&](double cell) { return cell - mean_; });
    spread_ = std::sqrt(dotOf(centred_, centred_));
    std::ranges::sort(cells);
    isVaried_ = std::unique(cells.begin(), cells.end()) - cells.begin() >= 12;
}

double Sample::distanceTo(const Sample& other) const {
    // Unrelated samples correlate by about 1/8.
    constexpr double kLeastCorrelation = 0.6;
    const double product = dotOf(centred_, other.centred_);
    const double shift = mean_ - other.mean_;
    const double squared =
        spread_ * spread_ + other.spread_ * other.spread_ - 2 * product + shift * shift * kDigestSize;
    const double distance = ratioOf(std::sqrt(std::max(squared, 0.0)),
                                    std::max(spread_, kLeastSpread * std::abs(mean_) * std::sqrt(kDigestSize)));
    if (distance < 0.9) return distance;
    const double correlation = isVaried_ && other.isVaried_ ? std::abs(product) / (spread_ * other.spread_) : 0;
    return correlation > kLeastCorrelation ? 2 - correlation : kAlike;
}

double Signature::spread() const {
    const double aroundMean = squares - ratioOf(sum * sum, static_cast<double>(count));
    return std::sqrt(std::max(aroundMean, kLeastSpread * kLeastSpread * squares));
}

double Signature::distanceTo(const Signature& other) const {
    double squared = 0;
    for (std::size_t entry = 0; entry < kDigestSize; ++entry)
        squared += (sketch[entry] - other.sketch[entry]) * (sketch[entry] - other.sketch[entry]);
    const double hiddenShare =
        ratioOf(static_cast<double>(std::abs(hiddenCells - other.hiddenCells)), static_cast<double>(count));
    const double distance = ratioOf(std::sqrt(squared), spread()) + hiddenShare;
    if (distance < kRecognised) return distance;
    if (!sample.isVaried()) return distance < 0.9 ? distance : kAlike;
    // A few huge wrong cells swamp the sketch, but rarely the sample.
    const double bySample = sample.distanceTo(other.sample);
    if (bySample < kRecognised / 2) return 0.9 * kRecognised;
    // Among a million pairs some samples correlate by chance, so the sketches must bear out a weak likeness.
    const double product = dotOf(sketch, other.sketch);
    const bool doSketchesCorrelate = 4 * product * product > dotOf(sketch, sketch) * dotOf(other.sketch, other.sketch);
    const bool isStrong = bySample >= 1 && bySample < 1.15;
    return doSketchesCorrelate || isStrong ? std::max(bySample, kRecognised) : kAlike;
}

double Signature::unorderedDistanceTo(const Signature& other) const {
    // Odd powers sum to a random walk, which tells apart two tensors of one distribution.
    return std::max({ratioOf(std::abs(sum - other.sum), spread()),
                     ratioOf(std::abs(cubes - other.cubes), 3 * std::sqrt(sixthPowers)),
                     ratioOf(std::abs(squares - other.squares), squares),
                     ratioOf(std::abs(least - other.least) + std::abs(largest - other.largest), largest - least)});
}

Result<Signature> signatureOf(const HeldTensor& held, RunControl& control) {
    const Index count = held.tensor.count();
    if (count == 0) return Signature();
    const auto merge = [](SplitSums& whole, const SplitSums& later) {
        for (const int kind : {0, 1}) whole[kind].add(later[kind]);
    };
    auto [sums, suspected] = TRY(reduceValues(SearchedValues::of(held), control, SplitSums(), addToSums, merge));
    MaskGap gap;
    gap.addSuspected(-suspected.largest);
    gap.addOther(std::max(-sums.least, sums.largest));
    if (!gap.isMask()) sums.add(suspected);
    sums.hiddenCells = count - std::exchange(sums.count, count);
    sums.sample = Sample(held, samplePositionsOf(count));
    return static_cast<const Signature&>(sums);
}

}  // namespace stridescope::pairing
