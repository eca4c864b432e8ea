#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/core/dtype.h"
#include "engine/core/index.h"

namespace stridescope::io::gguf {

/// How GGUF stores the cells of a tensor: in blocks of a fixed size, each a run of cells of one row.
struct TensorType {
    /// Decodes one block, to the same bits as ggml. In a big-endian file, the scales of a block are big-endian.
    using Decoder = void(const std::uint8_t* block, bool isBigEndian, float* cells);

    /// The number that stands for it in a file.
    std::uint32_t code = 0;
    std::string_view name;
    Index blockCells = 1;
    Index blockBytes = 0;
    /// Set for a quantised type that is read.
    Decoder* decode = nullptr;
    /// Set if it is not quantised, so that the cells can be mapped.
    std::optional<DType> dtype;
};

/// Returns null if the code is not known.
const TensorType* tensorTypeOf(std::uint32_t code);

}  // namespace stridescope::io::gguf
