#pragma once

#include "engine/compare/explanation/cell_map.h"
#include "engine/compare/explanation/undoing.h"

namespace stridescope::explaining {

/// Writes a map as operations that take the suspect to the reference's shape: a reshape that gives each axis of the map
/// an axis of its own, a selection along each of those, and the moves that put them in order. Cells that the suspect
/// lacks become zeros, or with `wraps` come in from the other end. Empty if the axes overlap in the suspect.
std::optional<Undoing> rearrangementOf(const CellMap& map, const Shape& suspect, const Shape& reference, bool wraps);

}  // namespace stridescope::explaining
