#pragma once

#include "widgets/common/job.h"
#include "widgets/common/notes.h"

namespace stridescope {

/// "In NumPy" and "In PyTorch" for the chosen line, as the last sections of an Inspector.
class CodeNotes {
public:
    /// `onChange` is called when sections that were asked for have arrived.
    CodeNotes(const Selection& selection, std::function<void()> onChange)
        : selection_(selection), onChange_(std::move(onChange)) {}

    /// Appends the two sections, or nothing while the code of the line is still being generated.
    void appendTo(std::vector<NoteSection>& sections);

private:
    const Selection& selection_;
    std::function<void()> onChange_;
    std::weak_ptr<const Evaluation> evaluation_;
    LineId line_ = 0;
    std::vector<NoteSection> sections_;
    Job translating_;
};

}  // namespace stridescope
