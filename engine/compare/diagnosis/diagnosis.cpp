#include "engine/compare/diagnosis/diagnosis.h"

#include <algorithm>

#include "engine/compare/diagnosis/verification.h"
#include "engine/compare/diagnosis/walk_finder.h"
#include "engine/compare/diagnosis/wording.h"

namespace stridescope {
namespace {

/// About a second's worth at most, besides the passes over the tensors.
constexpr Index kDiagnosisBudget = 90'000'000;
constexpr Index kEffortOfAGlance = 400'000;

/// The moves that take these back.
Moves undoing(const Moves& moves, Shape shape) {
    Moves back;
    for (const Move& move : moves) {
        back.insert(back.begin(), move.inverse(shape));
        shape = move.shapeAfter(shape);
    }
    return back;
}

/// The search for the moves under one scaling of the suspect.
class MoveSearch {
public:
    MoveSearch(SearchedValues reference, SearchedValues suspect, ValueCounts counts, SearchContext& context,
               Diagnosis& diagnosis)
        : reference_(std::move(reference)),
          suspect_(std::move(suspect)),
          counts_(std::move(counts)),
          context_(context),
          diagnosis_(diagnosis) {}

    Status findWalks() {
        rare_ = TRY(counts_.rareCells(reference_, suspect_, context_.ofValues, context_.control));
        for (const RankedWalk& found : TRY(walksBetween(reference_, suspect_, rare_))) add(found.moves, found.walk);
        return {};
    }

    /// Walks with a rearrangement of whole axes before or after them. It stops at the first that has any.
    Status findWalksWithRearrangement() {
        // Where all digits have one prime, every such chain is a single walk.
        const auto isLost = [](const ValueLandmark& landmark) { return landmark.candidates.empty(); };
        if (context_.factors.primes().size() < 2 || std::ranges::any_of(rare_.landmarks, isLost)) return {};
        std::vector<std::pair<bool, Moves>> trials;
        for (const bool isOfSuspect : {true, false}) {
            for (Moves& moves : rearrangementsOf((isOfSuspect ? suspect_ : reference_).held.tensor.shape()))
                trials.emplace_back(isOfSuspect, std::move(moves));
        }
        std::ranges::stable_sort(trials, {}, [](const auto& trial) {
            const Move& last = trial.second.back();
            return std::pair(trial.second.size(), last.kind == Move::Kind::Flip ? last.arguments.size() : 0);
        });
        // A glance at each comes first, so that a few that are hard to rule out do not use up the budget.
        const bool hadGivenUp = diagnosis_.gaveUp;
        for (const Index effort : {kEffortOfAGlance, kLargestIndex}) {
            context_.maxEffort = effort;
            for (auto& trial : std::exchange(trials, {})) {
                if (!diagnosis_.fixes.empty()) break;
                diagnosis_.gaveUp = context_.budget.isSpent();
                if (!diagnosis_.gaveUp) TRY(findWalksWith(trial.second, trial.first));
                if (diagnosis_.gaveUp) trials.push_back(std::move(trial));
            }
            if (!diagnosis_.fixes.empty()) break;
        }
        diagnosis_.gaveUp = hadGivenUp || !trials.empty();
        return {};
    }

private:
    Status findWalksWith(const Moves& rearrangement, bool isOfSuspect) {
        const SearchedValues& original = isOfSuspect ? suspect_ : reference_;
        const Shape& shape = original.held.tensor.shape();
        SearchedValues rearranged = original;
        rearranged.held = TRY(hold(TRY(afterMoves(original.held.tensor, rearrangement)), context_.control));

        // Taken back, a row-major layout gives for each original cell its flat index after the rearrangement.
        const Moves back = undoing(rearrangement, shape);
        Tensor numbering = rearranged.held.tensor;
        numbering.layout = Layout::rowMajor(numbering.shape());
        const Layout newIndices = TRY(afterMoves(numbering, back)).layout;
        RareCells rare = rare_;
        for (SparsePattern::Point& point : isOfSuspect ? rare.pattern.suspect : rare.pattern.reference)
            point.flat = newIndices.addressAt(point.flat);
        for (ValueLandmark& landmark : rare.landmarks) {
            for (Index& flat : isOfSuspect ? std::span(landmark.candidates) : std::span(&landmark.flat, 1))
                flat = newIndices.addressAt(flat);
        }

        const std::vector<RankedWalk> walks = TRY(
            walksBetween(isOfSuspect ? reference_ : rearranged, isOfSuspect ? rearranged : suspect_, std::move(rare)));
        for (const RankedWalk& found : walks) {
            Moves moves = isOfSuspect ? rearrangement : found.moves;
            const Moves& rest = isOfSuspect ? found.moves : back;
            moves.insert(moves.end(), rest.begin(), rest.end());
            add(std::move(moves), std::nullopt);
        }
        return {};
    }

    Result<std::vector<RankedWalk>> walksBetween(const SearchedValues& reference, const SearchedValues& suspect,
                                                 RareCells rare) {
        WalkFinder::Found found = TRY(WalkFinder(reference, suspect, counts_, std::move(rare), context_).find());
        diagnosis_.gaveUp |= found.gaveUp;
        return std::move(found.walks);
    }

    void add(Moves moves, const std::optional<StridedWalk>& walk) {
        Fix fix{std::move(moves), suspect_.scaling, suspect_.held.tensor.dtype};
        if ((fix.moves.empty() && !fix.scaling) || std::ranges::count(diagnosis_.fixes, fix.moves, &Fix::moves) > 0)
            return;
        fix.why = mistakeText(fix, walk, suspect_.held.tensor.shape(), reference_.held.tensor.shape());
        diagnosis_.fixes.push_back(std::move(fix));
    }

    SearchedValues reference_;
    SearchedValues suspect_;
    ValueCounts counts_;
    SearchContext& context_;
    Diagnosis& diagnosis_;
    RareCells rare_;
};

Status searchForFixes(SearchedValues reference, SearchedValues suspect, SearchContext& context, Diagnosis& diagnosis) {
    const DType referenceDType = reference.held.tensor.dtype;
    const DType suspectDType = suspect.held.tensor.dtype;
    ValueSurvey ofReference = TRY(surveyOf(reference, context.control));
    ValueSurvey ofSuspect = TRY(surveyOf(suspect, context.control));
    if (context.ofCells.isExact() && isInteger(referenceDType) && isInteger(suspectDType) &&
        ofReference.largestSize() >= 0x1p53) {
        reference.kind = suspect.kind = SearchedValues::Kind::Remainder;
        ofReference = TRY(surveyOf(reference, context.control));
        ofSuspect = TRY(surveyOf(suspect, context.control));
    }
    std::vector<std::optional<Scaling>> scalings{std::nullopt};
    if (suspect.kind == SearchedValues::Kind::Plain) {
        const DType dtype = scalingDTypeFor(referenceDType, suspectDType);
        for (const Scaling& scaling : likelyScalings(ofReference, ofSuspect, context.ofValues, dtype))
            scalings.emplace_back(scaling);
    }

    std::vector<MoveSearch> searches;
    for (std::size_t k = 0; k < scalings.size(); ++k) {
        // Once there is a fix, only the other sign can still show a second way to move the cells.
        const double previous = k > 0 && scalings[k - 1] ? scalings[k - 1]->number : 1;
        const bool isOtherSign = k > 0 && scalings[k]->number == -previous;
        if (!diagnosis.fixes.empty() && !isOtherSign) break;
        suspect.scaling = scalings[k];
        const ValueSurvey scaled = ofSuspect.scaled(suspect.scaling);
        if (!mayAgree(ofReference, scaled, context.ofValues)) continue;
        const LevelScale scale(context.ofValues, ofReference, scaled);
        ValueCounts counts = TRY(ValueCounts::of(reference, suspect, scale, context.control));
        if (!counts.mayAgree()) continue;
        diagnosis.mayHoldSameValues = true;
        TRY(searches.emplace_back(reference, suspect, std::move(counts), context, diagnosis).findWalks());
    }
    diagnosis.hasRuledOutOneMistake = diagnosis.fixes.empty() && !diagnosis.gaveUp;
    for (MoveSearch& search : searches) {
        if (diagnosis.fixes.empty()) TRY(search.findWalksWithRearrangement());
    }
    return {};
}

}  // namespace

Result<Diagnosis> diagnose(const HeldTensor& reference, const HeldTensor& suspect, const Tolerance& tolerance,
                           RunControl& control) {
    Diagnosis diagnosis;
    const Tensor& a = reference.tensor;
    const Tensor& b = suspect.tensor;
    if (a.count() != b.count()) return diagnosis;
    if (a.count() == 0) {
        Fix fix{movesOf({}, b.shape(), a.shape()), std::nullopt, b.dtype};
        fix.why = mistakeText(fix, std::nullopt, b.shape(), a.shape());
        if (!fix.moves.empty()) diagnosis.fixes.push_back(std::move(fix));
        return diagnosis;
    }

    const bool hasComplex = isComplex(a.dtype) || isComplex(b.dtype);
    const auto valuesOf = [&](HeldTensor held) {
        held.tensor.workers = std::max(a.workers, b.workers);
        return SearchedValues{std::move(held),
                              hasComplex ? SearchedValues::Kind::Magnitude : SearchedValues::Kind::Plain};
    };
    // Magnitudes and 64-bit integers are rounded on their way into doubles.
    Tolerance ofValues = tolerance;
    if (!tolerance.isExact()) ofValues.relative += 1e-15;
    SearchContext context{ofValues, tolerance, Factors(a.count()), {kDiagnosisBudget}, control};

    const Status status = searchForFixes(valuesOf(reference), valuesOf(suspect), context, diagnosis);
    // Verifying a fix of a view may need a copy that there is no room for.
    if (!status && status.error().kind != FailureKind::CapacityExceeded) return Failed(status.error());
    diagnosis.gaveUp |= !status;
    TRY(reference.storage->checkIntact());
    TRY(suspect.storage->checkIntact());
    std::ranges::stable_sort(diagnosis.fixes, {},
                             [](const Fix& fix) { return fix.moves.size() + (fix.scaling ? 1 : 0); });
    diagnosis.fixes.resize(std::min(diagnosis.fixes.size(), WalkFinder::kMaxWalks));
    return diagnosis;
}

}  // namespace stridescope
