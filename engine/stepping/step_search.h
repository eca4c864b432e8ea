#pragma once

#include "engine/statistics/cell_search.h"
#include "engine/stepping/walk.h"

/// Finding a place in a walk, from what a person types.
namespace stridescope {

/// Parses a position ("11", "1,024", "-1" for the last) or a coordinate ("[1, 1, 2]", "z[1,1,2]", "1, 1, 2").
/// It fails for a place that the walk does not have or never reaches.
Result<Index> positionNamed(const Walk& walk, std::string_view text);

struct StopCondition {
    enum class Subject { Value, Address, Failure };

    Subject subject = Subject::Failure;
    CellCondition test;

    /// "failure", "address >= 100", "value > 0.5", or whatever a CellCondition is made from.
    static Result<StopCondition> parse(std::string_view text);
};

/// Finds the first position from `first` on at which the participant's access meets the condition. The address is the
/// one that the trace gives, and the value of a write is what the cell holds in the end, or the running result. It can
/// take as long as the walk.
Result<std::optional<Index>> runUntil(const Walk& walk, int participant, const StopCondition& condition, Index first,
                                      RunControl& control);

}  // namespace stridescope
