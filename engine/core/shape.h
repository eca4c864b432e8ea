#pragma once

#include "engine/core/failure.h"
#include "engine/core/index.h"

namespace stridescope {

/// The element count of a shape that passed `checkedCount`. Rank 0 has one element.
Index countOf(const Shape& shape);

/// Fails with RankExceeded if the rank is above the limit.
Status checkRank(Index rank);

/// Validates a shape and returns its element count. It fails with RankExceeded, or with InvalidShape for a negative
/// extent or a product of the non-zero extents past 2^63 - 1.
Result<Index> checkedCount(const Shape& shape);

/// The row-major position of a coordinate inside the shape.
Index flatIndexOf(const Coordinate& coordinate, const Shape& shape);

/// The inverse of `flatIndexOf`, for 0 <= flat < count.
Coordinate coordinateOf(Index flat, const Shape& shape);

/// Checks that the coordinate lies inside the shape. An entry out of range is reported before a wrong length.
Status checkCoordinate(const Coordinate& coordinate, const Shape& shape);

/// Resolves an axis that may count from the end, or fails with AxisOutOfBounds.
Result<int> checkedAxis(Index axis, Index rank);

}  // namespace stridescope
