#pragma once

#include <bitset>
#include <unordered_map>
#include <unordered_set>

#include "engine/cache/access_order.h"
#include "engine/cache/cache.h"
#include "engine/cache/cell_tallies.h"
#include "engine/cache/miss_kinds.h"

/// Feeding an order of accesses to a cache.
namespace stridescope {

struct CacheCounts {
    Index accesses = 0;
    Index misses = 0;
    Index evictions = 0;

    Index hits() const { return accesses - misses; }
    /// From 0 to 1.
    double missRate() const { return accesses > 0 ? static_cast<double>(misses) / static_cast<double>(accesses) : 0; }

    bool operator==(const CacheCounts&) const = default;
};

/// What the first steps of an order did to a cache that began empty.
struct CacheRun {
    struct Point {
        Index steps = 0;
        CacheCounts counts;
    };
    struct Snapshot {
        Point point;
        std::shared_ptr<const Cache> cache;
        std::shared_ptr<const CellTallies> tallies;
    };

    /// Up to about a thousand points, evenly spaced from step 0 to the end.
    std::vector<Point> curve;
    /// Some of those points, with the cache and the cells' counts as they then stood.
    std::vector<Snapshot> snapshots;
    /// One for each of the order's streams.
    std::vector<Index> missesByStream;
    /// Empty unless it was asked for.
    MissAnalysis analysis;

    Index steps() const { return curve.back().steps; }
    const CacheCounts& counts() const { return curve.back().counts; }
};

struct CacheRunOptions {
    Index maxSteps = kLargestIndex;
    /// The memory that snapshots may take.
    Index snapshotBytes = 0;
    /// Whether to sort the misses into kinds, which takes a second cache.
    bool analyses = false;
    /// Gets the run so far, a few times a second.
    std::function<void(const CacheRun&)> onProgress;
};

/// Simulates the order on an empty cache, and reports its steps as progress. It fails only if it is cancelled.
Result<CacheRun> runCache(const AccessOrder& order, const CacheGeometry& geometry, RunControl& control,
                          const CacheRunOptions& options = {});

/// The cache just after one step, and how it came to be so.
struct CacheMoment {
    static constexpr std::size_t kParts = 512;

    struct Event {
        MemoryAccess access;
        Cache::Outcome outcome;
    };

    Index step = 0;
    Cache cache;
    /// Since step `since`.
    CacheCounts counts;
    /// 0, unless the step lies so far past the run that an empty cache was warmed up from this step on.
    Index since = 0;
    /// Of this step, in order.
    std::vector<Event> events;
    /// For the addresses of the last few thousand accesses: whether the latest access to each was a hit.
    std::unordered_map<std::uint64_t, bool> wasHit;
    /// The lines that those accesses evicted. Some may be back since.
    std::unordered_set<Cache::Line> evicted;
    /// For each stream, the address of its latest access among them.
    std::vector<std::optional<std::uint64_t>> latest;
    /// For each region, cut into equal parts: whether any line of the part is in the cache.
    std::vector<std::bitset<kParts>> residency;
    /// One for each of the order's tensors, since step `since`.
    std::vector<TensorHits> tensors;
};

/// Simulates up to one step, from the nearest snapshot of `run`, which may be null. With `accesses`, it makes only so
/// many of that step's own.
Result<CacheMoment> cacheMomentAt(const AccessOrder& order, const CacheGeometry& geometry, const CacheRun* run,
                                  Index step, std::optional<int> accesses, RunControl& control);

/// Finds the first later step that has a miss. Empty if there is none, or the search is cancelled.
std::optional<Index> nextMissAfter(const AccessOrder& order, const CacheMoment& moment, RunControl& control);

}  // namespace stridescope
