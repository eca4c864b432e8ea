#pragma once

#include "engine/compare/diagnosis/strided_walk.h"

namespace stridescope {

/// Says what was done to the reference, in that order, if these moves undo it: "transposed", "flipped along axis 1".
std::vector<std::string> clausesOf(const Moves& moves, const std::optional<StridedWalk>& walk, const Shape& suspect,
                                   const Shape& reference);

/// Joins such clauses into a sentence, which ends in `rest`.
std::string mistakeSentence(const std::vector<std::string>& clauses, std::string_view rest);

/// Says what was done to the reference to make the suspect. `walk` is the fix's, if it is a single
/// one; with it the sentence can speak of the reference's rows and columns.
std::string mistakeText(const Fix& fix, const std::optional<StridedWalk>& walk, const Shape& suspect,
                        const Shape& reference);

}  // namespace stridescope
