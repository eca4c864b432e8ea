#pragma once

#include "engine/compare/tolerance.h"
#include "engine/ops/tensor.h"

namespace stridescope {

/// What is drawn of the difference between two tensors of one shape. A cell that is masked on both sides is -inf in
/// both pictures: its values agree, and are -inf or stand in for it, as -1e9 does.
struct ErrorPictures {
    /// |a - b|, as `errorTensorOf` gives it.
    Tensor error;
    /// 1 where the cells disagree under the tolerance, and else 0.
    Tensor mismatches;

    /// As with any operation, nothing is computed yet.
    static Result<ErrorPictures> of(const Tensor& reference, const Tensor& suspect, const Tolerance& tolerance);
};

}  // namespace stridescope
