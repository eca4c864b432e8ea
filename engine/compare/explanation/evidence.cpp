#include "engine/compare/explanation/evidence.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include "engine/core/decimal.h"

namespace stridescope::explaining {
namespace {

constexpr Index kSampledCells = 2048;
constexpr Index kCellsWithNeighbours = 512;

double shareOf(Index part, Index whole) {
    return static_cast<double>(part) / static_cast<double>(std::max<Index>(whole, 1));
}

double entropyOf(double share) {
    return share <= 0 || share >= 1 ? 0 : -share * std::log2(share) - (1 - share) * std::log2(1 - share);
}

/// A bound of two digits on the errors that are no outliers, with room for those that were not sampled.
double boundOnNoise(std::vector<double> errors) {
    const double outlier = 15 * typicalOf(errors);
    const auto outliers =
        static_cast<std::size_t>(std::erase_if(errors, [&](double error) { return error > outlier; }));
    if (errors.empty()) return 0;
    std::ranges::sort(errors);
    // Where many cells are plain wrong, some of them come close by chance.
    const bool hasFewOutliers = outliers * 200 <= errors.size();
    const double bound =
        std::min(1.25 * errors.back(), hasFewOutliers ? INFINITY : 2.2 * errors[errors.size() * 9 / 10]);
    return withDigits(bound, 2);
}

double misfitOf(const std::vector<CellPair>& pairs) {
    double mean = 0;
    for (const CellPair& pair : pairs) mean += pair.reference / static_cast<double>(pairs.size());
    double ofErrors = 0;
    double ofValues = 0;
    for (const CellPair& pair : pairs) {
        ofErrors += std::pow(pair.reference - pair.suspect, 2);
        ofValues += std::pow(pair.reference - mean, 2);
    }
    return ofErrors > 0 ? std::min(1.0, ofErrors / ofValues) : 0;
}

}  // namespace

double typicalOf(std::vector<double> errors) {
    if (errors.empty()) return 0;
    const auto typical = errors.begin() + std::ssize(errors) * 2 / 5;
    std::ranges::nth_element(errors, typical);
    return *typical;
}

ReferenceSample::ReferenceSample(Cells& reference) : count_(reference.count()) {
    constexpr Index kDrawsForRareValues = 100'000;
    Draws draws;
    // One cell from each range, so that none comes twice; then shuffled.
    const Index sampled = std::min(count_, kSampledCells);
    std::vector<Index> flats;
    for (Index k = 0; k < sampled; ++k) {
        const Index first = k * (count_ / sampled) + k * (count_ % sampled) / sampled;
        flats.push_back(first + draws.below(count_ / sampled));
        std::swap(flats.back(), flats[draws.below(k + 1)]);
    }
    for (const Index flat : flats) add(reference, flat);
    sortValues();

    Index rare = rareCells();
    for (Index k = 0; k < std::min(count_, kDrawsForRareValues) && rare < sampled / 4 && count_ > sampled; ++k) {
        const Index flat = count_ <= kDrawsForRareValues ? k : draws.below(count_);
        if (reference[flat] == commonest_ || std::ranges::count(flats_, flat) > 0) continue;
        add(reference, flat);
        const Index place = draws.below(std::ssize(flats_));
        std::swap(flats_.back(), flats_[place]);
        std::swap(values_.back(), values_[place]);
        ++rare;
    }
    sortValues();

    for (const int axis : reference.longAxes()) {
        Neighbours& along = neighbours_.emplace_back(Neighbours{reference.shape()[axis]});
        const Index stride = reference.strides()[axis];
        for (Index k = 0; k < std::min(sampled, kCellsWithNeighbours); ++k) {
            const bool isLast = flats_[k] / stride % along.extent == along.extent - 1;
            along.values.push_back(reference[flats_[k] + (isLast ? -stride : stride)]);
        }
    }
}

Index ReferenceSample::rareCells() const {
    return std::ssize(values_) - std::ranges::count(values_, commonest_);
}

void ReferenceSample::add(Cells& reference, Index flat) {
    flats_.push_back(flat);
    values_.push_back(reference[flat]);
}

void ReferenceSample::sortValues() {
    sorted_ = values_;
    std::erase_if(sorted_, [](double value) { return !std::isfinite(value); });
    std::ranges::sort(sorted_);
    areWhole_ = std::ranges::all_of(sorted_, [](double value) { return value == std::floor(value); });
    Index most = 1;
    for (auto first = sorted_.begin(); first != sorted_.end();) {
        const auto end = std::upper_bound(first, sorted_.end(), *first);
        if (end - first > most) commonest_ = *first;
        most = std::max(most, end - first);
        first = end;
    }
}

double ReferenceSample::chanceOfAgreeing(double value, const Tolerance& tolerance) const {
    constexpr double kLeastChance = 0x1p-12;
    const Index others = std::ssize(values_) - 1;
    if (!std::isfinite(value)) return std::max(kLeastChance, shareOf(others - std::ssize(sorted_), others));
    const double allowed = tolerance.absolute + tolerance.relative * std::abs(value);
    const Index near = std::upper_bound(sorted_.begin(), sorted_.end(), value + allowed) -
                       std::lower_bound(sorted_.begin(), sorted_.end(), value - allowed);
    // A small sample has no near values even where they are likely, so they are also taken to be spread evenly.
    const double gap = areWhole_ ? 1 : 0;
    const double even = near > 4 ? 0 : (2 * allowed + gap) / (sorted_.back() - sorted_.front() + gap);
    return std::min(1.0, std::max({kLeastChance, shareOf(near - 1, others), even}));
}

double ReferenceSample::independence(const Tolerance& tolerance) const {
    double share = 1;
    for (const Neighbours& along : neighbours_) {
        Index unlikeNeighbours = 0;
        Index unlikeStrangers = 0;
        for (std::size_t k = 0; k < along.values.size(); ++k) {
            unlikeNeighbours += tolerance.agree(values_[k], along.values[k]) ? 0 : 1;
            unlikeStrangers += tolerance.agree(values_[k], values_[(k + 1) % values_.size()]) ? 0 : 1;
        }
        share *= std::clamp(shareOf(unlikeNeighbours, unlikeStrangers), shareOf(1, along.extent), 1.0);
    }
    return share;
}

Evidence ReferenceSample::weigh(const std::vector<CellPair>& restored, const Tolerance& tolerance) const {
    Evidence evidence{tolerance};
    double allBits = 0;
    double agreeingBits = 0;
    double bitsByChance = 0;
    std::vector<CellPair> finite;
    for (const CellPair& pair : restored) {
        const double chance = chanceOfAgreeing(pair.reference, tolerance);
        const double bits = -std::log2(chance);
        allBits += bits;
        bitsByChance += bits * chance;
        if (!tolerance.agree(pair.reference, pair.suspect)) continue;
        ++evidence.agreeing;
        agreeingBits += bits;
        if (std::isfinite(pair.reference)) finite.push_back(pair);
    }
    evidence.misfit = misfitOf(finite);
    if (!(allBits > bitsByChance)) return evidence;

    const auto pairs = static_cast<double>(restored.size());
    const double independent = independence(tolerance);
    const double counted = std::min(1.0, independent * static_cast<double>(count_) / std::ssize(values_));
    // It also takes bits to say which cells are the wrong ones.
    evidence.bits = counted * (agreeingBits - pairs * entropyOf(shareOf(evidence.agreeing, std::ssize(restored))));
    const double kappa = (agreeingBits - bitsByChance) / (allBits - bitsByChance);
    evidence.isClear = kappa >= std::clamp(1 - 0.15 * allBits / pairs, 0.4, 0.9);
    evidence.isSharp = independent > 0.3;
    return evidence;
}

Evidence ReferenceSample::weighWithNoise(const std::vector<CellPair>& restored, const Tolerance& least) const {
    constexpr double kMaxRelative = 0.3;
    std::vector<double> absolute;
    std::vector<double> relative;
    for (const CellPair& pair : restored) {
        const double error = std::abs(pair.reference - pair.suspect);
        if (!std::isfinite(error) || pair.reference == commonest_) continue;
        absolute.push_back(error);
        if (pair.reference != 0) relative.push_back(error / std::abs(pair.reference));
    }
    const Evidence plain = weigh(restored, least);
    if (plain.agreeing == std::ssize(restored)) return plain;
    const Evidence additive = weigh(restored, {least.relative, std::max(least.absolute, boundOnNoise(absolute))});
    const Evidence rounded =
        weigh(restored, {std::max(least.relative, std::min(boundOnNoise(relative), kMaxRelative)), least.absolute});
    // Noise that a relative tolerance covers only in the larger cells is additive.
    const bool isRounded =
        rounded.bits > additive.bits && rounded.agreeing >= additive.agreeing - additive.agreeing / 500;
    const Evidence& wider = isRounded ? rounded : additive;
    return wider.agreeing > plain.agreeing ? wider : plain;
}

}  // namespace stridescope::explaining
