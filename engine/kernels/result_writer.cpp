#include "engine/kernels/result_writer.h"

#include <cstring>

#include "engine/kernels/kernels.h"
#include "engine/traversal/cursor.h"

namespace stridescope {

ResultWriter::ResultWriter(std::byte* output, int size, Writing writing, Index rows) : output_(output), size_(size) {
    if (writing == Writing::Streamed) stream_.emplace(rows);
}

void ResultWriter::write(const void* values, const Layout& layout, const Block& steps) {
    auto put = [&, next = static_cast<const std::byte*>(values)](const Cursor::Run& run) mutable {
        std::byte* const target = output_ + run.address * size_;
        if (run.stride == 1) {
            writeRun(next, target, run.count, steps.tileRow);
        } else {
            kernels::scatter(size_, next, target, run.stride, run.count);
        }
        next += run.count * size_;
    };
    if (layout.rank() == 1)
        return put({layout.offset + steps.first * layout.strides[0], layout.strides[0], steps.count});
    forEachRun(layout, steps.first, steps.count, put);
}

void ResultWriter::writeRun(const void* values, std::byte* target, Index count, Index row) {
    const Index bytes = count * size_;
    if (stream_) return stream_->write(static_cast<const std::byte*>(values), target, bytes, row, ahead_);
    ahead_.keepPaceWith(bytes);
    std::memcpy(target, values, bytes);
}

void ResultWriter::finish() {
    if (stream_) stream_->finish();
}

}  // namespace stridescope
