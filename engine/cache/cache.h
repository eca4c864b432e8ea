#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/core/failure.h"

namespace stridescope {

struct CacheGeometry {
    static constexpr Index kMaxLines = Index{1} << 22;
    static constexpr Index kMaxWays = 1024;
    static constexpr Index kMaxLineBytes = Index{1} << 21;

    Index bytes = 32768;
    Index lineBytes = 64;
    Index ways = 8;

    Index lines() const { return bytes / lineBytes; }
    Index sets() const { return lines() / ways; }

    /// Each checks one field, so that a form can put the reason beside it. The size is judged by the other two.
    Status checkLine() const;
    Status checkWays() const;
    Status checkBytes() const;
    Status check() const;

    /// Parses and checks "32768,64,8".
    static Result<CacheGeometry> parse(std::string_view text);
    /// The cache that applies until one is chosen: the shorter the walk, the smaller, so that it still fills up.
    static CacheGeometry defaultFor(Index steps);
    /// The first-level data cache of this CPU, if the system reports it.
    static std::optional<CacheGeometry> ofThisCpu();

    /// "32 KiB: 64 sets × 8 ways × 64 B"
    std::string text() const;

    bool operator==(const CacheGeometry&) const = default;
};

inline constexpr CacheGeometry kToyCache{128, 32, 2};
inline constexpr CacheGeometry kSmallCache{1024, 32, 4};

/// Parses a whole number, perhaps with the unit B, K, KiB, M or MiB after it.
Result<Index> parseAmount(std::string_view text);

/// A set-associative cache that evicts the least recently used line of a set. Reads and writes are alike to it.
/// An access costs the same whatever the ways: each set finds a line by its hash, and keeps its ways in a ring by age.
/// `WayNumber` holds the position of a way within its set.
template <typename WayNumber>
class LruCache {
public:
    /// A byte's address divided by the line's size.
    using Line = std::uint64_t;
    static constexpr Line kEmpty = ~Line{0};

    struct Outcome {
        bool isHit = false;
        Line evicted = kEmpty;
    };

    /// Makes an empty cache. The geometry must have passed its check, but for the limit on its ways.
    explicit LruCache(const CacheGeometry& geometry);

    const CacheGeometry& geometry() const { return geometry_; }
    Line lineOf(std::uint64_t byte) const { return byte >> lineShift_; }
    std::size_t setOf(Line line) const { return (sets_ & (sets_ - 1)) == 0 ? line & (sets_ - 1) : line % sets_; }
    /// The memory that a copy of it takes.
    Index footprint() const;

    /// Lists the lines of a set, the most recently used first. Empty ways are left out.
    std::vector<Line> linesOf(std::size_t set) const;
    bool holds(Line line) const { return find(setOf(line), line) != kNoWay; }

    /// Accesses a line, which makes it the newest of its set.
    [[gnu::always_inline]] Outcome touch(Line line) {
        const std::size_t set = setOf(line);
        Way* const ways = &ways_[set * waysPerSet_];
        WayNumber& newest = newest_[set];
        if (ways[newest].line == line) return {true};
        const WayNumber oldest = ways[newest].newer;
        if (const WayNumber found = find(set, line); found != kNoWay) {
            if (found != oldest) moveBetween(ways, found, newest, oldest);
            newest = found;
            return {true};
        }
        Way& taken = ways[oldest];
        const Line evicted = std::exchange(taken.line, line);
        if (evicted != kEmpty) {
            WayNumber* link = &buckets_[bucketOf(set, evicted)];
            while (*link != oldest) link = &ways[*link].nextInBucket;
            *link = taken.nextInBucket;
        }
        taken.nextInBucket = std::exchange(buckets_[bucketOf(set, line)], oldest);
        newest = oldest;
        return {false, evicted};
    }

private:
    static constexpr WayNumber kNoWay = std::numeric_limits<WayNumber>::max();
    static_assert(CacheGeometry::kMaxWays < kNoWay);

    /// The ring closes: the way that is newer than the newest is the oldest.
    struct Way {
        Line line = kEmpty;
        WayNumber older = 0;
        WayNumber newer = 0;
        WayNumber nextInBucket = kNoWay;
    };

    std::size_t bucketOf(std::size_t set, Line line) const {
        constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
        return set << bucketBits_ | line * kGoldenRatio >> (64 - bucketBits_);
    }

    WayNumber find(std::size_t set, Line line) const {
        const Way* const ways = &ways_[set * waysPerSet_];
        WayNumber way = buckets_[bucketOf(set, line)];
        while (way != kNoWay && ways[way].line != line) way = ways[way].nextInBucket;
        return way;
    }

    static void moveBetween(Way* ways, WayNumber moved, WayNumber older, WayNumber newer) {
        Way& way = ways[moved];
        ways[way.older].newer = way.newer;
        ways[way.newer].older = way.older;
        way.older = older;
        way.newer = newer;
        ways[older].newer = ways[newer].older = moved;
    }

    CacheGeometry geometry_;
    int lineShift_;
    /// A set has 2^bucketBits_ buckets: so many that few hold more than one line.
    int bucketBits_;
    /// Narrower than a Line, so that the compiler knows that storing one leaves them alone.
    std::uint32_t sets_;
    std::uint32_t waysPerSet_;
    std::vector<Way> ways_;
    std::vector<WayNumber> buckets_;
    std::vector<WayNumber> newest_;
};

extern template class LruCache<std::uint16_t>;
extern template class LruCache<std::uint32_t>;

using Cache = LruCache<std::uint16_t>;
/// One set of it can hold all the lines of any cache.
using WideCache = LruCache<std::uint32_t>;

}  // namespace stridescope
