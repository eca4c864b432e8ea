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
        case '%': return Level::Product;
        default: return Level::Comparison;
    }
}

}  // namespace

Term infixTerm(const Term& left, std::string_view sign, const Term& right) {
    const Level level = levelOfSign(sign);
    const auto tighter = static_cast<Level>(static_cast<int>(level) + 1);
    const bool groupsLeft = level != Level::Power && level != Level::Comparison;
    return {fmt::format("{} {} {}", left.at(groupsLeft ? level : tighter), sign,
                        right.at(level == Level::Power ? Level::Unary : tighter)),
            {},
            level};
}

Term prefixTerm(std::string_view sign, const Term& operand) {
    return {std::string(sign) + operand.at(Level::Unary), {}, Level::Unary};
}

Term sequenceTerm(std::span<const Term> items, bool isList) {
    std::string inside;
    std::vector<Value> values;
    for (const Term& item : items) {
        inside += (values.empty() ? "" : ", ") + item.text;
        values.push_back(item.value);
    }
    std::string text = isList ? "[" + inside + "]" : "(" + inside + (items.size() == 1 ? ",)" : ")");
    return {std::move(text), Value::tuple(std::move(values), isList), Level::Atom, std::move(inside)};
}

Term integersTerm(const std::vector<Index>& numbers) {
    std::vector<Term> items;
    items.reserve(numbers.size());
    for (const Index number : numbers) items.push_back(numberTerm(Scalar(number)));
    return sequenceTerm(items, false);
}

Term numberTerm(const Scalar& number) {
    if (isComplex(number.dtype()))
        return {fmt::format("complex({}, {})", numberTerm(number.real()).text, numberTerm(number.imaginary()).text),
                {number}};
    const std::string text = number.text();
    if (number.isNan() || number.isInfinite()) return {fmt::format("float(\"{}\")", text), {number}};
    return {text, {number}, text.starts_with('-') ? Level::Unary : Level::Atom};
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
