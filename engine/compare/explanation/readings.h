#pragma once

#include "engine/compare/explanation/cells.h"
#include "engine/compare/explanation/undoing.h"

namespace stridescope::explaining {

/// Finds other ways to read the suspect's bits under which its values are distributed more like `referenceValues`: as
/// another dtype, in the other byte order, from a few bytes on, or after a cast that takes back a conversion. It reads
/// a sample only, and returns at most three.
std::vector<Undoing> likelyReadings(const std::vector<double>& referenceValues, DType referenceDType,
                                    const HeldTensor& suspect, RunControl& control);

}  // namespace stridescope::explaining
