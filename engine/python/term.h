#pragma once

#include <span>
#include <string>

#include "engine/values/value.h"

namespace stridescope::python {

/// Python's precedence, loosest first.
enum class Level { Comparison, Or, Xor, And, Shift, Sum, Product, Unary, Power, Atom };

/// A Python expression, and the worksheet's value that it stands for.
struct Term {
    std::string text;
    Value value;
    Level level = Level::Atom;
    /// Of a tuple or a list that is written out: what stands between its brackets.
    std::string items;

    const Tensor* tensor() const { return value.as<Tensor>(); }
    const Scalar* number() const { return value.as<Scalar>(); }

    /// In brackets if it binds more loosely than this.
    std::string at(Level lowest) const { return level < lowest ? "(" + text + ")" : text; }
    /// As the arguments of a call that takes a tuple or its items alike.
    const std::string& loose() const { return items.empty() ? text : items; }

    /// `term.suffix`, `term[suffix]` or the like, for the same value.
    Term then(std::string_view suffix) const { return {at(Level::Atom) + std::string(suffix), value}; }
};

Term infixTerm(const Term& left, std::string_view sign, const Term& right);
Term prefixTerm(std::string_view sign, const Term& operand);
Term sequenceTerm(std::span<const Term> items, bool isList);
Term integersTerm(const std::vector<Index>& numbers);
/// It reads back as the same bits, but for the payload of a NaN.
Term numberTerm(const Scalar& number);

/// Every line of the text behind "# ", so that none of it can run.
std::string commentOf(std::string_view text);

}  // namespace stridescope::python
