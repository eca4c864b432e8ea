#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/core/failure.h"
#include "engine/ops/recipe.h"
#include "engine/ops/tensor.h"
#include "engine/traversal/permutation.h"

namespace stridescope {

struct Operand {
    /// Its name, or the text of its expression.
    std::string label;
    /// The tensor as it was passed: not yet broadcast, gathered or aligned.
    Tensor tensor;
};

/// One call or operator of a line that gave a tensor, or tried to. It can be selected and stepped on its own.
struct Operation {
    OperationKind kind = OperationKind::View;
    /// The function of the table, also for an operator ("add"); else "index", "flat", "write" or "name".
    std::string name;
    TextSpan span;
    /// The name that the line binds, for its outermost operation; else the text of the span.
    std::string label;
    /// In the order in which a step reads them. A write has its right side, and its target as the result.
    std::vector<Operand> operands;
    /// Empty if it failed its checks. A run that leaves its storage has both this and a failure.
    std::optional<Tensor> result;
    std::optional<Failure> failure;
    /// Set if the result is a permutation of operand 0.
    std::optional<Permutation> permutation;
    /// Whole sentences for the user: why it is a view or a copy, why it is dense, which meaning it took, what it
    /// assumed of a file.
    std::vector<std::string> notes;
    /// Whole sentences on how NumPy or PyTorch would answer differently, or on which of their meanings it took.
    std::vector<std::string> differences;
    /// The function whose formula it is a part of, such as "softmax". Else empty.
    std::string_view partOf;
};

}  // namespace stridescope
