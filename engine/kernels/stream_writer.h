#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "engine/kernels/lookahead.h"

namespace stridescope::kernels {

/// The end of a run that stopped within a cache line. It is held back until the run that continues it is written.
struct Seam {
    /// Null if nothing is held.
    std::byte* end = nullptr;
    /// The bytes before `end`. Those of its own line are still to be written.
    std::array<std::byte, kCacheLineBytes> last;

    /// Writes them the ordinary way.
    void settle();
};

/// What is fetched between the stores.
struct Lookaheads {
    Lookahead& tile;
    Lookahead& block;

    void keepPaceWith(Index bytes) const {
        tile.keepPaceWith(bytes);
        block.keepPaceWith(bytes);
    }
};

/// Writes one thread's part of a large result past the cache.
///
/// Only whole lines can go that way; a part of one makes the core read the line first, and every later store waits.
/// Rows of odd length would pay that twice for each tile, so the seams between neighbouring tiles are joined here.
class StreamWriter {
public:
    /// It keeps one seam for each of so many rows.
    explicit StreamWriter(Index rows) : seams_(rows) {}

    /// `ahead` keeps pace with the bytes that are written. No byte may be written twice before `finish`.
    void write(const std::byte* values, std::byte* target, Index bytes, Index row, Lookaheads ahead);

    /// After this, every thread can read all that was written.
    void finish();

private:
    std::vector<Seam> seams_;
    Index lastRow_ = 0;
};

}  // namespace stridescope::kernels
