#pragma once

#include "engine/pictures/picture.h"
#include "engine/pictures/slicing.h"

namespace stridescope {

/// The positions from `start` up to `stop` along one axis.
struct AxisRange {
    Index start = 0;
    Index stop = 0;
    /// Whether it is one position, which a slice takes without keeping the axis.
    bool isIndex = false;
};

/// A range for each axis of a tensor.
using CellBox = std::vector<AxisRange>;

/// Returns the cells that a slicing shows: one index of each slider, and all of the other axes.
CellBox shownBox(const Slicing& slicing);
/// Returns the cells of an area of one facet, with all their channels.
CellBox markedBox(const Slicing& slicing, Index facet, const PictureArea& area);

}  // namespace stridescope
