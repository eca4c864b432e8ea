#pragma once

#include <span>
#include <string>

#include "engine/core/index.h"

namespace stridescope {

/// The errors |a - b| of some cells. One that is not finite counts as a mismatch and for nothing else.
struct ErrorTally {
    Index cells = 0;
    Index mismatches = 0;
    double largest = 0;
    double sum = 0;

    double mean() const { return cells == 0 ? 0 : sum / static_cast<double>(cells); }

    void add(const ErrorTally& other) {
        cells += other.cells;
        mismatches += other.mismatches;
        largest = other.largest > largest ? other.largest : largest;
        sum += other.sum;
    }

    bool operator==(const ErrorTally&) const = default;
};

/// The errors at each position of one axis, over all the other axes.
struct AxisErrors {
    static constexpr Index kMaxBins = 4096;

    Index extent = 0;
    /// A bin holds 2^binShift neighbouring positions: one, unless the axis is longer than kMaxBins.
    int binShift = 0;
    std::vector<ErrorTally> bins;

    /// Makes the empty bins of an axis.
    static AxisErrors along(Index extent);

    Index binWidth() const { return Index{1} << binShift; }

    bool operator==(const AxisErrors&) const = default;
};

/// Counts the cells from flat index `first` on into the bins of every axis.
void addAlongAxes(std::vector<AxisErrors>& axes, const Shape& shape, Index first, std::span<const ErrorTally> cells);

/// Adds the bins of a later part of the same tensor.
void addEachBin(std::vector<AxisErrors>& axes, const std::vector<AxisErrors>& later);

/// Says where the mismatches lie, if they keep to a part of some axes: "All of them lie within 64 to 127 of axis 0."
std::string concentrationText(const std::vector<AxisErrors>& axes);

}  // namespace stridescope
