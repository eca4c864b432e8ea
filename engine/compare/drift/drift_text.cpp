#include "engine/compare/drift/drift_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "engine/compare/tolerance.h"
#include "engine/core/natural_order.h"
#include "engine/core/text.h"

namespace stridescope {
namespace {

/// "positions 1, 3, 8 to 15 of axis 0", or only their number if they are many and scattered.
std::string placeText(const ErrorPlace& place) {
    constexpr std::size_t kMaxListed = 8;
    std::vector<std::string> items;
    for (const auto& [first, end] : place.runs) {
        if (end - first > 2) items.push_back(fmt::format("{} to {}", first, end - 1));
        for (Index at = first; end - first <= 2 && at < end; ++at) items.push_back(std::to_string(at));
    }
    if (items.size() > kMaxListed) {
        return fmt::format("{} of the {} positions of axis {} ({}, …)", groupedText(place.count()),
                           groupedText(place.extent), place.axis, fmt::join(std::span(items).first(4), ", "));
    }
    return fmt::format("{} {} of axis {}", place.count() == 1 ? "position" : "positions", fmt::join(items, ", "),
                       place.axis);
}

std::string placesText(const std::vector<ErrorPlace>& places) {
    if (places.empty()) return {};
    std::vector<std::string> items;
    items.reserve(places.size());
    for (const ErrorPlace& place : places) items.push_back(placeText(place));
    return fmt::format("It lies at {}; the other positions agree.", fmt::join(items, " and at "));
}

std::string nonFiniteHeadline(const PairError& error, std::string_view name) {
    const NonFiniteCells& cells = *std::ranges::find_if(error.nonFinite, &NonFiniteCells::differ);
    const bool isSuspect = cells.onlyInSuspect > 0;
    return fmt::format("At {} the {} has {} in {} where the {} does not.", name, isSuspect ? "suspect" : "reference",
                       cells.name, countText(isSuspect ? cells.onlyInSuspect : cells.onlyInReference, "cell"),
                       isSuspect ? "reference" : "suspect");
}

std::string precisionText(const Drift& drift) {
    const auto costOf = [](DType dtype) {
        return fmt::format("where one rounding costs up to {}.", relativeErrorText(unitRoundoffOf(dtype)));
    };
    const auto [ofReference, ofSuspect] = drift.precisions;
    const std::optional<DType> shown =
        coarserFloatOf(ofReference.value_or(DType::Bool), ofSuspect.value_or(DType::Bool));
    if (const std::optional<DType> named = drift.assumedPrecision;
        named && coarserFloatOf(*named, shown.value_or(*named)) == named)
        return fmt::format("A side is taken to compute in {}, {}", nameOf(*named), costOf(*named));
    if (!shown) return {};
    const std::string_view who = ofReference == ofSuspect ? "Both sides hold"
                                 : shown == ofSuspect     ? "The suspect holds"
                                                          : "The reference holds";
    return fmt::format("{} {} values, {}", who, nameOf(*shown), costOf(*shown));
}

class DriftNarrator {
public:
    DriftNarrator(const Drift& drift, const TensorSet& references, const Pairing& pairing)
        : drift_(drift), references_(references), pairing_(pairing) {}

    DriftText summary() const {
        DriftText text{.place = placesText(drift_.places), .precision = precisionText(drift_)};
        if (const std::optional<std::size_t> first = drift_.first) {
            text.headline = faultHeadline(*first);
            text.detail = beforeFaultText();
            text.caveats = {guessText(*first), hiddenPrecisionText(drift_.points[*first]), gapText(*first),
                            reorderedText(*first), sortedNamesText()};
        } else {
            text.headline = headlineWithoutFault();
            text.detail = largestErrorText();
            text.caveats = {leftOutText(pairing_.onlyInReference, "no partner was found"),
                            leftOutText(partlyPaired(), "only a part found a partner")};
        }
        text.caveats.push_back(flipsText());
        text.caveats.push_back(steepRiseText());
        text.caveats.push_back(leftOutText(referencesJudged(DriftVerdict::Unreadable), "a side cannot be read"));
        text.caveats.push_back(
            leftOutText(referencesJudged(DriftVerdict::Doubtful),
                        "the partner differs while later tensors agree, so it may be another tensor"));
        std::erase(text.caveats, "");
        return text;
    }

private:
    Index countOf(DriftVerdict verdict) const {
        return std::ranges::count(drift_.points, verdict, &DriftPoint::verdict);
    }
    Index explained() const { return countOf(DriftVerdict::Identical) + countOf(DriftVerdict::Rounding); }

    std::string nameAt(std::size_t position) const {
        const Pairing::Pair& pair = pairing_.pairs[position];
        return PairedView{pair.referenceView.whole, pair.referenceView.part}.code(references_.names[pair.reference]);
    }

    std::string faultHeadline(std::size_t position) const {
        const DriftPoint& point = drift_.points[position];
        const PairError& error = *point.measured;
        const std::string name = nameAt(position);
        if (error.shapesDiffer) return fmt::format("The shapes differ at {}.", name);
        if (error.nonFiniteCellsDiffer()) return nonFiniteHeadline(error, name);
        if (point.errorInPlaces > 0) {
            return fmt::format("At {} the error is only {} as a whole, but up to {} in places.", name,
                               relativeErrorText(error.relative), relativeErrorText(point.errorInPlaces));
        }
        if (error.relative <= point.limit) {
            return fmt::format("At {} the suspect has the right values in another order: {} agrees.", name,
                               pairing_.pairs[position].suspectView.code());
        }
        if (error.isOfIntegers()) {
            return fmt::format("At {} the integers differ in {} of {}.", name, groupedText(error.differingCells),
                               countText(error.cells, "cell"));
        }
        if (error.sizes[0] == 0) return fmt::format("At {} the reference is all zeros, and the suspect is not.", name);
        if (point.largestBefore == 0) {
            return fmt::format("The error is {} at {}, where rounding explains {}.", relativeErrorText(error.relative),
                               name, relativeErrorText(point.limit));
        }
        return fmt::format("The error {} from {} to {} at {}.",
                           error.relative > 4 * point.largestBefore ? "jumps" : "grows",
                           relativeErrorText(point.largestBefore), relativeErrorText(error.relative), name);
    }

    std::string beforeFaultText() const {
        const Index count = explained();
        const bool areIdentical = countOf(DriftVerdict::Rounding) == 0;
        if (count == 0) return drift_.points.size() > 1 ? "No tensor before it agrees." : "";
        if (count == 1)
            return areIdentical ? "The tensor before it is identical."
                                : "The tensor before it differs only by rounding.";
        return fmt::format("The {} tensors before it {}.", groupedText(count),
                           areIdentical ? "are identical" : "differ only by rounding");
    }

    std::string headlineWithoutFault() const {
        const Index count = explained();
        const bool areIdentical = countOf(DriftVerdict::Rounding) == 0;
        if (count == 0) return "Nothing could be compared.";
        if (count == 1) return areIdentical ? "The one pair is identical." : "The one pair differs only by rounding.";
        return fmt::format("{} {} pairs {}.", count == std::ssize(drift_.points) ? "All" : "The", groupedText(count),
                           areIdentical ? "are identical" : "differ only by rounding");
    }

    std::string largestErrorText() const {
        const auto largest = std::ranges::max_element(drift_.points, {}, [](const DriftPoint& point) {
            return point.verdict == DriftVerdict::Rounding && (point.error() <= point.limit || point.flippedIndices)
                       ? point.error()
                       : -1;
        });
        if (largest == drift_.points.end() || largest->verdict != DriftVerdict::Rounding) return {};
        return fmt::format("The largest error is {}, at {}.", relativeErrorText(largest->error()),
                           nameAt(largest - drift_.points.begin()));
    }

    std::string guessText(std::size_t position) const {
        return pairing_.pairs[position].by == PairedBy::Guess ? "Its partner is a guess, since no tensor is near it."
                                                              : "";
    }

    /// Quantised weights and TF32 leave their error in float32 values, from the first product on.
    std::string hiddenPrecisionText(const DriftPoint& point) const {
        const bool mayBeHidden = sizeOf(point.precision) >= 4 && countOf(DriftVerdict::Rounding) < 3 &&
                                 !point.measured->isOfIntegers() && !point.measured->nonFiniteCellsDiffer() &&
                                 point.error() > point.limit && point.error() < 0.03 && drift_.places.empty();
        return mayBeHidden ? "If a side has 8-bit weights, or computes in half precision or TF32 and stores float32, "
                             "name a coarser precision."
                           : "";
    }

    /// Names the references without a partner between the fault and the pair before it.
    std::string gapText(std::size_t position) const {
        const std::size_t after = position == 0 ? 0 : pairing_.pairs[position - 1].reference;
        std::vector<std::size_t> skipped;
        std::ranges::copy_if(pairing_.onlyInReference, std::back_inserter(skipped), [&](std::size_t reference) {
            return reference >= after && reference < pairing_.pairs[position].reference;
        });
        if (skipped.empty()) return {};
        return fmt::format("The fault may begin just before it, at {}, for which no partner was found.",
                           references_.namesText(skipped));
    }

    /// Steps that treat each token alike carry a wrong order along, and it shows only where they end.
    std::string reorderedText(std::size_t position) const {
        std::size_t start = position;
        while (start > 0 && drift_.points[start - 1].isReordered) --start;
        if (start == position) return {};
        return fmt::format("The fault may begin at {}: from there on the suspect has its values in another order.",
                           nameAt(start));
    }

    /// Sorted names give the order only if each has a number of its own, and 2 comes before 10.
    std::string sortedNamesText() const {
        constexpr std::size_t kFewestNames = 6;
        std::vector<std::string_view> names;
        names.reserve(pairing_.pairs.size());
        for (const Pairing::Pair& pair : pairing_.pairs) names.emplace_back(references_.names[pair.reference]);
        names.erase(std::unique(names.begin(), names.end()), names.end());
        if (names.size() < kFewestNames) return {};
        const bool areNatural = std::ranges::is_sorted(names, isNaturallyBefore);
        if (!areNatural && !std::ranges::is_sorted(names)) return {};
        if (areNatural && std::ranges::adjacent_find(names, {}, firstNumberIn) == names.end()) return {};
        return "The tensors are sorted by name. If they were computed in another order, the fault may begin elsewhere.";
    }

    std::string flipsText() const {
        const auto point = std::ranges::find_if(drift_.points, [](const DriftPoint& each) {
            return each.verdict == DriftVerdict::Rounding && each.flippedIndices;
        });
        if (point == drift_.points.end() || !point->flippedIndices) return {};
        return fmt::format(
            "The error of {} at {} lies where the indices of {} differ, as near ties do after rounding. "
            "From there on only a large fault can show.",
            relativeErrorText(point->error()), nameAt(point - drift_.points.begin()), nameAt(*point->flippedIndices));
    }

    /// Names the first error that passed with more than half of its limit, which a correct port rarely needs.
    std::string steepRiseText() const {
        const auto point = std::ranges::find_if(drift_.points, [](const DriftPoint& each) {
            return each.verdict == DriftVerdict::Rounding && !each.flippedIndices && !each.measured->holdsIndices &&
                   each.largestBefore > 0 && each.error() <= each.limit &&
                   each.error() > std::max(each.limit / 2, 4 * each.largestBefore);
        });
        if (point == drift_.points.end()) return {};
        return fmt::format("The rise from {} to {} at {} is within the limit, but steep for rounding.",
                           relativeErrorText(point->largestBefore), relativeErrorText(point->error()),
                           nameAt(point - drift_.points.begin()));
    }

    std::string leftOutText(const std::vector<std::size_t>& positions, std::string_view reason) const {
        if (positions.empty()) return {};
        return fmt::format("Not checked, since {}: {}.", reason, references_.namesText(positions));
    }

    std::vector<std::size_t> referencesJudged(DriftVerdict verdict) const {
        std::vector<std::size_t> positions;
        for (std::size_t position = 0; position < drift_.points.size(); ++position) {
            if (drift_.points[position].verdict == verdict) positions.push_back(pairing_.pairs[position].reference);
        }
        return positions;
    }

    std::vector<std::size_t> partlyPaired() const {
        std::map<std::size_t, Index> unpairedExtents;
        for (const Pairing::Pair& pair : pairing_.pairs) {
            const std::optional<FusedPart>& part = pair.referenceView.part;
            if (!part) continue;
            const auto entry = unpairedExtents.try_emplace(pair.reference, pair.referenceView.whole[part->axis]).first;
            entry->second -= (part->end - part->first) * part->groups;
        }
        std::vector<std::size_t> positions;
        for (const auto& [reference, extent] : unpairedExtents) {
            if (extent > 0) positions.push_back(reference);
        }
        return positions;
    }

    const Drift& drift_;
    const TensorSet& references_;
    const Pairing& pairing_;
};

}  // namespace

DriftText textOf(const Drift& drift, const TensorSet& references, const Pairing& pairing) {
    return DriftNarrator(drift, references, pairing).summary();
}

std::string relativeErrorText(double error) {
    const double percent = error * 100;
    if (error == 0 || !std::isfinite(error)) return fmt::format("{}", std::abs(error));
    if (percent < 0.0095 || percent >= 1e4) return fmt::format("{:.1e}", error);
    return fmt::format("{:.{}f}%", percent, percent < 0.095 ? 2 : percent < 9.95 ? 1 : 0);
}

std::string_view verdictText(DriftVerdict verdict) {
    switch (verdict) {
        case DriftVerdict::Identical: return "identical";
        case DriftVerdict::Rounding: return "rounding";
        case DriftVerdict::FirstFault: return "first fault";
        case DriftVerdict::AfterFault: return "after the fault";
        case DriftVerdict::Doubtful: return "doubtful pair";
        default: return "unreadable";
    }
}

std::string nonFiniteText(const NonFiniteCells& cells) {
    if (!cells.differ()) return cells.occur() ? "same cells" : "none";
    std::vector<std::string> sides;
    if (cells.onlyInReference > 0) sides.push_back(groupedText(cells.onlyInReference) + " only in the reference");
    if (cells.onlyInSuspect > 0) sides.push_back(groupedText(cells.onlyInSuspect) + " only in the suspect");
    return listText(sides);
}

}  // namespace stridescope
