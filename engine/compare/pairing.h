#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/core/failure.h"

/// Pairs the tensors of the suspect's file with those of the reference's.
namespace stridescope {

/// Replaces `from` with `to` wherever it stands in a name. A * in `from` stands for as little text as will do, or at
/// either end for the rest of the name; each * in `to` gives back what the same * of `from` stood for.
struct Renaming {
    std::string from;
    std::string to;

    /// Parses "FROM=TO". InvalidArgument if there is no = or no FROM, or if TO has more asterisks.
    static Result<Renaming> parse(std::string_view text);

    std::string text() const { return from + "=" + to; }
    std::string applyTo(std::string_view name) const;

    bool operator==(const Renaming&) const = default;
};

enum class PairOrder {
    /// "layers.2" before "layers.10".
    Natural,
    /// As the reference's file has them, which for a dump of activations is the order of execution.
    File,
};

struct PairingRules {
    /// Applied to the suspect's names, one after the other.
    std::vector<Renaming> renamings;
    PairOrder order = PairOrder::Natural;

    bool operator==(const PairingRules&) const = default;
};

/// Positions in the two lists of names.
struct Pairing {
    struct Pair {
        std::size_t reference = 0;
        std::size_t suspect = 0;
    };

    std::vector<Pair> pairs;
    std::vector<std::size_t> onlyInReference;
    std::vector<std::size_t> onlyInSuspect;
};

/// Pairs equal names, after the renamings. Two single names pair whatever they are. Of suspects that are renamed alike,
/// the first pairs.
Pairing pairByName(const std::vector<std::string>& reference, const std::vector<std::string>& suspect,
                   const PairingRules& rules);

/// Guesses one more rule from the names that are left over, under which more of them pair.
std::optional<Renaming> suggestRenaming(const std::vector<std::string>& reference,
                                        const std::vector<std::string>& suspect, const PairingRules& rules);

}  // namespace stridescope
