#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "engine/execution/run_control.h"
#include "engine/ops/access.h"

/// Planes of any size, reduced to as many summaries as a screen has pixels. A plane is a tensor of rank 2, whose
/// layout may leave its storage. A complex cell counts as its magnitude.
namespace stridescope {

/// What a block of cells holds.
struct PixelSummary {
    /// Over the cells that are not NaN, infinities included. Without any, `lowest` is above `highest`.
    double lowest = std::numeric_limits<double>::infinity();
    double highest = -std::numeric_limits<double>::infinity();
    bool hasNan = false;
    bool hasOutside = false;

    static PixelSummary of(const Cell& cell);

    bool hasNumbers() const { return lowest <= highest; }
    bool hasPositiveInfinity() const { return highest == std::numeric_limits<double>::infinity(); }
    bool hasNegativeInfinity() const { return lowest == -std::numeric_limits<double>::infinity(); }

    bool operator==(const PixelSummary&) const = default;
};

/// The cells [first, first + count) of one axis, `step` to a pixel. The last pixel may have fewer.
struct PixelRun {
    Index first = 0;
    Index count = 0;
    Index step = 1;

    Index pixels() const { return ceilDivide(count, step); }
    Index end() const { return first + count; }

    bool operator==(const PixelRun&) const = default;
};

struct PictureArea {
    PixelRun rows;
    PixelRun columns;

    bool operator==(const PictureArea&) const = default;
};

struct PictureTile {
    PictureArea area;
    /// Row by row.
    std::vector<PixelSummary> pixels;
    /// If not, each pixel stands for its cells by one of them.
    bool isExact = false;

    const PixelSummary& at(Index row, Index column) const { return pixels[row * area.columns.pixels() + column]; }
};

/// The cells that it takes to know the whole area: those along a stretched axis count once.
Index cellsToRead(const Tensor& plane, const PictureArea& area);

/// Whether reading so many cells of this tensor is a matter of one pass, or seconds. Overlapping strides can make it
/// hours.
bool isWorthReading(const Tensor& tensor, Index cells);

/// One cell for each pixel, with steps widened until there are at most `side` pixels each way. It needs no stored
/// values.
Result<PictureTile> sampleTile(const Tensor& plane, PictureArea area, Index side, RunControl& control);

/// Every cell counts, so that a single NaN shows. It is a fine sample instead, and says so, if the values are not
/// stored or not worth reading.
Result<PictureTile> summariseTile(const Tensor& plane, const PictureArea& area, RunControl& control);

struct ValueRange {
    double lowest = 0;
    double highest = 1;

    bool operator==(const ValueRange&) const = default;
};

/// Of the finite values among at most `cells` cells from all over a tensor of any rank, its first and last included.
std::optional<ValueRange> sampledRange(const Tensor& tensor, Index cells = 256);

}  // namespace stridescope
