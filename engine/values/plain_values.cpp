#include "engine/values/plain_values.h"

#include <algorithm>
#include <cmath>

#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/ops/given.h"
#include "engine/ops/promotion.h"
#include "engine/values/footprint.h"

namespace stridescope {
namespace {

/// Integers are exact below this, which leaves a WideInteger room for a sum.
constexpr double kWidest = 0x1p120;

std::optional<WideInteger> wideOf(const Value& value) {
    const Scalar& number = *value.as<Scalar>();
    if (isFloat(number.dtype())) return value.wideInteger;
    return number.dtype() == DType::UInt64 ? WideInteger{number.bits()} : WideInteger{number.toInteger()};
}

Value narrowed(WideInteger value) {
    if (value >= std::numeric_limits<Index>::min() && value <= kLargestIndex)
        return {Scalar(static_cast<Index>(value))};
    if (value > 0 && value <= std::numeric_limits<std::uint64_t>::max())
        return {Scalar(static_cast<std::uint64_t>(value))};
    const auto rounded = static_cast<double>(value);
    return {Scalar(rounded), std::abs(rounded) < kWidest ? std::optional(value) : std::nullopt};
}

std::optional<Value> numberValue(const std::optional<Scalar>& number) {
    return number ? std::optional(Value{*number}) : std::nullopt;
}

template <typename T>
std::optional<Scalar> compared(std::string_view sign, T a, T b) {
    if (sign == "<") return Scalar(a < b);
    if (sign == "<=") return Scalar(a <= b);
    if (sign == ">") return Scalar(a > b);
    if (sign == ">=") return Scalar(a >= b);
    if (sign == "==") return Scalar(a == b);
    if (sign == "!=") return Scalar(a != b);
    return std::nullopt;
}

std::optional<Scalar> floatOperator(std::string_view sign, double a, double b) {
    if (sign == "+") return Scalar(a + b);
    if (sign == "-") return Scalar(a - b);
    if (sign == "*") return Scalar(a * b);
    if (sign == "/" || (sign == "//" && b == 0)) return Scalar(a / b);
    if (sign == "**") return Scalar(std::pow(a, b));
    if (sign != "//" && sign != "%") return compared(sign, a, b);
    const double cut = std::fmod(a, b);
    const bool wraps = cut != 0 && (cut < 0) != (b < 0);
    if (sign == "%") return Scalar(wraps ? cut + b : std::copysign(cut, b));
    return Scalar(std::round((a - cut) / b) - (wraps ? 1 : 0));
}

/// Empty where the result is a float, or the operator is not one of numbers.
std::optional<Value> integerOperator(std::string_view sign, WideInteger a, WideInteger b) {
    const auto magnitude = [](WideInteger value) { return std::abs(static_cast<double>(value)); };
    if (sign == "+") return narrowed(a + b);
    if (sign == "-") return narrowed(a - b);
    if (sign == "*" && magnitude(a) * magnitude(b) < kWidest) return narrowed(a * b);
    if (sign == "&") return narrowed(a & b);
    if (sign == "|") return narrowed(a | b);
    if (sign == "^") return narrowed(a ^ b);
    if (sign == ">>" && b >= 0) return narrowed(a >> std::min<WideInteger>(b, 127));
    if (sign == "<<" && b >= 0) {
        const double shifted = a == 0 ? 0 : static_cast<double>(a) * std::exp2(magnitude(b));
        return std::abs(shifted) < kWidest ? narrowed(static_cast<WideInteger>(a << std::min<WideInteger>(b, 127)))
                                           : Value{Scalar(shifted)};
    }
    if (sign == "//" || sign == "%") {
        if (b == 0) return narrowed(0);
        const WideInteger quotient = a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
        return narrowed(sign == "//" ? quotient : a - quotient * b);
    }
    if (sign == "**" && b >= 0 && std::pow(magnitude(a), magnitude(b)) < kWidest) {
        WideInteger power = 1;
        // Only -1, 0 and 1 get here with a larger exponent, and they repeat.
        for (WideInteger left = b < 120 ? b : 120 + b % 2; left > 0; --left) power *= a;
        return narrowed(power);
    }
    return numberValue(compared(sign, a, b));
}

std::optional<Value> numberOperator(std::string_view sign, const Value& left, const Value& right) {
    const Scalar& a = *left.as<Scalar>();
    const Scalar& b = *right.as<Scalar>();
    const std::optional<Value> whole =
        wideOf(left) && wideOf(right) ? integerOperator(sign, *wideOf(left), *wideOf(right)) : std::nullopt;
    if (!whole) return numberValue(floatOperator(sign, a.toDouble(), b.toDouble()));
    const bool staysBool =
        a.dtype() == DType::Bool && b.dtype() == DType::Bool && (sign == "&" || sign == "|" || sign == "^");
    return staysBool ? Value{whole->as<Scalar>()->as(DType::Bool)} : whole;
}

std::optional<Value> unaryOperator(std::string_view sign, const Value& number) {
    if (const std::optional<WideInteger> whole = wideOf(number))
        return narrowed(sign == "-" ? -*whole : sign == "~" ? ~*whole : *whole);
    if (sign == "~") return std::nullopt;
    return sign == "-" ? Value{Scalar(-number.as<Scalar>()->toDouble())} : number;
}

/// Python's `==`, for values that are not tensors. `budget` bounds the work on tuples that share their items.
Result<bool> areEqual(const Value& left, const Value& right, Index& budget) {
    TRY(checkLimit("items to compare", limits::kItems - --budget, limits::kItems));
    if (left.as<Tensor>() != nullptr || right.as<Tensor>() != nullptr)
        return fail(FailureKind::TypeMismatch, "Tensors inside tuples are not compared. Compare them one by one.");
    if (left.content.index() != right.content.index()) return false;
    if (left.as<Scalar>() != nullptr) return !numberOperator("==", left, right)->as<Scalar>()->isZero();
    if (const auto* text = left.as<std::string>()) return *text == *right.as<std::string>();
    const auto* first = left.as<Sequence>();
    if (first == nullptr) return left.text() == right.text();
    const auto* second = right.as<Sequence>();
    bool equal = first->isList == second->isList && first->items->size() == second->items->size();
    for (std::size_t k = 0; equal && k < first->items->size(); ++k)
        equal = TRY(areEqual((*first->items)[k], (*second->items)[k], budget));
    return equal;
}

/// `==`, `!=`, `is`, `is not`, `in` and `not in`. Empty for any other operator, and for what they do not take.
Result<std::optional<bool>> equalityTest(std::string_view sign, const Value& left, const Value& right) {
    Index budget = limits::kItems;
    const bool negates = sign == "!=" || sign == "is not" || sign == "not in";
    if (sign.starts_with("is") && (left.as<None>() != nullptr || right.as<None>() != nullptr))
        return (left.content.index() == right.content.index()) != negates;
    const bool isUnique = left.as<DType>() != nullptr || right.as<DType>() != nullptr;
    // NumPy takes a string for the dtype that it names.
    if (isUnique && left.content.index() != right.content.index()) return std::nullopt;
    if (sign == "==" || sign == "!=" || (sign.starts_with("is") && isUnique))
        return TRY(areEqual(left, right, budget)) != negates;
    if (!sign.ends_with("in") || right.as<Sequence>() == nullptr) return std::nullopt;
    for (const Value& item : right.itemsOrSelf()) {
        if (TRY(areEqual(left, item, budget))) return !negates;
    }
    return negates;
}

Result<Value> joined(const Sequence& first, std::span<const Value> more, Index times) {
    SequenceBuilder sequence;
    TRY(sequence.add(*first.items, times));
    TRY(sequence.add(more, 1));
    return std::move(sequence).finish(first.isList);
}

Status collectCells(const Value& value, const Shape& shape, std::size_t axis, std::vector<Scalar>& cells) {
    const auto* sequence = value.as<Sequence>();
    if (sequence == nullptr && value.as<Scalar>() == nullptr) {
        return fail(FailureKind::TypeMismatch, "The lists of a tensor hold plain numbers, not {}.", value.kindName());
    }
    if (sequence == nullptr ? axis != shape.size()
                            : axis == shape.size() || std::ssize(*sequence->items) != shape[axis]) {
        return fail(FailureKind::InvalidShape,
                    "The lists are ragged: the first ones give the shape {}, which {} does not fit.", tupleText(shape),
                    value.text());
    }
    if (sequence == nullptr) {
        cells.push_back(*value.as<Scalar>());
        return {};
    }
    for (const Value& item : *sequence->items) TRY(collectCells(item, shape, axis + 1, cells));
    return {};
}

}  // namespace

Scalar plainNumberOf(const Scalar& cell) {
    const bool keepsDtype = cell.dtype() == DType::Bool || (cell.toInteger() < 0 && cell.dtype() == DType::UInt64);
    return keepsDtype ? cell : cell.as(isFloat(cell.dtype()) ? DType::Float64 : DType::Int64);
}

Value literalValue(const Scalar& number, std::string_view text) {
    if (text.find_first_not_of("0123456789_") != std::string_view::npos || number.toDouble() >= kWidest)
        return {number};
    WideInteger whole = 0;
    for (const char digit : text) whole = digit == '_' ? whole : whole * 10 + (digit - '0');
    return narrowed(whole);
}

Result<Value> plainOperator(std::string_view sign, const Value& left, const Value* right) {
    const auto* number = left.as<Scalar>();
    if (right == nullptr) {
        if (const auto result = number != nullptr ? unaryOperator(sign, left) : std::nullopt) return *result;
        return fail(FailureKind::TypeMismatch, "'{}' does not take {}.", sign, left.text());
    }
    if (number != nullptr && right->as<Scalar>() != nullptr) {
        if (const auto result = numberOperator(sign, left, *right)) return *result;
    }
    if (const std::optional<bool> holds = TRY(equalityTest(sign, left, *right))) return Value{Scalar(*holds)};
    const auto* first = left.as<Sequence>();
    const auto* second = right->as<Sequence>();
    if (sign == "+" && first != nullptr && second != nullptr) return joined(*first, *second->items, 1);
    if (sign == "*" && (first != nullptr) != (second != nullptr)) {
        const Index times = TRY(integerOf(first != nullptr ? *right : left));
        return joined(first != nullptr ? *first : *second, {}, times);
    }
    if (sign == "+" && left.as<std::string>() != nullptr && right->as<std::string>() != nullptr) {
        std::string text = *left.as<std::string>() + *right->as<std::string>();
        TRY(checkLimit("bytes in a string", std::ssize(text), limits::kLineBytes));
        return Value{std::move(text)};
    }
    return fail(FailureKind::TypeMismatch, "'{}' does not take {} and {}.", sign, left.text(), right->text());
}

std::optional<Index> fieldOf(const Sequence& sequence, std::string_view field) {
    const std::string fields = fmt::format(" {} ", sequence.fields);
    const std::size_t found = fields.find(fmt::format(" {} ", field));
    if (found == std::string::npos || field.empty()) return std::nullopt;
    return std::count(fields.begin(), fields.begin() + found, ' ');
}

Status SequenceBuilder::admit(std::span<const Value> items, Index times) {
    const Index added = std::min(saturatedProduct(std::ssize(items), times), kLargestIndex - limits::kItems);
    TRY(checkLimit("items", std::ssize(items_) + added, limits::kItems));
    for (const Value& item : items) {
        if (const auto* inner = item.as<Sequence>()) depth_ = std::max(depth_, inner->depth + 1);
    }
    return reservation_.grow(footprintOf(items) * times);
}

Status SequenceBuilder::add(std::span<const Value> items, Index times) {
    if (items.empty() || times <= 0) return {};
    TRY(admit(items, times));
    items_.reserve(items_.size() + items.size() * times);
    for (; times > 0; --times) items_.insert(items_.end(), items.begin(), items.end());
    return {};
}

Status SequenceBuilder::add(Value item) {
    TRY(admit({&item, 1}, 1));
    items_.push_back(std::move(item));
    return {};
}

Result<Value> SequenceBuilder::finish(bool isList) && {
    TRY(checkLimit("levels of nesting", depth_, limits::kNesting));
    return Value{Sequence{sharedWith(std::move(items_), std::move(reservation_)), isList, depth_}};
}

Result<Value> checkedSequence(std::vector<Value> items, bool isList) {
    SequenceBuilder sequence;
    for (Value& item : items) TRY(sequence.add(std::move(item)));
    return std::move(sequence).finish(isList);
}

Result<Layout> positionsOf(Index length, const Value& index) {
    const Tensor positions{.layout = Layout::rowMajor({length}), .axes = plainAxes(1)};
    return TRY(ops::index(positions, {TRY(subscriptOf(index))})).layout;
}

Result<Value> itemOf(const Sequence& sequence, const Value& index) {
    if (index.as<SliceValue>() == nullptr) TRY(integerOf(index));
    const Layout chosen = TRY(positionsOf(std::ssize(*sequence.items), index));
    if (chosen.rank() == 0) return (*sequence.items)[chosen.offset];
    SequenceBuilder slice;
    for (Index k = 0; k < chosen.count(); ++k) TRY(slice.add((*sequence.items)[chosen.addressAt(k)]));
    return std::move(slice).finish(sequence.isList);
}

Result<Index> integerOf(const Value& value) {
    const auto* number = value.as<Scalar>();
    if (number == nullptr) return fail(FailureKind::TypeMismatch, "Expected an integer, but got {}.", value.kindName());
    if (number->dtype() == DType::Int64 || number->dtype() == DType::Bool) return number->toInteger();
    if (std::abs(number->toDouble()) >= 0x1p63 && !number->isInfinite())
        return fail(FailureKind::InvalidShape, "{} is past 2^63 - 1.", number->text());
    return fail(FailureKind::TypeMismatch, "Expected an integer, but got {}. To divide integers, use //.",
                number->text());
}

Result<ops::Subscript> subscriptOf(const Value& item) {
    if (const auto* slice = item.as<SliceValue>()) return ops::Slice{slice->start, slice->stop, slice->step};
    if (item.as<None>() != nullptr) return ops::NewAxis();
    if (item.as<Ellipsis>() != nullptr) return ops::OtherAxes();
    if (const auto* number = item.as<Scalar>(); number != nullptr && number->dtype() == DType::Bool)
        return fail(FailureKind::InvalidArgument,
                    "True or False as an index is not offered. To add an axis, use None.");
    return TRY(integerOf(item));
}

Result<Tensor> tensorOf(const Value& lists, std::optional<DType> dtype, int workers, DType ofFloats) {
    Shape shape;
    Index items = 1;
    for (const auto* inner = lists.as<Sequence>(); inner != nullptr;
         inner = inner->items->empty() ? nullptr : inner->items->front().as<Sequence>()) {
        items = saturatedProduct(items, std::max<Index>(shape.emplace_back(std::ssize(*inner->items)), 1));
    }
    TRY(checkedCount(shape));
    TRY(checkLimit("numbers in lists", items, limits::kItems));
    std::vector<Scalar> cells;
    TRY(collectCells(lists, shape, 0, cells));

    const auto any = [&](DType kind) { return std::ranges::count(cells, kind, &Scalar::dtype) > 0; };
    const DType natural = cells.empty() || any(DType::Float64) ? ofFloats
                          : any(DType::UInt64)                 ? DType::UInt64
                          : any(DType::Int64)                  ? DType::Int64
                                                               : DType::Bool;
    for (Scalar& cell : cells) cell = TRY(ops::adapted(cell, dtype.value_or(natural)));
    return ops::literal(cells, shape, dtype.value_or(natural), workers);
}

}  // namespace stridescope
