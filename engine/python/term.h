#pragma once

#include <string>
#include <vector>

#include "engine/values/value.h"

namespace stridescope::python {

/// Python's precedence, loosest first.
enum class Level { Comparison, Or, Xor, And, Shift, Sum, Product, Unary, Power, Atom };

/// A Python expression, and the worksheet's value that it stands for.
struct Term {
    std::string text;
    Value value;
    Level level = Level::Atom;
    /// The items of a tuple or a list that is written out.
    std::vector<Term> items;
    /// If it is an operator between two terms: the sign, and those.
    std::string sign;
    std::vector<Term> operands;
    /// Whether it ends in an index of a tensor, so that it can be assigned to.
    bool isSubscript = false;
    /// Whether it is a view here but a copy in PyTorch, which has no negative strides: its `flip` copies.
    bool isFlippedCopy = false;

    const Tensor* tensor() const { return value.as<Tensor>(); }
    const Scalar* number() const { return value.as<Scalar>(); }
    /// The dtype of a tensor or a number.
    DType dtype() const { return tensor() != nullptr ? tensor()->dtype : number()->dtype(); }

    /// The text, in brackets if it binds more loosely than `lowest`.
    std::string at(Level lowest) const { return level < lowest ? "(" + text + ")" : text; }
    /// The items without their brackets, for a call that takes a tuple or its items alike.
    std::string loose() const;

    /// Appends `.name` or `[index]`. The value stays.
    Term then(std::string_view suffix) const { return {at(Level::Atom) + std::string(suffix), value}; }
    /// Appends `.name(arguments)`. The value stays.
    Term method(std::string_view name, std::string_view arguments = {}) const;
};

/// The same text for another value.
Term standingFor(Term term, Value value);

Term infixTerm(const Term& left, std::string_view sign, const Term& right);
Term prefixTerm(std::string_view sign, const Term& operand);
Term sequenceTerm(std::vector<Term> items, bool isList = false);
/// A literal that reads back as the same bits, but for the payload of a NaN.
Term numberTerm(const Scalar& number);

/// Integers as the arguments of a call: "2, 3", or "()" for none.
std::string looseIntegers(const std::vector<Index>& numbers);

/// Puts every line of the text behind "# ", so that none of it can run.
std::string commentOf(std::string_view text);

}  // namespace stridescope::python
