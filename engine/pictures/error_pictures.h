#pragma once

#include "engine/compare/tolerance.h"
#include "engine/ops/tensor.h"

namespace stridescope {

/// What is drawn of the difference between two tensors of one shape. A cell is masked if it is -inf on both sides, or
/// on both a number that stands in for it (see MaskGap). It is then -inf in the error and, if it agrees, in the
/// mismatches.
struct ErrorPictures {
    /// |a - b|, as `errorTensorOf` gives it.
    Tensor error;
    /// 1 where the cells disagree under the tolerance, and else 0.
    Tensor mismatches;

    /// As with any operation, nothing is computed yet.
    static Result<ErrorPictures> of(const Tensor& reference, const Tensor& suspect, const Tolerance& tolerance);
};

}  // namespace stridescope
