#include "engine/compare/diagnosis/walk_finder.h"

#include <algorithm>
#include <utility>

#include "engine/compare/diagnosis/verification.h"

namespace stridescope {
namespace {

constexpr Index kEffortWithLandmarks = 3'000'000;
constexpr Index kEffortWithMoments = 20'000'000;
constexpr Index kCostOfTaking = 400;
constexpr Index kCostOfVerifying = 2000;
/// Walks are verified in batches, so that the simplest of those that look right goes first.
constexpr std::size_t kWalksInBatch = 128;

/// Where the rare cells promise little and moments can be relied on, no more than those would cost.
Index effortBeforeMoments(const RareCells& rare, const ValueCounts& counts, Index cells) {
    const bool hasExactMoments = counts.scale.reach() == 0 || counts.clusters().back() > 1;
    if (!rare.landmarks.empty() && !(rare.areLandmarksWeak() && hasExactMoments)) return kEffortWithLandmarks;
    const Index ofPattern = 100 * std::ssize(rare.pattern.suspect);
    return std::min(cells / 2 + ofPattern, kEffortWithLandmarks);
}

}  // namespace

WalkFinder::WalkFinder(const SearchedValues& reference, const SearchedValues& suspect, const ValueCounts& counts,
                       RareCells rare, SearchContext& context)
    : reference_(reference),
      suspect_(suspect),
      counts_(counts),
      context_(context),
      firstEffort_(effortBeforeMoments(rare, counts, reference.count())),
      search_(reference, suspect, context.ofValues, std::move(rare), context.factors, effort_, context.control) {
    context_.budget.spend(kCostOfVerifying - effort_.left);
}

Result<WalkFinder::Found> WalkFinder::find() && {
    const std::vector<Index>& places = context_.factors.divisorsOf(reference_.count());
    const bool isExact = counts_.scale.reach() == 0;
    const auto searchWith = [&](MomentTest test) {
        search_.addTest(std::move(test));
        context_.budget.spend(kCostOfVerifying + std::min(reference_.count(), kEffortWithLandmarks));
        return searchWithin(kEffortWithMoments);
    };

    bool isDone = TRY(searchWithin(firstEffort_));
    if (!isDone && !context_.budget.isSpent() && !isExact && counts_.clusters().back() > 1)
        isDone = TRY(searchWith(TRY(MomentTest::ofClusters(reference_, suspect_, counts_, places, context_.control))));
    if (!isDone && !context_.budget.isSpent()) {
        isDone =
            TRY(searchWith(TRY(MomentTest::ofLevels(reference_, suspect_, counts_.scale, places, context_.control))));
        // With a tolerance this test may have rejected a fix.
        isDone = isDone && (isExact || hasEnough());
    }
    return Found{std::move(found_), !isDone};
}

Result<bool> WalkFinder::searchWithin(Index effort) {
    effort = std::min({effort, context_.budget.left, context_.maxEffort});
    // Plain permutations and flips come first, being simpler than any walk that needs a reshape.
    effort_.left = effort / 4;
    TRY(searchByAxisCount(true));
    effort_.spend(effort / 4 - effort);
    const bool isDone = hasEnough() || TRY(searchByAxisCount(false));
    context_.budget.spend(effort - effort_.left);
    return isDone;
}

Result<bool> WalkFinder::searchByAxisCount(bool keepsAxesWhole) {
    Status status;
    const auto isSatisfied = [&] { return hasEnough() && !keepsAxesWhole; };
    const WalkSearch::Taker taker = [&](const StridedWalk& walk) {
        take(walk);
        if (taken_.size() >= kWalksInBatch) status = verifyTaken();
        return status && !isSatisfied();
    };
    WalkSearch::Scope scope{keepsAxesWhole, 0, 2};
    while (true) {
        const WalkSearch::End end = search_.run(scope, taker);
        TRY(status);
        TRY(context_.control.check());
        TRY(verifyTaken());
        if (isSatisfied()) return true;
        if (end != WalkSearch::End::ScopeDone) return end == WalkSearch::End::Exhausted && !effort_.isSpent();
        scope.fewestAxes = scope.maxAxes + 1;
        scope.maxAxes += scope.maxAxes < 6 ? 1 : scope.maxAxes;
    }
}

void WalkFinder::take(const StridedWalk& walk) {
    if (verified_.contains(walk)) return;
    effort_.spend(kCostOfTaking);
    Moves moves = movesOf(walk, suspect_.held.tensor.shape(), reference_.held.tensor.shape());
    const auto flip = std::ranges::find(moves, Move::Kind::Flip, &Move::kind);
    const std::size_t flipped = flip == moves.end() ? 0 : flip->arguments.size();
    taken_.push_back({{moves.size(), flipped, walk.size()}, walk, std::move(moves)});
}

Status WalkFinder::verifyTaken() {
    std::stable_sort(taken_.begin(), taken_.end());
    for (RankedWalk& candidate : std::exchange(taken_, {})) {
        if (hasEnough() && !(candidate < found_.front())) break;
        if (!search_.agreesAtProbes(candidate.walk)) continue;
        // The effort may be overdrawn a little, so that the work of finding these is not lost.
        if (effort_.left < -kEffortWithLandmarks) break;
        verified_.insert(candidate.walk);
        const std::vector<Index> mismatches =
            TRY(mismatchesAfter(candidate.moves, reference_, suspect_, context_.ofCells, context_.control));
        if (mismatches.empty()) {
            found_.insert(std::upper_bound(found_.begin(), found_.end(), candidate), std::move(candidate));
            found_.resize(std::min(found_.size(), kMaxWalks));
            continue;
        }
        for (const Index flat : mismatches) search_.addProbe(flat);
        effort_.spend(kCostOfVerifying + std::min(mismatches.front() / 2, kEffortWithLandmarks));
    }
    return {};
}

}  // namespace stridescope
