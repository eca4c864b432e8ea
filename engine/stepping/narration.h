#pragma once

#include "engine/stepping/walk.h"
#include "engine/worksheet/evaluation.h"

/// What a step did, in sentences with its real numbers.
namespace stridescope {

/// Why a sort or a search is not stepped.
inline constexpr std::string_view kSearchSentence =
    "A sort or a search decides from the values what it reads next, so it is no nest of counted loops. It gives "
    "positions, and Origin leads from each to its cell.";

/// Makes a label that an index can follow: a name as it is, an expression in brackets and cut short.
std::string indexableLabel(const std::string& label);

/// Names the cell that a participant accesses at these loop counters, by its own coordinate: "c[0,1]".
std::string ownCellName(const Participant& participant, const Coordinate& counters);

/// Writes the box of a piece as a slice: "[0:2, 3:5]".
std::string sliceText(const Piece& piece);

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

/// Says how the running result after a position stands to the operation's result: what is still to be done to it and,
/// at the last step of its fiber, whether it is the stored result. Empty if there is nothing to say.
std::string runningResultSentence(const Walk& walk, Index position);

/// Says whether, where and how the kernels ran for an operation of this line.
std::string runSentence(const Walk& walk, const LineResult& line);

/// The operation of the line into whose pass this one was fused, or null.
const Operation* fusedInto(const Operation& operation, const LineResult& line);

/// The permutation that made this very layout, in the line at `position` or an earlier one. Null if none did.
const Operation* permutationBehind(const Tensor& tensor, const Evaluation& evaluation, std::size_t position);

}  // namespace stridescope
