#include "engine/compare/explanation/motif.h"

#include <algorithm>

namespace stridescope::explaining {
namespace {

std::vector<double> valuesAlong(Cells& cells, Index first, Index stride, Index length) {
    std::vector<double> values(length);
    for (Index k = 0; k < length; ++k) values[k] = cells[first + k * stride];
    return values;
}

}  // namespace

Motif::Motif(Cells& reference, Index first, Index stride, Index length)
    : Motif(valuesAlong(reference, first, stride, length)) {}

Motif::Motif(const std::vector<double>& values) {
    std::vector<double> sorted;
    for (Index k = 0; k < std::ssize(values); ++k) {
        if (!std::isfinite(values[k])) continue;
        if (sorted.empty() || sorted.back() != values[k]) ++runs_;
        cells_.push_back({k, values[k]});
        sorted.push_back(values[k]);
    }
    if (cells_.size() < 3 || runs_ < 2) return;
    const auto count = static_cast<double>(cells_.size());
    for (const double value : sorted) mean_ += value / count;
    for (Cell& cell : cells_) {
        cell.centred -= mean_;
        variance_ += cell.centred * cell.centred / count;
    }
    std::swap(cells_[0], *std::ranges::min_element(cells_, {}, &Cell::centred));
    std::swap(cells_[1], *std::ranges::max_element(cells_, {}, &Cell::centred));

    std::ranges::sort(sorted);
    const auto distinct = std::unique(sorted.begin(), sorted.end()) - sorted.begin();
    if (distinct < std::ssize(sorted)) maxBitsPerCell_ = std::log2(distinct) + 2;
}

Regression Motif::fitAt(Cells& suspect, Index first, Index stride) const {
    constexpr std::size_t kCellsGlancedAt = 8;
    if (isFlat()) return {};
    const Cell* cells = cells_.data();
    const double lowest = suspect[first + cells[0].position * stride];
    const double range = suspect[first + cells[1].position * stride] - lowest;
    if (!std::isnormal(range)) return {};
    const double ownRange = cells[1].centred - cells[0].centred;
    for (std::size_t k = 2, end = std::min(cells_.size(), kCellsGlancedAt); k < end; ++k) {
        const double height = (suspect[first + cells[k].position * stride] - lowest) / range;
        if (!(std::abs(height - (cells[k].centred - cells[0].centred) / ownRange) < 0.2)) return {};
    }
    return fit([&](Index position) { return suspect[first + position * stride]; });
}

double Motif::bitsOf(double misfit) const {
    // The scale and the offset use up two cells.
    const auto cells = static_cast<double>(std::min(runs_ + 1, std::ssize(cells_)) - 2);
    return isFlat() ? 0 : cells * std::min(maxBitsPerCell_, -std::log2(misfit + 1e-13) / 2);
}

}  // namespace stridescope::explaining
