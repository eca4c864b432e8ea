#pragma once

#include "engine/compare/diagnosis/fix.h"
#include "engine/compare/explanation/explanation.h"
#include "engine/ops/materialize.h"

namespace stridescope {

struct Explanations {
    /// The best first. Others follow only if they move the cells differently and restore as many.
    std::vector<Explanation> found;
    /// What was learned if there is none, in whole sentences: that the two differ by rounding alone, a mistake whose
    /// expression is too long to show, or that memory ran out. Mostly empty.
    std::string remark;
};

/// Looks for what turns the suspect into the reference where no fix does. `hint` holds moves to try as well.
///
/// An attempt is a reading of the suspect's bits, a map of its cells (see CellMap) and a scale and an offset. It is
/// fitted on a sample, and kept only if it agrees far better than chance would, given how much freedom it had. The best
/// are then verified in every cell. The work is bounded by counts, and the result is the same for every worker count.
Result<Explanations> explain(const HeldTensor& reference, const HeldTensor& suspect, const Tolerance& tolerance,
                             const Moves& hint, RunControl& control);

}  // namespace stridescope
