#pragma once

#include <bit>

#include "engine/compare/diagnosis/survey.h"

namespace stridescope {

/// Puts values on an integer scale on which the tolerance is equally wide everywhere: even near zero, where atol
/// rules, and logarithmic beyond.
class LevelScale {
public:
    LevelScale(const Tolerance& tolerance, const ValueSurvey& reference, const ValueSurvey& suspect);

    Index levelOf(double value) const {
        if (std::isnan(value)) return kNanLevel;
        const Index level = (std::bit_cast<Index>(std::abs(value) + knee_) - std::bit_cast<Index>(knee_)) >> 32;
        return value < 0 ? -level : level;
    }

    /// The levels of two values that agree are at most this far apart.
    Index reach() const { return reach_; }

    /// Values that agree lie in the same bucket or in neighbours. NaN and each infinity have one with no neighbour.
    Index bucketOf(double value) const {
        if (std::isfinite(value)) return ((levelOf(value) - lowestLevel_) >> bucketShift_) + kFirstFiniteBucket;
        return std::isnan(value) ? 1 : value < 0 ? 3 : 5;
    }
    /// The first and the last bucket stay empty.
    Index bucketCount() const { return bucketCount_; }

private:
    static constexpr Index kNanLevel = Index{3} << 30;
    static constexpr Index kFirstFiniteBucket = 7;

    double knee_ = 0;
    Index reach_ = 0;
    Index lowestLevel_ = 0;
    int bucketShift_ = 0;
    Index bucketCount_ = 0;
};

/// A cell of the reference with a rare value, and every cell of the suspect that agrees with it. A fix takes it from
/// one of those.
struct ValueLandmark {
    Index flat = 0;
    std::vector<Index> candidates;
};

/// The places of all cells whose values lie in a few small clusters (see `ValueCounts::clusters`), on either side.
struct SparsePattern {
    struct Point {
        Index flat = 0;
        Index cluster = 0;
    };
    std::vector<Point> reference;
    std::vector<Point> suspect;
};

/// The cells with rare values, which guide the search.
struct RareCells {
    std::vector<ValueLandmark> landmarks;
    /// Only where the landmarks are weak.
    SparsePattern pattern;

    bool areLandmarksWeak() const { return landmarks.empty() || landmarks.front().candidates.size() > 4; }
};

/// How often each value occurs on either side.
struct ValueCounts {
    LevelScale scale;
    std::vector<Index> referenceCounts;
    std::vector<Index> suspectCounts;

    static Result<ValueCounts> of(const SearchedValues& reference, const SearchedValues& suspect,
                                  const LevelScale& scale, RunControl& control);

    /// False only if no rearrangement of the suspect can agree with the reference.
    bool mayAgree() const;

    /// Returns the cluster of each bucket. A cluster is a range of buckets in use between two that are not, so a cell
    /// and one that agrees with it lie in the same cluster.
    std::vector<Index> clusters() const;

    Result<RareCells> rareCells(const SearchedValues& reference, const SearchedValues& suspect,
                                const Tolerance& tolerance, RunControl& control) const;

private:
    /// Collects the sparse pattern. Empty if no cluster is small.
    Result<SparsePattern> pattern(const SearchedValues& reference, const SearchedValues& suspect,
                                  RunControl& control) const;
    /// Chooses a few landmarks, those with the fewest candidates first. None if no value is rare.
    Result<std::vector<ValueLandmark>> landmarks(const SearchedValues& reference, const SearchedValues& suspect,
                                                 const Tolerance& tolerance, RunControl& control) const;
};

}  // namespace stridescope
