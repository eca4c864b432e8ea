#pragma once

#include "engine/compare/diagnosis/fix.h"
#include "engine/compare/explanation/explanation.h"
#include "engine/ops/tensor.h"

/// Tensors that are derived from a compared pair. As with any operation, nothing is computed yet.
namespace stridescope {

/// Makes |a - b| in each cell of two tensors of one shape: 0 where both are NaN or the same infinity, and an exact
/// uint64 between integers that have a common dtype.
Result<Tensor> errorTensorOf(const Tensor& reference, const Tensor& suspect);

/// Makes the mask of the cells in which two tensors of one shape differ at all. A NaN equals a NaN.
Result<Tensor> changedCellsOf(const Tensor& before, const Tensor& after);

/// Applies a fix to the suspect.
Result<Tensor> fixedTensorOf(const Tensor& suspect, const Fix& fix);

/// Evaluates an expression over the suspect, as a line of a worksheet would. With that of an explanation, this is the
/// explained suspect.
Result<Tensor> explainedTensorOf(const Tensor& suspect, const Remedy& expression);

}  // namespace stridescope
