#include "engine/values/value.h"

#include <algorithm>
#include <array>

#include "engine/core/text.h"
#include "engine/core/utf8.h"
#include "engine/ops/access.h"
#include "engine/ops/node.h"

namespace stridescope {
namespace {

constexpr std::size_t kLongestText = 400;

void appendText(std::string& text, const Value& value) {
    if (const auto* sequence = value.as<Sequence>()) {
        text += sequence->isList ? '[' : '(';
        for (const Value& item : *sequence->items) {
            if (text.size() > kLongestText) break;
            if (&item != sequence->items->data()) text += ", ";
            const auto* tensor = item.as<Tensor>();
            // In a tuple, a tensor of rank 0 shows its cell if that is at hand: int64(15).
            const bool isAtHand = tensor != nullptr && tensor->rank() == 0 && tensor->node->stored();
            if (const std::optional<Scalar> cell = isAtHand ? valueAtFlat(*tensor, 0).value : std::nullopt) {
                text += fmt::format("{}({})", nameOf(tensor->dtype), cell->text());
            } else {
                appendText(text, item);
            }
        }
        text += sequence->isList ? "]" : sequence->items->size() == 1 ? ",)" : ")";
    } else if (const auto* number = value.as<Scalar>()) {
        text += value.wideInteger ? fmt::format("{}", *value.wideInteger) : number->text();
    } else if (const auto* tensor = value.as<Tensor>()) {
        text += fmt::format("{} {}", nameOf(tensor->dtype), tupleText(tensor->shape()));
    } else if (const auto* string = value.as<std::string>()) {
        text += quotedText(utf8::shortened(*string, kLongestText));
    } else if (const auto* dtype = value.as<DType>()) {
        text += nameOf(*dtype);
    } else if (const auto* symbol = value.as<Symbol>()) {
        text += symbol->name;
    } else {
        text += value.as<None>() != nullptr ? "None" : value.as<Ellipsis>() != nullptr ? "..." : "slice";
    }
}

}  // namespace

Value Value::tuple(std::vector<Value> items, bool isList) {
    int depth = 1;
    for (const Value& item : items) {
        if (const auto* inner = item.as<Sequence>()) depth = std::max(depth, inner->depth + 1);
    }
    return {Sequence{std::make_shared<const std::vector<Value>>(std::move(items)), isList, depth}};
}

Value Value::tupleOf(const std::vector<Index>& numbers) {
    std::vector<Value> items;
    items.reserve(numbers.size());
    for (const Index number : numbers) items.push_back({Scalar(number)});
    return tuple(std::move(items));
}

Value Value::namedTuple(std::string_view fields, std::vector<Value> items) {
    Value named = tuple(std::move(items));
    std::get<Sequence>(named.content).fields = fields;
    return named;
}

std::span<const Value> Value::itemsOrSelf() const {
    const auto* sequence = as<Sequence>();
    return sequence != nullptr ? std::span<const Value>(*sequence->items) : std::span(this, 1);
}

std::string Value::text() const {
    std::string text;
    appendText(text, *this);
    return utf8::shortened(text, kLongestText);
}

std::string_view Value::kindName() const {
    static constexpr std::array kNames{"None",    "a number", "a tensor",           "a tuple", "a string", "a dtype",
                                       "a slice", "'...'",    "a name of a library"};
    const auto* sequence = as<Sequence>();
    return sequence != nullptr && sequence->isList ? "a list" : kNames[content.index()];
}

}  // namespace stridescope
