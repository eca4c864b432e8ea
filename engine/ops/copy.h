#pragma once

#include "engine/core/failure.h"
#include "engine/ops/tensor.h"

/// New storages with the operand's values, fill, workers and axis tags.
namespace stridescope::ops {

/// Copies it in row-major order. A banded tensor keeps its plan.
Tensor clone(const Tensor& tensor);

/// Copies it into another dtype, by the law of `Scalar::as`. A complex tensor is a TypeMismatch.
Result<Tensor> cast(const Tensor& tensor, DType dtype);

/// Copies its rows into the leaves of a plan of its shape; with a null plan, into one row-major buffer.
Tensor onPlan(const Tensor& tensor, const BandPlanPtr& plan);

/// Joins the bands of a banded tensor in one buffer. A dense tensor is returned as it is.
Tensor gathered(const Tensor& tensor);

}  // namespace stridescope::ops
