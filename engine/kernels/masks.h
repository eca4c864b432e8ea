#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/core/index.h"

/// The loops over a mask that is kept as bits. Cell k is bit k % 64 of word k / 64.
namespace stridescope::kernels {

/// Packs bools into whole words, and returns how many are true.
Index packBits(const bool* cells, Index count, std::uint64_t* words);

/// The bytes after its last cell that `compress` may overwrite.
inline constexpr Index kCompressSlack = 64;

/// Copies those of the cells [first, end) whose bits are set, side by side. They have 1, 2, 4, 8 or 16 bytes each.
void compress(int size, const std::byte* cells, const std::uint64_t* words, Index first, Index end, std::byte* out);

}  // namespace stridescope::kernels
