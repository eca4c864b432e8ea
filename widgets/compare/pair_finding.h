#pragma once

#include "widgets/compare/compare_source.h"
#include "widgets/compare/finding_panel.h"
#include "widgets/compare/pair_study.h"

/// What the Compare tab says about the chosen row, and the lines that it writes for it.
namespace stridescope {

/// Words the state of the comparison and of its chosen row, which is -1 if there is none.
FindingPanel::Finding findingOf(const CompareSources& sources, const PairModel& pairs, int row, const PairStudy& study);

struct PairLines {
    /// Each ends in a line break. Empty if both tensors have names in the worksheet already.
    std::string text;
    /// What stands for the compared suspect after these lines.
    std::string suspect;
};

/// Writes the lines that bring the two tensors of a pair into the worksheet, as they are compared.
PairLines linesOf(const CompareSources& sources, const PairListing& listing, const Pairing::Pair& pair,
                  const Evaluation& evaluation);

}  // namespace stridescope
