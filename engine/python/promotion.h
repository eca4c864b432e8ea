#pragma once

#include "engine/core/dialect.h"
#include "engine/python/writer.h"

namespace stridescope::python {

/// Adds the fewest casts to these tensors and numbers after which the library computes in `dtype`.
/// `typing` is the dialect whose rules chose that.
void promote(Writer& writer, const std::vector<Term*>& operands, DType dtype, Dialect typing);

}  // namespace stridescope::python
