#pragma once

#include "engine/worksheet/evaluation.h"

/// Changing a plan means rewriting the `bands(...)` call that cut it. Every image is cut alike, so a plan is edited as
/// the list of one image's rows.
namespace stridescope {

using BandRows = std::vector<Index>;

BandRows rowsPerImage(const BandPlan& plan);

/// Gives band `band` so many rows, as far as it and the next one keep a row each.
Result<BandRows> withBorderMoved(BandRows rows, Index band, Index newRows);
/// The upper part gets `upperRows`; by default half, rounded down.
Result<BandRows> withBandSplit(BandRows rows, Index band, std::optional<Index> upperRows = std::nullopt);
/// Joins it with the next band; the last with the one before.
Result<BandRows> withBandsMerged(BandRows rows, Index band);

/// "3, 1, 4", and back. Brackets and spaces are allowed. InvalidPlan unless they cut this shape.
std::string rowsText(const BandRows& rows);
Result<BandRows> parseRows(std::string_view text, const Shape& shape);

/// The call that cut a plan.
struct CutCall {
    LineId line = 0;
    /// The line's text, before and after the arguments that say how to cut.
    std::string before;
    std::string after;

    /// Empty if no line of the evaluation made this very plan.
    static std::optional<CutCall> find(const Evaluation& evaluation, const BandPlanPtr& plan);

    /// The whole line. Nothing else in it changes.
    std::string lineWith(const BandRows& rows) const;
};

}  // namespace stridescope
