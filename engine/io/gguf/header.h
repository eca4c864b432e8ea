#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/execution/run_control.h"

namespace stridescope::io::gguf {

/// One tensor as the header has it, not yet checked.
struct TensorInfo {
    std::string_view name;
    /// In NumPy's order, which is the reverse of the file's.
    Shape shape;
    std::uint32_t type = 0;
    /// In bytes, from the start of the data.
    std::uint64_t offset = 0;
};

struct Header {
    bool isBigEndian = false;
    /// If the model is split: which of how many files this is, counted from 0.
    Index part = 0;
    Index parts = 1;
    std::vector<TensorInfo> tensors;
    Index dataStart = 0;
};

/// Reads the header of a GGUF file, whose names point into `content`. Messages give the cause only.
Result<Header> readHeader(std::string_view content, const RunControl& control);

}  // namespace stridescope::io::gguf
