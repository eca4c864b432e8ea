#pragma once

#include <span>

#include "engine/core/failure.h"
#include "engine/kernels/op.h"
#include "engine/ops/tensor.h"

/// Result dtypes, by NumPy 2's rules. Float8 counts as float32; so does bfloat16, except beside a plain number, a
/// bool, an 8-bit integer or itself.
namespace stridescope::ops {

DType promoted(DType left, DType right);

/// Returns the dtype that the operands are promoted to. A plain number changes it only if it is of a higher kind than
/// every tensor.
DType commonType(std::span<const Tensor> operands);

struct Signature {
    DType operandType;
    DType resultType;
};

/// Returns the dtypes that the operation computes in and gives. TypeMismatch if it does not take this common dtype.
Result<Signature> signatureOf(kernels::Op op, DType common);

/// Whether a plain number keeps its value in an integer dtype, once it is cut towards zero. Any fits in the others.
bool fitsIn(const Scalar& number, DType dtype);

/// Casts the number to that dtype, or fails with InvalidArgument if it does not fit.
Result<Scalar> adapted(const Scalar& number, DType dtype);

/// The value of a tensor that stands for a plain number.
Scalar numberIn(const Tensor& plain);

/// Casts those of the operands that are plain numbers, so that no kernel has to for every block.
Status adaptNumbers(std::span<Tensor> operands, DType dtype);

/// Whether a result may be written back in place, by NumPy's rule for `x += y`: bool, unsigned, signed, float and
/// complex, and never back.
bool castsInPlace(DType from, DType to);

}  // namespace stridescope::ops
