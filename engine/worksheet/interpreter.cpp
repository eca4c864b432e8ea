#include "engine/worksheet/interpreter.h"

#include <algorithm>

#include "engine/core/limits.h"
#include "engine/core/utf8.h"
#include "engine/functions/table/table.h"
#include "engine/syntax/parser.h"
#include "engine/values/footprint.h"
#include "engine/values/plain_values.h"
#include "engine/worksheet/builtin_names.h"

namespace stridescope {
namespace {

/// The name after a dot, or the whole of a bare name.
TextSpan nameSpanOf(const Expression& expression) {
    return {expression.span.end - static_cast<int>(expression.text.size()), expression.span.end};
}

Failed underlining(TextSpan span, Failed failed) {
    failed.value().span = span;
    return failed;
}

std::string operationOf(const Expression& expression) {
    switch (expression.kind) {
        case Expression::Kind::Call:
            return expression.children.front().text.empty() ? "call" : expression.children.front().text;
        case Expression::Kind::Name: return "name";
        case Expression::Kind::Attribute:
        case Expression::Kind::Operator: return expression.text;
        case Expression::Kind::Slice:
        case Expression::Kind::Subscript: return "index";
        default: return "tuple";
    }
}

}  // namespace

Result<Value> Interpreter::evaluate(const Expression& expression) {
    TRY(context_.control.check());
    Result<Value> result = evaluateByKind(expression);
    if (!result && result.error().operation.empty()) result.error().operation = operationOf(expression);
    if (!result && !result.error().span && !failureOrigin_) result.error().span = expression.span;
    return result;
}

Result<Value> Interpreter::evaluateByKind(const Expression& expression) {
    using Kind = Expression::Kind;
    switch (expression.kind) {
        case Kind::Number: return literalValue(expression.number, expression.text);
        case Kind::String: return Value{expression.text};
        case Kind::Ellipsis: return Value{Ellipsis()};
        case Kind::Name: return evaluateName(expression.text);
        case Kind::Attribute: return evaluateAttribute(expression);
        case Kind::Call: return evaluateCall(expression);
        case Kind::Slice: return evaluateSlice(expression);
        case Kind::Operator:
            return applyOperator(expression.text, TRY(argumentsOf(expression.children)), expression.span);
        case Kind::Subscript: {
            Argument base = TRY(argumentOf(baseOf(expression)));
            return subscript(expression, std::move(base), TRY(argumentOf(expression.children.back())));
        }
        default: return evaluateSequence(expression);
    }
}

Result<Value> Interpreter::evaluateName(const std::string& name) {
    if (const NameBindingPtr binding = lookUp(name)) {
        if (binding->value) return current(*binding->value);
        failureOrigin_ = binding->line->failureOrigin;
        return Failed(*binding->line->failure);
    }
    if (std::optional<Value> constant = builtinConstant(name, {})) return *std::move(constant);
    return unknownName(name, scope_.names());
}

Result<Value> Interpreter::evaluateAttribute(const Expression& expression) {
    const std::string& name = expression.text;
    if (const std::string module = moduleOf(expression.children.front()); !module.empty()) {
        if (std::optional<Value> constant = builtinConstant(name, module)) return *std::move(constant);
        return underlining(nameSpanOf(expression), unknownName(name, {}));
    }
    std::vector<Argument> receiver = TRY(argumentsOf(expression.children));
    const Function* function = findFunction(name == "size" ? "numel" : name);
    if (function != nullptr && (function->isProperty || name == "size"))
        return invoke(*function, std::move(receiver), expression.span);
    return underlining(nameSpanOf(expression),
                       isFlat(expression) ? fail(FailureKind::InvalidArgument, "Index it, as in x.flat[3].")
                       : function != nullptr
                           ? fail(FailureKind::InvalidArgument, "{0} is a function: write .{0}(...).", name)
                           : unknownFunction(name));
}

Result<Value> Interpreter::evaluateCall(const Expression& expression) {
    const Expression& callee = expression.children.front();
    const bool isAttribute = callee.kind == Expression::Kind::Attribute;
    if (!isAttribute && callee.kind != Expression::Kind::Name)
        return fail(FailureKind::TypeMismatch, "Only a function can be called.");
    const bool isMethod = isAttribute && moduleOf(callee.children.front()).empty();
    std::vector<Argument> arguments = isMethod ? TRY(argumentsOf(callee.children)) : std::vector<Argument>();

    const Function* function = findFunction(callee.text);
    const bool prints = !isAttribute && callee.text == "print";
    if (function == nullptr && !prints) return underlining(nameSpanOf(callee), unknownFunction(callee.text));
    arguments = TRY(argumentsOf(std::span(expression.children).subspan(1), std::move(arguments)));
    if (!prints) return invoke(*function, std::move(arguments), expression.span);

    std::vector<Value> shown;
    for (Argument& argument : arguments) {
        if (argument.keyword.empty()) shown.push_back(std::move(argument.value));
    }
    return shown.size() == 1 ? shown.front() : checkedSequence(std::move(shown), false);
}

Result<Value> Interpreter::evaluateSlice(const Expression& expression) {
    std::array<std::optional<Index>, 3> bounds;
    for (std::size_t k = 0; k < bounds.size(); ++k) {
        const Value bound = TRY(evaluate(expression.children[k]));
        if (bound.as<None>() == nullptr) bounds[k] = TRY(integerOf(bound));
    }
    return Value{SliceValue{bounds[0], bounds[1], bounds[2]}};
}

Result<Value> Interpreter::evaluateSequence(const Expression& expression) {
    SequenceBuilder sequence;
    TRY(forEachArgument(expression.children, [&](Argument item) { return sequence.add(std::move(item.value)); }));
    return std::move(sequence).finish(expression.kind == Expression::Kind::List);
}

Result<Argument> Interpreter::argumentOf(const Expression& expression) {
    Value value = TRY(evaluate(expression));
    return Argument{std::move(value), expression.span, labelOf(expression.span), expression.keyword};
}

Status Interpreter::forEachArgument(std::span<const Expression> expressions,
                                    const std::function<Status(Argument)>& take) {
    for (const Expression& expression : expressions) {
        if (expression.kind != Expression::Kind::Starred) {
            TRY(take(TRY(argumentOf(expression))));
            continue;
        }
        const Argument packed = TRY(argumentOf(expression.children.front()));
        const auto* sequence = packed.value.as<Sequence>();
        if (sequence == nullptr)
            return underlining(expression.span,
                               fail(FailureKind::TypeMismatch, "* spreads a tuple, not {}.", packed.value.kindName()));
        int position = 0;
        for (const Value& item : *sequence->items)
            TRY(take({current(item), packed.span, packed.label, {}, position++}));
    }
    return {};
}

Result<std::vector<Argument>> Interpreter::argumentsOf(std::span<const Expression> expressions,
                                                       std::vector<Argument> arguments) {
    Reservation reservation;
    TRY(forEachArgument(expressions, [&](Argument argument) -> Status {
        TRY(checkLimit("arguments", std::ssize(arguments) + 1, limits::kLineBytes));
        TRY(reservation.grow(Index{sizeof argument} + footprintOf(argument.value)));
        arguments.push_back(std::move(argument));
        return {};
    }));
    return arguments;
}

Result<Value> Interpreter::subscript(const Expression& expression, Argument base, Argument index) {
    const bool flat = isFlat(expression.children.front());
    if (const auto* sequence = base.value.as<Sequence>(); sequence != nullptr && !flat)
        return current(TRY(itemOf(*sequence, index.value)));
    if (base.value.as<Tensor>() == nullptr)
        return fail(FailureKind::TypeMismatch, "{} is {}, which has no indices.", base.label, base.value.kindName());
    return invoke(flat ? table::flatIndexFunction() : table::indexFunction(), {std::move(base), std::move(index)},
                  expression.span);
}

Result<Value> Interpreter::applyOperator(std::string_view sign, std::vector<Argument> operands, TextSpan span) {
    if (sign == "@") return unknownFunction(sign);
    if (std::ranges::none_of(operands, [](const Argument& operand) { return operand.value.as<Tensor>() != nullptr; })) {
        return plainOperator(sign, operands.front().value, operands.size() > 1 ? &operands.back().value : nullptr);
    }
    if (sign == "+" && operands.size() == 1) return invoke(*findFunction("clone"), std::move(operands), span);
    const Function* function = findOperator(sign, operands.size());
    if (function == nullptr)
        return fail(FailureKind::InvalidArgument,
                    "'{}' is not offered for tensors. Multiply, or divide with //, by a power of 2.", sign);
    return invoke(*function, std::move(operands), span);
}

Result<Value> Interpreter::invoke(const Function& function, std::vector<Argument> arguments, TextSpan span) {
    return Call(function, span, labelOf(span), context_).run(std::move(arguments));
}

std::string Interpreter::moduleOf(const Expression& expression) {
    std::string dotted;
    if (expression.kind == Expression::Kind::Name && isModule(expression.text) && !lookUp(expression.text))
        dotted = expression.text;
    if (expression.kind == Expression::Kind::Attribute)
        dotted = moduleOf(expression.children.front()) + "." + expression.text;
    return isModule(dotted) ? dotted : std::string();
}

NameBindingPtr Interpreter::lookUp(const std::string& name) {
    return dependencies_.names[name] = scope_.find(name);
}

Value Interpreter::current(Value value) {
    if (const auto* tensor = value.as<Tensor>())
        dependencies_.versions[tensor->storageId()] = scope_.latestOf(tensor->storageId());
    return scope_.current(std::move(value));
}

std::string Interpreter::labelOf(TextSpan span) const {
    constexpr std::size_t kLongestLabel = 80;
    return utf8::shortened(line_.substr(span.first, span.end - span.first), kLongestLabel);
}

}  // namespace stridescope
