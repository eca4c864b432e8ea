#include "engine/compare/pairing/pair_up.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "engine/compare/pairing/arrangements.h"
#include "engine/compare/pairing/matcher.h"
#include "engine/core/text.h"
#include "engine/traversal/permutation.h"

namespace stridescope {
namespace {

Result<pairing::SignedSet> signedSetOf(const TensorSet& set, RunControl& control,
                                       const std::function<void()>& onTensor) {
    pairing::SignedSet side{&set, std::vector<std::optional<pairing::Signature>>(set.names.size())};
    for (std::size_t position = 0; position < set.names.size(); ++position) {
        const Result<pairing::Signature> signature = set.hold(position, control).and_then([&](const HeldTensor& held) {
            return pairing::signatureOf(held, control);
        });
        TRY(control.check());
        if (signature) side.signatures[position] = *signature;
        onTensor();
    }
    return side;
}

/// Lists the pairs in the order of their references, and the parts of a fused reference from first to last.
void sortPairs(std::vector<Pairing::Pair>& pairs, const std::vector<std::size_t>& order) {
    const std::vector<std::size_t> ranks = inverted(order);
    std::ranges::sort(pairs, {}, [&](const Pairing::Pair& pair) {
        return std::pair(ranks[pair.reference], pair.referenceView.part.value_or(FusedPart()).first);
    });
}

void dropPaired(std::vector<std::size_t>& positions, const std::vector<Pairing::Pair>& pairs,
                std::size_t Pairing::Pair::* side) {
    std::set<std::size_t> paired;
    for (const Pairing::Pair& pair : pairs) paired.insert(pair.*side);
    std::erase_if(positions, [&](std::size_t position) { return paired.contains(position); });
}

}  // namespace

Result<Pairing> pairUp(const TensorSet& references, const TensorSet& suspects, const PairingRules& rules,
                       RunControl& control, const TensorProgress& progress) {
    Pairing found = pairByName(references.names, suspects.names, rules);
    if (!rules.byValues) {
        found.suggestion = suggestRenaming(references.names, suspects.names, rules, [&](std::size_t a, std::size_t b) {
            return pairing::haveSameExtents(references.shapes[a], suspects.shapes[b]);
        });
        if (!rules.viewsNamedPairs) return found;
    }

    // Each tensor is signed, and each suspect viewed. Looking for parts comes on top, unannounced.
    const std::size_t total = references.names.size() + 2 * suspects.names.size();
    std::size_t done = 0;
    const std::function<void()> onTensor = [&] {
        if (progress) progress(std::min(++done, total), total);
    };
    std::array<pairing::SignedSet, 2> sides;
    for (const int side : {0, 1}) {
        sides[side] = TRY(signedSetOf(side == 0 ? references : suspects, control, onTensor));
        found.equalTensors[side] = TRY(pairing::equalTensorsOf(sides[side], control));
    }
    pairing::Matcher matcher(sides, control, onTensor);
    for (const Pairing::Pair& pair : found.pairs) TRY(matcher.addNamed(pair, rules.viewsNamedPairs));
    if (rules.byValues) {
        TRY(matcher.matchRest());
        matcher.shareAmong(found.equalTensors[0]);
    }

    found.pairs = matcher.pairs();
    sortPairs(found.pairs, positionsInOrder(references.names, rules.order));
    dropPaired(found.onlyInReference, found.pairs, &Pairing::Pair::reference);
    dropPaired(found.onlyInSuspect, found.pairs, &Pairing::Pair::suspect);
    return found;
}

std::string pairingText(const Pairing& pairing) {
    std::vector<std::string> counts;
    for (const auto& [by, how] : {std::pair(PairedBy::Name, "by name"), std::pair(PairedBy::Values, "by their values"),
                                  std::pair(PairedBy::Guess, "by a guess")}) {
        const Index count = std::ranges::count(pairing.pairs, by, &Pairing::Pair::by);
        if (count == 0) continue;
        if (count == std::ssize(pairing.pairs) && pairing.onlyInReference.empty() && pairing.onlyInSuspect.empty())
            return fmt::format("All tensors were paired {}.", how);
        counts.push_back(counts.empty() ? fmt::format("{} found {}", countText(count, "pair was", "pairs were"), how)
                                        : fmt::format("{} {}", groupedText(count), how));
    }
    return counts.empty() ? "" : listText(counts) + ".";
}

std::string equalTensorsText(const TensorSet& set, const std::vector<std::size_t>& group) {
    return set.namesText(group) + " are equal.";
}

}  // namespace stridescope
