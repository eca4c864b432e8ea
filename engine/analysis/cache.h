#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/core/failure.h"

namespace stridescope {

struct CacheGeometry {
    static constexpr Index kMostLines = Index{1} << 22;
    static constexpr Index kMostWays = 1024;
    static constexpr Index kMostLineBytes = Index{1} << 21;

    Index bytes = 32768;
    Index lineBytes = 64;
    Index ways = 8;

    Index lines() const { return bytes / lineBytes; }
    Index sets() const { return lines() / ways; }

    /// One for each field, so that a form can put the reason beside it. The size is judged by the other two.
    Status checkLine() const;
    Status checkWays() const;
    Status checkBytes() const;
    Status check() const;

    /// "32768,64,8", checked.
    static Result<CacheGeometry> parse(std::string_view text);
    /// The first-level data cache of this CPU, if the system tells it.
    static std::optional<CacheGeometry> ofThisCpu();

    /// "32 KiB: 64 sets × 8 ways × 64 B"
    std::string text() const;

    bool operator==(const CacheGeometry&) const = default;
};

/// A whole number, perhaps with the unit B, K, KiB, M or MiB after it.
Result<Index> parseAmount(std::string_view text);

/// A set-associative cache that evicts the least recently used line of a set. Reads and writes are alike to it.
class Cache {
public:
    /// A byte's address divided by the line's size.
    using Line = std::uint64_t;
    static constexpr Line kEmpty = ~Line{0};

    struct Outcome {
        bool isHit = false;
        Line evicted = kEmpty;
    };

    /// Empty. The geometry must have passed its check.
    explicit Cache(const CacheGeometry& geometry);

    const CacheGeometry& geometry() const { return geometry_; }
    Line lineOf(std::uint64_t byte) const { return byte >> lineShift_; }
    std::size_t setOf(Line line) const { return (sets_ & (sets_ - 1)) == 0 ? line & (sets_ - 1) : line % sets_; }

    /// The most recently used first, and the empty ways last.
    std::span<const Line> waysOf(std::size_t set) const { return {lines_.data() + set * ways_, ways_}; }
    bool holds(Line line) const;

    /// Moves the line to the front of its set, and those before it one way back.
    Outcome touch(Line line) {
        Line* way = lines_.data() + setOf(line) * ways_;
        if (*way == line) return {true};
        Line displaced = line;
        for (const Line* end = way + ways_; way != end; ++way) {
            std::swap(displaced, *way);
            if (displaced == line) return {true};
        }
        return {false, displaced};
    }

private:
    CacheGeometry geometry_;
    int lineShift_;
    std::size_t sets_;
    std::size_t ways_;
    std::vector<Line> lines_;
};

}  // namespace stridescope
