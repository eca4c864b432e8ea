#pragma once

#include <string>
#include <vector>

#include "engine/values/operation.h"

namespace stridescope {

struct ExplanationSection {
    std::string title;
    std::vector<std::string> lines;
};

/// The kind as JSON has it: "view", "copy", "pointwise", ... A reduction is "summary" there.
std::string_view nameOf(OperationKind kind);

/// Explains an operation in words and numbers: why it is a view or a copy, the broadcast, the cursor's axes, the run
/// order, the plan and the schedule. Sections that don't apply are left out. The operation must have a result.
std::vector<ExplanationSection> explanationOf(const Operation& operation);

}  // namespace stridescope
