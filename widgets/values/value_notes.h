#pragma once

#include "widgets/common/notes.h"
#include "widgets/values/survey.h"

/// What the Inspector says beside the Values tab.
namespace stridescope {

/// What the chosen tensor is called: the name that its line binds or writes through, or its expression.
QString chosenLabel(const Selection& selection);

/// The tensor's layout, who shares its storage, and the operation's notes.
std::vector<NoteSection> lineNotes(Selection& selection);

/// A click on a row asks to `find` the next cell of its kind.
NoteSection statisticsNotes(const Survey::Findings& findings, const std::function<void(const QString&)>& find);

/// Its exact value, its bits, and where it lies in the storage, in its band and in its file.
NoteSection cellNotes(const QString& label, const Tensor& tensor, const Coordinate& coordinate);

/// "y[1, 1, 2] = 21"
Spans cellSpans(const QString& label, const std::vector<AxisTag>& axes, const Coordinate& coordinate, const Cell& cell);

/// "address = 0 + 1·1 + 1·12 + 2·4 = 21"
Spans addressSpans(const Tensor& tensor, const Coordinate& coordinate);

}  // namespace stridescope
