#pragma once

#include "engine/core/failure.h"

#include <map>
#include <span>
#include <string>
#include <vector>

namespace stridescope {

/// An equation of `einsum` that fits its operands, with a letter for every axis and the output written out.
struct EinsumEquation {
    std::vector<std::string> inputs;
    std::string output;
    /// An axis of extent 1 is broadcast to the extent of its letter.
    std::map<char, Index> extents;

    std::string text() const;
};

/// Reads an equation such as "bij,bjk->bik" or "...i,i". The axes of "..." get letters that it does not use.
Result<EinsumEquation> parseEinsum(std::string_view equation, std::span<const Shape> shapes);

}  // namespace stridescope
