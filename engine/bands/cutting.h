#pragma once

#include "engine/core/band_plan.h"
#include "engine/core/failure.h"

/// Makes band plans. An empty shape has no bands, so its plan is null.
namespace stridescope {

/// Halves each image `depth` times. The first half gets rows / 2, and one row is never split.
Result<BandPlanPtr> cutByDepth(const Shape& shape, Index depth);

/// Cuts each image into these rows, which must be positive and add up to the height.
Result<BandPlanPtr> cutByRows(const Shape& shape, const std::vector<Index>& rows);

/// The plan for the result of two operands: the left, unless the right has less capacity. A null plan (a dense operand)
/// always loses.
BandPlanPtr commonPlan(const BandPlanPtr& left, const BandPlanPtr& right);

}  // namespace stridescope
