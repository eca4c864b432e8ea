#pragma once

#include "engine/core/layout.h"

namespace stridescope {

/// Shapes line up at their last axes, and an extent of 1 stretches. ShapeMismatch names both and the axis.
Result<Shape> broadcastShapes(const Shape& left, const Shape& right);

/// The last axis on which the two disagree, counted in the longer shape.
std::optional<int> mismatchedAxis(const Shape& left, const Shape& right);

/// ShapeMismatch unless `from` stretches to `target` without changing it.
Status checkBroadcastsTo(const Shape& from, const Shape& target);

/// The layout over `target`, in which added and stretched axes have stride 0. The shape must stretch to it.
Layout broadcastLayout(const Layout& layout, const Shape& target);

}  // namespace stridescope
