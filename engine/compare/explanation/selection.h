#pragma once

#include "engine/compare/explanation/cell_map.h"
#include "engine/compare/explanation/undoing.h"

namespace stridescope::explaining {

/// Picks `wanted` positions from an axis that has `extent`: a window that is then rolled, or a list.
struct Selection {
    Index extent = 1;
    Index wanted = 1;
    /// Where the window begins. What it has outside the axis is filled with zeros.
    Index start = 0;
    /// The position in the window that comes first.
    Index roll = 0;
    std::vector<Index> list;

    /// Makes the simplest one that agrees with a track whose offsets are positions, and whose step, if it has one,
    /// is 1. With `wraps`, a shift becomes a roll. Empty if a list would repeat a position, or be too long to be of
    /// use.
    static std::optional<Selection> of(const Track& track, Index extent, bool wraps);

    bool isWhole() const { return extent == wanted && start == 0 && roll == 0 && list.empty(); }
    bool isPaddedAtEnd() const { return extent > wanted && start == 0 && roll == 0 && list.empty(); }

    /// The same selection, with the positions on both sides counted from the end. Not for a list.
    Selection mirrored() const;

    /// Says what was done to the reference. `where` names the axis, as in "along axis 1".
    std::vector<std::string> clauses(const std::string& where) const;
};

/// Writes one selection for each axis as a slice, a roll, lists and a padding: those that are needed.
std::string codeOf(const std::vector<Selection>& axes);

}  // namespace stridescope::explaining
