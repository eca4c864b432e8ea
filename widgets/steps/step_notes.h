#pragma once

#include "widgets/common/notes.h"
#include "widgets/steps/moment.h"

/// The Inspector's sections for a step. One that does not apply has no rows.
namespace stridescope {

/// About how many rows the access log has.
inline constexpr Index kLoggedAccesses = 9;

/// Says how the running results combine the cells, and how they stand to the result.
NoteSection runningResultNotes(const Moment& moment);

/// The shape and the strides of every participant of a step, lined up by loop.
NoteSection broadcastNotes(const Walk& walk, Index step);

/// The pieces around the step's. A click on one calls `goTo` with the position of its first cell.
NoteSection pieceNotes(const Moment& moment, const std::function<void(Index)>& goTo);

/// The four-part mapping of a participant's cell, if `permutation` is the operation that permuted that participant.
NoteSection mappingNotes(const Moment& moment, int participant, const Operation& permutation);

/// The accesses of this step and the ones just before. A click on one calls `goTo(position, participant)`.
NoteSection accessLogNotes(const Moment& moment, const std::function<void(Index, int)>& goTo);

/// What the planner did with the axes, the sizes of the parts, how each input is read, and the instructions.
std::vector<NoteSection> runNotes(const Moment& moment, const Evaluation& evaluation);

}  // namespace stridescope
