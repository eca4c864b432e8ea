#pragma once

#include "engine/compare/diagnosis/value_reader.h"
#include "engine/compare/tolerance.h"

namespace stridescope {

/// Applies the moves. The result is a view, unless the tensor is banded or a reshape has to copy.
Result<Tensor> afterMoves(const Tensor& tensor, const Moves& moves);

/// Carries out the moves and the suspect's scaling, and compares every cell with the reference. Gives the flat indices
/// of a few that disagree: none if it is a fix.
Result<std::vector<Index>> mismatchesAfter(Moves moves, const SearchedValues& reference, const SearchedValues& suspect,
                                           const Tolerance& tolerance, RunControl& control);

}  // namespace stridescope
