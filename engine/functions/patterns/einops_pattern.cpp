#include "engine/functions/patterns/einops_pattern.h"
#include "engine/core/limits.h"
#include "engine/core/shape.h"
#include "engine/core/text.h"
#include "engine/core/utf8.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <utility>

namespace stridescope {

namespace {

using AxisGroup = std::vector<std::string>;
using Lengths = std::map<std::string, Index>;

Failed badPattern(std::string_view side, std::string_view cause) {
    return fail(FailureKind::InvalidArgument, "{} in {}.", cause, quotedText(utf8::shortened(side, 80)));
}

/// Reads one side of a pattern. A number becomes an axis of its own, with its length. "..." stays as it is.
Result<std::vector<AxisGroup>> groupsOf(std::string_view side, Lengths& lengths) {
    std::vector<AxisGroup> groups;
    bool isOpen = false;
    Index count = 0;
    for (std::string_view rest = side; !rest.empty();) {
        const std::string_view word = rest.substr(0, std::max<std::size_t>(rest.find_first_of(" ()"), 1));
        const bool isSign = word.front() == ' ' || word.front() == '(' || word.front() == ')';
        rest.remove_prefix(isSign ? 1 : word.size());
        if (word.front() == ' ') continue;
        TRY(checkLimit("axes and brackets", ++count, 4 * limits::kRank));
        if (isSign && std::exchange(isOpen, word.front() == '(') == (word.front() == '('))
            return badPattern(side, "Brackets are nested or do not match");
        if (word.front() == '(' || (!isSign && !isOpen)) groups.emplace_back();
        if (isSign || word == "1") continue;
        const auto isOfName = [](char byte) {
            return isAsciiLetter(byte) || isAsciiDigit(byte) || byte == '_' || byte < 0;
        };
        if (std::ranges::all_of(word, isAsciiDigit) && word.size() < 18 && word.front() != '0') {
            lengths[groups.back().emplace_back(fmt::format("{} (number {})", word, lengths.size()))] =
                std::stoll(std::string(word));
        } else if (word == "..." ||
                   (std::ranges::all_of(word, isOfName) && !isAsciiDigit(word.front()) && word.front() != '_')) {
            groups.back().emplace_back(word == "..." && isOpen ? "(...)" : word);
        } else {
            return badPattern(side, fmt::format("'{}' is no name of an axis", utf8::shortened(word, 40)));
        }
    }
    if (isOpen) return badPattern(side, "A bracket is left open");
    return groups;
}

/// Gives the axes of "..." names: a group each or, inside brackets, all in that group.
void expandEllipsis(std::vector<AxisGroup>& groups, const AxisGroup& names) {
    std::vector<AxisGroup> expanded;
    for (AxisGroup& group : groups) {
        if (group == AxisGroup{"..."}) {
            for (const std::string& name : names) expanded.push_back({name});
            continue;
        }
        if (const auto dots = std::ranges::find(group, "(...)"); dots != group.end())
            group.insert(group.erase(dots), names.begin(), names.end());
        expanded.push_back(std::move(group));
    }
    groups = std::move(expanded);
}

Result<AxisGroup> namesOf(const std::vector<AxisGroup>& groups, std::string_view side) {
    AxisGroup names;
    for (const AxisGroup& group : groups) {
        for (const std::string& name : group) {
            if (std::ranges::count(names, name) > 0 || name == "(...)")
                return badPattern(side, fmt::format("'{}' stands twice", name));
            names.push_back(name);
        }
    }
    TRY(checkRank(std::ssize(names)));
    return names;
}

/// Works out the one length of a group that is not known.
Status solveGroup(const AxisGroup& group, int axis, const Shape& shape, Lengths& lengths) {
    Index known = 1;
    AxisGroup unknown;
    for (const std::string& name : group) {
        if (lengths.contains(name)) known = saturatedProduct(known, lengths[name]);
        if (!lengths.contains(name)) unknown.push_back(name);
    }
    if (unknown.size() > 1)
        return fail(FailureKind::InvalidArgument, "The lengths of {} are open. Give all but one, as in {}=2.",
                    fmt::join(unknown, " and "), unknown.back());
    if (unknown.empty() ? known != shape[axis] : known == 0 || shape[axis] % known != 0) {
        return fail(FailureKind::InvalidShape, "Axis {} of the shape {} is ({}), but {} is {} {}.", axis,
                    tupleText(shape), fmt::join(group, " "), shape[axis], unknown.empty() ? "not" : "no multiple of",
                    known);
    }
    if (!unknown.empty()) lengths[unknown.front()] = shape[axis] / known;
    return {};
}

}  // namespace

Result<EinopsPlan> planEinops(std::string_view pattern, const Shape& shape, Lengths lengths) {
    const std::size_t arrow = pattern.find("->");
    if (arrow == std::string_view::npos) return badPattern(pattern, "There is no ->");
    const std::array sides{pattern.substr(0, arrow), pattern.substr(arrow + 2)};
    std::vector<AxisGroup> left = TRY(groupsOf(sides[0], lengths));
    std::vector<AxisGroup> right = TRY(groupsOf(sides[1], lengths));

    const Index ellipses = std::ranges::count(left, AxisGroup{"..."});
    const Index unnamed = std::ssize(shape) - std::ssize(left) + ellipses;
    if (ellipses > 1 || sides[ellipses == 0 ? 1 : 0].find("...") != sides[ellipses == 0 ? 1 : 0].rfind("...") ||
        (ellipses == 0 && pattern.find("...") != std::string_view::npos))
        return badPattern(pattern, R"("..." must stand once on the left, outside brackets,)");
    if (unnamed < 0 || (unnamed > 0 && ellipses == 0))
        return badPattern(sides[0],
                          fmt::format("The shape {} has another number of axes than stand", tupleText(shape)));
    AxisGroup batch;
    while (std::ssize(batch) < unnamed) batch.push_back(fmt::format("...{}", batch.size()));
    expandEllipsis(left, batch);
    expandEllipsis(right, batch);
    const AxisGroup inputs = TRY(namesOf(left, sides[0]));
    const AxisGroup outputs = TRY(namesOf(right, sides[1]));
    for (const auto& [name, length] : lengths) {
        if (length < 0 || std::ranges::count(inputs, name) + std::ranges::count(outputs, name) == 0)
            return badPattern(pattern, fmt::format("{}={} fits no axis", utf8::shortened(name, 40), length));
    }
    for (int axis = 0; axis < std::ssize(left); ++axis) TRY(solveGroup(left[axis], axis, shape, lengths));

    EinopsPlan plan;
    for (const AxisGroup& group : right) {
        Index& extent = plan.result.emplace_back(1);
        for (const std::string& name : group) {
            if (!lengths.contains(name))
                return fail(FailureKind::InvalidArgument, "The new axis {0} needs a length, as in {0}=2.", name);
            const auto old = std::ranges::find(inputs, name);
            if (old == inputs.end()) plan.newAxes.push_back(std::ssize(plan.repeated));
            if (old != inputs.end()) plan.order.push_back(static_cast<int>(old - inputs.begin()));
            extent = saturatedProduct(extent, plan.repeated.emplace_back(lengths[name]));
        }
    }
    for (const std::string& name : inputs) {
        if (std::ranges::count(outputs, name) == 0) {
            plan.order.push_back(static_cast<int>(plan.elementary.size()));
            ++plan.reducedAxes;
        }
        plan.elementary.push_back(lengths[name]);
    }
    return plan;
}

}  // namespace stridescope
