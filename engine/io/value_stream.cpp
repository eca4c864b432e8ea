#include "engine/io/value_stream.h"

#include <algorithm>
#include <utility>

namespace stridescope::io {

Result<std::string_view> ValueStream::next() {
    constexpr Index kBlockCells = Index{1} << 16;
    if (!std::exchange(isHeaderDone_, true) && !header_.empty()) return header_;
    TRY(control_.check());
    const Index count = std::min(kBlockCells, held_.tensor.count() - done_);
    if (count == 0) {
        TRY(held_.storage->checkIntact());
        return std::string_view();
    }
    const void* cells = reader_.readAs(written_, done_, count);
    done_ += count;
    control_.advance(count);
    return std::string_view(static_cast<const char*>(cells), count * sizeOf(written_));
}

Status ValueStream::writeTo(std::FILE* out) {
    while (!std::ferror(out)) {
        const std::string_view block = TRY(next());
        if (block.empty()) break;
        std::fwrite(block.data(), 1, block.size(), out);
    }
    return {};
}

}  // namespace stridescope::io
