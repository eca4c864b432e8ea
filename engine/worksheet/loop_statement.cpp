#include <algorithm>

#include "engine/ops/pointwise.h"
#include "engine/values/plain_values.h"
#include "engine/worksheet/loop_lowering.h"

namespace stridescope {
namespace {

template <typename Test>
std::optional<kernels::Op> findKernel(const Test& test) {
    const auto found = std::ranges::find_if(kernels::kOps, test, &kernels::OpTraits::name);
    return found != kernels::kOps.end() ? std::optional(found->op) : std::nullopt;
}

Failed changingType() {
    return fail(FailureKind::InvalidArgument,
                "The type of what Python's max or min returns would change from step to step, and the result with it. "
                "Use maximum or minimum.");
}

/// An operand that is a cell at some steps and a plain number at others must be promoted alike at both.
Status checkTypeIsSteady(std::vector<StepValue> values, Dialect typing) {
    if (std::ranges::none_of(values, &StepValue::mayBePython)) return {};
    const DType asCells = commonTypeOf(values, typing);
    for (StepValue& value : values) value.isPython |= value.mayBePython;
    if (std::ranges::none_of(values, &StepValue::isCell) || commonTypeOf(values, typing) != asCells)
        return changingType();
    return {};
}

/// Gives the stand-ins of Python's numbers the dtype that a plain number would take beside these cells. An integer
/// keeps its own where the operation does not compute in that of the cells.
Status adaptToCells(std::span<StepValue> values, Dialect typing, bool keepsIntegers) {
    if (std::ranges::none_of(values, &StepValue::isCell)) return {};
    TRY(checkTypeIsSteady({values.begin(), values.end()}, typing));
    const DType common = commonTypeOf(values, typing);
    for (StepValue& value : values) {
        if (value.isPython && value.tensor() != nullptr && !(keepsIntegers && isInteger(common)))
            value = TRY(value.as(common));
    }
    return {};
}

/// Python's `max(a, b)` is b if `b > a`, and else a, with the type that it has.
Result<StepValue> pythonExtreme(bool isMaximum, StepValue first, StepValue second) {
    using kernels::Op;
    if (first.isPython && second.isPython)
        return pythonOperation(isMaximum ? Op::Maximum : Op::Minimum, {first, second});
    StepValue cell = first.isCell() ? first : second;
    const DType dtype = TRY(cell.operand()).dtype;
    cell.mayBePython = first.isPython || second.isPython || first.mayBePython || second.mayBePython;
    for (StepValue* value : {&first, &second}) {
        const bool isWhole = value->isPython && !isFloat(TRY(value->operand()).dtype);
        const auto* number = value->argument.value.as<Scalar>();
        const bool isExact = number != nullptr ? number->as(dtype).toDouble() == number->toDouble()
                                               : TRY(value->operand()).dtype == dtype || (isWhole && isInteger(dtype));
        if (!isExact) return changingType();
        *value = TRY(value->as(dtype));
    }
    const Tensor secondWins =
        TRY(ops::pointwise(isMaximum ? Op::Greater : Op::Less, {*second.tensor(), *first.tensor()}));
    cell.argument.value.content = TRY(ops::select(secondWins, *second.tensor(), *first.tensor()));
    return cell;
}

Result<StepValue> asPythonNumber(const StepValue& value, DType dtype) {
    StepValue number = TRY(value.as(dtype));
    number.isPython = true;
    number.mayBePython = false;
    number.argument.value = {*number.tensor()};
    return number;
}

}  // namespace

Dialect LoopLowering::typingOf(std::span<const StepValue> values) const {
    std::vector<Argument> arguments(values.size());
    std::ranges::transform(values, arguments.begin(), &StepValue::argument);
    return interpreter_.ownerOf(arguments);
}

Result<StepExpression> LoopLowering::statementValue(const StepValue& target) {
    const TextSpan span{block_.target.span.first, block_.value.span.end};
    const DType dtype = target.tensor()->dtype;
    StepValue value = TRY(valueOf(block_.value));
    if (!block_.sign.empty()) {
        value = TRY(operatorValue(block_.sign, {target, value}, span));
        // NumPy computes a scalar and then stores it, but PyTorch works in place.
        if (typingOf({&target, 1}) == Dialect::Torch) TRY(interpreter_.checkFitsBack(target.argument, value.argument));
    }
    const std::optional<StepExpression> expression = TRY(stepExpressionOf(*TRY(value.as(dtype)).tensor()));
    if (!expression) return notOffered(block_.value.span, "A function that is not pointwise");
    return *expression;
}

Result<StepValue> LoopLowering::valueOf(const Expression& expression) {
    using Kind = Expression::Kind;
    if (const auto leaf = leaves_.find(&expression); leaf != leaves_.end()) return leaf->second;
    const std::string& word = expression.text;
    const bool isOperator = (expression.kind == Kind::Operator || expression.kind == Kind::Comparison) &&
                            expression.children.size() <= 2 &&
                            std::ranges::none_of(word, [](char letter) { return letter >= 'a' && letter <= 'z'; });
    if (!isOperator && expression.kind != Kind::Call) {
        if (expression.kind == Kind::Conditional)
            return notOffered(expression.span, "'if'", "Choose the value with where(test, yes, no).");
        const bool isLogic = expression.kind == Kind::Operator;
        return notOffered(expression.span, isLogic ? "'" + word + "'" : interpreter_.labelOf(expression.span),
                          isLogic ? "Combine tests with &, | and ~." : "The right side must be pointwise.");
    }
    std::vector<StepValue> operands;
    for (std::size_t k = 0; isOperator && k < expression.children.size(); ++k)
        operands.push_back(TRY(valueOf(expression.children[k])));
    Result<StepValue> value =
        isOperator ? operatorValue(word, std::move(operands), expression.span) : callValue(expression);
    if (!value && !value.error().span) value.error().span = expression.span;
    if (value) value->argument.label = interpreter_.labelOf(value->argument.span = expression.span);
    return value;
}

Result<StepValue> LoopLowering::operatorValue(std::string_view sign, std::vector<StepValue> operands, TextSpan span) {
    if (sign == "+" && operands.size() == 1) return operands.front();
    const Function* function = findOperator(sign, operands.size());
    const std::optional<kernels::Op> op =
        findKernel([&](std::string_view name) { return findFunction(name) == function; });
    if (!op) return notOffered(span, fmt::format("'{}'", sign));
    if (std::ranges::none_of(operands, &StepValue::isCell)) return pythonOperation(*op, std::move(operands));

    const Dialect typing = typingOf(operands);
    // PyTorch divides a number by a tensor as the tensor's reciprocal times the number.
    if (typing == Dialect::Torch && sign == "/" && operands.front().isPython) {
        StepValue& divisor = operands.back();
        divisor.argument.value.content =
            TRY(ops::pointwise(kernels::Op::Reciprocal, {TRY(divisor.operand())}, {typing}));
        return operatorValue("*", {divisor, operands.front()}, span);
    }
    // It scales half floats by a number without rounding that number first.
    const DType common = commonTypeOf(operands, typing);
    const bool widens = typing == Dialect::Torch && isFloat(common) && sizeOf(common) == 2 &&
                        (sign == "*" || sign == "/") && std::ranges::any_of(operands, &StepValue::isPython);
    for (StepValue& operand : operands) {
        if (widens) operand = TRY(operand.as(DType::Float32));
    }
    TRY(adaptToCells(operands, typing, kernels::isComparison(*op) || sign == "/"));
    std::vector<Argument> arguments(operands.size());
    std::ranges::transform(operands, arguments.begin(), &StepValue::argument);
    StepValue result{TRY(interpreter_.applyOperator(sign, std::move(arguments), span))};
    return widens ? result.as(common) : result;
}

Result<StepValue> LoopLowering::callValue(const Expression& call) {
    // The receiver of a method, or the module, and then the arguments.
    std::vector<const Expression*> parts;
    parts.reserve(call.children.size());
    for (const Expression& receiver : call.children.front().children) parts.push_back(&receiver);
    for (const Expression& argument : std::span(call.children).subspan(1)) parts.push_back(&argument);
    std::vector<StepValue> values;
    values.reserve(parts.size());
    for (const Expression* part : parts) values.push_back(TRY(valueOf(*part)));
    if (std::optional<StepValue> own = TRY(pythonCallValue(call, values))) return *std::move(own);

    const std::string& name = call.children.front().text;
    const bool hasCell = std::ranges::any_of(values, &StepValue::isCell);
    const auto mask = std::ranges::find_if(
        values, [](const StepValue& value) { return value.argument.value.as<Symbol>() == nullptr; });
    const bool hasMask = (name == "where" || name == "select") && mask != values.end();
    TRY(adaptToCells({hasMask ? mask + 1 : values.begin(), values.end()}, typingOf(values), false));
    for (std::size_t k = 0; k < parts.size(); ++k) interpreter_.standIns_[parts[k]] = values[k].argument;
    StepValue result{TRY(interpreter_.evaluate(call))};
    if (result.tensor() == nullptr) return StepValue::constant(std::move(result.argument));
    // In the default dialect, a function of plain numbers gives a plain number.
    result.isPython = !hasCell && context_.settings.dialect == Dialect::Stridescope && !dtypeOfWord(name);
    return result;
}

Result<std::optional<StepValue>> LoopLowering::pythonCallValue(const Expression& call,
                                                               std::vector<StepValue> arguments) {
    const Expression& callee = call.children.front();
    const std::string& name = callee.text;
    const bool isBare = callee.kind == Expression::Kind::Name && !interpreter_.lookUp(name);
    if (arguments.empty()) return std::nullopt;
    if (isBare && (name == "max" || name == "min") && arguments.size() > 1) {
        StepValue best = arguments.front();
        for (const StepValue& next : std::span(arguments).subspan(1))
            best = TRY(pythonExtreme(name == "max", best, next));
        return best;
    }
    const auto* module = arguments.front().argument.value.as<Symbol>();
    if (module != nullptr && module->name == "math" && arguments.size() == 2) {
        const std::string_view wanted = name == "fabs" ? "abs" : std::string_view(name);
        const std::optional<kernels::Op> op = findKernel([&](std::string_view known) { return known == wanted; });
        if (!op || *op < kernels::Op::Negate || *op > kernels::Op::IsFinite)
            return notOffered(callee.span, "math." + name);
        const StepValue result = TRY(pythonOperation(*op, {TRY(asPythonNumber(arguments.back(), DType::Float64))}));
        return name == "floor" || name == "ceil" || name == "trunc" ? TRY(result.as(DType::Int64)) : result;
    }
    if (arguments.size() > 1 || arguments.front().tensor() == nullptr) return std::nullopt;
    const StepValue& given = arguments.front();
    if (isBare && name == "abs" && given.isPython) return TRY(pythonOperation(kernels::Op::Abs, {given}));
    if (isBare && name == "round" && isFloat(given.tensor()->dtype)) {
        const StepValue exact = TRY(asPythonNumber(given, DType::Float64));
        return TRY(TRY(pythonOperation(kernels::Op::Round, {exact})).as(DType::Int64));
    }
    if (isBare && (name == "float" || name == "int"))
        return TRY(asPythonNumber(given, name == "int" ? DType::Int64 : DType::Float64));
    if (callee.kind == Expression::Kind::Attribute && name == "item")
        return TRY(asPythonNumber(given, plainNumberOf(Scalar::zero(given.tensor()->dtype)).dtype()));
    return std::nullopt;
}

}  // namespace stridescope
