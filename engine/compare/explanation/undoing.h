#pragma once

#include <string>
#include <vector>

namespace stridescope::explaining {

/// Operations on the suspect, and the mistakes that they undo.
struct Undoing {
    /// What follows the operand, as in ".roll(-3, 1)".
    std::string code;
    /// What was done to the reference, in that order, as in "rolled by 3 along axis 1".
    std::vector<std::string> clauses;

    /// Adds operations that come after these, and so undo earlier mistakes.
    void append(const Undoing& later) {
        code += later.code;
        clauses.insert(clauses.begin(), later.clauses.begin(), later.clauses.end());
    }
};

}  // namespace stridescope::explaining
