#pragma once

#include "engine/compare/explanation/motif.h"

namespace stridescope::explaining {

/// A run of cells along one axis of the reference that was recognised in the suspect.
struct Anchor {
    /// The run: its first cell, and then `length` cells that lie `step` positions apart.
    Index first = 0;
    int axis = 0;
    Index step = 1;
    Index length = 0;
    /// The flat index in the suspect of its first cell, and from each cell to the next.
    Index firstInSuspect = 0;
    Index stride = 1;
    double misfit = 1;
    /// See `Motif::bitsOf`.
    double bits = 0;
};

/// Where to look for anchors, from the cheapest on.
enum class AnchorHunt {
    /// The extreme cells of one side are among those of the other, under any scale and any rounding.
    Extremes,
    /// The middle of one side lies near the middle of the other, also if values are clipped or scaled by channel.
    Middle,
    /// The extremes again, with every stride that splitting the axes can give.
    SplitAxes,
};

class AnchorFinder {
public:
    /// Takes one pass over each tensor, for its extremes.
    static Result<AnchorFinder> of(Cells& reference, Cells& suspect, RunControl& control);

    /// Returns the best few, if they are too good for chance. It tries a few million places at most.
    Result<std::vector<Anchor>> find(AnchorHunt hunt, RunControl& control);

private:
    Cells* reference_ = nullptr;
    Cells* suspect_ = nullptr;
    /// Flat indices.
    std::vector<Index> extremesOfReference_;
    std::vector<Index> extremesOfSuspect_;
};

/// The strides that a reshape or a packing of the suspect may have, with both signs, the smallest first.
std::vector<Index> splitStridesOf(const Cells& suspect);

}  // namespace stridescope::explaining
