#pragma once

#include "engine/compare/diagnosis/fix.h"
#include "engine/compare/tolerance.h"
#include "engine/ops/materialize.h"

namespace stridescope {

struct Diagnosis {
    /// The simplest first, and at most three. Each agrees with the reference in every cell, and no two move the cells
    /// alike.
    std::vector<Fix> fixes;
    /// The search stopped before it had ruled out everything else.
    bool gaveUp = false;
    /// No single walk is a fix. If the search gave up all the same, it was on two mistakes in a row.
    bool hasRuledOutOneMistake = false;
    /// False if the values differ in whatever order and at whatever scale.
    bool mayHoldSameValues = false;

    bool isAmbiguous() const { return fixes.size() > 1; }

    bool operator==(const Diagnosis&) const = default;
};

/// Finds from the values what turns the suspect into the reference: a strided walk over its cells (see StridedWalk) and
/// a constant factor. If no walk does, it tries again with the axes of either tensor permuted and flipped first, which
/// covers a reshape that cuts across the axes between two such mistakes.
///
/// It takes a few passes over the tensors and a bounded search, and its result is the same for every worker count.
Result<Diagnosis> diagnose(const HeldTensor& reference, const HeldTensor& suspect, const Tolerance& tolerance,
                           RunControl& control);

}  // namespace stridescope
