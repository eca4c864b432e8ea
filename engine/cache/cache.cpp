#include "engine/cache/cache.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "engine/core/text.h"
#include "engine/platform/cpu_cache.h"

namespace stridescope {

Status CacheGeometry::checkLine() const {
    if (lineBytes < 1 || !std::has_single_bit(static_cast<std::uint64_t>(lineBytes)))
        return fail(FailureKind::InvalidArgument, "A line of {} bytes is impossible; it must be a power of two.",
                    lineBytes);
    return checkLimit("bytes in a line", lineBytes, kMaxLineBytes);
}

Status CacheGeometry::checkWays() const {
    if (ways < 1) return fail(FailureKind::InvalidArgument, "{} ways hold nothing; a set needs 1 or more.", ways);
    return checkLimit("ways", ways, kMaxWays);
}

Status CacheGeometry::checkBytes() const {
    if (!checkLine() || !checkWays()) return {};
    const Index setBytes = lineBytes * ways;
    if (bytes < 1 || bytes % setBytes != 0) {
        return fail(FailureKind::InvalidArgument,
                    "A size of {} bytes is not a whole number of sets: one set takes {} × {} B = {} bytes.", bytes,
                    countText(ways, "way"), lineBytes, setBytes);
    }
    return checkLimit("cache lines", lines(), kMaxLines);
}

Status CacheGeometry::check() const {
    TRY(checkLine());
    TRY(checkWays());
    return checkBytes();
}

Result<CacheGeometry> CacheGeometry::parse(std::string_view text) {
    if (std::ranges::count(text, ',') != 2)
        return fail(FailureKind::InvalidArgument, "'{}' is not a cache; write BYTES,LINE,WAYS, as in 32768,64,8.",
                    text);
    const std::size_t first = text.find(',');
    const std::size_t second = text.rfind(',');
    CacheGeometry geometry;
    geometry.bytes = TRY(parseAmount(text.substr(0, first)));
    geometry.lineBytes = TRY(parseAmount(text.substr(first + 1, second - first - 1)));
    geometry.ways = TRY(parseAmount(text.substr(second + 1)));
    TRY(geometry.check());
    return geometry;
}

CacheGeometry CacheGeometry::defaultFor(Index steps) {
    return steps <= 1 << 10 ? kToyCache : steps <= 1 << 17 ? kSmallCache : CacheGeometry();
}

std::optional<CacheGeometry> CacheGeometry::ofThisCpu() {
    const auto [bytes, lineBytes, ways] = platform::firstLevelDataCache();
    const CacheGeometry geometry{bytes, lineBytes, ways};
    return geometry.check() ? std::optional(geometry) : std::nullopt;
}

std::string CacheGeometry::text() const {
    return fmt::format("{}: {} × {} × {}", bytesText(bytes), countText(sets(), "set"), countText(ways, "way"),
                       bytesText(lineBytes));
}

Result<Index> parseAmount(std::string_view text) {
    static constexpr std::array<std::pair<std::string_view, Index>, 6> kUnits{
        {{"", 1}, {"b", 1}, {"k", 1 << 10}, {"kib", 1 << 10}, {"m", 1 << 20}, {"mib", 1 << 20}}};
    const std::size_t first = std::min(text.find_first_not_of(' '), text.size());
    Index number = 0;
    const auto [end, error] = std::from_chars(text.data() + first, text.data() + text.size(), number);
    std::string unit;
    for (const char letter : std::string_view(end, text.data() + text.size())) {
        if (letter != ' ') unit += asciiLower(letter);
    }
    const auto* known = std::ranges::find(kUnits, unit, &std::pair<std::string_view, Index>::first);
    if (error != std::errc() || number < 0 || known == kUnits.end())
        return fail(FailureKind::InvalidArgument, "'{}' is not a whole number, such as 64 or 32 KiB.", text);
    return saturatedProduct(number, known->second);
}

template <typename WayNumber>
LruCache<WayNumber>::LruCache(const CacheGeometry& geometry)
    : geometry_(geometry),
      lineShift_(std::countr_zero(static_cast<std::uint64_t>(geometry.lineBytes))),
      bucketBits_(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(8 * geometry.ways - 1)))),
      sets_(static_cast<std::uint32_t>(geometry.sets())),
      waysPerSet_(static_cast<std::uint32_t>(geometry.ways)),
      ways_(geometry.lines()),
      buckets_(std::size_t{sets_} << bucketBits_, kNoWay),
      newest_(sets_) {
    for (std::size_t first = 0; first < ways_.size(); first += waysPerSet_) {
        for (std::size_t way = 0; way < waysPerSet_; ++way) {
            const std::size_t next = way + 1 < waysPerSet_ ? way + 1 : 0;
            ways_[first + way].newer = static_cast<WayNumber>(next);
            ways_[first + next].older = static_cast<WayNumber>(way);
        }
    }
}

template <typename WayNumber>
Index LruCache<WayNumber>::footprint() const {
    return static_cast<Index>(ways_.size() * sizeof(Way) + (buckets_.size() + newest_.size()) * sizeof(WayNumber));
}

template <typename WayNumber>
auto LruCache<WayNumber>::linesOf(std::size_t set) const -> std::vector<Line> {
    const Way* const ways = &ways_[set * waysPerSet_];
    std::vector<Line> lines;
    lines.reserve(waysPerSet_);
    for (WayNumber way = newest_[set]; lines.size() < waysPerSet_ && ways[way].line != kEmpty; way = ways[way].older)
        lines.push_back(ways[way].line);
    return lines;
}

template class LruCache<std::uint16_t>;
template class LruCache<std::uint32_t>;

}  // namespace stridescope
