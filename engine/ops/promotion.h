#pragma once

#include <span>

#include "engine/core/dialect.h"
#include "engine/core/failure.h"
#include "engine/kernels/op.h"
#include "engine/ops/tensor.h"

namespace stridescope::ops {

/// The dialects whose rules give an operation's result its dtype, and the order of its axes in memory.
struct Rules {
    Dialect typing = Dialect::Stridescope;
    Dialect layout = Dialect::Stridescope;
};

/// The dtype of a tensor that is built of floats.
constexpr DType defaultFloatOf(Dialect dialect) {
    return dialect == Dialect::NumPy ? DType::Float64 : DType::Float32;
}

/// The dtype that holds both. Ours are NumPy 2's rules: float8 counts as float32, and so does bfloat16, except beside a
/// plain number, a bool, an 8-bit integer or itself. In PyTorch an integer never widens a float.
DType promoted(DType left, DType right, Dialect typing = Dialect::Stridescope);

/// Returns the dtype that the operands are promoted to. A plain number changes it only if it is of a higher kind than
/// every tensor. In PyTorch, so does a tensor of rank 0 beside one that has axes.
DType commonType(std::span<const Tensor> operands, Dialect typing = Dialect::Stridescope);

struct Signature {
    DType operandType;
    DType resultType;
};

/// Returns the dtypes that the operation computes in and gives. TypeMismatch if it does not take this common dtype.
Result<Signature> signatureOf(kernels::Op op, DType common, Dialect dialect = Dialect::Stridescope);

/// Whether a plain number keeps its value in an integer dtype, once it is cut towards zero. Any fits in the others.
bool fitsIn(const Scalar& number, DType dtype);

/// Casts the number to that dtype, or fails with InvalidArgument if it does not fit.
Result<Scalar> adapted(const Scalar& number, DType dtype);

/// The value of a tensor that stands for a plain number.
Scalar numberIn(const Tensor& plain);

/// Casts those of the operands that are plain numbers, so that no kernel has to for every block.
Status adaptNumbers(std::span<Tensor> operands, DType dtype);

/// Whether a result may be written back in place, by NumPy's rule for `x += y`: bool, unsigned, signed, float and
/// complex, and never back. PyTorch counts all integers as one kind.
bool castsInPlace(DType from, DType to, Dialect typing = Dialect::Stridescope);

}  // namespace stridescope::ops
