#pragma once

#include <string>
#include <vector>

#include "engine/worksheet/evaluation.h"

namespace stridescope {

/// Worksheet lines that stand for another line.
struct LinesAsLoops {
    std::vector<std::string> lines;
    /// The position of the `for` block among them.
    std::size_t block = 0;
};

/// Writes a line that copies, computes pointwise, sums, finds an extreme or multiplies as the lines that it stands for:
/// one that makes the result's storage, and a `for` block in the written order. The failure says why a line has none.
Result<LinesAsLoops> asLoops(const Evaluation& evaluation, std::size_t position);

}  // namespace stridescope
