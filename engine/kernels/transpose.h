#pragma once

#include <cstddef>

#include "engine/kernels/lookahead.h"

namespace stridescope::kernels {

/// Describes the transposition of one tile, whose columns are contiguous in the input and whose rows will be contiguous
/// in the output. Distances are in bytes, and nothing needs to be aligned. The cell at
/// `in + columnOffsets[column] + row * cellBytes` goes to `out + row * pitch + column * cellBytes`.
struct Transposition {
    /// Any size: a cell may be a run of elements, such as a pixel.
    Index cellBytes = 1;
    const std::byte* in = nullptr;
    const Index* columnOffsets = nullptr;
    Index rows = 0;
    Index columns = 0;
    std::byte* out = nullptr;
    Index pitch = 0;
    /// A promise that each column starts where the one before it ends, which spares a look at the offsets.
    bool isPacked = false;
};

/// Transposes squares of `transposeSide` cells in registers: for each group of that many columns, all its rows from the
/// top. Two to four rows whose columns lie back to back (the channels of a photo), and two to four columns that fill
/// the pitch, have kernels of their own. `ahead` keeps pace with the bytes that are transposed.
void transpose(const Transposition& tile, Lookahead& ahead);

/// The side of those squares. It is 1 for a size that no register holds in lanes: such cells go column by column.
int transposeSide(Index cellBytes);

/// The part of `transpose` for cells of such a size.
void transposeRuns(const Transposition& tile, Lookahead& ahead);

}  // namespace stridescope::kernels
