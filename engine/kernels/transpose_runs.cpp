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

/// The tile comes by value, so that no store can be taken to change it.
template <Index kPiece>
void transposeInPieces(Transposition tile, Lookahead& ahead) {
    if constexpr (kPiece > 2) {
        if (tile.cellBytes < kPiece) return transposeInPieces<kPiece / 2>(tile, ahead);
    }
    constexpr Index kRowsPerFetch = 2 * kLargestPiece / kPiece;
    const Index bytes = tile.cellBytes;
    for (Index column = 0; column < tile.columns; ++column) {
        const std::byte* source = tile.in + tile.columnOffsets[column];
        std::byte* target = tile.out + column * bytes;
        Index row = 0;
        // One wide move is enough where the excess is read from the next row and is overwritten by the next column.
        for (; kPiece < kLargestPiece && column + 1 < tile.columns && row + kRowsPerFetch < tile.rows;
             row += kRowsPerFetch) {
            ahead.keepPaceWith(kRowsPerFetch * bytes);
#pragma GCC unroll 8
            for (Index k = 0; k < kRowsPerFetch; ++k, source += bytes, target += tile.pitch)
                std::memcpy(target, source, 2 * kPiece);
        }
        if constexpr (kPiece < kLargestPiece) ahead.keepPaceWith((tile.rows - row) * bytes);
        for (; row < tile.rows; ++row, source += bytes, target += tile.pitch) {
            if constexpr (kPiece == kLargestPiece) ahead.keepPaceWith(bytes);
            copyInPieces<kPiece>(source, target, bytes);
        }
    }
}

}  // namespace

void transposeRuns(const Transposition& tile, Lookahead& ahead) {
    transposeInPieces<kLargestPiece>(tile, ahead);
}

}  // namespace stridescope::kernels
