#include "engine/traversal/broadcast.h"

#include <algorithm>

#include "engine/core/text.h"

namespace stridescope {
namespace {

/// The extent of `shape` on an axis of the lined-up shapes, which have `rank` axes.
Index paddedExtent(const Shape& shape, Index axis, Index rank) {
    const Index own = axis - (rank - std::ssize(shape));
    return own < 0 ? 1 : shape[own];
}

}  // namespace

Result<Shape> broadcastShapes(const Shape& left, const Shape& right) {
    const Index rank = std::max(std::ssize(left), std::ssize(right));
    Shape shape(rank);
    for (Index axis = rank; axis-- > 0;) {
        const Index a = paddedExtent(left, axis, rank);
        const Index b = paddedExtent(right, axis, rank);
        if (a != b && a != 1 && b != 1) {
            Failed failed =
                fail(FailureKind::ShapeMismatch,
                     "The shapes {} and {} don't broadcast: lined up from the right, axis {} has {} against {}. "
                     "One must be 1, or both equal.",
                     tupleText(left), tupleText(right), axis, a, b);
            failed.value().shapes = {left, right};
            return failed;
        }
        shape[axis] = a == 1 ? b : a;
    }
    return shape;
}

Failed axesDisagree(const Shape& left, int leftAxis, const Shape& right, int rightAxis) {
    Failed failed = fail(
        FailureKind::ShapeMismatch,
        "The shapes {} and {} do not fit: axis {} of the first has the extent {}, and axis {} of the second has {}.",
        tupleText(left), tupleText(right), leftAxis, left[leftAxis], rightAxis, right[rightAxis]);
    failed.value().shapes = {left, right};
    return failed;
}

Status checkBroadcastsTo(const Shape& from, const Shape& target) {
    const auto fits = [](Index own, Index wanted) { return own == wanted || own == 1; };
    if (from.size() <= target.size() && std::equal(from.rbegin(), from.rend(), target.rbegin(), fits)) return {};
    Failed failed = fail(
        FailureKind::ShapeMismatch,
        "The shape {} does not broadcast to {}: lined up from the right, each of its extents must be 1 or the same.",
        tupleText(from), tupleText(target));
    failed.value().shapes = {from, target};
    return failed;
}

Layout broadcastLayout(const Layout& layout, const Shape& target) {
    Layout result{target, Strides(target.size()), layout.offset};
    const Index added = std::ssize(target) - layout.rank();
    for (int axis = 0; axis < layout.rank(); ++axis) {
        if (layout.shape[axis] == target[added + axis]) result.strides[added + axis] = layout.strides[axis];
    }
    return result;
}

}  // namespace stridescope
