#include "engine/core/shape.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "engine/core/limits.h"
#include "engine/core/text.h"

namespace stridescope {

Index countOf(const Shape& shape) {
    return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies());
}

Status checkRank(Index rank) {
    if (rank <= limits::kRank) return {};
    return fail(FailureKind::RankExceeded, "A rank of {} is past the limit of {}.", rank, limits::kRank);
}

Result<Index> checkedCount(const Shape& shape) {
    TRY(checkRank(std::ssize(shape)));
    Index product = 1;
    for (const Index extent : shape) {
        if (extent < 0) return fail(FailureKind::InvalidShape, "The shape {} has a negative extent.", tupleText(shape));
        if (__builtin_mul_overflow(product, std::max<Index>(extent, 1), &product)) {
            return fail(FailureKind::InvalidShape, "The shape {} counts more than 2^63 - 1 elements.",
                        tupleText(shape));
        }
    }
    return countOf(shape);
}

Index flatIndexOf(const Coordinate& coordinate, const Shape& shape) {
    Index flat = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) flat = flat * shape[axis] + coordinate[axis];
    return flat;
}

Coordinate coordinateOf(Index flat, const Shape& shape) {
    Coordinate coordinate(shape.size());
    for (std::size_t axis = shape.size(); axis-- > 0 && flat > 0;) {
        coordinate[axis] = flat % shape[axis];
        flat /= shape[axis];
    }
    return coordinate;
}

Status checkCoordinate(const Coordinate& coordinate, const Shape& shape) {
    for (std::size_t axis = 0; axis < std::min(coordinate.size(), shape.size()); ++axis) {
        if (coordinate[axis] < 0 || coordinate[axis] >= shape[axis]) {
            return fail(FailureKind::CoordinateOutOfBounds, "Index {} is outside axis {}, whose extent is {}.",
                        coordinate[axis], axis, shape[axis]);
        }
    }
    if (coordinate.size() == shape.size()) return {};
    return fail(FailureKind::CoordinateRankMismatch, "The shape {} has {}, but got {}.", tupleText(shape),
                countText(std::ssize(shape), "axis", "axes"), countText(std::ssize(coordinate), "index", "indices"));
}

Result<int> checkedAxis(Index axis, Index rank) {
    if (axis >= -rank && axis < rank) return static_cast<int>(axis < 0 ? axis + rank : axis);
    if (rank == 0) return fail(FailureKind::AxisOutOfBounds, "There is no axis {}: the tensor has no axes.", axis);
    return fail(FailureKind::AxisOutOfBounds, "There is no axis {}: use 0 to {}, or {} to -1.", axis, rank - 1, -rank);
}

}  // namespace stridescope
