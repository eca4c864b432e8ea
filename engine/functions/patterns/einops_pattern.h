#pragma once

#include "engine/core/failure.h"
#include "engine/traversal/permutation.h"

#include <map>
#include <string>
#include <vector>

namespace stridescope {

/// The steps that a pattern of einops stands for, in order.
struct EinopsPlan {
    /// The input, with each group of axes cut apart.
    Shape elementary;
    /// Puts the axes that stay first, in the order of the output, and then those that are reduced.
    Permutation order;
    int reducedAxes = 0;
    /// The axes of the output before its groups are merged, and the positions among them of those that are new.
    Shape repeated;
    std::vector<Index> newAxes;
    Shape result;
};

/// Reads a pattern such as "b c (h p) -> b h (p c)" for a tensor of this shape. `lengths` has those that are given.
Result<EinopsPlan> planEinops(std::string_view pattern, const Shape& shape, std::map<std::string, Index> lengths);

}  // namespace stridescope
