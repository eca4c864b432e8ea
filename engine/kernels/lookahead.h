#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/storage/memory.h"

namespace stridescope::kernels {

/// Prefetches the memory that will be read next. A loop that reads a tile, computes it and then writes it leaves the
/// memory bus idle most of the time; fetching these lines evenly during all that keeps it busy. It never dereferences
/// an address.
class Lookahead {
public:
    void clear() {
        batches_.clear();
        batch_ = {};
        taken_ = next_ = end_ = 0;
        bytes_ = pace_ = 0;
    }

    /// Adds a run of so many bytes at each offset from `base`. The offsets must stay until it is cleared.
    void add(const void* base, Index bytes, std::span<const Index> offsets = {&kNoOffset, 1}) {
        const auto address = reinterpret_cast<std::uintptr_t>(base);
        batches_.push_back({address, bytes, offsets});
        // A run that does not start on a line reaches into one more.
        const bool isAligned = ((address + offsets.front()) | (address + offsets.back())) % kCacheLineBytes == 0;
        bytes_ += std::ssize(offsets) * (isAligned ? roundUp(bytes, kCacheLineBytes) : bytes + kCacheLineBytes);
    }

    /// Sets the pace at which the last line is fetched when so many bytes of other work are done.
    void spreadOver(Index workBytes) { pace_ = ceilDivide(bytes_ * (kWholeLine / kCacheLineBytes), workBytes); }

    void keepPaceWith(Index workBytes) {
        if (pace_ == 0) return;
        const Index owed = owed_ + workBytes * pace_;
        owed_ = owed & (kWholeLine - 1);
        std::uintptr_t bytes = static_cast<std::uintptr_t>(owed) / kWholeLine * kCacheLineBytes;
        while (next_ + bytes > end_) {
            bytes -= end_ - next_;
            fetchUpTo(end_);
            if (!takeRun()) return;
        }
        fetchUpTo(next_ + bytes);
    }

private:
    /// `pace_` and `owed_` count in these fractions of a line.
    static constexpr Index kWholeLine = Index{1} << 20;
    static constexpr Index kNoOffset = 0;

    struct Batch {
        std::uintptr_t base = 0;
        Index bytes = 0;
        std::span<const Index> offsets;
    };

    void fetchUpTo(std::uintptr_t end) {
        for (std::uintptr_t line = next_; line < end; line += kCacheLineBytes) {
            // NOLINTNEXTLINE(performance-no-int-to-ptr): a line may start before its buffer, where no pointer may
            __builtin_prefetch(reinterpret_cast<const void*>(line), 0, 2);
        }
        next_ = end;
    }

    bool takeRun() {
        if (batch_.offsets.empty()) {
            if (taken_ == batches_.size()) {
                pace_ = 0;
                return false;
            }
            batch_ = batches_[taken_++];
        }
        const std::uintptr_t first = batch_.base + batch_.offsets.front();
        const std::uintptr_t end = first + batch_.bytes;
        batch_.offsets = batch_.offsets.subspan(1);
        next_ = first - first % kCacheLineBytes;
        end_ = end + -end % kCacheLineBytes;
        return true;
    }

    std::vector<Batch> batches_;
    std::size_t taken_ = 0;
    /// What is left of the current batch, and the lines that are left of its current run.
    Batch batch_;
    std::uintptr_t next_ = 0;
    std::uintptr_t end_ = 0;
    Index bytes_ = 0;
    Index pace_ = 0;
    Index owed_ = 0;
};

}  // namespace stridescope::kernels
