#include "engine/python/term.h"

#include <fmt/format.h>

namespace stridescope::python {
namespace {

Level levelOfSign(std::string_view sign) {
    if (sign == "**") return Level::Power;
    if (sign == "<<" || sign == ">>") return Level::Shift;
    switch (sign.front()) {
        case '|': return Level::Or;
        case '^': return Level::Xor;
        case '&': return Level::And;
        case '+':
        case '-': return Level::Sum;
        case '*':
        case '/':
        case '@':
        case '%': return Level::Product;
        default: return Level::Comparison;
    }
}

}  // namespace

std::string Term::loose() const {
    if (items.empty()) return text;
    std::string joined;
    for (const Term& item : items) joined += (&item == items.data() ? "" : ", ") + item.text;
    return joined;
}

Term Term::method(std::string_view name, std::string_view arguments) const {
    return then(fmt::format(".{}({})", name, arguments));
}

Term standingFor(Term term, Value value) {
    term.value = std::move(value);
    return term;
}

Term infixTerm(const Term& left, std::string_view sign, const Term& right) {
    const Level level = levelOfSign(sign);
    const auto tighter = static_cast<Level>(static_cast<int>(level) + 1);
    const bool groupsLeft = level != Level::Power && level != Level::Comparison;
    return {fmt::format("{} {} {}", left.at(groupsLeft ? level : tighter), sign,
                        right.at(level == Level::Power ? Level::Unary : tighter)),
            {},
            level,
            {},
            std::string(sign),
            {{left.text, left.value}, {right.text, right.value}}};
}

Term prefixTerm(std::string_view sign, const Term& operand) {
    return {std::string(sign) + operand.at(Level::Unary), {}, Level::Unary};
}

Term sequenceTerm(std::vector<Term> items, bool isList) {
    std::vector<Value> values;
    values.reserve(items.size());
    for (const Term& item : items) values.push_back(item.value);
    Term sequence{.value = Value::tuple(std::move(values), isList), .items = std::move(items)};
    const std::string inside = sequence.loose();
    sequence.text = isList ? "[" + inside + "]" : "(" + inside + (sequence.items.size() == 1 ? ",)" : ")");
    return sequence;
}

Term numberTerm(const Scalar& number) {
    if (isComplex(number.dtype()))
        return {fmt::format("complex({}, {})", numberTerm(number.real()).text, numberTerm(number.imaginary()).text),
                {number}};
    const std::string text = number.text();
    if (number.isNan() || number.isInfinite()) return {fmt::format("float(\"{}\")", text), {number}};
    return {text, {number}, text.starts_with('-') ? Level::Unary : Level::Atom};
}

std::string looseIntegers(const std::vector<Index>& numbers) {
    return numbers.empty() ? "()" : fmt::format("{}", fmt::join(numbers, ", "));
}

std::string commentOf(std::string_view text) {
    std::string comment = text.starts_with('#') ? "" : "# ";
    for (const char character : text) {
        if (character == '\n') {
            comment += "\n# ";
        } else {
            comment += static_cast<unsigned char>(character) < ' ' ? ' ' : character;
        }
    }
    return comment + '\n';
}

}  // namespace stridescope::python
