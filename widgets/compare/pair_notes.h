#pragma once

#include "widgets/common/notes.h"
#include "widgets/compare/pair_study.h"

namespace stridescope {

/// What a click on a figure of the notes does.
struct PairNoteLinks {
    std::function<void()> showWorstCell;
    /// Gets the one tolerance that is to change.
    std::function<void(ToleranceChoice)> takeTolerance;
};

/// The Inspector's figures of the chosen row and its study, and how the tensors were paired.
std::vector<NoteSection> pairNotes(const PairModel& pairs, int row, const PairStudy& study, const PairNoteLinks& links);

/// Writes a tolerance in the fewest digits that read back as it. Empty for none.
QString toleranceText(std::optional<double> value);

}  // namespace stridescope
