#pragma once

#include <optional>

#include "engine/kernels/stream_writer.h"
#include "engine/traversal/loop_plan.h"

namespace stridescope {

/// How the results of a loop reach memory.
enum class Writing {
    /// The last kernel writes them where they belong.
    Direct,
    /// They go past the cache, in whole lines.
    Streamed,
    /// Each block of them is handed to a function, such as one that writes pages.
    Buffered,
};

/// Writes cells that lie side by side to their places in a result. Each thread has its own.
class ResultWriter {
public:
    /// `output` is address 0. A streamed result is written along so many `rows` at a time.
    ResultWriter(std::byte* output, int size, Writing writing = Writing::Direct, Index rows = 1);

    /// Writes the row-major steps of a merged layout.
    void write(const void* values, const Layout& layout, const Block& steps);
    void writeRun(const void* values, std::byte* target, Index count, Index row);

    /// After this, every thread can read all that was written.
    void finish();

    /// What keeps pace with the bytes that are written.
    kernels::Lookaheads& ahead() { return ahead_; }

private:
    std::byte* output_;
    int size_;
    std::optional<kernels::StreamWriter> stream_;
    kernels::Lookaheads ahead_;
};

}  // namespace stridescope
