#pragma once

#include <span>

#include "engine/core/dialect.h"
#include "engine/traversal/permutation.h"

namespace stridescope {

/// The order in memory, outermost first, that each dialect gives the axes of a new tensor. Ours is always row-major.

/// For a result that is computed cell by cell from operands, each broadcast to its shape.
Permutation orderOfResult(Dialect dialect, std::span<const Layout> operands);

/// For a copy that keeps its operand's order: NumPy's order "K", and PyTorch's `preserve_format`.
Permutation orderOfCopy(Dialect dialect, const Layout& operand);

/// PyTorch's `channels_last`, for a tensor of rank 4 or 5.
Permutation channelsLastOrder(int rank);

/// Whether PyTorch takes this layout for `channels_last`.
bool looksChannelsLast(const Layout& layout);

}  // namespace stridescope
