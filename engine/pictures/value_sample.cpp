#include "engine/pictures/value_sample.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "engine/compare/masks.h"
#include "engine/execution/chunked_reducer.h"
#include "engine/statistics/number_reader.h"
#include "engine/traversal/relayout.h"

namespace stridescope {
namespace {

/// Keeps one in `step` of a chunk's finite cells that are not zero. Even steps would often stay in one column.
std::vector<double> thinnedCells(const HeldTensor& held, ChunkBlocks& blocks, Index step) {
    NumberReader reader(held);
    std::mt19937_64 scatter(blocks.cellsBefore());
    std::vector<double> kept;
    auto toSkip = scatter() % step;
    while (blocks.next()) {
        const auto* cells = static_cast<const double*>(reader.readReal(DType::Float64, blocks.first(), blocks.count()));
        for (const double cell : std::span(cells, blocks.count())) {
            if (cell == 0 || !std::isfinite(cell) || toSkip-- > 0) continue;
            kept.push_back(cell);
            toSkip = scatter() % (2 * step - 1);
        }
    }
    return kept;
}

/// How many cells lie beyond the 99th percentile, which is rounded inwards to a cell.
Index tailOf(Index cells) {
    return cells < 3 ? 0 : ceilDivide(cells - 1, 100);
}

}  // namespace

ValueSample ValueSample::scattered(const Tensor& tensor, Index cells) {
    const Index count = tensor.count();
    std::mt19937_64 scatter;
    ValueSample sample;
    for (Index k = 0; k < std::min(cells, count); ++k) {
        const Index flat = count <= cells || k == 0 ? k : k == 1 ? count - 1 : static_cast<Index>(scatter() % count);
        const double value = PixelStats::of(valueAtFlat(tensor, flat)).lowest;
        if (value == -HUGE_VAL) ++sample.negativeInfinities_;
        if (!std::isfinite(value)) continue;
        const ValueRange seen = sample.range_.value_or(ValueRange{value, value});
        sample.range_ = {std::min(seen.lowest, value), std::max(seen.highest, value)};
        ++(value == 0 ? sample.zeros_ : sample.nonzeros_);
        if (value != 0) sample.kept_.push_back(value);
    }
    std::ranges::sort(sample.kept_);
    sample.isEstimate_ = count > cells;
    return sample;
}

Result<ValueSample> ValueSample::of(const HeldTensor& held, const Statistics& statistics, RunControl& control) {
    ValueSample sample;
    if (!statistics.minimum) return sample;
    const HeldTensor distinct = held.withLayout(inMemoryOrder(held.tensor.layout));
    const Index repeats = held.tensor.count() / distinct.tensor.count();
    sample.range_ = {statistics.minimum->toDouble(), statistics.maximum->toDouble()};
    sample.zeros_ = statistics.zeros;
    sample.negativeInfinities_ = statistics.negativeInfinities;
    sample.nonzeros_ = statistics.finite() - statistics.zeros;
    const Index step = std::max<Index>(ceilDivide(sample.nonzeros_ / repeats, kMaxKept), 1);
    sample.isEstimate_ = step > 1;
    const auto thin = [&](ChunkBlocks& blocks) { return thinnedCells(distinct, blocks, step); };
    const auto join = [](std::vector<double>& whole, const std::vector<double>& later) {
        whole.insert(whole.end(), later.begin(), later.end());
    };
    sample.kept_ = TRY(ChunkedReducer({distinct.operand()}).reduce(held.tensor.workers, control, thin, join));
    TRY(held.storage->checkIntact());
    std::ranges::sort(sample.kept_);
    return sample;
}

double ValueSample::atRank(Index rank, Index zeros) const {
    if (kept_.empty()) return 0;
    const double weight = static_cast<double>(nonzeros_) / kept_.size();
    const double negatives = (std::ranges::lower_bound(kept_, 0.0) - kept_.begin()) * weight;
    if (rank >= negatives && rank < negatives + zeros) return 0;
    const auto position = static_cast<std::size_t>((rank < negatives ? rank : rank - zeros) / weight);
    return kept_[std::min(position, kept_.size() - 1)];
}

ValueRange ValueSample::centralRange(Index zeros) const {
    const Index cells = nonzeros_ + zeros;
    return {atRank(tailOf(cells), zeros), atRank(cells - 1 - tailOf(cells), zeros)};
}

std::vector<double> ValueSample::sortedMagnitudes() const {
    std::vector<double> magnitudes = kept_;
    for (double& value : magnitudes) value = std::abs(value);
    std::ranges::sort(magnitudes);
    return magnitudes;
}

double ValueSample::maskLevel() const {
    MaskGap gap;
    double level = -HUGE_VAL;
    if (zeros_ > 0) gap.addOther(0);
    for (const double value : kept_) {
        MaskGap::mayBeMask(value) ? gap.addSuspected(-value) : gap.addOther(std::abs(value));
        if (MaskGap::mayBeMask(value)) level = value;
    }
    // Scores that are added to the mask move it a little.
    return gap.isMask() ? level / 2 : -HUGE_VAL;
}

Spread ValueSample::spread() const {
    constexpr Index kFewestMasked = 16;
    if (!range_) return {};
    const Index fewest = std::max(kFewestMasked, (nonzeros_ + zeros_ + negativeInfinities_) / 100);
    const double level = maskLevel();
    ValueSample rest = *this;
    const auto erased = static_cast<double>(std::erase_if(rest.kept_, [level](double cell) { return cell <= level; }));
    const Index standIns = erased == 0 ? 0 : std::llround(erased / kept_.size() * nonzeros_);
    if (standIns < fewest) {
        Spread spread = spreadOfFiniteCells();
        if (negativeInfinities_ >= fewest) spread.maskLevel = -HUGE_VAL;
        return spread;
    }
    rest.nonzeros_ -= standIns;
    rest.range_->lowest = rest.atRank(0, zeros_);
    Spread spread = rest.spreadOfFiniteCells();
    spread.maskLevel = level;
    return spread;
}

Spread ValueSample::spreadOfFiniteCells() const {
    constexpr double kWidestLogRatio = 1e-7;
    Spread spread{*range_, centralRange(zeros_), atRank((nonzeros_ + zeros_ - 1) / 2, zeros_)};
    spread.isEstimate = isEstimate_;
    ValueRange& central = spread.central;
    spread.skipsZeros = central == ValueRange{0, 0};
    if (spread.skipsZeros) {
        const ValueRange others = centralRange(0);
        central = {std::min(others.lowest, 0.0), std::max(others.highest, 0.0)};
    }
    if (central.lowest == central.highest) central = spread.whole;
    if (const std::vector<double> magnitudes = sortedMagnitudes(); !magnitudes.empty()) {
        const std::size_t tail = magnitudes.size() / 100;
        spread.smallMagnitude = std::max(magnitudes[tail], magnitudes[magnitudes.size() - 1 - tail] * kWidestLogRatio);
    }
    return spread;
}

ValueRange ValueSample::rangeWithoutOutliers(double negligible, double plausible) const {
    constexpr double kGap = 30;
    constexpr double kAbsurd = 1000;
    if (!range_) return {};
    std::vector<double> magnitudes = sortedMagnitudes();
    if (isEstimate_) magnitudes.push_back(std::max(-range_->lowest, range_->highest));
    const Index count = std::ssize(magnitudes);
    const Index notable = magnitudes.end() - std::ranges::upper_bound(magnitudes, negligible);
    for (Index first = 1; first < count; ++first) {
        const double below = magnitudes[first - 1];
        const bool areFew = count - first <= tailOf(notable);
        const bool areAbsurd = magnitudes[first] > kAbsurd * plausible;
        if (magnitudes[first] <= kGap * below || !(areFew || areAbsurd)) continue;
        // A sample misses the largest of the ordinary cells.
        const double room = isEstimate_ ? 2 : 1;
        const double least = *std::ranges::lower_bound(kept_, -below);
        const double greatest = *(std::ranges::upper_bound(kept_, below) - 1);
        const auto withRoom = [&](double end) { return zeros_ > 0 && end < 0 ? 0 : std::max(end * room, end / room); };
        return {range_->lowest < -kGap * below ? -withRoom(-least) : range_->lowest,
                range_->highest > kGap * below ? withRoom(greatest) : range_->highest};
    }
    return *range_;
}

}  // namespace stridescope
