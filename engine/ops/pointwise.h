#pragma once

#include "engine/ops/node.h"

/// Operations that compute new values. Each checks its operands and makes a node; none runs a kernel.
namespace stridescope::ops {

/// A new row-major tensor with fill 0. It is banded, on the common plan, if some operand is and all have the same
/// shape; beside a tensor, a plain number counts as having it.
Result<Tensor> pointwise(kernels::Op op, std::vector<Tensor> operands);

/// Broadcasts yes with no, then the mask with that. The fill is that of yes. It is banded only if all three shapes
/// are equal.
Result<Tensor> select(const Tensor& mask, const Tensor& yes, const Tensor& no);

/// Of the whole tensor, as a tensor of rank 0. Sums accumulate in 64 bits.
Result<Tensor> reduce(ReductionKind kind, const Tensor& tensor);

/// The target over the next version of its storage, in which its cells hold the source, stretched and cast.
Result<Tensor> write(const Tensor& target, const Tensor& source);

}  // namespace stridescope::ops
