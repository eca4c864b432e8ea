#pragma once

#include "engine/core/failure.h"
#include "engine/core/index.h"

namespace stridescope {

/// The element count of a shape that passed `checkedCount`. Rank 0 has one element.
Index countOf(const Shape& shape);

/// RankExceeded if it is past the limit.
Status checkRank(Index rank);

/// RankExceeded, or InvalidShape for a negative extent or a product of the non-zero extents past 2^63 - 1.
Result<Index> checkedCount(const Shape& shape);

/// The row-major position of a coordinate inside the shape.
Index flatIndexOf(const Coordinate& coordinate, const Shape& shape);

/// The inverse of `flatIndexOf`, for 0 <= flat < count.
Coordinate coordinateOf(Index flat, const Shape& shape);

/// From the first axis on: an entry out of range is reported before a wrong length.
Status checkCoordinate(const Coordinate& coordinate, const Shape& shape);

/// A negative axis has the rank added; AxisOutOfBounds if it is then not an axis.
Result<int> checkedAxis(Index axis, Index rank);

}  // namespace stridescope
