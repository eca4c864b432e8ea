#pragma once

#include <string>
#include <vector>

#include "engine/values/operation.h"

namespace stridescope {

struct RunRecord;

struct ExplanationSection {
    std::string title;
    std::vector<std::string> lines;
};

/// "view", "copy", "pointwise", ...
std::string_view nameOf(OperationKind kind);

/// How the operation ran. Null for one that ran nothing, or only ran fused into another.
std::shared_ptr<const RunRecord> recordOf(const Operation& operation);

/// In words and numbers: why it is a view or a copy, the broadcast, the cursor's axes, the run order, the plan and
/// the schedule. Sections that don't apply are left out. The operation must have a result.
std::vector<ExplanationSection> explanationOf(const Operation& operation);

}  // namespace stridescope
