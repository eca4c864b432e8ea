#pragma once

#include "engine/functions/call.h"
#include "engine/kernels/op.h"

/// The operands of pointwise functions that the libraries reject.
namespace stridescope::table {

/// The dtype of the operands that are tensors or numbers already.
DType commonTypeOf(Call& call, std::span<const Parameter> parameters);

/// Refuses the plain values and the dtypes that PyTorch's function does not take.
Status checkOperandsAsTorch(Call& call, kernels::Op op);

/// Refuses the integer operands for which a library raises an error. It computes the second operand to find out.
Status checkAsInLibrary(Call& call, kernels::Op op, const Tensor& result, const Tensor& second);

}  // namespace stridescope::table
