#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "stridescope/array.h"

namespace stridescope {

struct ComputeOptions {
    /// The number of threads; by default one for each core. No result depends on it.
    std::optional<int> workers;
    /// Where the relative paths of `load` start. If empty, the working directory.
    std::filesystem::path folder;
    /// A stop makes the call throw "Cancelled".
    std::stop_token stop;
    /// Whose rules the lines follow: "stridescope", "numpy" or "torch".
    std::string dialect = "stridescope";
};

/// Runs worksheet lines, which can read `inputs` by name, and returns each name that holds a tensor at the end.
/// It throws for the first line that fails. A write to an input shows only in the result, under that name.
Arrays compute(std::string_view lines, const Arrays& inputs = {}, const ComputeOptions& options = {});

}  // namespace stridescope
