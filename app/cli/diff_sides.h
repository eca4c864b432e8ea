#pragma once

#include "engine/compare/tensor_set.h"

namespace stridescope::cli {

/// The flags that describe a raw file. Each is empty if it was not given.
struct RawFlags {
    std::string dtype;
    std::string shape;
    std::optional<Index> offset;
};

/// Opens the reference and the suspect of `diff`: each a file, a folder, FILE:member, or a raw file, which takes from
/// the other side what the flags leave open.
Result<std::array<TensorSet, 2>> openSides(const std::array<std::string, 2>& arguments, const RawFlags& flags,
                                           int workers);

}  // namespace stridescope::cli
