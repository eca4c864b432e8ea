#pragma once

#include "engine/core/layout.h"

namespace stridescope {

/// Returns the shape that both broadcast to: they line up at their last axes, and an extent of 1 repeats.
/// ShapeMismatch names both, and the last axis on which they disagree, counted in the longer shape.
Result<Shape> broadcastShapes(const Shape& left, const Shape& right);

/// A ShapeMismatch that names both shapes, and the two axes that disagree.
Failed axesDisagree(const Shape& left, int leftAxis, const Shape& right, int rightAxis);

/// ShapeMismatch unless `from` broadcasts to `target` without changing it.
Status checkBroadcastsTo(const Shape& from, const Shape& target);

/// Broadcasts a layout to `target`: added and repeated axes get stride 0. The shape must broadcast to it.
Layout broadcastLayout(const Layout& layout, const Shape& target);

}  // namespace stridescope
