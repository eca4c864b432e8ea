#include "engine/worksheet/step_value.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

#include "engine/core/limits.h"
#include "engine/ops/copy.h"
#include "engine/ops/given.h"
#include "engine/ops/pass.h"
#include "engine/ops/pointwise.h"

namespace stridescope {
namespace {

class StandIn final : public Recipe {
public:
    explicit StandIn(StepExpression meant) : leaf(std::move(meant)) {}

    StepExpression leaf;

    OperationKind kind() const override { return OperationKind::Build; }
    Formula formula() const override { return {leaf.dtype}; }
    Pass plan(const Node& node) const override { return Pass::unfused(node); }
    Result<StoragePtr> run(Run& /*run*/) const override {
        return fail(FailureKind::InvalidArgument,
                    "This is not offered in a loop, since it needs a value that changes from step to step before the "
                    "loop has run.");
    }
    std::optional<Scalar> cellAt(const Node&, Index, CellEvaluator&) const override { return std::nullopt; }
    Status addInputs(const Node&, const Coordinate&, InputCollector&) const override { return {}; }
};

bool hasKnownRange(const StepValue& value) {
    return std::isfinite(value.lowest) && std::isfinite(value.highest);
}

DType dtypeOfStep(const StepValue& value) {
    return value.tensor() != nullptr ? value.tensor()->dtype : value.argument.value.as<Scalar>()->dtype();
}

/// Bounds the result of an operation on two numbers whose ranges are known. Infinite if it cannot.
std::pair<double, double> rangeOfResult(kernels::Op op, const StepValue& left, const StepValue& right, bool isWhole) {
    using enum kernels::Op;
    constexpr double kUnknown = std::numeric_limits<double>::infinity();
    const auto atCorners = [&](const auto& apply) -> std::pair<double, double> {
        return std::minmax({apply(left.lowest, right.lowest), apply(left.lowest, right.highest),
                            apply(left.highest, right.lowest), apply(left.highest, right.highest)});
    };
    const double largest = std::max(-left.lowest, left.highest);
    const double bits = std::exp2(std::ceil(std::log2(std::max({largest, -right.lowest, right.highest}) + 1)));
    const double power = std::pow(std::max(largest, 1.0), right.highest);
    const bool isEvenPower = right.lowest == right.highest && std::fmod(right.lowest, 2) == 0;
    const double gap = isWhole ? 1 : 0;
    switch (op) {
        case Add: return atCorners(std::plus());
        case Subtract: return atCorners(std::minus());
        case Multiply: return atCorners(std::multiplies());
        case Divide: return atCorners(std::divides());
        case FloorDivide: return atCorners([](double a, double b) { return std::floor(a / b); });
        case ShiftLeft: return atCorners([](double a, double b) { return a * std::exp2(b); });
        case ShiftRight: return atCorners([](double a, double b) { return std::floor(a / std::exp2(b)); });
        case Maximum: return atCorners([](double a, double b) { return std::max(a, b); });
        case Minimum: return atCorners([](double a, double b) { return std::min(a, b); });
        case Remainder: return {std::min(right.lowest + gap, 0.0), std::max(right.highest - gap, 0.0)};
        case Negate: return {-left.highest, -left.lowest};
        case Invert: return {-left.highest - 1, -left.lowest - 1};
        case Abs: return {std::max({left.lowest, -left.highest, 0.0}), largest};
        case Power:
            if (left.lowest > 0) return atCorners([](double a, double b) { return std::pow(a, b); });
            if (right.lowest < 0) return {-kUnknown, kUnknown};
            return {left.lowest < 0 && !isEvenPower ? -power : 0, power};
        case And:
            if (left.lowest >= 0 || right.lowest >= 0)
                return {0, std::min(left.lowest >= 0 ? left.highest : bits, right.lowest >= 0 ? right.highest : bits)};
            [[fallthrough]];
        case Or:
        case Xor: return {left.lowest >= 0 && right.lowest >= 0 ? 0 : -bits, bits - 1};
        default: return kernels::isComparison(op) ? std::pair(0.0, 1.0) : std::pair(-kUnknown, kUnknown);
    }
}

Result<std::optional<StepExpression>> readBack(const Tensor& value, Index& terms) {
    TRY(checkLimit("cells, numbers and operations in one statement", ++terms, limits::kStatementTerms));
    const Node& node = *value.node;
    if (value.rank() != 0 || value.dtype != node.dtype()) return std::nullopt;
    if (const auto* standIn = node.as<StandIn>()) return standIn->leaf;
    const auto* pointwise = node.as<recipe::Pointwise>();
    if (pointwise == nullptr) {
        const std::optional<Scalar> number = node.operands().empty() ? valueAtFlat(value, 0).value : std::nullopt;
        if (!number) return std::nullopt;
        return StepExpression{.dtype = value.dtype, .number = *number};
    }
    StepExpression computed{.kind = StepExpression::Kind::Computed,
                            .dtype = value.dtype,
                            .op = pointwise->op,
                            .operandType = pointwise->operandType};
    for (const Tensor& operand : node.operands()) {
        std::optional<StepExpression> read = TRY(readBack(operand, terms));
        if (!read) return std::nullopt;
        computed.operands.push_back(*std::move(read));
    }
    if (!computed.op && computed.operands.front().dtype == computed.dtype) return std::move(computed.operands.front());
    return computed;
}

}  // namespace

StepValue StepValue::standingFor(StepExpression leaf, Dialect library) {
    const bool isCounter = leaf.kind == StepExpression::Kind::Counter;
    LoopNest nest = nestFilling({}, leaf.dtype);
    Value value{filled({std::make_unique<StandIn>(std::move(leaf)), std::move(nest)})};
    value.library = library;
    value.isScalarInNumPy = library == Dialect::NumPy;
    return {{std::move(value)}, isCounter};
}

StepValue StepValue::constant(Argument given) {
    const auto* number = given.value.as<Scalar>();
    if (number == nullptr) return {std::move(given)};
    const double exact = number->toDouble();
    return {std::move(given), true, exact, exact};
}

Result<Tensor> StepValue::operand() const {
    if (tensor() != nullptr) return *tensor();
    if (const auto* number = argument.value.as<Scalar>()) return ops::plainNumber(*number);
    return fail(FailureKind::TypeMismatch, "{} is {}, and a step computes with cells and numbers.", argument.label,
                argument.value.kindName());
}

Result<StepValue> StepValue::as(DType dtype) const {
    const Tensor given = TRY(operand());
    StepValue cast = *this;
    if (given.isPlainNumber) {
        const Scalar number = TRY(ops::adapted(ops::numberIn(given), dtype));
        cast.argument.value.content = TRY(ops::literal({number}, {}, dtype, 1));
        return cast;
    }
    for (const double bound : {lowest, highest}) {
        if (isPython && hasKnownRange(*this) && !ops::fitsIn(Scalar(bound), dtype)) {
            return fail(FailureKind::InvalidArgument, "{} may reach {}, which does not fit in {}.", argument.label,
                        bound, nameOf(dtype));
        }
    }
    if (given.dtype != dtype) cast.argument.value.content = TRY(ops::cast(given, dtype));
    return cast;
}

Result<StepValue> pythonOperation(kernels::Op op, std::vector<StepValue> operands) {
    using enum kernels::Op;
    const bool keepsBools = op == And || op == Or || op == Xor;
    std::vector<Tensor> tensors;
    for (StepValue& operand : operands) {
        if (!keepsBools && TRY(operand.operand()).dtype == DType::Bool) operand = TRY(operand.as(DType::Int64));
        tensors.push_back(TRY(operand.operand()));
    }
    const StepValue& right = operands.back();
    const Tensor computed = TRY(ops::pointwise(op, std::move(tensors)));
    const bool isWhole = isInteger(computed.dtype);
    if (hasKnownRange(right) && (op == Divide || op == FloorDivide || op == Remainder) && right.lowest <= 0 &&
        right.highest >= 0)
        return fail(FailureKind::InvalidArgument, "{} may be zero, and Python does not divide a plain number by zero.",
                    right.argument.label);
    if (hasKnownRange(right) && isWhole && (op == Power || op == ShiftLeft || op == ShiftRight) && right.lowest < 0)
        return fail(FailureKind::InvalidArgument, "{} may be negative, and the result is then no integer.",
                    right.argument.label);

    if (isWhole && (op == Power || op == ShiftLeft) && !std::ranges::all_of(operands, hasKnownRange))
        return fail(FailureKind::LimitExceeded, "This may need more than 64 bits. Compute it in floats.");
    StepValue result{{{computed}}, true};
    if (!std::ranges::all_of(operands, hasKnownRange)) return result;
    std::tie(result.lowest, result.highest) = rangeOfResult(op, operands.front(), right, isWhole);
    if (isWhole && std::max(-result.lowest, result.highest) >= 0x1p63)
        return fail(FailureKind::LimitExceeded, "This may need more than 64 bits. Compute it in floats.");
    return result;
}

DType commonTypeOf(std::span<const StepValue> values, Dialect typing) {
    std::vector<Tensor> operands;
    for (const StepValue& value : values) {
        if (value.isPython || value.isCell())
            operands.push_back({.dtype = dtypeOfStep(value), .isPlainNumber = value.isPython});
    }
    return ops::commonType(operands, typing);
}

Result<std::optional<StepExpression>> stepExpressionOf(const Tensor& value) {
    Index terms = 0;
    return readBack(value, terms);
}

}  // namespace stridescope
