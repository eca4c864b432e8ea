#pragma once

#include "engine/core/failure.h"
#include "engine/ops/tensor.h"
#include "engine/traversal/permutation.h"

/// New storages with the operand's values, fill, workers and axis tags.
namespace stridescope::ops {

/// Copies it, with its axes in this order in memory, or else row-major. A banded tensor keeps its plan.
Tensor clone(const Tensor& tensor, const Permutation& order = {});

/// Copies it into another dtype, by the law of `Scalar::as`. A complex tensor is a TypeMismatch.
Result<Tensor> cast(const Tensor& tensor, DType dtype, const Permutation& order = {});

/// Copies its rows into the leaves of a plan of its shape; with a null plan, into one row-major buffer.
Tensor onPlan(const Tensor& tensor, const BandPlanPtr& plan);

/// Joins the bands of a banded tensor in one buffer. A dense tensor is returned as it is.
Tensor gathered(const Tensor& tensor);

}  // namespace stridescope::ops
