#include <algorithm>

#include "engine/core/text.h"
#include "engine/kernels/program.h"
#include "engine/ops/access.h"
#include "engine/ops/build.h"
#include "engine/ops/copy.h"
#include "engine/ops/pointwise.h"
#include "engine/ops/promotion.h"
#include "engine/worksheet/library/library.h"

namespace stridescope::library {
namespace {

using kernels::Op;

/// A function of plain numbers is a plain number. A dense result of banded operands says why it is.
Result<Value> computedValue(Call& call, Result<Tensor> computed) {
    const Tensor result = TRY(std::move(computed));
    const std::vector<Operand>& operands = call.operation().operands;
    if (std::ranges::all_of(operands, [](const Operand& operand) { return operand.tensor.isPlainNumber; })) {
        const Scalar number = *valueAtFlat(result, 0).value;
        return Value{isFloat(number.dtype())         ? number.as(DType::Float64)
                     : number.dtype() == DType::Int8 ? number.as(DType::Int64)
                                                     : number};
    }
    const auto banded =
        std::ranges::find_if(operands, [](const Operand& operand) { return operand.tensor.plan() != nullptr; });
    if (banded != operands.end() && !result.plan()) {
        const auto odd = std::ranges::find_if(
            operands, [&](const Operand& operand) { return operand.tensor.shape() != result.shape(); });
        call.note(
            fmt::format("Dense, since bands need equal shapes and {} has {}, not {}. So {} is gathered as it is read.",
                        odd->label, tupleText(odd->tensor.shape()), tupleText(result.shape()), banded->label));
    }
    return Value{result};
}

Result<Value> applied(Call& call, Op op, std::initializer_list<std::string_view> parameters) {
    std::vector<Tensor> operands;
    for (const std::string_view parameter : parameters) operands.push_back(TRY(call.tensor(parameter)));
    return computedValue(call, ops::pointwise(op, std::move(operands)));
}

Function unary(Op op, std::string_view help, std::vector<std::string_view> aliases = {}, std::string_view sign = {}) {
    return {nameOf(op),
            std::move(aliases),
            FunctionGroup::Unary,
            {{"x"}},
            help,
            [op](Call& call) { return applied(call, op, {"x"}); },
            sign};
}

Function binary(Op op, std::string_view sign, std::string_view help, std::vector<std::string_view> aliases = {}) {
    return {nameOf(op),
            std::move(aliases),
            FunctionGroup::Binary,
            {{"a"}, {"b"}},
            help,
            [op](Call& call) { return applied(call, op, {"a", "b"}); },
            sign};
}

/// Of a tensor that is not complex, the real part is the tensor and the imaginary part is zero.
Function component(Op op, std::string_view help) {
    const auto run = [op](Call& call) -> Result<Value> {
        const Tensor x = TRY(call.tensor("x"));
        if (isComplex(x.dtype)) return computedValue(call, ops::pointwise(op, {x}));
        return op == Op::Real ? call.value("x") : valueOf(ops::full(x.shape(), Scalar::zero(x.dtype), x.workers));
    };
    return {nameOf(op), {}, FunctionGroup::Unary, {{"x"}}, help, run, {}, true};
}

Result<Value> runClamp(Call& call) {
    // As in NumPy, an integer bound beyond the dtype's range on its own side is no bound.
    const auto* x = call.value("x").as<Tensor>();
    const auto binds = [&](std::string_view bound, double side) {
        const auto* number = call.value(bound).as<Scalar>();
        const bool isBeyond = x != nullptr && number != nullptr && isInteger(number->dtype()) &&
                              !ops::fitsIn(*number, x->dtype) && number->toDouble() * side > 0;
        return !call.isNone(bound) && !isBeyond;
    };
    const bool hasLowest = binds("min", -1);
    const bool hasHighest = binds("max", 1);
    if (hasLowest && hasHighest) return applied(call, Op::Clamp, {"x", "min", "max"});
    if (hasLowest) return applied(call, Op::Maximum, {"x", "min"});
    if (hasHighest) return applied(call, Op::Minimum, {"x", "max"});
    return Value{ops::clone(TRY(call.tensor("x")))};
}

Result<Value> runSelect(Call& call) {
    const Tensor mask = TRY(call.tensor("mask"));
    const Tensor yes = TRY(call.tensor("yes"));
    return computedValue(call, ops::select(mask, yes, TRY(call.tensor("no"))));
}

/// Unlike a select, it keeps the dtype of x.
Result<Value> runMaskedFill(Call& call) {
    const Tensor mask = TRY(call.tensor("mask"));
    const Tensor value = TRY(call.tensor("value"));
    const Tensor x = TRY(call.tensor("x"));
    const Tensor yes =
        TRY(value.isPlainNumber ? ops::literal({TRY(ops::adapted(TRY(call.number("value")), x.dtype))}, {}, x.dtype, 1)
            : value.dtype == x.dtype ? value
                                     : ops::cast(value, x.dtype));
    return computedValue(call, ops::select(mask, yes, x));
}

Function reductionFunction(std::string_view name, ReductionKind kind, std::string_view help,
                           std::vector<std::string_view> aliases = {}) {
    const auto run = [name, kind](Call& call) -> Result<Value> {
        const Tensor x = TRY(call.tensor("x"));
        if (call.isNone("axis")) return valueOf(ops::reduce(kind, x));
        const std::string_view pairwise = kind == ReductionKind::Min   ? " For two operands, use minimum."
                                          : kind == ReductionKind::Max ? " For two operands, use maximum."
                                                                       : "";
        return call.at("axis",
                       fail(FailureKind::InvalidArgument,
                            "Reducing along an axis is not offered: {} takes the whole tensor.{}", name, pairwise));
    };
    return {name, std::move(aliases), FunctionGroup::Reduction, {{"x"}, {"axis", "None"}}, help, run};
}

Result<Value> runWrite(Call& call) {
    const Tensor values = TRY(call.tensor("values"));
    return valueOf(ops::write(*call.value("target").as<Tensor>(), values));
}

}  // namespace

std::vector<Function> pointwiseFunctions() {
    return {
        binary(Op::Add, "+", "The sum. Integers wrap."),
        binary(Op::Subtract, "-", "The difference.", {"sub"}),
        binary(Op::Multiply, "*", "The product.", {"mul"}),
        binary(Op::Divide, "/", "The quotient, as a float. Dividing by zero gives inf or nan.", {"div", "true_divide"}),
        binary(Op::FloorDivide, "//", "The quotient, rounded down. Integers divided by zero give 0."),
        binary(Op::Remainder, "%", "The remainder, with the sign of b.", {"mod"}),
        binary(Op::Power, "**", "a to the power of b.", {"pow"}),
        binary(Op::Maximum, "", "The larger of the two. NaN is passed on."),
        binary(Op::Minimum, "", "The smaller of the two. NaN is passed on."),
        binary(Op::Less, "<", "Whether a is below b.", {"lt"}),
        binary(Op::LessEqual, "<=", "Whether a is at most b.", {"le"}),
        binary(Op::Greater, ">", "Whether a is above b.", {"gt"}),
        binary(Op::GreaterEqual, ">=", "Whether a is at least b.", {"ge"}),
        binary(Op::Equal, "==", "Whether they are equal. NaN equals nothing.", {"eq"}),
        binary(Op::NotEqual, "!=", "Whether they differ.", {"ne"}),
        binary(Op::And, "&", "And, of bools or of the bits of integers."),
        binary(Op::Or, "|", "Or, of bools or of the bits of integers."),
        binary(Op::Xor, "^", "Exclusive or, of bools or of the bits of integers."),
        unary(Op::Negate, "The other sign.", {"neg"}, "-"),
        unary(Op::Invert, "Not, of bools or of the bits of integers.", {"bitwise_not"}, "~"),
        unary(Op::Abs, "The magnitude, also of complex numbers.", {"absolute"}),
        unary(Op::Sqrt, "The square root; nan below zero."),
        unary(Op::Exp, "e to the power of x."),
        unary(Op::Log, "The natural logarithm; -inf at zero and nan below."),
        unary(Op::Sin, "The sine of radians."),
        unary(Op::Cos, "The cosine of radians."),
        unary(Op::Tanh, "The hyperbolic tangent."),
        unary(Op::Sigmoid, "1 / (1 + exp(-x))."),
        unary(Op::Relu, "maximum(x, 0). NaN is passed on."),
        unary(Op::Silu, "x * sigmoid(x)."),
        unary(Op::Gelu, "x times the normal distribution function of x."),
        unary(Op::Floor, "The largest whole number that is not above x."),
        unary(Op::IsNan, "Whether the cell is NaN."),
        unary(Op::IsInf, "Whether the cell is inf or -inf."),
        component(Op::Real, "The real part."),
        component(Op::Imag, "The imaginary part."),
        {"clamp",
         {"clip"},
         FunctionGroup::Unary,
         {{"x"}, {"min", "None"}, {"max", "None"}},
         "Keeps x between the bounds. NaN is passed on.",
         runClamp},
        {"select",
         {"where"},
         FunctionGroup::Select,
         {{"mask"}, {"yes"}, {"no"}},
         "yes where the mask is not zero, and no elsewhere.",
         runSelect},
        {"masked_fill",
         {},
         FunctionGroup::Select,
         {{"x"}, {"mask"}, {"value"}},
         "select(mask, value, x), in the dtype of x.",
         runMaskedFill},
        reductionFunction("min", ReductionKind::Min, "The smallest cell, or NaN if there is one.", {"amin"}),
        reductionFunction("max", ReductionKind::Max, "The largest cell, or NaN if there is one.", {"amax"}),
        reductionFunction("sum", ReductionKind::Sum, "The sum of all cells, accumulated in 64 bits."),
        reductionFunction("mean", ReductionKind::Mean, "The mean of all cells, accumulated in 64 bits."),
        reductionFunction("any", ReductionKind::Any, "Whether some cell is not zero."),
        reductionFunction("all", ReductionKind::All, "Whether no cell is zero."),
    };
}

const Function& writeFunction() {
    static const Function kWrite{.name = "write", .parameters = {{"target"}, {"values"}}, .run = runWrite};
    return kWrite;
}

}  // namespace stridescope::library
