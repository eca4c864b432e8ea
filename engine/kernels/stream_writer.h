#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "engine/kernels/lookahead.h"

namespace stridescope::kernels {

/// Parts of cache lines that have to be written the ordinary way. A store to a line that is not in the cache holds up
/// every later one, so each part waits here while its line is fetched.
class LateWrites {
public:
    /// Takes the first so many of a line's worth of `values`.
    void add(const std::byte* values, std::byte* target, Index bytes);
    void finish();

private:
    struct Part {
        std::byte* target = nullptr;
        Index bytes = 0;
        std::array<std::byte, kCacheLineBytes> values;

        void write();
    };

    std::array<Part, 16> parts_;
    std::size_t added_ = 0;
};

/// The end of a run that stopped within a cache line. It is held back until the run that continues it is written.
struct Seam {
    /// Null if nothing is held.
    std::byte* end = nullptr;
    /// The line's worth of bytes before `end`, and room to join the next. Those of its own line are still to be
    /// written.
    std::array<std::byte, 2 * kCacheLineBytes> last;

    /// Gives them up to be written the ordinary way.
    void settle(LateWrites& late);
};

/// What is fetched between the stores.
struct Lookaheads {
    Lookahead tile;
    Lookahead block;

    void keepPaceWith(Index bytes) {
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
    void write(const std::byte* values, std::byte* target, Index bytes, Index row, Lookaheads& ahead);

    /// After this, every thread can read all that was written.
    void finish();

private:
    std::vector<Seam> seams_;
    Index lastRow_ = 0;
    LateWrites late_;
};

}  // namespace stridescope::kernels
