#pragma once

#include "engine/functions/callee.h"
#include "engine/values/value.h"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace stridescope {

struct Derivation;
using DerivationPtr = std::shared_ptr<const Derivation>;

/// How a value of a line came about. The export follows these, and never reads the line's text again.
struct Derivation {
    enum class Kind {
        Literal,
        /// `text`
        Name,
        /// The line's call at the position `call`, which has the value.
        Call,
        /// `text` on one or two plain values.
        Operator,
        /// parts[0][parts[1]], of a tuple.
        Item,
        /// The part of an item that is a literal is null.
        Sequence,
        Slice,
        /// The only cell of a tensor, as a plain number.
        Cell,
    };

    Kind kind = Kind::Literal;
    Value value;
    std::vector<DerivationPtr> parts;
    std::string text;
    std::size_t call = 0;
};

/// What was passed, and to which parameter.
struct BoundArgument {
    /// Loose arguments share one.
    const Parameter* parameter = nullptr;
    bool isKeyword = false;
    DerivationPtr derivation;
};

/// The record of a call that succeeded, from which its Python is emitted.
struct BoundCall : Callee {
    /// In the order in which they were passed. Defaults are not listed.
    std::vector<BoundArgument> arguments;
    /// The roles for which the function took something else than what was passed.
    std::vector<std::pair<std::string, DerivationPtr>> replaced;
    /// The role that each operand came from.
    std::vector<std::string> operands;
    Value value;
    /// If it made an operation itself, the position of that among those of the line.
    std::optional<std::size_t> operation;
    /// Set if a formula gave its value.
    DerivationPtr expansion;
    /// The calls of its formulas are those from this position up to its own.
    std::size_t firstPart = 0;
    /// Whether a formula made this call, and not the line.
    bool isPart = false;

    /// What the function took for each role that is not at its default.
    std::map<std::string_view, DerivationPtr> roles() const {
        std::map<std::string_view, DerivationPtr> all(replaced.begin(), replaced.end());
        for (const BoundArgument& argument : arguments) all.emplace(argument.parameter->role, argument.derivation);
        return all;
    }
};

}  // namespace stridescope
