#pragma once

#include <set>

#include "engine/compare/diagnosis/walk_search.h"

namespace stridescope {

/// What the searches for one pair share.
struct SearchContext {
    /// For the search's values, and for the cells themselves.
    Tolerance ofValues;
    Tolerance ofCells;
    Factors factors;
    SearchBudget budget;
    RunControl& control;
    /// For any one search.
    Index maxEffort = kLargestIndex;
};

/// A walk with its moves, which sort by simplicity: fewer moves, then fewer flipped axes, then fewer axes.
struct RankedWalk {
    std::array<std::size_t, 3> complexity{};
    StridedWalk walk;
    Moves moves;

    bool operator<(const RankedWalk& other) const { return complexity < other.complexity; }
};

/// Finds the simplest walks that are right in every cell. It starts with what is cheap, and takes further passes over
/// the tensors for their moments only if the landmarks leave too much to try.
class WalkFinder {
public:
    /// More are not looked for: two show that the values are ambiguous.
    static constexpr std::size_t kMaxWalks = 3;

    struct Found {
        /// The simplest first.
        std::vector<RankedWalk> walks;
        bool gaveUp = false;
    };

    WalkFinder(const SearchedValues& reference, const SearchedValues& suspect, const ValueCounts& counts,
               RareCells rare, SearchContext& context);

    Result<Found> find() &&;

private:
    /// Each returns whether it came to an end within the effort.
    Result<bool> searchWithin(Index effort);
    Result<bool> searchByAxisCount(bool keepsAxesWhole);

    void take(const StridedWalk& walk);
    Status verifyTaken();
    bool hasEnough() const { return found_.size() >= kMaxWalks; }

    const SearchedValues& reference_;
    const SearchedValues& suspect_;
    const ValueCounts& counts_;
    SearchContext& context_;
    /// For the search without moments.
    Index firstEffort_;
    SearchBudget effort_;
    WalkSearch search_;
    std::set<StridedWalk> verified_;
    std::vector<RankedWalk> taken_;
    std::vector<RankedWalk> found_;
};

}  // namespace stridescope
