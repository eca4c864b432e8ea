#include <cstring>

#include "engine/kernels/transpose.h"

namespace stridescope::kernels {
namespace {

constexpr Index kLargestPiece = 32;

/// For kPiece <= bytes. The last piece overlaps the one before it, so no byte beyond the run is touched.
template <Index kPiece>
void copyInPieces(const std::byte* in, std::byte* out, Index bytes) {
    std::memcpy(out, in, kPiece);
    if constexpr (kPiece == kLargestPiece) {
        for (Index done = kPiece; done < bytes - kPiece; done += kPiece) std::memcpy(out + done, in + done, kPiece);
    }
    std::memcpy(out + bytes - kPiece, in + bytes - kPiece, kPiece);
}

/// The turn comes by value, so that no store can be taken to change it.
template <Index kPiece>
void transposeInPieces(Transposition turn, Lookahead& ahead) {
    if constexpr (kPiece > 2) {
        if (turn.cellBytes < kPiece) return transposeInPieces<kPiece / 2>(turn, ahead);
    }
    constexpr Index kRowsPerFetch = 2 * kLargestPiece / kPiece;
    const Index bytes = turn.cellBytes;
    for (Index column = 0; column < turn.columns; ++column) {
        const std::byte* source = turn.in + turn.columnOffsets[column];
        std::byte* target = turn.out + column * bytes;
        Index row = 0;
        // One wide move is enough where the excess is read from the next row and is overwritten by the next column.
        for (; kPiece < kLargestPiece && column + 1 < turn.columns && row + kRowsPerFetch < turn.rows;
             row += kRowsPerFetch) {
            ahead.keepPaceWith(kRowsPerFetch * bytes);
#pragma GCC unroll 8
            for (Index k = 0; k < kRowsPerFetch; ++k, source += bytes, target += turn.pitch)
                std::memcpy(target, source, 2 * kPiece);
        }
        if constexpr (kPiece < kLargestPiece) ahead.keepPaceWith((turn.rows - row) * bytes);
        for (; row < turn.rows; ++row, source += bytes, target += turn.pitch) {
            if constexpr (kPiece == kLargestPiece) ahead.keepPaceWith(bytes);
            copyInPieces<kPiece>(source, target, bytes);
        }
    }
}

}  // namespace

void transposeRuns(const Transposition& turn, Lookahead& ahead) {
    transposeInPieces<kLargestPiece>(turn, ahead);
}

}  // namespace stridescope::kernels
