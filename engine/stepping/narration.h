#pragma once

#include "engine/stepping/walk.h"
#include "engine/worksheet/evaluation.h"

/// What a step did, in sentences with its real numbers.
namespace stridescope {

/// Makes a label that an index can follow: a name as it is, an expression in brackets and cut short.
std::string indexableLabel(const std::string& label);

/// Formats it with a true minus sign: "−8".
std::string signedText(Index value);

/// The branch that a select takes at this step, as a participant. Empty for other operations and an unknown mask.
std::optional<int> chosenBranch(const Walk& walk, const TraceStep& step);

/// What the cursor adds to its address on the way to the next step: each rewind, then a stride unless all rewind.
std::vector<Index> cursorMoves(const Cursor& cursor);

/// Describes one read or write, or why it failed or never happened.
std::string accessSentence(const Walk& walk, const TraceStep& step, int participant);

/// Says how a participant gets from this position to the next, or why the walk ends here.
std::string moveSentence(const Walk& walk, Index position, int participant);

/// Says how the accumulator after a position stands to the operation's result: what is still to be done to it and, at
/// the last position, whether it is the stored result. Empty if there is nothing to say.
std::string runningResultSentence(const Walk& walk, Index position);

/// Says whether, where and how the kernels ran for an operation of this line.
std::string runSentence(const Walk& walk, const LineResult& line);

/// The operation of the line into whose pass this one was fused, or null.
const Operation* fusedInto(const Operation& operation, const LineResult& line);

/// The permutation that made this very layout, in the line at `position` or an earlier one. Null if none did.
const Operation* permutationBehind(const Tensor& tensor, const Evaluation& evaluation, std::size_t position);

}  // namespace stridescope
