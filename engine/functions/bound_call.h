#pragma once

#include "engine/core/failure.h"
#include "engine/values/value.h"

namespace stridescope {

struct Function;

/// Where an argument stands in its line, and which parameter it went to.
struct BoundArgument {
    /// A position in the function's parameters. Loose arguments share one.
    std::size_t parameter = 0;
    TextSpan span;
    /// Its position in the tuple at `span`, if that was spread with `*`.
    std::optional<int> item;
    /// Set if it is a tensor of one cell that the function read as a number.
    std::optional<Scalar> number;
};

/// The record of a call that succeeded, from which its Python is emitted. It holds no argument's value.
struct BoundCall {
    const Function* function = nullptr;
    TextSpan span;
    /// In the order in which they were passed. Defaults are not listed.
    std::vector<BoundArgument> arguments;
    /// The parameter that each operand came from.
    std::vector<std::size_t> operands;
    /// If it returned a tensor, the position of its operation among those of the line.
    std::optional<std::size_t> operation;
    /// Otherwise, what it returned.
    std::shared_ptr<const Value> value;
};

}  // namespace stridescope
