#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/compare/view.h"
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
    /// Whether what the names leave over is paired by its values.
    bool byValues = false;
    /// Whether two tensors of one name are also compared through the view that makes their values match.
    bool viewsNamedPairs = false;

    /// These rules as a drift needs them: by values, through views, and in the order of the reference's file.
    PairingRules forDrift() const { return {renamings, PairOrder::File, true, true}; }

    bool operator==(const PairingRules&) const = default;
};

enum class PairedBy {
    Name,
    Values,
    /// The values are too far apart to be sure. A faint likeness decided, or else shape and order.
    Guess,
};

/// Positions in the two lists of names.
struct Pairing {
    /// A fused tensor is in several pairs, each with a view of another part.
    struct Pair {
        std::size_t reference = 0;
        std::size_t suspect = 0;
        PairedBy by = PairedBy::Name;
        PairedView referenceView;
        PairedView suspectView;
    };
    using Groups = std::vector<std::vector<std::size_t>>;

    std::vector<Pair> pairs;
    std::vector<std::size_t> onlyInReference;
    std::vector<std::size_t> onlyInSuspect;
    /// The tensors that are equal within the reference and within the suspect. Only a pairing by values looks.
    std::array<Groups, 2> equalTensors;
    /// One more rule, under which more names would pair.
    std::optional<Renaming> suggestion;
};

/// Lists the positions of the names in that order.
std::vector<std::size_t> positionsInOrder(const std::vector<std::string>& names, PairOrder order);

/// Returns the first run of digits in a name, which is mostly its layer. Empty if it has none.
std::string_view firstNumberIn(std::string_view name);

/// Pairs equal names, after the renamings. Two single names pair whatever they are. Of suspects that are renamed alike,
/// the first pairs.
Pairing pairByName(const std::vector<std::string>& reference, const std::vector<std::string>& suspect,
                   const PairingRules& rules);

/// Whether the reference and the suspect at two positions could be the same tensor.
using PairFilter = std::function<bool(std::size_t reference, std::size_t suspect)>;

/// Guesses one more rule from the names that are left over, under which more of them pair. Only pairs that pass the
/// filter count for it, and the others against it.
std::optional<Renaming> suggestRenaming(const std::vector<std::string>& reference,
                                        const std::vector<std::string>& suspect, const PairingRules& rules,
                                        const PairFilter& fits = {});

}  // namespace stridescope
