#include "engine/compare/pairing.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "engine/core/natural_order.h"
#include "engine/core/text.h"

namespace stridescope {
namespace {

std::vector<std::string_view> piecesBetweenStars(std::string_view pattern) {
    std::vector<std::string_view> pieces;
    for (std::size_t asterisk = pattern.find('*'); asterisk != std::string_view::npos; asterisk = pattern.find('*')) {
        pieces.push_back(pattern.substr(0, asterisk));
        pattern.remove_prefix(asterisk + 1);
    }
    pieces.push_back(pattern);
    return pieces;
}

std::vector<std::string> renamedAll(std::vector<std::string> names, const std::vector<Renaming>& renamings) {
    for (const Renaming& renaming : renamings) {
        for (std::string& name : names) name = renaming.applyTo(name);
    }
    return names;
}

/// Finds the rule that takes one name to the other by replacing the whole words in which they differ. Empty if they
/// have no word in common at either end, or if a rule could not express them.
std::optional<Renaming> renamingBetween(std::string_view from, std::string_view to) {
    constexpr std::string_view kMarks = "./";
    if (from.find_first_of("*=") != std::string_view::npos || to.find('*') != std::string_view::npos) return {};
    if (to.ends_with(from)) return Renaming{"*", std::string(to.substr(0, to.size() - from.size())) + "*"};
    if (to.starts_with(from)) return Renaming{"*", "*" + std::string(to.substr(from.size()))};
    if (from.ends_with(to)) return Renaming{std::string(from.substr(0, from.size() - to.size())), ""};

    const std::size_t sameAtStart = std::ranges::mismatch(from, to).in1 - from.begin();
    const std::size_t head = from.substr(0, sameAtStart).find_last_of(kMarks) + 1;
    from.remove_prefix(head);
    to.remove_prefix(head);
    const std::size_t sameAtEnd =
        std::mismatch(from.rbegin(), from.rend(), to.rbegin(), to.rend()).first - from.rbegin();
    const std::size_t tail = from.size() - std::min(from.size(), from.find_first_of(kMarks, from.size() - sameAtEnd));
    if (head + tail == 0 || tail == from.size()) return {};
    return Renaming{std::string(from.substr(0, from.size() - tail)), std::string(to.substr(0, to.size() - tail))};
}

}  // namespace

Result<Renaming> Renaming::parse(std::string_view text) {
    const std::size_t equals = text.find('=');
    if (equals == 0 || equals == std::string_view::npos) {
        return fail(FailureKind::InvalidArgument,
                    "A renaming rule is FROM=TO, such as blk.*.attn=layers.*.attention, not {}.", quotedText(text));
    }
    Renaming renaming{std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
    if (std::ranges::count(renaming.to, '*') > std::ranges::count(renaming.from, '*'))
        return fail(FailureKind::InvalidArgument, "The rule {} has more * after the = than before it.",
                    quotedText(text));
    return renaming;
}

std::string Renaming::applyTo(std::string_view name) const {
    const std::vector<std::string_view> wanted = piecesBetweenStars(from);
    const std::vector<std::string_view> given = piecesBetweenStars(to);
    std::string renamed;
    while (!name.empty()) {
        const std::size_t start = name.find(wanted.front());
        if (start == std::string_view::npos) break;
        std::string replacement(given.front());
        std::size_t end = start + wanted.front().size();
        for (std::size_t asterisk = 1; asterisk < wanted.size(); ++asterisk) {
            const bool takesRest = asterisk + 1 == wanted.size() && wanted[asterisk].empty();
            const std::size_t next = takesRest ? name.size() : name.find(wanted[asterisk], end);
            if (next == std::string_view::npos) return renamed.append(name);
            if (asterisk < given.size()) replacement.append(name.substr(end, next - end)).append(given[asterisk]);
            end = next + wanted[asterisk].size();
        }
        if (end == 0) break;
        renamed.append(name.substr(0, start)).append(replacement);
        name.remove_prefix(end);
    }
    return renamed.append(name);
}

std::vector<std::size_t> positionsInOrder(const std::vector<std::string>& names, PairOrder order) {
    std::vector<std::size_t> positions(names.size());
    std::iota(positions.begin(), positions.end(), 0);
    if (order == PairOrder::Natural) {
        std::ranges::stable_sort(positions,
                                 [&](std::size_t a, std::size_t b) { return isNaturallyBefore(names[a], names[b]); });
    }
    return positions;
}

std::string_view firstNumberIn(std::string_view name) {
    constexpr std::string_view kDigits = "0123456789";
    name.remove_prefix(std::min(name.find_first_of(kDigits), name.size()));
    return name.substr(0, name.find_first_not_of(kDigits));
}

Pairing pairByName(const std::vector<std::string>& reference, const std::vector<std::string>& suspect,
                   const PairingRules& rules) {
    if (reference.size() == 1 && suspect.size() == 1) return {{{0, 0}}};
    const std::vector<std::string> renamed = renamedAll(suspect, rules.renamings);
    std::unordered_map<std::string_view, std::size_t> suspectNamed;
    for (std::size_t position = 0; position < renamed.size(); ++position)
        suspectNamed.emplace(renamed[position], position);

    Pairing pairing;
    std::vector<bool> isPaired(suspect.size());
    for (const std::size_t position : positionsInOrder(reference, rules.order)) {
        if (const auto found = suspectNamed.find(reference[position]); found != suspectNamed.end()) {
            pairing.pairs.push_back({position, found->second});
            isPaired[found->second] = true;
        } else {
            pairing.onlyInReference.push_back(position);
        }
    }
    for (const std::size_t position : positionsInOrder(suspect, rules.order)) {
        if (!isPaired[position]) pairing.onlyInSuspect.push_back(position);
    }
    return pairing;
}

std::optional<Renaming> suggestRenaming(const std::vector<std::string>& reference,
                                        const std::vector<std::string>& suspect, const PairingRules& rules,
                                        const PairFilter& fits) {
    const auto meritOf = [&](const Pairing& pairing) {
        Index merit = 0;
        for (const Pairing::Pair& pair : pairing.pairs) merit += !fits || fits(pair.reference, pair.suspect) ? 1 : -1;
        return merit;
    };
    // Each guess costs a pass over all names.
    const std::size_t maxGuesses = 200'000 / (reference.size() + suspect.size() + 1) + 1;
    const std::vector<std::string> renamed = renamedAll(suspect, rules.renamings);
    const Pairing present = pairByName(reference, renamed, {});

    std::optional<Renaming> best;
    Index bestMerit = meritOf(present);
    std::size_t guesses = 0;
    for (const std::size_t from : present.onlyInSuspect) {
        for (const std::size_t to : present.onlyInReference) {
            if (fits && !fits(to, from)) continue;
            if (++guesses > maxGuesses) return best;
            const std::optional<Renaming> guess = renamingBetween(renamed[from], reference[to]);
            if (!guess) continue;
            const Pairing pairing = pairByName(reference, renamed, {{*guess}, PairOrder::File});
            if (pairing.pairs.size() <= present.pairs.size() || meritOf(pairing) <= bestMerit) continue;
            best = guess;
            bestMerit = meritOf(pairing);
        }
    }
    return best;
}

}  // namespace stridescope
