#pragma once

#include <cstddef>
#include <vector>

#include "engine/storage/memory.h"

namespace stridescope::kernels {

/// Prefetches the memory that will be read next. A loop that reads a tile, transposes it and then writes it leaves the
/// memory bus idle most of the time; fetching these lines evenly during all that keeps it busy. It never dereferences
/// an address.
class Lookahead {
public:
    void clear() {
        ranges_.clear();
        taken_ = 0;
        current_ = {};
        lines_ = 0;
    }

    void add(const void* first, Index bytes) {
        const auto begin = reinterpret_cast<std::uintptr_t>(first);
        const Range range{begin - begin % kCacheLineBytes, begin + bytes};
        if (!ranges_.empty() && ranges_.back().end == begin) {
            ranges_.back().end = range.end;
        } else {
            ranges_.push_back(range);
        }
        lines_ += static_cast<Index>(range.end - range.next + kCacheLineBytes - 1) / kCacheLineBytes;
    }

    /// Sets the pace at which the last line is fetched when so many bytes of other work are done.
    void spreadOver(Index workBytes) { pace_ = ceilDivide(lines_ * kWholeLine, workBytes); }

    void keepPaceWith(Index workBytes) {
        if (pace_ == 0) return;
        Index owed = owed_ + workBytes * pace_;
        Range current = current_;
        for (; owed >= kWholeLine; owed -= kWholeLine) {
            if (current.next >= current.end) {
                if (taken_ == ranges_.size()) {
                    owed = pace_ = 0;
                    break;
                }
                current = ranges_[taken_++];
            }
            // NOLINTNEXTLINE(performance-no-int-to-ptr): a line may start before its buffer, where no pointer may
            __builtin_prefetch(reinterpret_cast<const void*>(current.next), 0, 2);
            current.next += kCacheLineBytes;
        }
        owed_ = owed;
        current_ = current;
    }

private:
    /// `pace_` and `owed_` count in these fractions of a line.
    static constexpr Index kWholeLine = Index{1} << 20;

    struct Range {
        std::uintptr_t next = 0;
        std::uintptr_t end = 0;
    };

    std::vector<Range> ranges_;
    std::size_t taken_ = 0;
    Range current_;
    Index lines_ = 0;
    Index pace_ = 0;
    Index owed_ = 0;
};

}  // namespace stridescope::kernels
