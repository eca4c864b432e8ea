#include "engine/codegen/expressions.h"

#include <algorithm>

#include "engine/functions/call.h"
#include "engine/syntax/parser.h"
#include "engine/values/plain_values.h"
#include "engine/worksheet/builtin_names.h"

namespace stridescope::python {
namespace {

using Syntax = Expression::Kind;

Term standingFor(Term term, Value value) {
    term.value = std::move(value);
    return term;
}

/// Python raises an error where a number is divided by zero or overflows, and its integers never become floats.
bool pythonAgrees(std::string_view sign, const std::vector<Term>& operands, const Value& result) {
    const Scalar* number = result.as<Scalar>();
    if (number == nullptr || operands.size() == 1) return true;
    const bool divides = sign == "/" || sign == "//" || sign == "%";
    const bool ofIntegers = !isFloat(operands.front().number()->dtype()) && !isFloat(operands.back().number()->dtype());
    return !number->isNan() && !number->isInfinite() && !(divides && operands.back().number()->isZero()) &&
           !(ofIntegers && std::abs(number->toDouble()) >= 0x1p63);
}

std::optional<Term> spell(const Site& site) {
    switch (site.function.group) {
        case FunctionGroup::Build: return emitBuilder(site);
        case FunctionGroup::View:
        case FunctionGroup::ViewOrCopy: return emitView(site);
        case FunctionGroup::Ask: return emitQuestion(site);
        default: return emitComputation(site);
    }
}

}  // namespace

Result<Term> ExpressionTranslator::translate(const Expression& expression) {
    switch (expression.kind) {
        case Syntax::Number: return numberTerm(expression.number);
        case Syntax::String: return writer_.literal({expression.text});
        case Syntax::Ellipsis: return writer_.literal({Ellipsis()});
        case Syntax::Name: return translateName(expression.text);
        case Syntax::Attribute: return translateAttribute(expression);
        case Syntax::Call: return translateCall(expression);
        case Syntax::Subscript: return translateSubscript(expression);
        case Syntax::Slice: return translateSlice(expression);
        case Syntax::Operator: {
            std::vector<Term> operands;
            operands.reserve(expression.children.size());
            for (const Expression& child : expression.children) operands.push_back(TRY(translate(child)));
            return applyOperator(expression.text, operands, expression.span);
        }
        default: return translateSequence(expression);
    }
}

Result<Term> ExpressionTranslator::translateName(const std::string& name) {
    const NameBindingPtr binding = scope_.find(name);
    if (!binding) return writer_.literal(*builtinConstant(name, {}));
    if (writer_.missingNames().contains(name))
        return fail(FailureKind::UnknownName, "It needs {}, which is left out.", name);
    return Term{Writer::nameFor(name), scope_.current(*binding->value)};
}

Result<Term> ExpressionTranslator::translateAttribute(const Expression& expression) {
    if (const std::string module = moduleOf(expression.children.front()); !module.empty())
        return writer_.literal(*builtinConstant(expression.text, module));
    return invoke(*findFunction(expression.text == "size" ? "numel" : expression.text),
                  TRY(translateAll(expression.children)), expression.span);
}

Result<Term> ExpressionTranslator::translateCall(const Expression& expression) {
    const Expression& callee = expression.children.front();
    const bool isMethod = callee.kind == Syntax::Attribute && moduleOf(callee.children.front()).empty();
    const std::vector<Passed> passed =
        TRY(translateAll(std::span(expression.children).subspan(1),
                         isMethod ? TRY(translateAll(callee.children)) : std::vector<Passed>()));
    if (const Function* function = findFunction(callee.text)) return invoke(*function, passed, expression.span);

    // Only `print` is no function of the table, and it gives what it shows.
    std::vector<Term> shown;
    for (const Passed& argument : passed) {
        if (argument.keyword.empty()) shown.push_back(argument.term);
    }
    return shown.size() == 1 ? shown.front() : sequenceTerm(shown, false);
}

Result<Term> ExpressionTranslator::translateSubscript(const Expression& expression) {
    const Expression& base = expression.children.front();
    const bool isFlat = base.kind == Syntax::Attribute && base.text == "flat";
    const Term x = TRY(translate(isFlat ? base.children.front() : base));
    const Expression& index = expression.children.back();
    if (const auto* sequence = x.value.as<Sequence>()) {
        const Term position = TRY(translate(index));
        return standingFor(x.then("[" + position.text + "]"), TRY(itemOf(*sequence, position.value)));
    }

    std::vector<Term> subscripts;
    for (Passed& item :
         TRY(translateAll(index.kind == Syntax::Tuple ? std::span(index.children) : std::span(&index, 1)))) {
        const auto* tuple = item.term.value.as<Sequence>();
        if (tuple == nullptr) {
            subscripts.push_back(std::move(item.term));
            continue;
        }
        for (const Value& entry : *tuple->items) subscripts.push_back(writer_.literal(entry));
    }
    const Operation& operation = *operationAt(expression.span, isFlat ? "flat" : "index");
    return finish(isFlat && !subscripts.empty() ? emitFlatIndex(writer_, x, subscripts.front(), *operation.result)
                                                : emitIndex(writer_, x, subscripts, *operation.result),
                  operation, false);
}

Result<Term> ExpressionTranslator::translateSlice(const Expression& expression) {
    std::array<std::optional<Index>, 3> bounds;
    std::string text;
    for (std::size_t k = 0; k < bounds.size(); ++k) {
        const Term bound = TRY(translate(expression.children[k]));
        if (bound.number() != nullptr) bounds[k] = bound.number()->toInteger();
        if (k == 1 || (k == 2 && bounds[k])) text += ':';
        if (bounds[k]) text += bound.text;
    }
    return Term{text, {SliceValue{bounds[0], bounds[1], bounds[2]}}};
}

Result<Term> ExpressionTranslator::translateSequence(const Expression& expression) {
    std::vector<Term> items;
    for (Passed& item : TRY(translateAll(expression.children))) items.push_back(std::move(item.term));
    return sequenceTerm(items, expression.kind == Syntax::List);
}

Result<std::vector<ExpressionTranslator::Passed>> ExpressionTranslator::translateAll(
    std::span<const Expression> expressions, std::vector<Passed> passed) {
    for (const Expression& expression : expressions) {
        if (expression.kind != Syntax::Starred) {
            passed.push_back({TRY(translate(expression)), expression.keyword});
            continue;
        }
        const Term packed = TRY(translate(expression.children.front()));
        Index position = 0;
        for (const Value& item : *packed.value.as<Sequence>()->items)
            passed.push_back({standingFor(packed.then(fmt::format("[{}]", position++)), scope_.current(item))});
    }
    return passed;
}

Result<Term> ExpressionTranslator::applyOperator(std::string_view sign, const std::vector<Term>& operands,
                                                 TextSpan span) {
    const bool isUnary = operands.size() == 1;
    if (std::ranges::any_of(operands, &Term::tensor)) {
        std::vector<Passed> passed;
        passed.reserve(operands.size());
        for (const Term& operand : operands) passed.push_back({operand});
        return invoke(sign == "+" && isUnary ? *findFunction("clone") : *findOperator(sign, operands.size()), passed,
                      span);
    }
    Value value = TRY(plainOperator(sign, operands.front().value, isUnary ? nullptr : &operands.back().value));
    if (!pythonAgrees(sign, operands, value)) return writer_.literal(value);
    return standingFor(
        isUnary ? prefixTerm(sign, operands.front()) : infixTerm(operands.front(), sign, operands.back()),
        std::move(value));
}

Result<Term> ExpressionTranslator::invoke(const Function& function, const std::vector<Passed>& passed, TextSpan span) {
    const Site site = TRY(siteOf(function, passed, span));
    const std::optional<Term> term = spell(site);
    if (site.operation != nullptr) {
        const bool isLaidOut = function.group == FunctionGroup::View || function.group == FunctionGroup::ViewOrCopy;
        return finish(term ? *term : writer_.valuesOf(site.result()), *site.operation, term && !isLaidOut);
    }
    if (term) return standingFor(*term, site.value);
    if (function.name == "chunk")
        return fail(FailureKind::InvalidArgument, "Make a tensor of the lists before cutting it.");
    return writer_.literal(site.value);
}

// The arguments are bound to parameters by the same Call that bound them when the line ran. Each has its position for
// a span, so the span of a parameter tells which of them it took.
Result<Site> ExpressionTranslator::siteOf(const Function& function, const std::vector<Passed>& passed, TextSpan span) {
    Site site{writer_, function, {}, {}, operationAt(span, function.name)};
    Function probe = function;
    probe.run = [&](Call& call) -> Result<Value> {
        for (const Parameter& parameter : function.parameters) {
            const auto [first, end] = *call.at(parameter.name, Failed(Failure())).value().span;
            std::vector<Term> terms;
            for (int k = first; k < end; ++k) terms.push_back(passed[k].term);
            site.arguments[parameter.name] = terms.empty()       ? writer_.literal(call.value(parameter.name))
                                             : terms.size() == 1 ? terms.front()
                                                                 : sequenceTerm(terms, false);
        }
        return site.operation != nullptr ? Value{*site.operation->result} : function.run(call);
    };
    std::vector<Argument> arguments;
    arguments.reserve(passed.size());
    for (int k = 0; k < std::ssize(passed); ++k)
        arguments.push_back({passed[k].term.value, {k, k + 1}, {}, passed[k].keyword});
    const std::filesystem::path folder;
    OpenFiles files;
    CallContext context{writer_.evaluation().settings(), folder, control_, files};
    site.value = TRY(Call(probe, {}, {}, context).run(std::move(arguments)));
    return site;
}

Result<Term> ExpressionTranslator::finish(Term term, const Operation& operation, bool followsOperands) {
    const Tensor& result = *operation.result;
    const Survey& survey = writer_.survey();
    if (!result.isInside())
        return fail(FailureKind::IndexOutOfBounds,
                    "It reaches outside its storage, so Python would read other memory.");
    if (operation.kind == OperationKind::View) return standingFor(std::move(term), {result});

    // A result is row-major here, while both libraries keep the order of the operands.
    const bool isReordered = std::ranges::any_of(
        operation.operands, [](const Operand& operand) { return !operand.tensor.layout.isRowMajor(); });
    if (followsOperands && isReordered && result.rank() > 1 && survey.showsLayout(result) &&
        !term.text.ends_with(".copy()"))
        term = writer_.isTorch() ? term.then(".contiguous()") : writer_.call("ascontiguousarray", term.text);
    // NumPy answers with a scalar, which cannot be written to.
    if (!writer_.isTorch() && result.rank() == 0 && survey.isWritten(result) && operation.kind != OperationKind::Build)
        term = writer_.call("array", term.text);
    return standingFor(writer_.keptUnderHandle(std::move(term), result), {result});
}

const Operation* ExpressionTranslator::operationAt(TextSpan span, std::string_view name) const {
    const auto found = std::ranges::find_if(
        line_.operations, [&](const Operation& operation) { return operation.span == span && operation.name == name; });
    return found == line_.operations.end() ? nullptr : &*found;
}

std::string ExpressionTranslator::moduleOf(const Expression& expression) const {
    const std::string dotted = expression.kind == Syntax::Attribute
                                   ? moduleOf(expression.children.front()) + "." + expression.text
                               : expression.kind == Syntax::Name && !scope_.find(expression.text) ? expression.text
                                                                                                  : std::string();
    return isModule(dotted) ? dotted : std::string();
}

}  // namespace stridescope::python
