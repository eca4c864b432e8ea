#include "engine/compare/explanation/cell_map.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "engine/compare/explanation/cells.h"
#include "engine/core/integers.h"

namespace stridescope::explaining {
namespace {

struct Split {
    Track outer;
    Track inner;
};

/// Splits off blocks of `size` positions, if the track moves by `step` within each.
std::optional<Split> splitIntoBlocks(const Track& track, Index size, Index step) {
    Track outer{ceilDivide(track.extent, size)};
    for (const auto& [position, offset] : track.entries) {
        const Track::Entry block{position / size, offset - position % size * step};
        if (outer.entries.empty() || outer.entries.back().position != block.position) outer.entries.push_back(block);
        if (outer.entries.back() != block) return std::nullopt;
    }
    if (outer.entries.size() < 2) return std::nullopt;
    return Split{std::move(outer), Track::straight(size, step, size)};
}

/// Splits off groups of `size` positions, if the track takes the same course within each.
std::optional<Split> splitIntoGroups(const Track& track, Index size) {
    Split split{{track.extent / size}, {size}};
    std::map<Index, Index> course;
    const auto isOnCourse = [&](const Track::Entry& entry) { return course.contains(entry.position % size); };
    for (auto first = track.entries.begin(); first != track.entries.end();) {
        const Index group = first->position / size;
        const auto end = std::find_if(first, track.entries.end(),
                                      [&](const Track::Entry& entry) { return entry.position / size != group; });
        const auto shared = std::find_if(first, end, isOnCourse);
        if (shared == end && !course.empty()) return std::nullopt;
        const Index start = shared == end ? 0 : shared->offset - course[shared->position % size];
        for (; first != end; ++first) {
            const Index offset = first->offset - start;
            if (course.emplace(first->position % size, offset).first->second != offset) return std::nullopt;
        }
        split.outer.entries.push_back({group, start});
    }
    for (const auto& [position, offset] : course) split.inner.entries.push_back({position, offset});
    if (split.outer.entries.size() < 2 || course.size() < 2) return std::nullopt;
    return split;
}

std::optional<Split> splitOnce(const Track& track, bool mayOverhang) {
    if (track.cyclicStep()) return std::nullopt;
    std::vector<Index> steps = track.commonSteps();
    steps.resize(std::min<std::size_t>(steps.size(), 3));
    for (const Index size : {4, 8, 16, 32, 64}) {
        if (!mayOverhang || steps.empty() || track.extent % size == 0) continue;
        std::optional<Split> split = splitIntoBlocks(track, size, steps.front());
        if (split && split->outer.step().value_or(0) > size * std::abs(steps.front())) return split;
    }
    std::vector<Index> sizes = divisorsOf(track.extent);
    std::erase_if(sizes, [&](Index size) { return size == 1 || size == track.extent; });
    for (const Index size : std::views::reverse(sizes)) {
        for (const Index step : steps) {
            if (std::optional<Split> split = splitIntoBlocks(track, size, step)) return split;
        }
    }
    for (const Index size : sizes) {
        if (std::optional<Split> split = splitIntoGroups(track, size)) return split;
    }
    return std::nullopt;
}

void addParts(const Track& track, bool mayOverhang, std::vector<Track>& parts) {
    if (const std::optional<Split> split = splitOnce(track, mayOverhang)) {
        addParts(split->outer, false, parts);
        addParts(split->inner, false, parts);
    } else {
        parts.push_back(track);
    }
}

}  // namespace

Track Track::straight(Index extent, Index step, Index known) {
    Track track{extent, {{0, 0}}};
    if (known > 1) track.entries.push_back({1, step});
    if (known > 2) track.entries.push_back({known - 1, (known - 1) * step});
    return track;
}

std::vector<Index> Track::commonSteps() const {
    std::map<Index, Index> counts;
    for (std::size_t k = 1; k < entries.size(); ++k) {
        const Index distance = entries[k].position - entries[k - 1].position;
        const Index moved = entries[k].offset - entries[k - 1].offset;
        if (moved != 0 && moved % distance == 0) ++counts[moved / distance];
    }
    std::vector<Index> steps;
    steps.reserve(counts.size());
    for (const auto& counted : counts) steps.push_back(counted.first);
    std::ranges::stable_sort(steps, {}, [&](Index one) { return std::pair(-counts[one], std::abs(one)); });
    return steps;
}

std::optional<Index> Track::step() const {
    const std::optional<Index> found = cyclicStep();
    const bool wraps = found && entries.back().offset - entries.front().offset !=
                                    (entries.back().position - entries.front().position) * *found;
    return wraps ? std::nullopt : found;
}

std::optional<Index> Track::cyclicStep() const {
    const std::vector<Index> steps = commonSteps();
    if (steps.empty()) return std::nullopt;
    const Index found = steps.front();
    int jumps = 0;
    for (std::size_t k = 1; k < entries.size(); ++k) {
        const Index jump =
            entries[k].offset - entries[k - 1].offset - (entries[k].position - entries[k - 1].position) * found;
        if (jump != 0 && (jump % found != 0 || jump / found != -extent || ++jumps > 1)) return std::nullopt;
    }
    return found;
}

Track Track::mirrored() const {
    Track other{extent};
    for (const Entry& entry : std::views::reverse(entries))
        other.entries.push_back({extent - 1 - entry.position, entry.offset});
    return other;
}

std::vector<Track> Track::parts() const {
    std::vector<Track> found;
    addParts(*this, true, found);
    return found;
}

}  // namespace stridescope::explaining
