#pragma once

#include <cstddef>
#include <vector>

#include "engine/core/memory.h"

namespace stridescope::kernels {

/// Memory that will be read next. A loop that reads a tile and then writes it leaves the memory bus idle one way or
/// the other; fetching these lines between the stores keeps both busy. It never dereferences an address.
class Lookahead {
public:
    /// It keeps pace with the output, by the ratio of their element sizes.
    Lookahead(int inputSize, int outputSize) : linesPerStore_(ceilDivide(inputSize, outputSize)) {}

    void clear() {
        stretches_.clear();
        taken_ = 0;
        current_ = {};
    }

    void add(const void* first, Index bytes) {
        const auto begin = reinterpret_cast<std::uintptr_t>(first);
        if (!stretches_.empty() && stretches_.back().end == begin) {
            stretches_.back().end += bytes;
        } else {
            stretches_.push_back({begin - begin % kCacheLineBytes, begin + bytes});
        }
    }

    void fetchForOneStore() {
        for (Index line = 0; line < linesPerStore_; ++line) {
            if (current_.next >= current_.end) {
                if (taken_ == stretches_.size()) return;
                current_ = stretches_[taken_++];
            }
            // NOLINTNEXTLINE(performance-no-int-to-ptr): a line may start before its buffer, where no pointer may
            __builtin_prefetch(reinterpret_cast<const void*>(current_.next), 0, 2);
            current_.next += kCacheLineBytes;
        }
    }

private:
    struct Stretch {
        std::uintptr_t next = 0;
        std::uintptr_t end = 0;
    };

    std::vector<Stretch> stretches_;
    std::size_t taken_ = 0;
    Stretch current_;
    Index linesPerStore_;
};

}  // namespace stridescope::kernels
