#include "engine/compare/explanation/search.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>

#include "engine/compare/derived_tensors.h"
#include "engine/compare/diagnosis/verification.h"
#include "engine/compare/diagnosis/wording.h"
#include "engine/compare/explanation/plain_layouts.h"
#include "engine/compare/explanation/readings.h"
#include "engine/compare/explanation/rearrangement.h"
#include "engine/compare/explanation/tracing.h"
#include "engine/compare/explanation/verification.h"
#include "engine/core/text.h"

namespace stridescope {
namespace explaining {
namespace {

/// An attempt must beat chance by this many bits more than its cost: about 16 million to one.
constexpr double kMarginInBits = 24;

/// The share of the cells that an attempt must restore. The more mistakes it claims, the more.
double leastShareFor(const Attempt& attempt) {
    return std::clamp(0.3 + 0.1 * static_cast<double>(attempt.clauses.size()), 0.4, 0.8);
}

/// The suspect under one reading of its bits, or with its axes moved back.
struct ReadSuspect {
    ReadSuspect(Undoing how, const HeldTensor& held, bool scalable)
        : reading(std::move(how)), cells(held), mayScale(scalable) {}

    Undoing reading;
    Cells cells;
    bool mayScale;
};

struct Candidate {
    Attempt attempt;
    /// It stands only if it restores every cell.
    bool mustBeExact = false;
    std::optional<Explanation> verified;

    /// The bits that it takes to write it down, with the cells that it gets wrong.
    double length() const { return attempt.cost + 8 * static_cast<double>(verified->wrongCells); }
};

/// Where a map came from.
enum class MapSource { PlainLayout, Tracing };

class ExplanationSearch {
public:
    ExplanationSearch(const HeldTensor& reference, const HeldTensor& suspect, const Tolerance& tolerance,
                      RunControl& control)
        : suspect_(suspect),
          reference_(reference),
          sample_(reference_),
          attempter_{reference_, sample_, tolerance, control},
          control_(control) {
        readings_.emplace_back(Undoing(), suspect,
                               !isComplex(suspect.tensor.dtype) && !isComplex(reference.tensor.dtype));
    }

    /// Goes from the cheapest kinds of mistake to the dearest, until an attempt leaves nothing to explain.
    Status search(const Moves& hint) {
        if (suspect_.tensor.shape() == reference_.shape()) TRY(attempt(readings_.front(), {}, MapSource::PlainLayout));
        if (TRY(isSettled())) return {};
        if (!hint.empty()) TRY(attempt(readings_.front(), undoingOf(hint), MapSource::PlainLayout));
        TRY(tryPlainLayouts(readings_.front()));
        if (TRY(isSettled())) return {};
        for (Undoing& reading : likelyReadings(sample_.values(), reference_.tensor().dtype, suspect_, control_)) {
            const Result<Tensor> read = explainedTensorOf(suspect_.tensor, {"", reading.code});
            if (!read) continue;
            const HeldTensor held = TRY(hold(*read, control_));
            const bool mayScale = readings_.front().mayScale && isInteger(read->dtype) && sizeOf(read->dtype) == 1;
            TRY(tryPlainLayouts(readings_.emplace_back(std::move(reading), held, mayScale)));
            if (TRY(isSettled())) return {};
        }
        for (ReadSuspect& read : readings_) {
            if (TRY(trace(read, {AnchorHunt::Extremes, AnchorHunt::Middle, AnchorHunt::SplitAxes}))) return {};
        }
        return traceAfterMoves();
    }

    Result<Explanations> conclude() {
        std::vector<Candidate*> finalists = this->finalists();
        for (Candidate* finalist : finalists) {
            TRY(verifyOnce(*finalist));
            if (finalist->verified->wrongCells == 0 && reference_.count() > kMaxCellsForRivals) break;
        }
        std::erase_if(finalists, [&](const Candidate* finalist) { return !stands(*finalist); });
        std::ranges::stable_sort(finalists, {}, &Candidate::length);
        if (finalists.empty()) return Explanations();

        // To beat the suspect as it stands, an explanation must fix at least half of what is wrong with that.
        const auto idle = std::ranges::find_if(finalists, [](const Candidate* one) { return one->attempt.isIdle(); });
        const Candidate& best = *finalists.front();
        if (idle != finalists.end() && 2 * best.verified->wrongCells >= (*idle)->verified->wrongCells)
            return Explanations{.remark = closenessText(**idle)};
        if (best.verified->code().size() >= kMaxCodeLength)
            return Explanations{.remark = best.verified->why + " The expression that undoes this is too long to show."};

        Explanations explanations;
        for (const Candidate* finalist : finalists) {
            const bool isRival =
                finalist->verified->wrongCells == 0 && best.verified->wrongCells == 0 &&
                finalist->verified->code().size() < kMaxCodeLength &&
                finalist->attempt.misfit <= 2 * best.attempt.misfit &&
                std::ranges::count(explanations.found, finalist->verified->why, &Explanation::why) == 0;
            if (finalist == &best || isRival) explanations.found.push_back(*finalist->verified);
        }
        return explanations;
    }

private:
    /// In a larger tensor, a second explanation is not worth another pass.
    static constexpr Index kMaxCellsForRivals = Index{1} << 20;

    Undoing undoingOf(const Moves& moves) const {
        return {codeAfter(moves, ""), clausesOf(moves, std::nullopt, suspect_.tensor.shape(), reference_.shape())};
    }

    /// Returns whether that settles it.
    Result<bool> trace(ReadSuspect& read, std::initializer_list<AnchorHunt> hunts) {
        AnchorFinder finder = TRY(AnchorFinder::of(reference_, read.cells, control_));
        for (const AnchorHunt hunt : hunts) {
            for (const Anchor& anchor : TRY(finder.find(hunt, control_))) {
                hasAnchors_ = true;
                for (const CellMap& map : traceFrom(anchor, reference_, read.cells, trialsLeft_, control_))
                    TRY(tryMap(read, map, MapSource::Tracing));
                if (TRY(isSettled())) return true;
            }
        }
        return false;
    }

    /// A shift or a pitch of the flat storage is no map of cells once the axes were permuted or flipped after it. So
    /// this first takes back each single move that can have led to the suspect's shape.
    Status traceAfterMoves() {
        constexpr int kMaxTried = 4;
        const auto isNearlyWhole = [](const Candidate* one) {
            return one->attempt.isIdle() || (one->attempt.share > 0.997 && one->attempt.evidence.isSharp);
        };
        if (!hasAnchors_ || std::ranges::any_of(finalists(), isNearlyWhole)) return {};
        meritToBeat_ = bestMerit();
        int tried = 0;
        for (const Moves& moves : rearrangementsOf(suspect_.tensor.shape())) {
            const Move& move = moves.front();
            const bool isSingle = moves.size() == 1 && (move.kind == Move::Kind::Permute || move.arguments.size() == 1);
            if (!isSingle || move.shapeAfter(suspect_.tensor.shape()) != reference_.shape()) continue;
            const HeldTensor moved = TRY(hold(TRY(afterMoves(suspect_.tensor, moves)), control_));
            ReadSuspect read(undoingOf(moves), moved, readings_.front().mayScale);
            if (TRY(trace(read, {AnchorHunt::Extremes})) || ++tried == kMaxTried) break;
        }
        return {};
    }

    Status tryPlainLayouts(ReadSuspect& read) {
        for (const CellMap& map : likelyPlainLayouts(reference_, read.cells, sample_.flats()))
            TRY(tryMap(read, map, MapSource::PlainLayout));
        return {};
    }

    Status tryMap(ReadSuspect& read, const CellMap& map, MapSource source) {
        // The sample may not show whether a shift wraps around. Where the cells do not either, it is a shift.
        constexpr double kCostOfWrapping = 60;
        for (const bool wraps : {false, true}) {
            if (const auto undoing = rearrangementOf(map, read.cells.shape(), reference_.shape(), wraps))
                TRY(attempt(read, *undoing, source, wraps ? kCostOfWrapping : 0));
        }
        return {};
    }

    Status attempt(ReadSuspect& read, const Undoing& rearrangement, MapSource source, double extraCost = 0) {
        constexpr std::size_t kMaxCodeTried = 30'000;
        constexpr Index kFewestRareCells = 12;
        TRY(control_.check());
        if (rearrangement.code.size() > kMaxCodeTried || !tried_.insert(read.reading.code + rearrangement.code).second)
            return {};
        std::optional<Attempt> found =
            TRY(attempter_.bestAfter(read.reading, read.cells, rearrangement, read.mayScale));
        if (!found || !found->evidence.isClear || found->share < leastShareFor(*found)) return {};

        // A causal mask has too few independent cells to beat chance. A simple statement that holds in all of them is
        // still worth making, as a fix is.
        const bool isProven = found->merit() >= kMarginInBits ||
                              (found->isIdle() && found->share == 1 && found->misfit < kMaxMisfitOfRounding);
        const bool isPlainFact = source == MapSource::PlainLayout && !found->hasChannels && !found->isCombined &&
                                 found->share == 1 && found->misfit < 1e-12 && sample_.rareCells() >= kFewestRareCells;
        found->cost += extraCost;
        if ((isProven || isPlainFact) && found->merit() > meritToBeat_)
            candidates_.push_back({*std::move(found), !isProven});
        return {};
    }

    double bestMerit() const {
        double most = -INFINITY;
        for (const Candidate& candidate : candidates_) most = std::max(most, candidate.attempt.merit());
        return most;
    }

    /// The few candidates that the sample cannot tell from the best, the simplest first.
    std::vector<Candidate*> finalists() {
        constexpr std::size_t kMaxFinalists = 4;
        const double most = bestMerit();
        std::vector<Candidate*> close;
        for (Candidate& candidate : candidates_) {
            if (candidate.attempt.merit() >= most - 0.1 * std::abs(most)) close.push_back(&candidate);
        }
        std::ranges::stable_sort(close, {}, [](const Candidate* one) { return one->attempt.cost; });
        // Those that restore most are kept, even if they are not the simplest.
        while (close.size() > kMaxFinalists) {
            const auto worst = std::min_element(
                close.rbegin(), close.rend() - 1,
                [](const auto* one, const auto* other) { return one->attempt.share < other->attempt.share; });
            close.erase(std::next(worst).base());
        }
        return close;
    }

    Status verifyOnce(Candidate& candidate) {
        if (!candidate.verified) {
            candidate.verified = TRY(
                verify(candidate.attempt, reference_.values().held, suspect_.tensor, attempter_.tolerance, control_));
        }
        return {};
    }

    static bool stands(const Candidate& candidate) {
        return candidate.verified &&
               candidate.verified->agreeing >= (candidate.mustBeExact ? 1 : leastShareFor(candidate.attempt));
    }

    /// Whether a candidate restores every cell so closely that no other can do much better.
    Result<bool> isSettled() {
        for (Candidate* finalist : finalists()) {
            const Attempt& found = finalist->attempt;
            if (found.share < 1 || (!found.evidence.isSharp && found.misfit > 1e-12)) continue;
            TRY(verifyOnce(*finalist));
            if (finalist->verified->wrongCells == 0) return true;
        }
        TRY(control_.check());
        return false;
    }

    /// It names no cause, since a small error may be a bug too.
    std::string closenessText(const Candidate& idle) const {
        const Explanation& close = *idle.verified;
        if (close.tolerance == attempter_.tolerance) return {};
        return fmt::format(
            "The cells are in place, and off by about {:.2g}% of the reference's deviation, as {} would leave them. "
            "All{} are within rtol {} and atol {}.",
            100 * std::sqrt(idle.attempt.misfit),
            idle.attempt.misfit < kMaxMisfitOfRounding ? "rounding" : "quantisation or another formula",
            close.wrongCells == 0 ? "" : " but " + groupedText(close.wrongCells), close.tolerance.relative,
            close.tolerance.absolute);
    }

    const HeldTensor& suspect_;
    Cells reference_;
    ReferenceSample sample_;
    Attempter attempter_;
    RunControl& control_;
    /// The first takes the bits as they are.
    std::deque<ReadSuspect> readings_;
    std::set<std::string> tried_;
    std::deque<Candidate> candidates_;
    bool hasAnchors_ = false;
    /// After such moves, the maps that were found before come up again in a longer form.
    double meritToBeat_ = -INFINITY;
    Index trialsLeft_ = 9'000'000;
};

}  // namespace
}  // namespace explaining

Result<Explanations> explain(const HeldTensor& reference, const HeldTensor& suspect, const Tolerance& tolerance,
                             const Moves& hint, RunControl& control) {
    if (reference.tensor.count() < 3 || suspect.tensor.count() < 2) return Explanations();
    explaining::ExplanationSearch search(reference, suspect, tolerance, control);
    Result<Explanations> found = search.search(hint).and_then([&] { return search.conclude(); });
    if (!found && found.error().kind == FailureKind::CapacityExceeded)
        return Explanations{.remark = "There was no memory to verify an explanation."};
    TRY(reference.storage->checkIntact());
    TRY(suspect.storage->checkIntact());
    return found;
}

}  // namespace stridescope
