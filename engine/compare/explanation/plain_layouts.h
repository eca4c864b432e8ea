#pragma once

#include "engine/compare/explanation/cell_map.h"
#include "engine/compare/explanation/cells.h"

namespace stridescope::explaining {

/// Tries every permutation and flip of up to five axes, with the suspect's first cell in a corner of the reference, on
/// motifs around some cells of the reference. Returns the few that match best. It needs no long axis and no rare value.
std::vector<CellMap> likelyPlainLayouts(Cells& reference, Cells& suspect, const std::vector<Index>& flats);

}  // namespace stridescope::explaining
