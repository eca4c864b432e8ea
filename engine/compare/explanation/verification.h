#pragma once

#include "engine/compare/explanation/attempt.h"

namespace stridescope::explaining {

/// Evaluates the attempt's expression as a worksheet would, and compares every cell with the reference. If the sample
/// showed noise and missed its largest errors, the tolerance is widened to hold them.
Result<Explanation> verify(const Attempt& attempt, const HeldTensor& reference, const Tensor& suspect,
                           const Tolerance& asked, RunControl& control);

}  // namespace stridescope::explaining
