#include "engine/compare/pairing/matcher.h"

#include <algorithm>
#include <map>

#include "engine/compare/pairing/arrangements.h"
#include "engine/traversal/permutation.h"

namespace stridescope::pairing {
namespace {

/// Whole tensors this near, as after a cast or 4-bit quantisation, pair before any part is tried.
constexpr double kCertain = 0.15;
/// Tensors whose values are this near in whatever order are searched for that order.
constexpr double kSameValues = 0.03;
/// Fewer cells have the same sums by chance.
constexpr Index kFewestReorderedCells = 24;
/// A search for an order that finds none is slow, and one port's tensors are mostly reordered alike.
constexpr int kMaxVainSearches = 4;

double unorderedDistanceOf(const std::optional<Signature>& reference, const std::optional<Signature>& suspect) {
    const bool areComparable =
        reference && suspect && reference->count == suspect->count && reference->count >= kFewestReorderedCells;
    return areComparable ? reference->unorderedDistanceTo(*suspect) : kAlike;
}

}  // namespace

Pairing::Pair Matcher::Candidate::pair() const {
    const PairedBy by = likeness.distance < kRecognised ? PairedBy::Values : PairedBy::Guess;
    if (viewsReference) return {likeness.viewed, likeness.target, by, *likeness.view, {}};
    return {likeness.target, likeness.viewed, by, {}, *likeness.view};
}

bool Matcher::Claim::leaves(const std::optional<FusedPart>& part) const {
    return !isWhole && std::ranges::all_of(parts, [&](const FusedPart& had) { return part && part->liesBeside(had); });
}

Matcher::Matcher(const std::array<SignedSet, 2>& sides, RunControl& control, std::function<void()> onTensor)
    : sides_(sides), control_(control), onTensor_(std::move(onTensor)) {
    for (const int side : {0, 1}) {
        claims_[side].resize(sides[side].signatures.size());
        for (const std::string& name : sides[side].set->names) layers_[side].push_back(firstNumberIn(name));
    }
}

Members Matcher::freeOf(int side) const {
    Members members{sides_[side], {}};
    for (std::size_t position = 0; position < claims_[side].size(); ++position) {
        if (sides_[side].signatures[position] && claims_[side][position].leaves(std::nullopt))
            members.positions.push_back(position);
    }
    return members;
}

bool Matcher::take(const Pairing::Pair& pair) {
    Claim& reference = claims_[0][pair.reference];
    Claim& suspect = claims_[1][pair.suspect];
    if (!reference.leaves(pair.referenceView.part) || !suspect.leaves(pair.suspectView.part)) return false;
    for (const auto& [claim, view] : {std::tie(reference, pair.referenceView), std::tie(suspect, pair.suspectView)}) {
        claim.isWhole = !view.part;
        if (view.part) claim.parts.push_back(*view.part);
    }
    pairs_.push_back(pair);
    return true;
}

Status Matcher::addCandidates(std::vector<Candidate>& pool, int viewedSide, Viewing viewing) {
    for (Likeness& found : TRY(likenessesOf(freeOf(viewedSide), freeOf(1 - viewedSide), viewing, control_, onTensor_)))
        pool.push_back({std::move(found), viewedSide == 0});
    return {};
}

/// Equally near candidates go by the layer in their names, then by the plainer view, then by the order of the files.
void Matcher::takeNearest(std::vector<Candidate>& pool, double limit) {
    std::ranges::stable_sort(pool, {}, [&](const Candidate& candidate) {
        const auto& [distance, viewed, target, view] = candidate.likeness;
        const int side = candidate.viewsReference ? 0 : 1;
        return std::tuple(distance, layers_[side][viewed] != layers_[1 - side][target],
                          view->part ? view->part->groups : 0, view->moves.size(), target, viewed);
    });
    for (const Candidate& candidate : pool) {
        if (candidate.likeness.distance < limit) take(candidate.pair());
    }
}

Result<std::optional<Moves>> Matcher::reorderingOf(std::size_t reference, std::size_t suspect) {
    if (vainSearches_ >= kMaxVainSearches) return std::nullopt;
    const auto held = holdPair(*sides_[0].set, *sides_[1].set, {reference, suspect}, control_);
    const Result<std::optional<Moves>> moves = held.and_then([&](const std::array<HeldTensor, 2>& both) {
        return movesThatOrder(both[0], both[1], *sides_[0].signatures[reference], control_);
    });
    TRY(control_.check());
    vainSearches_ += moves && *moves ? 0 : 1;
    return moves.value_or(std::nullopt);
}

/// Pairs tensors with the same values in an order that no view has: patches, a flipped kernel.
Status Matcher::takeReordered() {
    const Positions suspects = freeOf(1).positions;
    std::vector<std::tuple<double, std::size_t, std::size_t>> alike;
    for (const std::size_t reference : freeOf(0).positions) {
        for (const std::size_t suspect : suspects) {
            const double distance = unorderedDistanceOf(sides_[0].signatures[reference], sides_[1].signatures[suspect]);
            if (distance < kSameValues) alike.emplace_back(distance, reference, suspect);
        }
    }
    std::ranges::sort(alike);
    std::vector<bool> wasTried(claims_[0].size());
    for (const auto& [distance, reference, suspect] : alike) {
        if (wasTried[reference] || !claims_[1][suspect].leaves(std::nullopt)) continue;
        wasTried[reference] = true;
        if (const std::optional<Moves> moves = TRY(reorderingOf(reference, suspect))) {
            take({reference, suspect, PairedBy::Values, {}, {.moves = *moves}});
        } else if (distance < kSameValues / 4) {
            take({reference, suspect, PairedBy::Guess});
        }
    }
    return {};
}

/// The order of the suspect's file or of its names, whichever more of the pairs so far follow.
Positions Matcher::suspectsInLikelyOrder() const {
    std::vector<Pairing::Pair> inOrder = pairs_;
    std::ranges::stable_sort(inOrder, {}, &Pairing::Pair::reference);
    const auto stepsForward = [&](const Positions& order) {
        const Positions ranks = inverted(order);
        Index steps = 0;
        for (std::size_t k = 1; k < inOrder.size(); ++k)
            steps += ranks[inOrder[k].suspect] > ranks[inOrder[k - 1].suspect] ? 1 : 0;
        return steps;
    };
    const Positions ofFile = positionsInOrder(sides_[1].set->names, PairOrder::File);
    const Positions ofNames = positionsInOrder(sides_[1].set->names, PairOrder::Natural);
    return stepsForward(ofNames) > stepsForward(ofFile) ? ofNames : ofFile;
}

/// The views that other pairs of these shapes have, the most frequent first. Failing that, the plainest.
std::vector<PairedView> Matcher::likelyViews(const Shape& reference, const Shape& suspect) const {
    std::vector<std::pair<Index, PairedView>> used;
    for (const Pairing::Pair& pair : pairs_) {
        if (pair.by == PairedBy::Guess || pair.referenceView.part || sides_[0].shapeOf(pair.reference) != reference ||
            sides_[1].shapeOf(pair.suspect) != suspect || (pair.suspectView.isPlain() && reference != suspect))
            continue;
        auto same = std::ranges::find(used, pair.suspectView, &decltype(used)::value_type::second);
        if (same == used.end()) same = used.emplace(same, 0, pair.suspectView);
        ++same->first;
    }
    std::ranges::stable_sort(
        used, {}, [](const auto& entry) { return entry.second.part ? entry.second.part->first : -entry.first; });
    std::vector<PairedView> views;
    views.reserve(used.size());
    for (auto& [count, view] : used) views.push_back(std::move(view));
    if (views.empty() && haveSameExtents(reference, suspect)) views = wholeViewsOf(suspect, reference);
    return views;
}

/// Each free reference takes the next suspect that fits, after the partner of the reference before it.
void Matcher::guessByShapeAndOrder() {
    const Positions order = suspectsInLikelyOrder();
    const Positions ranks = inverted(order);
    std::map<std::size_t, std::size_t> partnerRanks;
    for (const Pairing::Pair& pair : pairs_) partnerRanks[pair.reference] = ranks[pair.suspect];
    std::map<std::pair<Shape, Shape>, std::vector<PairedView>> viewsFor;

    const auto tryPair = [&](std::size_t reference, std::size_t suspect) {
        const std::optional<Signature>& signature = sides_[1].signatures[suspect];
        if (!signature || claims_[1][suspect].isWhole) return false;
        const auto [known, isNew] = viewsFor.try_emplace({sides_[0].shapeOf(reference), sides_[1].shapeOf(suspect)});
        if (isNew) known->second = likelyViews(known->first.first, known->first.second);
        return std::ranges::any_of(known->second, [&](const PairedView& view) {
            const bool isNear = view.isPlain() && sides_[0].signatures[reference]->distanceTo(*signature) < kRecognised;
            return take({reference, suspect, isNear ? PairedBy::Values : PairedBy::Guess, {}, view});
        });
    };
    for (const std::size_t reference : freeOf(0).positions) {
        const auto later = partnerRanks.lower_bound(reference);
        const std::size_t start = later == partnerRanks.begin() ? 0 : std::prev(later)->second;
        for (std::size_t step = 0; step < order.size() && !control_.isCancelled(); ++step) {
            const std::size_t rank = (start + step) % order.size();
            if (!tryPair(reference, order[rank])) continue;
            partnerRanks[reference] = rank;
            break;
        }
    }
}

/// The moves under which two tensors of one name match best. If none does, the likeliest that give the right shape.
Result<Moves> Matcher::movesBetween(std::size_t reference, std::size_t suspect) {
    const std::optional<Signature>& ofReference = sides_[0].signatures[reference];
    const std::optional<Signature>& ofSuspect = sides_[1].signatures[suspect];
    const Shape& to = sides_[0].shapeOf(reference);
    const Shape& from = sides_[1].shapeOf(suspect);
    if (!ofReference || !ofSuspect || countOf(from) != countOf(to)) return Moves();
    if (from == to && ofReference->distanceTo(*ofSuspect) < kCertain) return Moves();

    std::optional<Likeness> nearest;
    for (const Viewing viewing : {Viewing::Wholes, Viewing::Interleaved}) {
        for (const Likeness& found :
             TRY(likenessesOf({sides_[1], {suspect}}, {sides_[0], {reference}}, viewing, control_, [] {}))) {
            if (!nearest || found.distance < nearest->distance) nearest = found;
        }
        if (nearest && nearest->distance < kCertain) return nearest->view->moves;
    }
    if (unorderedDistanceOf(ofReference, ofSuspect) < kSameValues) {
        if (const std::optional<Moves> moves = TRY(reorderingOf(reference, suspect))) return *moves;
    }
    if (nearest) return nearest->view->moves;
    std::vector<PairedView> views = likelyViews(to, from);
    if (views.empty()) views = wholeViewsOf(from, to);
    return views.empty() ? Moves() : views.front().moves;
}

Status Matcher::addNamed(Pairing::Pair pair, bool findsView) {
    if (findsView) pair.suspectView.moves = TRY(movesBetween(pair.reference, pair.suspect));
    take(pair);
    onTensor_();
    return {};
}

Status Matcher::matchRest() {
    std::vector<Candidate> pool;
    TRY(addCandidates(pool, 1, Viewing::Wholes));
    takeNearest(pool, kCertain);
    TRY(addCandidates(pool, 1, Viewing::Parts));
    takeNearest(pool, kCertain);
    TRY(addCandidates(pool, 0, Viewing::Parts));
    TRY(addCandidates(pool, 1, Viewing::Interleaved));
    takeNearest(pool, kRecognised);
    TRY(takeReordered());
    takeNearest(pool, kAlike);
    guessByShapeAndOrder();
    return control_.check();
}

void Matcher::shareAmong(const Pairing::Groups& equalReferences) {
    for (const Positions& group : equalReferences) {
        const auto paired = std::ranges::find_if(pairs_, [&](const Pairing::Pair& pair) {
            return pair.by != PairedBy::Guess && !pair.referenceView.part &&
                   std::ranges::binary_search(group, pair.reference);
        });
        if (paired == pairs_.end()) continue;
        Pairing::Pair shared{0, paired->suspect, PairedBy::Values, {}, paired->suspectView};
        for (const std::size_t reference : group) {
            shared.reference = reference;
            if (claims_[0][reference].leaves(std::nullopt)) pairs_.push_back(shared);
        }
    }
}

}  // namespace stridescope::pairing
