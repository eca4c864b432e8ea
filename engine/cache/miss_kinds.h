#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <random>
#include <span>
#include <unordered_map>
#include <vector>

#include "engine/cache/access_order.h"
#include "engine/cache/cache.h"

namespace stridescope {

/// Misses by their cause: the three C's.
struct MissKinds {
    /// The first access to a line.
    Index compulsory = 0;
    /// Any other that a fully associative LRU cache of the same size would miss too.
    Index capacity = 0;
    /// That cache would have hit.
    Index conflict = 0;
    /// Compulsory or capacity: the run touched more lines than can be remembered.
    Index unclassified = 0;

    Index total() const { return compulsory + capacity + conflict + unclassified; }
    MissKinds& operator+=(const MissKinds& more);
    bool operator==(const MissKinds&) const = default;
};

/// Why the misses of a run happened.
struct MissAnalysis {
    /// A miss of a line that had been in the cache, by the numbers of this access and of the last before it.
    struct Refetch {
        Index access = 0;
        Index previous = 0;
        int stream = 0;
    };

    /// One for each of the order's tensors.
    std::vector<MissKinds> byTensor;
    /// A sample of a few hundred, the same in every run.
    std::vector<Refetch> refetches;

    MissKinds total() const;
};

/// Follows the accesses of an order from its first, and sorts their misses into kinds.
class MissClassifier {
public:
    MissClassifier(const AccessOrder& order, const CacheGeometry& geometry);

    /// `missed` has a flag for each access.
    void add(std::span<const MemoryAccess> accesses, std::span<const std::uint8_t> missed);
    const MissAnalysis& analysis() const { return analysis_; }

private:
    static constexpr std::size_t kLinesPerPage = 512;

    /// The first line to come to a slot keeps it, and is followed from then on.
    struct Followed {
        Cache::Line line = Cache::kEmpty;
        Index lastAccess = 0;
    };

    /// Counts a miss that the fully associative cache has too.
    void countFullMiss(Cache::Line line, MissKinds& kinds);
    void sample(const MissAnalysis::Refetch& refetch);

    const AccessOrder& order_;
    int lineShift_;
    /// Empty if the cache itself has one set.
    std::optional<WideCache> fullyAssociative_;
    std::unordered_map<Cache::Line, std::bitset<kLinesPerPage>> seen_;
    std::vector<Followed> followed_;
    std::minstd_rand random_;
    Index accesses_ = 0;
    Index refetches_ = 0;
    MissAnalysis analysis_;
};

}  // namespace stridescope
