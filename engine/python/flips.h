#pragma once

#include "engine/python/term.h"

#include <string_view>

namespace stridescope::python {

/// Views with negative strides in PyTorch, which has none: its `flip` copies.

bool hasNegativeStride(const Tensor& tensor);

/// `x.flip(axes)`, also for the dtypes that PyTorch cannot compute in. The term is marked as a flipped copy.
Term torchFlip(const Term& x, std::string_view axes, DType dtype);

}  // namespace stridescope::python
