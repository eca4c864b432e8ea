#pragma once

#include "engine/statistics/statistics.h"
#include "widgets/compare/pair_model.h"
#include "widgets/values/colour_scale.h"

namespace stridescope {

/// All that is shown of one pair. It is filled in by stages, so that the pictures need not wait for the figures.
struct PairStudy {
    /// The positions in `tensors`. If the shapes differ, the suspect after its first fix takes the error's place.
    enum Picture { Reference, Suspect, Error, Mismatches, kPictures };

    std::array<std::optional<Tensor>, kPictures> tensors;
    /// How each is coloured, and the marks that its legend explains.
    std::array<ColourScale, kPictures> scales;
    std::array<std::vector<ValueMark>, kPictures> marks;
    bool showsFixed = false;
    /// Whether the suspect is the result of an explanation.
    bool isExplained = false;

    std::optional<PairReport> report;
    std::optional<Failure> failure;
    /// Keeps the tensors' values from being evicted.
    std::vector<StoragePtr> held;

    bool hasError() const { return tensors[Mismatches].has_value(); }
};

struct PairRequest {
    std::shared_ptr<const PairListing> listing;
    Pairing::Pair pair;
    ToleranceChoice tolerance;
    MistakeSearch search = MistakeSearch::Run;
    /// The pair's report if there is one, which saves the search.
    std::optional<PairReport> known;
    /// If set, the suspect is studied after this explanation, and within its tolerance.
    std::optional<Explanation> applied;
};

/// Studies a pair, and publishes each stage.
void studyPair(const PairRequest& request, RunControl& control, const std::function<void(PairStudy)>& publish);

}  // namespace stridescope
