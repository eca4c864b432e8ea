#pragma once

#include "engine/compare/pairing/likeness.h"

namespace stridescope::pairing {

/// Pairs tensors by their values, the surest pairs first. A tensor, or a part of a fused one, is taken only once.
class Matcher {
public:
    /// `onTensor` is called whenever the views of a tensor have been tried.
    Matcher(const std::array<SignedSet, 2>& sides, RunControl& control, std::function<void()> onTensor);

    /// Takes a pair that the names made. With `findsView`, it gets the view under which its values match.
    Status addNamed(Pairing::Pair pair, bool findsView);
    /// Pairs what it can of the tensors that are still free.
    Status matchRest();
    /// Gives a reference that is still free the partner of one that equals it, as tied weights need.
    void shareAmong(const Pairing::Groups& equalReferences);

    const std::vector<Pairing::Pair>& pairs() const { return pairs_; }

private:
    struct Candidate {
        Likeness likeness;
        /// Whether it is the reference that is viewed.
        bool viewsReference = false;

        Pairing::Pair pair() const;
    };

    /// What the pairs so far have taken of a tensor.
    struct Claim {
        bool isWhole = false;
        std::vector<FusedPart> parts;

        bool leaves(const std::optional<FusedPart>& part) const;
    };

    Members freeOf(int side) const;
    bool take(const Pairing::Pair& pair);
    Status addCandidates(std::vector<Candidate>& pool, int viewedSide, Viewing viewing);
    void takeNearest(std::vector<Candidate>& pool, double limit);
    Result<std::optional<Moves>> reorderingOf(std::size_t reference, std::size_t suspect);
    Status takeReordered();
    Result<Moves> movesBetween(std::size_t reference, std::size_t suspect);
    Positions suspectsInLikelyOrder() const;
    std::vector<PairedView> likelyViews(const Shape& reference, const Shape& suspect) const;
    void guessByShapeAndOrder();

    const std::array<SignedSet, 2>& sides_;
    RunControl& control_;
    std::function<void()> onTensor_;
    std::array<std::vector<Claim>, 2> claims_;
    /// The first number in each name.
    std::array<std::vector<std::string_view>, 2> layers_;
    std::vector<Pairing::Pair> pairs_;
    int vainSearches_ = 0;
};

}  // namespace stridescope::pairing
