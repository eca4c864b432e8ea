#pragma once

#include <functional>

#include "engine/compare/diagnosis/digit_moments.h"
#include "engine/compare/diagnosis/sparse_pattern.h"

namespace stridescope {

/// The primes and divisors of a cell count.
class Factors {
public:
    explicit Factors(Index count);

    const std::vector<Index>& primes() const { return primes_; }
    /// Of the count or of one of its divisors, rising.
    const std::vector<Index>& divisorsOf(Index number);

private:
    std::vector<Index> primes_;
    std::unordered_map<Index, std::vector<Index>> divisors_;
};

/// The work that a search may still do, in units of some ten nanoseconds. It is counted and not timed, so the result
/// is the same on every machine.
struct SearchBudget {
    Index left = 0;

    void spend(Index units) { left -= units; }
    bool isSpent() const { return left <= 0; }
};

/// Lists the walks that may turn the suspect into the reference.
///
/// A flat index is read as a number with prime digits. Depth first, from the least significant, each digit of the
/// reference is given an unused place value of the suspect, plain or flipped. A choice stands while the moments and
/// the pattern allow it and every landmark keeps a candidate that has the same digits and the same values around
/// it. A whole walk must also agree at the probes. None of this proves it right: that is for whoever takes it.
class WalkSearch {
public:
    struct Scope {
        /// Axes of the walk begin only where axes of the two shapes do.
        bool keepsAxesWhole = false;
        /// The walks with this many axes, at least and at most.
        std::size_t fewestAxes = 0;
        std::size_t maxAxes = 0;
    };
    enum class End {
        /// No walk with more axes is left either.
        Exhausted,
        ScopeDone,
        Stopped,
    };
    /// Takes a walk that was found, and returns whether to go on.
    using Taker = std::function<bool(const StridedWalk&)>;

    WalkSearch(const SearchedValues& reference, const SearchedValues& suspect, const Tolerance& tolerance,
               RareCells rare, Factors& factors, SearchBudget& budget, const RunControl& control);

    End run(const Scope& scope, const Taker& take);

    void addTest(MomentTest test) { momentTests_.push_back(std::move(test)); }
    /// A cell of the reference at which a walk has failed, and others may.
    void addProbe(Index flat);
    bool agreesAtProbes(const StridedWalk& walk);

private:
    struct Probe {
        Index flat = 0;
        double value = 0;
    };
    /// The suspect's place values from `place` on, `room` times as far, are unused.
    struct Gap {
        Index place = 1;
        Index room = 1;
    };

    void descend(Index place, Index lastPrime, std::size_t depth);
    void beginAxis(Index place, const std::vector<Gap>& gaps, std::size_t depth);
    /// The walk ends in `digit` already.
    void tryDigit(Index place, const WalkAxis& digit, std::size_t depth);
    bool keepSameDigit(Index place, const WalkAxis& digit, std::size_t depth);
    bool keepSameSurroundings(Index block, std::size_t depth);
    bool keepsPattern(Index place, const WalkAxis& digit, std::size_t depth);
    std::vector<Gap> unusedPlaces() const;

    Index count_;
    std::vector<Index> referencePlaces_;
    std::vector<Index> suspectPlaces_;
    ValueReader reference_;
    ValueReader suspect_;
    Tolerance tolerance_;
    Factors& factors_;
    SearchBudget& budget_;
    const RunControl& control_;

    std::vector<MomentTest> momentTests_;
    SparsePatternTest pattern_;
    std::vector<Probe> probes_;
    /// For each number of digits given, the landmarks with the candidates that are left.
    std::vector<std::vector<ValueLandmark>> landmarksAt_;

    Scope scope_;
    const Taker* take_ = nullptr;
    End end_ = End::Exhausted;
    StridedWalk walk_;
};

}  // namespace stridescope
