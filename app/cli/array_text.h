#pragma once

#include <string>

#include "engine/ops/materialize.h"

namespace stridescope::cli {

/// Formats a tensor as NumPy's `print` does with its default options. Past 1,000 cells it keeps the first and last
/// three positions of each axis, and fails if that still leaves too many.
Result<std::string> arrayText(const HeldTensor& held);

}  // namespace stridescope::cli
