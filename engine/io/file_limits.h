#pragma once

#include "engine/core/index.h"

/// Limits on what a file may claim. An inflated .npz member is held to the limit on memory for results.
namespace stridescope::limits {

inline constexpr Index kPathBytes = 4096;
inline constexpr Index kNpyHeaderBytes = Index{1} << 20;
/// The limit of the safetensors format. It also holds for an index of shards, and for the headers of a .npz together.
inline constexpr Index kJsonHeaderBytes = 100'000'000;
inline constexpr Index kHeaderNesting = 32;
inline constexpr Index kMembers = 500'000;
inline constexpr Index kTextBytes = Index{256} << 20;
inline constexpr Index kTextColumns = Index{1} << 20;

}  // namespace stridescope::limits
