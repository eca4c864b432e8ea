#pragma once

#include "engine/compare/diagnosis/strided_walk.h"

namespace stridescope {

/// Says what was done to the reference to make the suspect. `walk` is the fix's, if it is a single
/// one; with it the sentence can speak of the reference's rows and columns.
std::string mistakeText(const Fix& fix, const std::optional<StridedWalk>& walk, const Shape& suspect,
                        const Shape& reference);

}  // namespace stridescope
