#include "engine/compare/explanation/anchors.h"

#include <algorithm>
#include <numeric>
#include <set>
#include "engine/core/integers.h"

namespace stridescope::explaining {
namespace {

/// Collects the finite cells whose values are nearest to a target, which may be an infinity.
struct NearestCells {
    double target = 0;
    std::size_t wanted = 0;
    std::vector<std::pair<double, Index>> byDistance;

    void add(Index first, std::span<const double> values) {
        double bound = byDistance.size() < wanted ? INFINITY : byDistance.back().first;
        const double sign = std::isinf(target) ? std::copysign(1.0, -target) : 0;
        for (std::size_t k = 0; k < values.size(); ++k) {
            const double distance = sign != 0 ? sign * values[k] : std::abs(values[k] - target);
            if (!(distance < bound) || std::isinf(distance)) continue;
            insert({distance, first + k});
            if (byDistance.size() == wanted) bound = byDistance.back().first;
        }
    }

    void insert(const std::pair<double, Index>& cell) {
        byDistance.insert(std::ranges::upper_bound(byDistance, cell), cell);
        if (byDistance.size() > wanted) byDistance.pop_back();
    }
};

/// Returns the flat indices of the cells nearest to each target, in one pass.
Result<std::vector<Index>> cellsNearest(const Cells& cells, const std::vector<double>& targets, std::size_t wanted,
                                        RunControl& control) {
    using Part = std::vector<NearestCells>;
    Part empty;
    for (const double target : targets) empty.push_back({target, wanted});
    const auto add = [](Part& part, Index first, std::span<const double> values) {
        for (NearestCells& nearest : part) nearest.add(first, values);
    };
    const auto merge = [](Part& whole, const Part& later) {
        for (std::size_t k = 0; k < whole.size(); ++k) {
            for (const auto& cell : later[k].byDistance) whole[k].insert(cell);
        }
    };
    const Part found = TRY(reduceValues(cells.values(), control, empty, add, merge));
    std::vector<Index> flats;
    for (const NearestCells& nearest : found) {
        for (const auto& cell : nearest.byDistance) {
            if (std::ranges::count(flats, cell.second) == 0) flats.push_back(cell.second);
        }
    }
    return flats;
}

/// Runs of rising length through one cell of the reference, and the best place for any of them so far.
class RunsThroughCell {
public:
    RunsThroughCell(Cells& reference, Index flat, int axis, Index step) {
        const Index position = flat / reference.strides()[axis] % reference.shape()[axis];
        const Index ahead = ceilDivide(reference.shape()[axis] - position, step);
        const Index room = ahead + position / step;
        const Index stride = step * reference.strides()[axis];
        for (Index wanted = 5; wanted <= 40 && room >= 4 && wanted < 2 * room; wanted *= 2) {
            const Index length = std::min(wanted, room);
            const Index before = std::max<Index>(0, length - ahead);
            const Anchor place{flat - before * stride, axis, step, length};
            Motif motif(reference, place.first, stride, length);
            if (!motif.isFlat()) runs_.push_back({std::move(motif), place, before});
        }
    }

    bool isEmpty() const { return runs_.empty(); }
    const Anchor& best() const { return best_; }

    /// Supposes that the cell lies at this flat index of the suspect.
    void tryAt(Cells& suspect, Index flat, Index stride) {
        for (const Run& run : runs_) {
            const Index first = flat - run.cellsBefore * stride;
            const double misfit = run.motif.fitAt(suspect, first, stride).misfit;
            if (misfit > kMaxMisfit) return;
            const double bits = run.motif.bitsOf(misfit);
            if (bits <= best_.bits) continue;
            best_ = {run.place.first, run.place.axis, run.place.step, run.place.length, first, stride, misfit, bits};
        }
    }

private:
    struct Run {
        Motif motif;
        Anchor place;
        Index cellsBefore = 0;
    };

    std::vector<Run> runs_;
    Anchor best_;
};

std::vector<Index> withBothSigns(const std::set<Index>& sizes) {
    std::vector<Index> strides;
    for (const Index size : sizes) strides.insert(strides.end(), {size, -size});
    return strides;
}

std::vector<Index> wholeStridesOf(const Cells& reference, const Cells& suspect) {
    std::set<Index> sizes;
    for (const Cells* side : {&reference, &suspect}) {
        for (const int axis : side->longAxes()) sizes.insert(side->strides()[axis]);
    }
    return withBothSigns(sizes);
}

/// The cell that lies this share of the way along every axis.
Index cellPartway(const Cells& cells, double share) {
    Index flat = 0;
    for (const int axis : cells.longAxes())
        flat += static_cast<Index>(static_cast<double>(cells.shape()[axis]) * share) * cells.strides()[axis];
    return flat;
}

/// A box of cells around `cellPartway`, and the lines through that cell along each axis.
std::vector<Index> cellsAround(const Cells& cells, double share) {
    constexpr Index kMaxCells = 40'000;
    const Index centre = cellPartway(cells, share);
    const Coordinate at = coordinateOf(centre, cells.shape());
    Layout box = Layout::rowMajor(cells.shape());
    while (box.count() > kMaxCells) {
        Index& longest = *std::ranges::max_element(box.shape);
        longest = longest * 3 / 4;
    }
    std::vector<Index> flats;
    for (const int axis : cells.longAxes()) {
        const Index extent = cells.shape()[axis];
        const Index stride = cells.strides()[axis];
        box.offset += std::clamp<Index>(at[axis] - box.shape[axis] / 2, 0, extent - box.shape[axis]) * stride;
        if (extent == box.shape[axis] || extent > kMaxCells) continue;
        for (Index position = 0; position < extent; ++position)
            flats.push_back(centre + (position - at[axis]) * stride);
    }
    for (Index k = 0, count = box.count(); k < count; ++k) flats.push_back(box.addressAt(k));
    return flats;
}

}  // namespace

Result<AnchorFinder> AnchorFinder::of(Cells& reference, Cells& suspect, RunControl& control) {
    AnchorFinder finder;
    finder.reference_ = &reference;
    finder.suspect_ = &suspect;
    std::vector<double> targets{INFINITY, -INFINITY};
    finder.extremesOfReference_ = TRY(cellsNearest(reference, targets, 4, control));
    // Garbage in the suspect's padding may be more extreme than any real cell.
    for (std::size_t k = 1; k < finder.extremesOfReference_.size(); k += 4)
        targets.push_back(reference[finder.extremesOfReference_[k]]);
    finder.extremesOfSuspect_ = TRY(cellsNearest(suspect, targets, 32, control));
    return finder;
}

Result<std::vector<Anchor>> AnchorFinder::find(AnchorHunt hunt, RunControl& control) {
    constexpr Index kMaxTrials = 4'000'000;
    constexpr std::size_t kMaxAnchors = 3;
    const bool splits = hunt == AnchorHunt::SplitAxes;
    const std::vector<Index> strides = splits ? splitStridesOf(*suspect_) : wholeStridesOf(*reference_, *suspect_);
    std::vector<Anchor> anchors;
    Index trials = 0;
    const auto lookFor = [&](Index cell, const std::vector<Index>& places) {
        for (const int axis : reference_->longAxes()) {
            for (Index step = 1; step <= (splits ? 4 : 1) && trials < kMaxTrials && !control.isCancelled(); ++step) {
                RunsThroughCell runs(*reference_, cell, axis, step);
                if (runs.isEmpty() || reference_->shape()[axis] % step != 0) continue;
                for (const Index stride : strides) {
                    for (const Index place : places) runs.tryAt(*suspect_, place, stride);
                }
                trials += std::ssize(strides) * std::ssize(places);
                anchors.push_back(runs.best());
            }
        }
    };
    if (hunt == AnchorHunt::Middle) {
        for (const double share : {0.5, 0.3}) lookFor(cellPartway(*reference_, share), cellsAround(*suspect_, share));
    } else {
        for (const Index cell : extremesOfReference_) lookFor(cell, extremesOfSuspect_);
    }
    TRY(control.check());

    std::erase_if(anchors, [&](const Anchor& anchor) { return anchor.bits < std::log2(trials) + 2; });
    std::ranges::stable_sort(anchors, std::greater(), &Anchor::bits);
    anchors.resize(std::min(anchors.size(), kMaxAnchors));
    return anchors;
}

std::vector<Index> splitStridesOf(const Cells& suspect) {
    const std::vector<Index> divisors = divisorsOf(suspect.count());
    std::set<Index> sizes(divisors.begin(), divisors.end());
    sizes.insert({2, 3, 4, 8, 16});
    return withBothSigns(sizes);
}

}  // namespace stridescope::explaining
