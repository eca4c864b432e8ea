#pragma once

#include "widgets/common/notes.h"

/// The text of the Layout tab and its Inspector.
namespace stridescope {

/// "view · 0 B moved", "copy · 192 B moved"
Spans verdictOf(const Operation& operation);

/// Why it is a view or a copy, or why it failed.
QString reasonOf(const Operation& operation);

/// The Inspector's sections: the layout, which axes merge, and the names that share the storage.
std::vector<NoteSection> layoutNotes(Selection& selection, const Operand& subject, const Operand* source);

}  // namespace stridescope
