#pragma once

#include "engine/worksheet/evaluation.h"

/// Edits a plan by rewriting the `bands(...)` call that made it. Every image is cut alike, so a plan is edited as the
/// list of the row counts of one image's bands.
namespace stridescope {

using BandRows = std::vector<Index>;

BandRows rowsPerImage(const BandPlan& plan);

/// Moves the border below a band so that it has `newRows` rows. It and the next band keep at least one each.
Result<BandRows> withBorderMoved(BandRows rows, Index band, Index newRows);
/// Splits a band in two. The upper part gets `upperRows`; by default half, rounded down.
Result<BandRows> withBandSplit(BandRows rows, Index band, std::optional<Index> upperRows = std::nullopt);
/// Merges a band with the next one, or the last band with the one before.
Result<BandRows> withBandsMerged(BandRows rows, Index band);

/// Format and parse "3, 1, 4". Parsing allows brackets, and fails with InvalidPlan unless the rows fit the shape.
std::string rowsText(const BandRows& rows);
Result<BandRows> parseRows(std::string_view text, const Shape& shape);

/// The `bands(...)` call that made a plan.
struct CutCall {
    LineId line = 0;
    /// The line's text, before and after the arguments that say how to cut.
    std::string before;
    std::string after;

    /// Finds the call. Empty if no line of the evaluation made this very plan.
    static std::optional<CutCall> find(const Evaluation& evaluation, const BandPlanPtr& plan);

    /// The line with the call changed to `rows=[...]`, and nothing else.
    std::string lineWith(const BandRows& rows) const;
};

}  // namespace stridescope
