#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "engine/execution/run_control.h"
#include "engine/ops/access.h"

/// Downsamples planes of any size to the pixels of a screen. A plane is a tensor of rank 2, which may reach out of
/// bounds. A complex cell counts as its magnitude.
namespace stridescope {

/// The extremes and the special values in the block of cells that one pixel covers.
struct PixelStats {
    /// The extremes of the cells that are not NaN, infinities included. Without any, `lowest` is above `highest`.
    double lowest = std::numeric_limits<double>::infinity();
    double highest = -std::numeric_limits<double>::infinity();
    bool hasNan = false;
    bool hasOutside = false;

    static PixelStats of(const Cell& cell);

    bool hasNumbers() const { return lowest <= highest; }
    bool hasPositiveInfinity() const { return highest == std::numeric_limits<double>::infinity(); }
    bool hasNegativeInfinity() const { return lowest == -std::numeric_limits<double>::infinity(); }

    bool operator==(const PixelStats&) const = default;
};

/// The cells [first, first + count) of one axis, `step` to a pixel. The last pixel may have fewer.
struct PixelRun {
    Index first = 0;
    Index count = 0;
    Index step = 1;

    Index pixels() const { return ceilDivide(count, step); }
    Index end() const { return first + count; }
    PixelRun cellsOf(Index pixel) const { return {first + pixel * step, std::min(step, count - pixel * step)}; }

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
    std::vector<PixelStats> pixels;
    /// Whether every cell was read. If not, each pixel is one sampled cell.
    bool isExact = false;

    const PixelStats& at(Index row, Index column) const { return pixels[row * area.columns.pixels() + column]; }
};

/// How many cells must be read to cover the area. Those along a broadcast axis count once.
Index cellsToRead(const Tensor& plane, const PictureArea& area);

/// Whether so many cells of this tensor can be read in one pass over its storage, or in seconds. With overlapping
/// strides it can take hours.
bool isWorthReading(const Tensor& tensor, Index cells);

/// Samples one cell for each pixel, with steps widened until there are at most `side` pixels each way. It needs no
/// stored values.
Result<PictureTile> sampleTile(const Tensor& plane, PictureArea area, Index side, RunControl& control);

/// Reduces all cells of an area to pixels, so that even a single NaN shows. If the values are not stored or not worth
/// reading, it returns a fine sample that is not `isExact`.
Result<PictureTile> reduceTile(const Tensor& plane, const PictureArea& area, RunControl& control);

struct ValueRange {
    double lowest = 0;
    double highest = 1;

    bool operator==(const ValueRange&) const = default;
};

}  // namespace stridescope
