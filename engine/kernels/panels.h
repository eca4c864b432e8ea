#pragma once

#include <cstddef>

#include "engine/core/dtype.h"
#include "engine/kernels/lookahead.h"

/// The inner loop of a product. Its `type` is float32, float64 or int64.
namespace stridescope::kernels {

/// The block of sums that stays in the registers of this CPU.
struct RegisterBlock {
    Index rows = 1;
    Index columns = 1;
};
RegisterBlock registerBlockOf(DType type);

/// The most steps of a panel. A strip of the right operand that is this deep stays in the first cache.
inline constexpr Index kPanelDepth = 256;
/// The cells from one row of the left panel to the next. Rows a power of two apart would share their cache sets.
inline constexpr Index kPanelPitch = kPanelDepth + 16;

/// A packed panel of the left input, one strip of the right, and the blocks of sums that they go into.
struct Panels {
    /// Strips of a block's rows: each row along the depth, or else their cells side by side for each step.
    const std::byte* left = nullptr;
    bool isLeftAlongDepth = false;
    Index leftStrips = 0;
    Index leftStripBytes = 0;
    /// A block's columns for each step.
    const std::byte* right = nullptr;
    Index depth = 0;
    /// Its rows lie `stride` cells apart.
    std::byte* sums = nullptr;
    Index stride = 0;
    /// Whether the sums start here, and their memory is not read.
    bool isFirst = false;
};

/// Adds the products to the sums, a block at a time. It may use fused multiply-add. `ahead` keeps pace with the blocks.
void multiplyPanels(DType type, const Panels& panels, Lookahead& ahead);

}  // namespace stridescope::kernels
