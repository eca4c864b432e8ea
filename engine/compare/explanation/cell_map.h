#pragma once

#include <optional>
#include <vector>

#include "engine/core/index.h"

namespace stridescope::explaining {

/// How far the suspect's flat index moves at each position of one axis of the reference. Positions whose cells were
/// not found, or not looked for, are left out.
struct Track {
    struct Entry {
        Index position = 0;
        Index offset = 0;

        bool operator==(const Entry&) const = default;
    };

    Index extent = 0;
    /// By rising position.
    std::vector<Entry> entries;

    /// Makes a track that moves by `step` at each of the first `known` positions.
    static Track straight(Index extent, Index step, Index known);

    /// The steps from one position to the next, the most frequent first.
    std::vector<Index> commonSteps() const;
    /// Its step if it has only one, as under a permutation, a slice or a shift.
    std::optional<Index> step() const;
    /// Its step if it has only one, apart from a jump back by the whole axis, as under a roll.
    std::optional<Index> cyclicStep() const;

    /// The same offsets, with the positions counted from the end.
    Track mirrored() const;

    /// Splits the axis as a reshape would, the outermost part first, as long as the offsets are sums of one offset for
    /// each part. Straight and cyclic tracks stay whole. The extents multiply to more than `extent` if the axis was
    /// packed in groups and the last group is not full.
    std::vector<Track> parts() const;

    bool operator==(const Track&) const = default;
};

/// Where the reference's cells lie in the suspect: at the flat index `base`, plus one offset for each axis longer than
/// 1. Permutations, flips, slices, pitches, packing, shifts, rolls and reorderings all have this form, in any mix.
struct CellMap {
    Index base = 0;
    std::vector<Track> tracks;

    bool operator==(const CellMap&) const = default;
};

}  // namespace stridescope::explaining
