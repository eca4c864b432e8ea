#pragma once

#include "engine/python/writer.h"

namespace stridescope::python {

/// Adds the fewest casts to these tensors and numbers after which the library computes in `dtype`.
void promote(Writer& writer, const std::vector<Term*>& operands, DType dtype);

}  // namespace stridescope::python
