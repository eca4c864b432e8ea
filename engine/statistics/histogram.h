#pragma once

#include <vector>

#include "engine/statistics/statistics.h"

namespace stridescope {

enum class BinScale { Linear, Logarithmic };

/// The axis on which a histogram's bins are equally wide. A logarithmic one has room for zero and both signs: it is
/// logarithmic in the magnitude down to `linearBelow`, and passes through zero smoothly.
struct BinAxis {
    BinScale scale = BinScale::Linear;
    double linearBelow = 1;

    /// On a linear axis, the value itself. On a logarithmic one, a decade is one unit long.
    double positionOf(double value) const;
    double valueAt(double position) const;
};

struct Histogram {
    BinAxis axis;
    /// Rising, and one more than there are bins. Bin i holds edges[i] <= x < edges[i + 1], and the last also its end.
    std::vector<double> edges;
    /// Of the finite cells, each counted once. There are no bins if there are no such cells.
    std::vector<Index> counts;
};

/// At most `bins` bins that cover the finite cells; `statistics` must be those of the same tensor. The linear bins of
/// an integer tensor each hold the same number of integers, with edges halfway between. A constant tensor has one bin.
Result<Histogram> histogramOf(const HeldTensor& held, const Statistics& statistics, BinScale scale, int bins,
                              RunControl& control);

}  // namespace stridescope
