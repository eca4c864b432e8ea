#pragma once

#include <cstddef>
#include <memory>

#include "engine/storage/memory.h"

namespace stridescope {

/// The bytes from one row of a buffer to the next. Rows a power of two apart would all fall into the same few cache
/// sets; an odd number of lines spreads them.
constexpr Index pitchFor(Index rowBytes) {
    return (ceilDivide(rowBytes, kCacheLineBytes) | 1) * kCacheLineBytes;
}

/// Working memory for one thread, aligned to a cache line and never zeroed.
class Scratch {
public:
    /// Room for this many bytes. Growing drops the content.
    std::byte* reserve(Index bytes) {
        if (bytes > capacity_) {
            lines_ = std::make_unique_for_overwrite<Line[]>(ceilDivide(bytes, kCacheLineBytes));
            capacity_ = roundUp(bytes, kCacheLineBytes);
        }
        return data();
    }

    std::byte* data() { return reinterpret_cast<std::byte*>(lines_.get()); }

private:
    struct alignas(kCacheLineBytes) Line {
        std::byte bytes[kCacheLineBytes];
    };

    std::unique_ptr<Line[]> lines_;
    Index capacity_ = 0;
};

}  // namespace stridescope
