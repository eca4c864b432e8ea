#include "engine/compare/axis_errors.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/core/shape.h"

namespace stridescope {

AxisErrors AxisErrors::along(Index extent) {
    AxisErrors axis{extent};
    while (ceilDivide(extent, axis.binWidth()) > kMaxBins) ++axis.binShift;
    axis.bins.resize(ceilDivide(extent, axis.binWidth()));
    return axis;
}

void addAlongAxes(std::vector<AxisErrors>& axes, const Shape& shape, Index first, std::span<const ErrorTally> cells) {
    if (axes.empty()) return;
    Coordinate at = coordinateOf(first, shape);
    AxisErrors& last = axes.back();
    while (!cells.empty()) {
        const Index count = std::min<Index>(std::ssize(cells), last.extent - at.back());
        ErrorTally row;
        for (Index k = 0; k < count; ++k) {
            last.bins[(at.back() + k) >> last.binShift].add(cells[k]);
            row.add(cells[k]);
        }
        cells = cells.subspan(count);
        at.back() = 0;
        bool carries = true;
        for (Index axis = std::ssize(axes) - 2; axis >= 0; --axis) {
            axes[axis].bins[at[axis] >> axes[axis].binShift].add(row);
            if (carries) carries = ++at[axis] == shape[axis];
            if (carries) at[axis] = 0;
        }
    }
}

void addEachBin(std::vector<AxisErrors>& axes, const std::vector<AxisErrors>& later) {
    for (std::size_t axis = 0; axis < later.size(); ++axis) {
        std::vector<ErrorTally>& bins = axes[axis].bins;
        for (std::size_t bin = 0; bin < bins.size(); ++bin) bins[bin].add(later[axis].bins[bin]);
    }
}

std::string concentrationText(const std::vector<AxisErrors>& axes) {
    const auto isBad = [](const ErrorTally& bin) { return bin.mismatches > 0; };
    std::vector<std::string> places;
    for (std::size_t number = 0; number < axes.size(); ++number) {
        const AxisErrors& axis = axes[number];
        const Index firstBin = std::ranges::find_if(axis.bins, isBad) - axis.bins.begin();
        const Index endBin = axis.bins.rend() - std::find_if(axis.bins.rbegin(), axis.bins.rend(), isBad);
        if (firstBin >= endBin || (endBin - firstBin) * 2 > std::ssize(axis.bins)) continue;
        const Index first = firstBin << axis.binShift;
        const Index last = std::min(endBin << axis.binShift, axis.extent) - 1;
        places.push_back(first == last ? fmt::format("at {} of axis {}", first, number)
                                       : fmt::format("within {} to {} of axis {}", first, last, number));
    }
    return places.empty() ? "" : fmt::format("All of them lie {}.", fmt::join(places, " and "));
}

}  // namespace stridescope
