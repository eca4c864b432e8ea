#pragma once

#include "engine/pictures/picture.h"
#include "engine/statistics/statistics.h"

/// Where the values of a tensor lie, from which a picture's colour range is chosen.
namespace stridescope {

/// The landmarks of a tensor's finite values, leaving out a mask.
struct Spread {
    ValueRange whole;
    /// The 1st to the 99th percentile. If those are equal, it is that of the cells that are not zero, or else `whole`.
    ValueRange central;
    double median = 0;
    /// The 1st percentile of the magnitudes that are not zero, but at most seven decades below their 99th: a softmax
    /// reaches down to 1e-45, and a logarithmic map that far has no contrast.
    double smallMagnitude = 1;
    /// Whether the percentiles are those of a sample.
    bool isEstimate = false;
    /// Whether `central` leaves the zeros out.
    bool skipsZeros = false;
    /// If set, the cells at or below this level are a mask: -inf or its stand-in, in 1% of the cells and 16 at least.
    /// Fewer are more likely a fault.
    std::optional<double> maskLevel{};
};

/// A uniform sample of the finite cells. Zeros are only counted, so that sparse data is sampled as well as dense.
class ValueSample {
public:
    static constexpr Index kFewCells = 256;
    static constexpr Index kMaxKept = Index{1} << 16;

    /// Looks at no more than `cells` cells, the first and the last among them. It needs no stored values.
    static ValueSample scattered(const Tensor& tensor, Index cells = kFewCells);
    /// Reads every cell, and keeps about kMaxKept at most. `statistics` must be those of the same tensor.
    static Result<ValueSample> of(const HeldTensor& held, const Statistics& statistics, RunControl& control);

    /// The range of the finite cells that were looked at. Empty if there were none.
    const std::optional<ValueRange>& range() const { return range_; }
    /// The sampled cells that are not zero, sorted.
    const std::vector<double>& kept() const { return kept_; }
    Spread spread() const;
    /// The level at or below which a cell stands in for -inf (see MaskGap). It is -inf if none does.
    double maskLevel() const;

    /// The range without outliers, which would leave all other cells with one colour. Outliers lie beyond a gap of 30
    /// times in magnitude. They are either 1% of the cells at most, while the rest reach past `negligible`; or, in any
    /// number, a thousand times larger than `plausible`.
    ValueRange rangeWithoutOutliers(double negligible, double plausible) const;

private:
    Spread spreadOfFiniteCells() const;
    /// The value at this position among the sorted cells.
    double atRank(Index rank, Index zeros) const;
    ValueRange centralRange(Index zeros) const;
    std::vector<double> sortedMagnitudes() const;

    std::optional<ValueRange> range_;
    /// Sorted. They stand for `nonzeros_` cells.
    std::vector<double> kept_;
    Index nonzeros_ = 0;
    Index zeros_ = 0;
    Index negativeInfinities_ = 0;
    bool isEstimate_ = false;
};

}  // namespace stridescope
