#pragma once

#include "engine/compare/diagnosis/fix.h"
#include "engine/ops/tensor.h"

/// What there is to look at besides the two tensors. As with any operation, nothing is computed yet.
namespace stridescope {

/// |a - b| in each cell of two tensors of one shape: 0 where both are NaN or the same infinity, and an exact uint64
/// between integers that have a common dtype.
Result<Tensor> errorTensorOf(const Tensor& reference, const Tensor& suspect);

/// The value of the fix's expression.
Result<Tensor> fixedTensorOf(const Tensor& suspect, const Fix& fix);

}  // namespace stridescope
