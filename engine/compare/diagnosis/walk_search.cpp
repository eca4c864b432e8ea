#include "engine/compare/diagnosis/walk_search.h"

#include <algorithm>

namespace stridescope {
namespace {

constexpr Index kFirstProbes = 48;
constexpr Index kNeighbours = 6;
constexpr Index kCostOfRead = 5;
constexpr Index kCostOfStep = 8;

/// The k-th of a sequence of positions below `count` that are spread with no pattern.
Index scatteredPosition(Index k, Index count) {
    return static_cast<Index>(scrambled(k + count) % count);
}

}  // namespace

Factors::Factors(Index count) {
    for (Index prime = 2; prime <= count / prime; ++prime) {
        if (count % prime == 0) primes_.push_back(prime);
        while (count % prime == 0) count /= prime;
    }
    if (count > 1) primes_.push_back(count);
}

const std::vector<Index>& Factors::divisorsOf(Index number) {
    std::vector<Index>& divisors = divisors_[number];
    if (!divisors.empty()) return divisors;
    divisors.push_back(1);
    for (const Index prime : primes_) {
        for (std::size_t k = 0; k < divisors.size(); ++k) {
            if (number / divisors[k] % prime == 0) divisors.push_back(divisors[k] * prime);
        }
    }
    std::ranges::sort(divisors);
    return divisors;
}

WalkSearch::WalkSearch(const SearchedValues& reference, const SearchedValues& suspect, const Tolerance& tolerance,
                       RareCells rare, Factors& factors, SearchBudget& budget, const RunControl& control)
    : count_(reference.count()),
      referencePlaces_(placesOf(reference.held.tensor.shape())),
      suspectPlaces_(placesOf(suspect.held.tensor.shape())),
      reference_(reference),
      suspect_(suspect),
      tolerance_(tolerance),
      factors_(factors),
      budget_(budget),
      control_(control),
      pattern_(std::move(rare.pattern)),
      landmarksAt_(std::bit_width(static_cast<std::uint64_t>(count_)),
                   std::vector<ValueLandmark>(rare.landmarks.size())) {
    for (Index k = 0; k < std::min(count_, kFirstProbes); ++k)
        addProbe(count_ <= kFirstProbes ? k : scatteredPosition(k, count_));
    for (const ValueLandmark& landmark : rare.landmarks) budget_.spend(std::ssize(landmark.candidates) * kCostOfRead);
    landmarksAt_.front() = std::move(rare.landmarks);
    budget_.spend(pattern_.pointCount() * kCostOfRead);
}

WalkSearch::End WalkSearch::run(const Scope& scope, const Taker& take) {
    scope_ = scope;
    take_ = &take;
    end_ = End::Exhausted;
    descend(1, 0, 0);
    return end_;
}

void WalkSearch::addProbe(Index flat) {
    budget_.spend(kCostOfRead);
    probes_.insert(probes_.begin(), {flat, reference_.at(flat)});
}

// Within one axis of the walk the primes rise, and no axis continues the one before, so each walk is met once.
void WalkSearch::descend(Index place, Index lastPrime, std::size_t depth) {
    if (place == count_) {
        if (walk_.size() >= scope_.fewestAxes && agreesAtProbes(walk_) && !(*take_)(walk_)) end_ = End::Stopped;
        return;
    }
    budget_.spend(kCostOfStep);
    const std::vector<Gap> gaps = unusedPlaces();
    const WalkAxis last = walk_.empty() ? WalkAxis{1, 0} : walk_.back();
    if (const auto above = std::ranges::find(gaps, last.end(), &Gap::place); above != gaps.end()) {
        for (const Index prime : factors_.primes()) {
            if (prime < lastPrime || above->room % prime != 0) continue;
            walk_.back().extent = last.extent * prime;
            tryDigit(place, {prime, last.end(), last.isFlipped}, depth);
            walk_.back() = last;
        }
    }
    if (!scope_.keepsAxesWhole || std::ranges::binary_search(referencePlaces_, place)) beginAxis(place, gaps, depth);
}

void WalkSearch::beginAxis(Index place, const std::vector<Gap>& gaps, std::size_t depth) {
    const WalkAxis last = walk_.empty() ? WalkAxis{1, 0} : walk_.back();
    for (const Gap& gap : gaps) {
        for (const Index skipped : factors_.divisorsOf(gap.room)) {
            if (end_ == End::Stopped) return;
            const Index start = gap.place * skipped;
            budget_.spend(1);
            if (skipped == gap.room) break;
            if (scope_.keepsAxesWhole && !std::ranges::binary_search(suspectPlaces_, start)) continue;
            // Each gap takes an axis to fill, and skipping some of this one leaves another.
            if (walk_.size() + gaps.size() + (skipped > 1 ? 1 : 0) > scope_.maxAxes) {
                end_ = End::ScopeDone;
                break;
            }
            for (const Index prime : factors_.primes()) {
                if (gap.room / skipped % prime != 0) continue;
                for (const bool isFlipped : {false, true}) {
                    if (start == last.end() && isFlipped == last.isFlipped) continue;
                    walk_.push_back({prime, start, isFlipped});
                    tryDigit(place, {prime, start, isFlipped}, depth);
                    walk_.pop_back();
                }
            }
        }
    }
}

void WalkSearch::tryDigit(Index place, const WalkAxis& digit, std::size_t depth) {
    budget_.spend(1 + std::ssize(momentTests_) * kCostOfStep);
    if (budget_.isSpent() || control_.isCancelled()) end_ = End::Stopped;
    const auto allows = [&](const MomentTest& test) { return test.allows(place, digit); };
    if (end_ != End::Stopped && std::ranges::all_of(momentTests_, allows) && keepSameDigit(place, digit, depth) &&
        keepSameSurroundings(place * digit.extent, depth + 1) && keepsPattern(place, digit, depth)) {
        descend(place * digit.extent, digit.extent, depth + 1);
    }
}

bool WalkSearch::keepsPattern(Index place, const WalkAxis& digit, std::size_t depth) {
    budget_.spend(pattern_.pointCount());
    return pattern_.pointCount() == 0 || pattern_.allows(place, digit, depth);
}

bool WalkSearch::keepSameDigit(Index place, const WalkAxis& digit, std::size_t depth) {
    for (std::size_t number = 0; number < landmarksAt_[depth].size(); ++number) {
        const ValueLandmark& before = landmarksAt_[depth][number];
        ValueLandmark& after = landmarksAt_[depth + 1][number];
        const Index own = before.flat / place % digit.extent;
        const Index wanted = digit.isFlipped ? digit.extent - 1 - own : own;
        after.flat = before.flat;
        after.candidates.clear();
        for (const Index candidate : before.candidates) {
            if (candidate / digit.place % digit.extent == wanted) after.candidates.push_back(candidate);
        }
        budget_.spend(1 + std::ssize(before.candidates));
        if (after.candidates.empty()) return false;
    }
    return true;
}

// The digits given so far span a block of the reference around each landmark, and say where it lies around a candidate.
bool WalkSearch::keepSameSurroundings(Index block, std::size_t depth) {
    if (landmarksAt_[depth].empty()) return true;
    const Index neighbours = std::min(block, kNeighbours);
    std::array<Index, kNeighbours> inReference{};
    std::array<Index, kNeighbours> inSuspect{};
    for (Index k = 0; k < neighbours; ++k) {
        inReference[k] = block <= kNeighbours ? k : scatteredPosition(k, block);
        inSuspect[k] = suspectIndexOf(walk_, inReference[k]);
    }
    for (ValueLandmark& landmark : landmarksAt_[depth]) {
        const Index first = landmark.flat - landmark.flat % block;
        const Index own = suspectIndexOf(walk_, landmark.flat);
        for (Index k = 0; k < neighbours; ++k) {
            const double value = reference_.at(first + inReference[k]);
            budget_.spend((1 + std::ssize(landmark.candidates)) * kCostOfRead);
            std::erase_if(landmark.candidates, [&](Index candidate) {
                return !tolerance_.agree(value, suspect_.at(candidate - own + inSuspect[k]));
            });
            if (landmark.candidates.empty()) return false;
        }
    }
    return true;
}

bool WalkSearch::agreesAtProbes(const StridedWalk& walk) {
    const auto failed = std::ranges::find_if(probes_, [&](const Probe& probe) {
        budget_.spend(kCostOfRead + std::ssize(walk));
        return !tolerance_.agree(probe.value, suspect_.at(suspectIndexOf(walk, probe.flat)));
    });
    if (failed == probes_.end()) return true;
    // The next walk is much like this one, so it is asked the same first.
    std::rotate(probes_.begin(), failed, failed + 1);
    return false;
}

std::vector<WalkSearch::Gap> WalkSearch::unusedPlaces() const {
    StridedWalk used = walk_;
    std::ranges::sort(used, {}, &WalkAxis::place);
    used.push_back({1, count_});
    std::vector<Gap> gaps;
    Index place = 1;
    for (const WalkAxis& axis : used) {
        if (axis.place > place) gaps.push_back({place, axis.place / place});
        place = axis.end();
    }
    return gaps;
}

}  // namespace stridescope
