#pragma once

#include "widgets/common/notes.h"
#include "widgets/values/statistics_loader.h"

/// The Inspector's text for the Values tab.
namespace stridescope {

/// A longer name ends in an ellipsis.
inline constexpr int kLongestTensorName = 32;

/// What the chosen tensor is called: the name that its line binds or writes through, or its expression.
QString chosenLabel(const Selection& selection);

/// The tensor's layout, who shares its storage, and the operation's notes.
std::vector<NoteSection> lineNotes(Selection& selection);

/// Lists the statistics. A click on a row calls `find` with the condition for that kind of cell.
NoteSection statisticsNotes(const StatisticsLoader::Results& results, const std::function<void(const QString&)>& find);

/// Describes a cell: its exact value, its bits, and where it lies in its storage, its band and its file.
NoteSection cellNotes(const QString& label, const Tensor& tensor, const Coordinate& coordinate);

/// "y[1, 1, 2] = 21"
Spans cellSpans(const QString& label, const std::vector<AxisTag>& axes, const Coordinate& coordinate, const Cell& cell);

/// "address = 0 + 1·1 + 1·12 + 2·4 = 21"
Spans addressSpans(const Tensor& tensor, const Coordinate& coordinate);

}  // namespace stridescope
