#pragma once

#include "engine/statistics/statistics.h"
#include "widgets/compare/pair_model.h"

namespace stridescope {

/// All that is shown of one pair. It is filled in by stages, so that the pictures need not wait for the figures.
struct PairStudy {
    /// The reference and the suspect; then their error or, if their shapes differ, the suspect after its first fix.
    std::array<std::optional<Tensor>, 3> tensors;
    bool showsFixed = false;
    /// The statistics of the reference and of the suspect.
    std::vector<Statistics> statistics;

    std::optional<PairReport> report;
    std::optional<Failure> failure;
    /// Keeps the tensors' values from being evicted.
    std::vector<StoragePtr> held;
};

/// Studies a pair, and publishes each stage. `known` is the pair's report if there is one, which saves the search.
void studyPair(const PairListing& listing, const Pairing::Pair& pair, std::optional<PairReport> known,
               RunControl& control, const std::function<void(PairStudy)>& publish);

}  // namespace stridescope
