#include "engine/compare/explanation/tracing.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <ranges>
#include <set>
#include <unordered_set>

namespace stridescope::explaining {
namespace {

/// Recognises the cells at one position of an axis.
struct PositionTest {
    /// Their misfit, if they lay at this offset from the anchor.
    std::function<double(Index offset)> misfitAt;
    /// False if they vary too little to be told from others by a search.
    bool isDistinct = true;
};

class Tracer {
public:
    Tracer(const Anchor& anchor, Cells& reference, Cells& suspect, Index& trialsLeft, const RunControl& control)
        : anchor_(anchor),
          reference_(reference),
          suspect_(suspect),
          trialsLeft_(trialsLeft),
          lastTrial_(trialsLeft - std::max(trialsLeft / 3, kFewestTrials)),
          control_(control),
          origin_(coordinateOf(anchor.first, reference.shape())),
          runStride_(anchor.step * reference.strides()[anchor.axis]),
          run_(reference, anchor.first, runStride_, anchor.length),
          maxMisfit_(std::clamp(anchor.misfit * (anchor.length < 20 ? 64 : 16), kExact, kMaxMisfit)),
          splitStrides_(splitStridesOf(suspect)),
          tracks_(reference.shape().size()) {
        for (const int axis : suspect.longAxes()) units_.insert(suspect.strides()[axis]);
    }

    /// The anchor's own axis comes last, since its cells are recognised by their neighbours along the others.
    std::vector<CellMap> maps() {
        for (const int axis : std::views::reverse(reference_.longAxes())) {
            if (axis != anchor_.axis && !trace(axis, [&](Index position) { return testAcross(axis, position); }))
                return {};
        }
        chooseParallels();
        if (!trace(anchor_.axis, [&](Index position) { return testAlong(position); })) return {};

        CellMap found{anchor_.firstInSuspect};
        CellMap straight = found;
        for (const int axis : reference_.longAxes()) {
            found.tracks.push_back(tracks_[axis]);
            const Index step = tracks_[axis].commonSteps().front();
            std::erase_if(straight.tracks.emplace_back(tracks_[axis]).entries, [&](const Track::Entry& entry) {
                return entry.offset != (entry.position - origin_[axis]) * step;
            });
        }
        return found == straight ? std::vector{found} : std::vector{found, straight};
    }

private:
    static constexpr double kExact = 1e-11;
    static constexpr Index kFewestTrials = 300'000;
    /// Along a longer axis, only the positions near the anchor are all visited.
    static constexpr Index kMaxExtentVisited = Index{1} << 18;
    static constexpr Index kNearby = 4096;

    /// A run beside the anchor's, with its own scale and offset.
    struct Parallel {
        Index inReference = 0;
        Index inSuspect = 0;
        Regression values;
        double variance = 0;
    };

    /// What is known of the axis that is being followed, in one direction.
    struct Walk {
        int axis = 0;
        std::vector<Track::Entry> entries;
        /// The latest first.
        std::vector<Index> steps;
        Index unit = 0;
    };

    PositionTest testAcross(int axis, Index position) {
        const Index first = anchor_.first + (position - origin_[axis]) * reference_.strides()[axis];
        Motif motif(reference_, first, runStride_, anchor_.length);
        const bool isDistinct = motif.variance() > (maxMisfit_ > kExact ? run_.variance() / 16 : 0);
        return {[this, motif = std::move(motif)](Index offset) {
                    return motif.fitAt(suspect_, anchor_.firstInSuspect + offset, anchor_.stride).misfit;
                },
                isDistinct};
    }

    void chooseParallels() {
        constexpr std::size_t kMaxParallels = 12;
        Draws draws;
        for (int attempt = 0; attempt < 64 && parallels_.size() < kMaxParallels; ++attempt) {
            Parallel run{anchor_.first, anchor_.firstInSuspect};
            for (const int axis : reference_.longAxes()) {
                if (axis == anchor_.axis || attempt == 0) continue;
                const Track::Entry& entry = tracks_[axis].entries[draws.below(std::ssize(tracks_[axis].entries))];
                run.inReference += (entry.position - origin_[axis]) * reference_.strides()[axis];
                run.inSuspect += entry.offset;
            }
            const Motif motif(reference_, run.inReference, runStride_, anchor_.length);
            run.values = motif.fitAt(suspect_, run.inSuspect, anchor_.stride);
            run.variance = motif.variance();
            const bool isNew = std::ranges::count(parallels_, run.inReference, &Parallel::inReference) == 0;
            if (isNew && run.values.misfit <= maxMisfit_) parallels_.push_back(run);
        }
    }

    /// Where the parallels are too few or too noisy to recognise one position, the next positions help.
    PositionTest testAlong(Index position) {
        constexpr double kBitsNeeded = 16;
        const double bitsPerCell = run_.bitsOf(maxMisfit_) / static_cast<double>(anchor_.length - 2);
        const auto wanted = static_cast<Index>(std::ceil(kBitsNeeded / bitsPerCell / std::ssize(parallels_)));
        const Index depth = std::min(wanted, anchor_.length / 2);
        const Index direction = position + (depth - 1) * anchor_.step < reference_.shape()[anchor_.axis] ? 1 : -1;
        const Index moved = (position - origin_[anchor_.axis]) * reference_.strides()[anchor_.axis];

        // With one cell in the place of each run.
        std::vector<std::pair<Parallel, double>> cells;
        double variance = 0;
        for (Index k = 0; k < depth; ++k) {
            for (Parallel cell : parallels_) {
                const double value = reference_[cell.inReference + moved + direction * k * runStride_];
                cell.inSuspect += direction * k * anchor_.stride;
                if (!std::isfinite(value)) continue;
                cells.emplace_back(cell, value);
                variance += cell.variance;
            }
        }
        const bool isDistinct = !cells.empty();
        return {[this, cells = std::move(cells), variance](Index offset) {
                    double misfit = cells.empty() ? 1 : 0;
                    for (const auto& [cell, value] : cells) {
                        const double error =
                            cell.values.scale * suspect_[cell.inSuspect + offset] + cell.values.offset - value;
                        misfit += error * error / variance;
                        if (!(misfit <= maxMisfit_)) return 1.0;
                    }
                    return misfit;
                },
                isDistinct};
    }

    /// Returns whether it found a step.
    bool trace(int axis, const std::function<PositionTest(Index)>& testOf) {
        const Index extent = reference_.shape()[axis];
        Track& track = tracks_[axis] = {extent, {{origin_[axis], 0}}};
        Walk walk{axis};
        if (axis == anchor_.axis && anchor_.step == 1) walk.steps = {anchor_.stride};
        taken_ = {0};
        for (const Index direction : {1, -1}) {
            walk.entries = {{origin_[axis], 0}};
            std::size_t misses = 0;
            for (Index distance = 1;;
                 distance += extent > kMaxExtentVisited && distance > kNearby ? extent / kNearby : 1) {
                const Index position = origin_[axis] + direction * distance;
                if (position < 0 || position >= extent || control_.isCancelled()) break;
                // A search is dear, and cells that are lost come in runs.
                const PositionTest test = testOf(position);
                if (test.isDistinct) ++misses;
                const bool searches = test.isDistinct && std::has_single_bit(misses);
                if (const std::optional<Index> offset = offsetOf(position, test, walk, searches)) {
                    note({position, *offset}, walk);
                    track.entries.push_back(walk.entries.back());
                    misses = 0;
                }
            }
        }
        std::ranges::sort(track.entries, {}, &Track::Entry::position);
        if (walk.unit != 0) units_.insert(walk.unit);
        return !control_.isCancelled() && !track.commonSteps().empty();
    }

    void note(const Track::Entry& entry, Walk& walk) {
        constexpr std::size_t kMaxSteps = 8;
        const Index distance = entry.position - walk.entries.back().position;
        const Index moved = entry.offset - walk.entries.back().offset;
        if (moved % distance == 0) {
            std::erase(walk.steps, moved / distance);
            walk.steps.insert(walk.steps.begin(), moved / distance);
            walk.steps.resize(std::min(walk.steps.size(), kMaxSteps));
        }
        walk.unit = std::gcd(walk.unit, moved);
        walk.entries.push_back(entry);
        taken_.insert(entry.offset);
    }

    /// Tries ever more offsets, and returns the best of the first batch that has a match.
    std::optional<Index> offsetOf(Index position, const PositionTest& test, const Walk& walk, bool searches) {
        std::optional<Index> best;
        double bestMisfit = maxMisfit_;
        const auto isSure = [&] { return best && bestMisfit <= anchor_.misfit * 3 + kExact / 16; };
        const auto consider = [&](Index offset) {
            --trialsLeft_;
            const double misfit = isSure() ? 1 : test.misfitAt(offset);
            if (misfit >= bestMisfit || taken_.contains(offset)) return;
            best = offset;
            bestMisfit = misfit;
        };
        const auto considerMultiples = [&](Index around, Index unit, Index most) {
            for (Index k = 0; k <= std::min(most, suspect_.count() / unit) && !isSure(); ++k) {
                consider(around + k * unit);
                consider(around - k * unit);
            }
        };

        const Track::Entry& last = walk.entries.back();
        const Index distance = position - last.position;
        for (const Index step : walk.steps) consider(last.offset + distance * step);
        if (best || !searches || trialsLeft_ <= lastTrial_) return best;

        // Elsewhere on the same axis.
        const Index reach = std::min(reference_.shape()[walk.axis], kMaxExtentVisited);
        if (walk.unit != 0) considerMultiples(last.offset, walk.unit, reach);
        if (best) return best;

        // A carry into another part of a split axis, from the start of a block.
        std::set<Index> starts{last.offset + (walk.steps.empty() ? 0 : distance * walk.steps.front())};
        for (Index back = 1; back <= std::ssize(walk.entries); ++back) {
            if (back <= 8 || std::has_single_bit(std::size_t(back)) || reference_.shape()[walk.axis] % back == 0)
                starts.insert(walk.entries.end()[-back].offset);
        }
        for (const Index stride : splitStrides_) {
            for (const Index start : starts) consider(start + stride);
        }
        if (best) return best;

        // A pitch, or a jump along any axis of the suspect.
        for (const Index unit : units_) considerMultiples(last.offset, unit, std::max(reach, 4 * kNearby));
        considerMultiples(last.offset + distance * reference_.strides()[walk.axis], 1, kNearby);
        return best;
    }

    const Anchor& anchor_;
    Cells& reference_;
    Cells& suspect_;
    Index& trialsLeft_;
    /// It stops searching when no more than this many are left.
    Index lastTrial_;
    const RunControl& control_;
    Coordinate origin_;
    Index runStride_;
    Motif run_;
    double maxMisfit_;
    std::vector<Index> splitStrides_;
    /// For each axis of the reference.
    std::vector<Track> tracks_;
    /// The strides of the suspect, and of the axes that were followed.
    std::set<Index> units_;
    std::vector<Parallel> parallels_;
    /// No two positions of an axis share their cells.
    std::unordered_set<Index> taken_;
};

}  // namespace

std::vector<CellMap> traceFrom(const Anchor& anchor, Cells& reference, Cells& suspect, Index& trialsLeft,
                               const RunControl& control) {
    return Tracer(anchor, reference, suspect, trialsLeft, control).maps();
}

}  // namespace stridescope::explaining
