#pragma once

#include "engine/core/band_plan.h"
#include "engine/core/failure.h"

/// An empty shape has no bands: both ways of cutting answer with a null plan for it.
namespace stridescope {

/// Halves each image `depth` times. The first half gets rows / 2, and one row is never split.
Result<BandPlanPtr> cutByDepth(const Shape& shape, Index depth);

/// Cuts each image into these rows, which must be positive and add up to the height.
Result<BandPlanPtr> cutByRows(const Shape& shape, const std::vector<Index>& rows);

/// A null plan (a dense operand) yields to the other. Of two, the left wins unless the right has less capacity.
BandPlanPtr commonPlan(const BandPlanPtr& left, const BandPlanPtr& right);

}  // namespace stridescope
