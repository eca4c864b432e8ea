#pragma once

#include <cstdio>
#include <functional>
#include <string>
#include <vector>

#include "engine/core/failure.h"

namespace stridescope::io {

/// One entry of an archive that is to be written.
struct ZipInput {
    /// Each call gives the next block, which lasts until the call after it. An empty one is the end.
    using Blocks = std::function<Result<std::string_view>()>;

    std::string name;
    Index bytes = 0;
    /// Opens the input. It is called just before the entry is written, so that one input is open at a time.
    std::function<Blocks()> open;
};

/// Stores the entries uncompressed and in order, so that a reader can map them.
Status writeZip(std::FILE* out, const std::vector<ZipInput>& inputs);

}  // namespace stridescope::io
