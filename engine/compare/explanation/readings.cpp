#include "engine/compare/explanation/readings.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/compare/derived_tensors.h"
#include "engine/core/text.h"
#include "engine/ops/given.h"

namespace stridescope::explaining {
namespace {

struct BitReading {
    /// The dtype that the bits were mistaken for, and the one that they have.
    DType mistaken = DType::Float32;
    DType meant = DType::Float32;
    bool isSwapped = false;
    int skippedBytes = 0;

    Undoing undoing(const Tensor& suspect) const {
        Undoing done;
        if (mistaken != suspect.dtype) done.append({fmt::format(".astype({})", nameOf(mistaken))});
        const Index size = sizeOf(meant);
        const Index bytes = suspect.count() * sizeOf(mistaken);
        const Index end = bytes - (bytes - skippedBytes) % size;
        const bool keepsRows = size == sizeOf(mistaken) ||
                               (suspect.layout.isRowMajor() && suspect.shape().back() * sizeOf(mistaken) % size == 0);
        const bool isFlat = isSwapped || skippedBytes > 0 || !keepsRows;
        if (isFlat && suspect.rank() != 1) done.code += ".flatten()";
        if (isSwapped || skippedBytes > 0 || end < bytes) {
            if (mistaken != DType::UInt8) done.code += ".view(uint8)";
            if (skippedBytes > 0 || end < bytes) done.code += fmt::format("[{}:{}].clone()", skippedBytes, end);
        }
        if (skippedBytes > 0) done.append({"", {"read " + countText(skippedBytes, "byte") + " out of step"}});
        if (isSwapped)
            done.append({fmt::format(".reshape(-1, {}).flip(1).flatten()", size), {"with its bytes swapped"}});
        done.code += fmt::format(".view({})", nameOf(meant));
        if (isSwapped && size == sizeOf(mistaken) && suspect.rank() != 1)
            done.code += fmt::format(".reshape({})", fmt::join(suspect.shape(), ", "));
        if (meant != mistaken)
            done.append({"", {fmt::format("with its {} bits read as {}", nameOf(meant), nameOf(mistaken))}});
        return done;
    }
};

bool isNumber(DType dtype) {
    return isFloat(dtype) || isInteger(dtype);
}

/// The simplest first. The suspect may have been converted from any of `earlierDTypes`, since they hold its values.
std::vector<BitReading> allReadings(DType reference, DType suspect, const std::vector<DType>& earlierDTypes) {
    std::vector<BitReading> readings;
    for (const DTypeTraits& meant : kDTypes) {
        const bool isLikely = isFloat(meant.dtype) || isInteger(reference) || meant.size == sizeOf(suspect);
        if (isNumber(meant.dtype) && isLikely && meant.dtype != suspect) readings.push_back({suspect, meant.dtype});
    }
    for (const DType meant : {reference, suspect}) {
        for (int skipped = 0; skipped < sizeOf(meant) && sizeOf(meant) > 1 && isNumber(meant); ++skipped)
            readings.push_back({suspect, meant, skipped == 0, skipped});
        if (reference == suspect) break;
    }
    for (const DType mistaken : earlierDTypes) {
        for (const DTypeTraits& meant : kDTypes) {
            if (isNumber(meant.dtype) && meant.size == sizeOf(mistaken) && meant.dtype != mistaken)
                readings.push_back({mistaken, meant.dtype});
        }
        if (sizeOf(mistaken) > 1) readings.push_back({mistaken, mistaken, true});
    }
    return readings;
}

/// Runs of cells from all over the suspect, each beginning at a multiple of 8 bytes.
Result<Tensor> runsOf(const HeldTensor& suspect) {
    constexpr Index kRuns = 32;
    constexpr Index kRunLength = 32;
    const Tensor& tensor = suspect.tensor;
    const Index gap = std::max(kRunLength, tensor.count() / kRuns / 8 * 8);
    std::vector<Scalar> cells;
    for (Index first = 0; first < std::min(tensor.count(), kRuns * gap); first += gap) {
        for (Index flat = first; flat < std::min(tensor.count(), first + kRunLength); ++flat)
            cells.push_back(readCell(*suspect.storage, tensor.dtype, tensor.layout.addressAt(flat)));
    }
    return ops::literal(cells, {std::ssize(cells)}, tensor.dtype, 1);
}

/// Zeros are left out, since they are the same under every reading and fill most padding.
std::vector<double> sortedNonZero(std::vector<double> values) {
    std::erase_if(values, [](double value) { return value == 0 || !std::isfinite(value); });
    std::ranges::sort(values);
    return values;
}

/// The values of an expression over the sample, as `sortedNonZero` gives them. None if it fails.
std::vector<double> valuesAfter(const std::string& code, const Tensor& sample, RunControl& control) {
    const Result<HeldTensor> held =
        explainedTensorOf(sample, {"", code}).and_then([&](const Tensor& tensor) { return hold(tensor, control); });
    if (!held || held->tensor.count() == 0) return {};
    Cells cells(*held);
    std::vector<double> values(cells.count());
    for (Index flat = 0; flat < cells.count(); ++flat) values[flat] = cells[flat];
    return sortedNonZero(std::move(values));
}

/// The Kolmogorov-Smirnov distance between two sorted samples, from 0 to 1.
double distanceBetween(const std::vector<double>& sorted, const std::vector<double>& values) {
    if (values.empty() || sorted.empty()) return 1;

    double distance = 0;
    for (auto one = sorted.begin(), other = values.cbegin(); one != sorted.end() && other != values.cend();) {
        const double level = std::min(*one, *other);
        while (one != sorted.end() && *one == level) ++one;
        while (other != values.cend() && *other == level) ++other;
        distance = std::max(distance, std::abs(static_cast<double>(one - sorted.begin()) / std::ssize(sorted) -
                                               static_cast<double>(other - values.cbegin()) / std::ssize(values)));
    }
    return distance;
}

}  // namespace

std::vector<Undoing> likelyReadings(const std::vector<double>& referenceValues, DType referenceDType,
                                    const HeldTensor& suspect, RunControl& control) {
    constexpr std::size_t kMaxReadings = 3;
    constexpr double kClearGain = 0.05;
    const Result<Tensor> sample = runsOf(suspect);
    if (!sample) return {};
    const std::vector<double> sorted = sortedNonZero(referenceValues);
    const std::vector<double> values = valuesAfter("", *sample, control);
    const double asItStands = distanceBetween(sorted, values);
    if (asItStands < 2 * kClearGain) return {};
    std::vector<Undoing> readings;
    // Quantised values have a scale of their own, so their distribution cannot tell.
    if (isFloat(referenceDType) && (sample->dtype == DType::Int8 || sample->dtype == DType::UInt8)) {
        const BitReading otherSign{sample->dtype, sample->dtype == DType::Int8 ? DType::UInt8 : DType::Int8};
        readings.push_back(otherSign.undoing(suspect.tensor));
    }

    std::vector<DType> earlierDTypes;
    for (const DTypeTraits& earlier : kDTypes) {
        if (isNumber(earlier.dtype) && earlier.dtype != sample->dtype &&
            earlier.size <= std::min(4, sizeOf(sample->dtype)) &&
            valuesAfter(fmt::format(".astype({})", earlier.name), *sample, control) == values)
            earlierDTypes.push_back(earlier.dtype);
    }
    std::vector<std::pair<double, Undoing>> ranked;
    for (const BitReading& reading : allReadings(referenceDType, sample->dtype, earlierDTypes)) {
        // Cells that were read as wider ones fill only half of the buffer, and the rest may be anything.
        const double limit = sizeOf(reading.meant) < sizeOf(reading.mistaken) ? 0.55 : 0.3;
        const double distance = distanceBetween(sorted, valuesAfter(reading.undoing(*sample).code, *sample, control));
        if (distance < std::min(limit, asItStands - kClearGain))
            ranked.emplace_back(distance, reading.undoing(suspect.tensor));
    }
    std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
    for (std::size_t k = 0; k < ranked.size() && readings.size() < kMaxReadings; ++k)
        readings.push_back(ranked[k].second);
    return readings;
}

}  // namespace stridescope::explaining
