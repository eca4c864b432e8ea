#pragma once

#include <span>

#include "engine/core/failure.h"
#include "engine/kernels/kernels.h"
#include "engine/ops/tensor.h"

/// Result dtypes, by NumPy 2's rules. Float8 counts as float32; so does bfloat16, except beside a plain number, a
/// bool, an 8-bit integer or itself.
namespace stridescope::ops {

DType promoted(DType left, DType right);

/// A plain number changes the dtype only if it is of a higher kind than every tensor.
DType commonType(std::span<const Tensor> operands);

struct Signature {
    DType operandType;
    DType resultType;
};

/// TypeMismatch if the operation does not take this common dtype.
Result<Signature> signatureOf(kernels::Op op, DType common);

/// Whether a plain number keeps its value in an integer dtype, once it is cut towards zero. Any fits in the others.
bool fitsIn(const Scalar& number, DType dtype);

/// The number in that dtype, or InvalidArgument if it does not fit.
Result<Scalar> adapted(const Scalar& number, DType dtype);

/// NumPy's rule for `x += y`: bool, unsigned, signed, float and complex, and never back.
bool castsInPlace(DType from, DType to);

}  // namespace stridescope::ops
