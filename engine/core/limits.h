#pragma once

#include "engine/core/index.h"

/// Limits on worksheets, each checked before the work or the allocation. The limit on memory is in storage/memory.h.
namespace stridescope::limits {

inline constexpr Index kRank = 64;
inline constexpr Index kAxisNameBytes = 64;
inline constexpr Index kWorkers = 256;
inline constexpr Index kLeaves = 65'536;
inline constexpr Index kLineBytes = Index{1} << 20;
inline constexpr Index kNesting = 200;
inline constexpr Index kLines = 100'000;
inline constexpr Index kSessionBytes = Index{64} << 20;

}  // namespace stridescope::limits
