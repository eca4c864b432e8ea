#pragma once

#include <string>

#include "engine/python/writer.h"
#include "engine/worksheet/evaluation.h"

namespace stridescope::python {

/// Emits a `for` block that succeeded, with the casts that make the library compute the same. A `prange` becomes a
/// `range`. A failure says why the block has to be left out.
Result<std::string> loopCodeOf(const LineResult& line, Writer& writer);

}  // namespace stridescope::python
