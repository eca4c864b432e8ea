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
        const bool isFlat = isSwapped || skippedBytes > 0 || size != sizeOf(mistaken);
        if (isFlat && suspect.rank() != 1) done.code += ".flatten()";
        if (isSwapped || skippedBytes > 0 || end < bytes) {
            if (mistaken != DType::UInt8) done.code += ".view(uint8)";
            if (skippedBytes > 0 || end < bytes) done.code += fmt::format("[{}:{}].clone()", skippedBytes, end);
        }
        if (skippedBytes > 0) done.append({"", {"read " + countText(skippedBytes, "byte") + " out of step"}});
        if (isSwapped)
            done.append({fmt::format(".reshape(-1, {}).flip(1).flatten()", size), {"with its bytes swapped"}});
        done.code += fmt::format(".view({})", nameOf(meant));
        if (meant != mistaken)
            done.append({"", {fmt::format("with its {} bits read as {}", nameOf(meant), nameOf(mistaken))}});
        return done;
    }
};

/// The simplest first.
std::vector<BitReading> allReadings(DType reference, DType suspect) {
    std::vector<BitReading> readings;
    const auto isNumber = [](DType dtype) { return isFloat(dtype) || isInteger(dtype); };
    for (const DTypeTraits& meant : kDTypes) {
        const bool isLikely = isFloat(meant.dtype) || meant.dtype == reference || meant.size == sizeOf(suspect);
        if (isNumber(meant.dtype) && isLikely && meant.dtype != suspect) readings.push_back({suspect, meant.dtype});
    }
    for (const DType meant : {reference, suspect}) {
        for (int skipped = 0; skipped < sizeOf(meant) && sizeOf(meant) > 1 && isNumber(meant); ++skipped)
            readings.push_back({suspect, meant, skipped == 0, skipped});
        if (reference == suspect) break;
    }
    for (const DTypeTraits& mistaken : kDTypes) {
        if (!isNumber(mistaken.dtype) || mistaken.dtype == suspect || mistaken.size > std::min(4, sizeOf(suspect)))
            continue;
        for (const DTypeTraits& meant : kDTypes) {
            if (isNumber(meant.dtype) && meant.size == mistaken.size && meant.dtype != mistaken.dtype)
                readings.push_back({mistaken.dtype, meant.dtype});
        }
        if (mistaken.size > 1) readings.push_back({mistaken.dtype, mistaken.dtype, true});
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

/// The Kolmogorov-Smirnov distance from the sorted values to those of an expression over the sample. 1 if it fails.
double distanceAfter(const std::string& code, const Tensor& sample, const std::vector<double>& sorted,
                     RunControl& control) {
    const Result<HeldTensor> held =
        explainedTensorOf(sample, {"", code}).and_then([&](const Tensor& tensor) { return hold(tensor, control); });
    if (!held) return 1;
    Cells cells(*held);
    std::vector<double> values(cells.count());
    for (Index flat = 0; flat < cells.count(); ++flat) values[flat] = cells[flat];
    values = sortedNonZero(std::move(values));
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
    const double asItStands = distanceAfter("", *sample, sorted, control);
    if (asItStands < 2 * kClearGain) return {};

    std::vector<std::pair<double, Undoing>> ranked;
    for (const BitReading& reading : allReadings(referenceDType, sample->dtype)) {
        // Cells that were read as wider ones fill only half of the buffer, and the rest may be anything.
        const double limit = sizeOf(reading.meant) < sizeOf(reading.mistaken) ? 0.55 : 0.3;
        const double distance = distanceAfter(reading.undoing(*sample).code, *sample, sorted, control);
        if (distance < std::min(limit, asItStands - kClearGain))
            ranked.emplace_back(distance, reading.undoing(suspect.tensor));
    }
    std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
    std::vector<Undoing> readings;
    for (std::size_t k = 0; k < std::min(ranked.size(), kMaxReadings); ++k) readings.push_back(ranked[k].second);
    return readings;
}

}  // namespace stridescope::explaining
