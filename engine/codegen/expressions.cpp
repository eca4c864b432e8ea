#include "engine/codegen/expressions.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/python/flips.h"
#include "engine/values/plain_values.h"
#include "engine/worksheet/builtin_names.h"

namespace stridescope::python {
namespace {

/// The part of an expression that has this span.
const Expression& partAt(const Expression& whole, TextSpan span) {
    const Expression& child = *std::ranges::find_if(whole.children, [&](const Expression& each) {
        return each.span.first <= span.first && span.end <= each.span.end;
    });
    return child.span == span ? child : partAt(child, span);
}

/// Python raises an error where a number is divided by zero or overflows, and its integers never become floats.
bool pythonAgrees(const Term& left, std::string_view sign, const Term& right, const Value& result) {
    const Scalar* number = result.as<Scalar>();
    if (number == nullptr) return true;
    // The code holds an integer past 64 bits as a float.
    if (left.value.wideInteger || right.value.wideInteger) return false;
    const bool divides = sign == "/" || sign == "//" || sign == "%";
    const bool ofIntegers = !isFloat(left.dtype()) && !isFloat(right.dtype());
    return !number->isNan() && !number->isInfinite() && !(divides && right.number()->isZero()) &&
           !(ofIntegers && std::abs(number->toDouble()) >= 0x1p63);
}

/// A result is row-major here, while both libraries keep the order of the operands.
Term madeRowMajor(Writer& writer, Term term, const Operation& operation) {
    const Tensor& result = *operation.result;
    const bool isReordered = std::ranges::any_of(
        operation.operands, [](const Operand& operand) { return !operand.tensor.layout.isRowMajor(); });
    if (!isReordered || result.rank() < 2 || !writer.survey().showsLayout(result) || term.text.ends_with(".copy()"))
        return term;
    return writer.isTorch() ? term.method("contiguous") : writer.call("ascontiguousarray", term.text);
}

}  // namespace

ExpressionEmitter::ExpressionEmitter(const LineResult& line, const Scope& scope, Writer& writer)
    : line_(line), scope_(scope), writer_(writer) {
    for (const BoundCall& call : line.calls) calls_[{call.span.first, call.span.end}] = &call;
}

Result<Term> ExpressionEmitter::termOf(const Expression& expression) {
    if (const auto call = calls_.find({expression.span.first, expression.span.end}); call != calls_.end())
        return termOf(*call->second, TRY(argumentsOf(*call->second, expression)));

    // What called no function of the table is plain Python.
    using Kind = Expression::Kind;
    const std::span<const Expression> children = expression.children;
    switch (expression.kind) {
        case Kind::Number:
            return standingFor(numberTerm(expression.number), literalValue(expression.number, expression.text));
        case Kind::String: return writer_.literal({expression.text});
        case Kind::Ellipsis: return writer_.literal({Ellipsis()});
        case Kind::Name: return nameTerm(expression.text);
        case Kind::Attribute: return writer_.literal(*builtinConstant(expression.text, children.front().text));
        case Kind::Operator: return plainOperatorTerm(expression);
        case Kind::Slice: return sliceTerm(expression);
        case Kind::Subscript: {
            const Term tuple = TRY(termOf(children.front()));
            const Term index = TRY(termOf(children.back()));
            const Value item = TRY(itemOf(*tuple.value.as<Sequence>(), index.value));
            return standingFor(tuple.then("[" + index.text + "]"), item);
        }
        case Kind::Call: {
            // It is `print`, which returns what it shows.
            std::vector<Term> shown = TRY(termsOf(children.subspan(1)));
            return shown.size() == 1 ? shown.front() : sequenceTerm(std::move(shown));
        }
        default: return sequenceTerm(TRY(termsOf(children)), expression.kind == Kind::List);
    }
}

Result<Term> ExpressionEmitter::termOf(const BoundCall& call, std::vector<Term> arguments) {
    Site site = siteOf(call, std::move(arguments));
    const Operation* operation = site.operation;
    if (operation != nullptr && !site.result().isInside())
        return fail(FailureKind::IndexOutOfBounds,
                    "It reaches outside its storage, so Python would read other memory.");
    const std::optional<Term> emitted = call.function->emitter.termAt(site);
    Term term = emitted ? *emitted : writer_.literal(site.value);
    if (operation == nullptr || operation->kind == OperationKind::View) return standingFor(std::move(term), site.value);

    // A new storage gets the layout, the type and the handle that later lines rely on.
    const Tensor& result = site.result();
    const bool setsOwnLayout = !emitted || call.function->layoutUse != LayoutUse::None;
    if (!setsOwnLayout) term = madeRowMajor(writer_, std::move(term), *operation);
    // NumPy returns a scalar, which cannot be written to.
    if (!writer_.isTorch() && result.rank() == 0 && writer_.survey().isWritten(result) &&
        operation->kind != OperationKind::Build)
        term = writer_.call("array", term.text);
    return standingFor(writer_.keptUnderHandle(std::move(term), result), site.value);
}

Site ExpressionEmitter::siteOf(const BoundCall& call, std::vector<Term> arguments) {
    const std::vector<Parameter>& parameters = call.function->parameters;
    std::vector<std::vector<Term>> bound(parameters.size());
    for (std::size_t k = 0; k < arguments.size(); ++k) {
        const BoundArgument& argument = call.arguments[k];
        bound[argument.parameter].push_back(
            argument.number ? standingFor(arguments[k].method("item"), {*argument.number}) : std::move(arguments[k]));
    }
    const Operation* operation = call.operation ? &line_.operations[*call.operation] : nullptr;
    Site site{writer_, {}, operation != nullptr ? Value{*operation->result} : *call.value, operation, call.operands};
    for (std::size_t k = 0; k < parameters.size(); ++k) {
        Term term = bound[k].empty()       ? writer_.literal(parameters[k].defaultValue())
                    : bound[k].size() == 1 ? std::move(bound[k].front())
                                           : sequenceTerm(std::move(bound[k]));
        const bool isDefault = term.text == parameters[k].fallback ||
                               (term.value.as<None>() != nullptr && parameters[k].fallback == "None");
        site.arguments.push_back({parameters[k].name, std::move(term), isDefault});
    }
    return site;
}

Result<std::vector<Term>> ExpressionEmitter::argumentsOf(const BoundCall& call, const Expression& expression) {
    std::vector<Term> terms;
    terms.reserve(call.arguments.size());
    Term written;
    for (const BoundArgument& argument : call.arguments) {
        // The items of a tuple that is spread follow each other.
        if (argument.item.value_or(0) == 0) written = TRY(termOf(partAt(expression, argument.span)));
        terms.push_back(argument.item ? itemTerm(written, *argument.item) : written);
    }
    return terms;
}

Result<Term> ExpressionEmitter::nameTerm(const std::string& name) {
    const NameBindingPtr binding = scope_.find(name);
    if (!binding) return writer_.literal(*builtinConstant(name, {}));
    if (writer_.missingNames().contains(name))
        return fail(FailureKind::UnknownName, "It needs {}, which is left out.", name);
    writer_.addToPrelude(refreshOf(name, scope_, writer_));
    return Term{Writer::nameFor(name), scope_.current(*binding->value)};
}

Result<Term> ExpressionEmitter::plainOperatorTerm(const Expression& expression) {
    const std::string& sign = expression.text;
    const Term left = TRY(termOf(expression.children.front()));
    if (expression.children.size() == 1) {
        const Value value = TRY(plainOperator(sign, left.value, nullptr));
        return standingFor(prefixTerm(sign, left), value);
    }
    const Term right = TRY(termOf(expression.children.back()));
    const Value value = TRY(plainOperator(sign, left.value, &right.value));
    return standingFor(pythonAgrees(left, sign, right, value) ? infixTerm(left, sign, right) : writer_.literal(value),
                       value);
}

Result<Term> ExpressionEmitter::sliceTerm(const Expression& expression) {
    std::array<std::optional<Index>, 3> bounds;
    std::string text;
    for (std::size_t k = 0; k < bounds.size(); ++k) {
        const Term bound = TRY(termOf(expression.children[k]));
        if (bound.number() != nullptr) bounds[k] = bound.number()->toInteger();
        if (k == 1 || (k == 2 && bounds[k])) text += ':';
        if (bounds[k]) text += bound.text;
    }
    return Term{text, {SliceValue{bounds[0], bounds[1], bounds[2]}}};
}

Result<std::vector<Term>> ExpressionEmitter::termsOf(std::span<const Expression> expressions) {
    std::vector<Term> terms;
    for (const Expression& expression : expressions) {
        if (expression.kind == Expression::Kind::Starred) {
            const Term tuple = TRY(termOf(expression.children.front()));
            for (int k = 0; k < std::ssize(*tuple.value.as<Sequence>()->items); ++k)
                terms.push_back(itemTerm(tuple, k));
        } else if (expression.keyword.empty()) {
            terms.push_back(TRY(termOf(expression)));
        }
    }
    return terms;
}

Term ExpressionEmitter::itemTerm(const Term& tuple, int position) const {
    return {fmt::format("{}[{}]", tuple.at(Level::Atom), position),
            scope_.current((*tuple.value.as<Sequence>()->items)[position])};
}

std::string refreshOf(const std::string& name, const Scope& scope, Writer& writer) {
    const std::optional<Value>& value = scope.find(name)->value;
    if (writer.survey().handles.empty() || !value || writer.missingNames().contains(name)) return {};
    const auto isOutdated = [&](const Value& item) {
        const auto* view = item.as<Tensor>();
        return view != nullptr && hasNegativeStride(*view) && scope.current(item).as<Tensor>()->node != view->node;
    };
    const auto* tuple = value->as<Sequence>();
    const std::span<const Value> items =
        tuple != nullptr ? std::span<const Value>(*tuple->items) : std::span(&*value, 1);
    if (std::ranges::none_of(items, isOutdated) || !writer.refreshedNames().insert(name).second) return {};

    const std::string variable = Writer::nameFor(name);
    std::vector<Term> terms;
    for (const Value& item : items)
        terms.push_back(isOutdated(item) ? viewFromHandle(writer, *item.as<Tensor>())
                                         : Term{fmt::format("{}[{}]", variable, terms.size())});
    const Term fresh = tuple != nullptr ? sequenceTerm(std::move(terms), tuple->isList) : terms.front();
    return fmt::format("{} = {}  # flip copies, so it is made again\n", variable, fresh.text);
}

}  // namespace stridescope::python
