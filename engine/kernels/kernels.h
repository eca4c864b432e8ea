#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "engine/core/dtype.h"
#include "engine/core/index.h"
#include "engine/kernels/op.h"

/// The inner loops, behind plain pointers and counts. Each is chosen for this CPU at run time.
///
/// A pointer is aligned to its element and no further. A kernel touches exactly `count` elements, 0 included, and a
/// cell's result does not depend on its position in the call. Bools are the bytes 0 and 1.
namespace stridescope::kernels {

/// Returns the dtype that `op` is computed in for cells of `dtype`. Widening to it, computing, and casting back gives
/// NumPy's result. It is int32 or int64 for the narrower integers and float32 for the narrower floats, unless the
/// operation has a kernel for `dtype` itself.
DType computeTypeOf(Op op, DType dtype);

/// Computes `op` for `count` cells.
/// `type` is a result of `computeTypeOf`, for an operation that NumPy has for that kind of dtype. Values are NumPy's:
/// integers wrap, integer division by zero gives 0, and on bools Add and Maximum are Or, Multiply and Minimum are
/// And, and Invert is Not. An integer to a negative power is the exact power cut towards zero, as in PyTorch.
/// `out` overlaps no input.
void apply(Op op, DType type, std::span<const void* const> inputs, void* out, Index count);

/// Compares int64 with uint64 exactly, which no common dtype can.
void compareSignedWithUnsigned(Op comparison, const void* signedInput, const void* unsignedInput, void* out,
                               Index count);

/// Casts any dtype to any other, by the law of `Scalar::as`. From bool to bool, every byte but 0 becomes 1.
void cast(DType from, DType to, const void* in, void* out, Index count);

// The functions below move elements of 1, 2, 4, 8 or 16 bytes, whose pointers need no alignment at all.

void fill(int size, const void* value, void* out, Index count);

/// out[i] = in[i * stride]. Reversed runs and small strides are vectorised.
void gather(int size, const void* in, Index stride, void* out, Index count);

/// out[i] = in[offsets[i]]
void gatherAt(int size, const void* in, const Index* offsets, void* out, Index count);

/// out[i * stride] = in[i]
void scatter(int size, const void* in, void* out, Index stride, Index count);

/// Reverses the bytes of each element, in place.
void swapBytes(int size, void* data, Index count);

/// The instruction set in use, such as "AVX2", and the width of its vectors (0 if it has none).
std::string targetName();
int vectorBytes();

}  // namespace stridescope::kernels
