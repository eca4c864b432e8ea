#include "engine/compare/explanation/selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "engine/core/text.h"
#include "engine/traversal/permutation.h"

namespace stridescope::explaining {
namespace {

Index wrapped(Index value, Index extent) {
    return (value % extent + extent) % extent;
}

/// The roll that is nearest to 0.
Index nearestRoll(Index roll, Index extent) {
    return wrapped(roll + (extent - 1) / 2, extent) - (extent - 1) / 2;
}

/// A position that was not found carries on from a neighbour, or else takes the first one that is free.
std::vector<Index> completedList(const Track& track, Index extent) {
    std::vector<Index> list(track.extent, -1);
    std::set<Index> taken;
    const auto take = [&](Index position, Index source) {
        if (list[position] < 0 && source >= 0 && source < extent && taken.insert(source).second)
            list[position] = source;
    };
    for (const auto& [position, offset] : track.entries) take(position, offset);
    for (Index k = 1; k < track.extent; ++k) {
        if (list[k - 1] >= 0) take(k, list[k - 1] + 1);
    }
    for (Index k = track.extent - 1; k > 0; --k) take(k - 1, list[k] - 1);
    for (Index k = 0, source = 0; k < track.extent; ++k) {
        while (list[k] < 0 && source < extent) take(k, source++);
    }
    return list;
}

/// Writes a list with an `arange` for each long run of equal steps.
std::string runsText(const std::vector<Index>& list) {
    constexpr std::size_t kShortestRun = 6;
    const char* comma = list.size() > 32 ? "," : ", ";
    std::vector<std::string> pieces;
    std::vector<Index> singles;
    const auto flush = [&] {
        if (!singles.empty()) pieces.push_back(fmt::format("[{}]", fmt::join(singles, comma)));
        singles.clear();
    };
    for (std::size_t first = 0; first < list.size();) {
        const Index step = first + 1 < list.size() ? list[first + 1] - list[first] : 0;
        std::size_t end = first + 1;
        while (step != 0 && end < list.size() && list[end] - list[end - 1] == step) ++end;
        if (end - first < kShortestRun || list.size() <= 16) {
            singles.push_back(list[first++]);
            continue;
        }
        flush();
        pieces.push_back(fmt::format("arange({}, {}{})", list[first], list[end - 1] + (step > 0 ? 1 : -1),
                                     step == 1 ? "" : fmt::format(", {}", step)));
        first = end;
    }
    flush();
    return pieces.size() == 1 ? pieces.front() : fmt::format("cat([{}])", fmt::join(pieces, ", "));
}

/// Where each position of the axis goes. Empty unless the list is a permutation.
std::vector<Index> inverseOf(const Selection& selection) {
    return selection.extent == selection.wanted ? inverted(selection.list) : std::vector<Index>();
}

std::string listCode(const Selection& selection) {
    std::string direct = runsText(selection.list);
    const std::vector<Index> inverse = inverseOf(selection);
    std::string sorting = fmt::format("argsort({})", runsText(inverse));
    return !inverse.empty() && sorting.size() * 3 < direct.size() * 2 ? sorting : direct;
}

std::string subscriptText(std::vector<std::string> subscripts) {
    while (!subscripts.empty() && subscripts.back() == ":") subscripts.pop_back();
    return subscripts.empty() ? "" : fmt::format("[{}]", fmt::join(subscripts, ", "));
}

std::string listClause(const Selection& selection, const std::string& where) {
    const std::vector<Index> order = inverseOf(selection);
    if (order.empty())
        return fmt::format("spread from {} over {} positions {}", selection.wanted, selection.extent, where);
    std::vector<Index> moved;
    for (Index k = 0; k < std::ssize(order); ++k) {
        if (order[k] != k) moved.push_back(k);
    }
    if (order.size() <= 8) return fmt::format("reordered as {} {}", tupleText(order), where);
    if (moved.size() == 2) return fmt::format("with positions {} and {} swapped {}", moved[0], moved[1], where);
    if (moved.back() - moved.front() < selection.wanted * 3 / 4)
        return fmt::format("with positions {} to {} reordered {}", moved.front(), moved.back(), where);
    return "reordered " + where;
}

}  // namespace

std::optional<Selection> Selection::of(const Track& track, Index extent, bool wraps) {
    constexpr Index kMaxListed = Index{1} << 18;
    Selection selection{extent, track.extent};
    const Index shift = track.entries.front().offset - track.entries.front().position;
    if (track.step() && !(wraps && extent == track.extent)) {
        selection.start = shift;
    } else if (track.cyclicStep() == 1) {
        const Index lowest = std::ranges::min(track.entries, {}, &Track::Entry::offset).offset;
        selection.start = std::clamp<Index>(lowest, 0, std::max<Index>(0, extent - track.extent));
        selection.roll = nearestRoll(shift - selection.start, track.extent);
    } else if (track.extent <= std::min(extent, kMaxListed)) {
        selection.list = completedList(track, extent);
        // Positions that were found twice are dropped, which may leave every one in its place.
        if (std::ranges::is_sorted(selection.list) && selection.list.back() == track.extent - 1) selection.list.clear();
    } else {
        return std::nullopt;
    }
    return selection;
}

Selection Selection::mirrored() const {
    return {extent, wanted, extent - wanted - start, -roll};
}

std::vector<std::string> Selection::clauses(const std::string& where) const {
    if (!list.empty()) return {listClause(*this, where)};
    std::vector<std::string> said;
    if (roll != 0) said.push_back(fmt::format("rolled by {} {}", roll, where));
    const Index after = extent - wanted - start;
    if (start == 0 && after != 0) {
        said.push_back(fmt::format("{} from {} to {} {}", after > 0 ? "padded" : "cut", wanted, extent, where));
    } else if (start > 0 && after >= 0) {
        said.push_back(fmt::format("padded by ({}, {}) {}", start, after, where));
    } else if (start < 0 && after <= 0) {
        said.push_back(fmt::format("cut to positions {} to {} {}", -start, extent - start - 1, where));
    } else if (start != 0) {
        said.push_back(fmt::format("shifted by {} {}", start, where));
    }
    return said;
}

std::string codeOf(const std::vector<Selection>& axes) {
    std::vector<std::string> slices(axes.size(), ":");
    std::vector<std::string> pads(axes.size(), "(0, 0)");
    std::vector<Index> rolls;
    std::vector<Index> rolled;
    std::string lists;
    bool isPadded = false;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        const Selection& selection = axes[axis];
        if (!selection.list.empty()) {
            std::vector<std::string> subscripts(axis, ":");
            subscripts.push_back(listCode(selection));
            lists += subscriptText(subscripts);
            continue;
        }
        const Index end = selection.start + selection.wanted;
        slices[axis] = fmt::format("{}:{}", selection.start > 0 ? std::to_string(selection.start) : "",
                                   end < selection.extent ? std::to_string(end) : "");
        pads[axis] = tupleText(Shape{std::max<Index>(0, -selection.start), std::max<Index>(0, end - selection.extent)});
        isPadded |= selection.start < 0 || end > selection.extent;
        if (selection.roll == 0) continue;
        rolls.push_back(-selection.roll);
        rolled.push_back(static_cast<Index>(axis));
    }
    std::string code = subscriptText(slices) + lists;
    if (isPadded)
        code += fmt::format(fmt::runtime(pads.size() == 1 ? ".pad({})" : ".pad(({}))"), fmt::join(pads, ", "));
    if (rolls.size() == 1) code += fmt::format(".roll({}, {})", rolls.front(), rolled.front());
    if (rolls.size() > 1) code += fmt::format(".roll({}, {})", tupleText(rolls), tupleText(rolled));
    return code;
}

}  // namespace stridescope::explaining
