#pragma once

#include "engine/compare/explanation/anchors.h"
#include "engine/compare/explanation/cell_map.h"

namespace stridescope::explaining {

/// Follows each axis of the reference away from an anchor, and finds where each position lies in the suspect. It first
/// tries the steps that it has seen, and searches only where they fail, in a share of `trialsLeft`, which it lowers.
///
/// Returns the map as found, and the one that keeps only what lies straight in line with the anchor. Returns nothing if
/// some axis cannot be followed, or after a cancel.
std::vector<CellMap> traceFrom(const Anchor& anchor, Cells& reference, Cells& suspect, Index& trialsLeft,
                               const RunControl& control);

}  // namespace stridescope::explaining
