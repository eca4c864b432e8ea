#pragma once

#include <optional>

#include "engine/core/cell_condition.h"
#include "engine/ops/materialize.h"

namespace stridescope {

enum class SearchDirection { Forward, Backward };

/// Finds the flat index of the nearest cell that meets the condition, strictly after (or before) the flat index `from`
/// in row-major order. Without `from` it is the first (or last) of all. It does not wrap around.
Result<std::optional<Index>> findCell(const HeldTensor& held, const CellCondition& condition, std::optional<Index> from,
                                      SearchDirection direction, RunControl& control);

}  // namespace stridescope
