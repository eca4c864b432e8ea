#include <algorithm>

#include "engine/core/text.h"
#include "engine/functions/table/table.h"
#include "engine/kernels/program.h"
#include "engine/ops/access.h"
#include "engine/ops/copy.h"
#include "engine/ops/generated.h"
#include "engine/ops/given.h"
#include "engine/ops/pointwise.h"
#include "engine/ops/promotion.h"
#include "engine/ops/reduction.h"
#include "engine/ops/write.h"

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

Function unary(Op op, std::string_view help, std::string_view example, std::vector<std::string_view> aliases = {},
               std::string_view sign = {}) {
    return {nameOf(op),
            std::move(aliases),
            FunctionGroup::Unary,
            {{"x"}},
            help,
            example,
            [op](Call& call) { return applied(call, op, {"x"}); },
            sign};
}

Function binary(Op op, std::string_view sign, std::string_view help, std::string_view example,
                std::vector<std::string_view> aliases = {}) {
    return {nameOf(op),
            std::move(aliases),
            FunctionGroup::Binary,
            {{"a"}, {"b"}},
            help,
            example,
            [op](Call& call) { return applied(call, op, {"a", "b"}); },
            sign};
}

/// Of a tensor that is not complex, the real part is the tensor and the imaginary part is zero.
Function component(Op op, std::string_view help, std::string_view example) {
    const auto run = [op](Call& call) -> Result<Value> {
        const Tensor x = TRY(call.tensor("x"));
        if (isComplex(x.dtype)) return computedValue(call, ops::pointwise(op, {x}));
        return op == Op::Real ? call.value("x") : valueOf(ops::full(x.shape(), Scalar::zero(x.dtype), x.workers));
    };
    return {nameOf(op), {}, FunctionGroup::Unary, {{"x"}}, help, example, run, {}, true};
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

Function reductionFunction(std::string_view name, ReductionKind kind, std::string_view help, std::string_view example,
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
    return {name, std::move(aliases), FunctionGroup::Reduction, {{"x"}, {"axis", "None"}}, help, example, run};
}

Result<Value> runWrite(Call& call) {
    const Tensor values = TRY(call.tensor("values"));
    return valueOf(ops::write(*call.value("target").as<Tensor>(), values));
}

}  // namespace

std::vector<Function> pointwiseFunctions() {
    return {
        binary(Op::Add, "+", "The sum. Integers wrap.", "r = arange(6).reshape(2, 3) + tensor([10, 20, 30])"),
        binary(Op::Subtract, "-", "The difference.", "r = tensor([10, 20, 30]) - 1", {"sub"}),
        binary(Op::Multiply, "*", "The product.", "r = arange(3).unsqueeze(1) * arange(4)", {"mul"}),
        binary(Op::Divide, "/", "The quotient, as a float. Dividing by zero gives inf or nan.",
               "r = tensor([1.0, 2.0, 3.0]) / 2", {"div", "true_divide"}),
        binary(Op::FloorDivide, "//", "The quotient, rounded down. Integers divided by zero give 0.",
               "r = tensor([7, -7]) // 2"),
        binary(Op::Remainder, "%", "The remainder, with the sign of b.", "r = tensor([7, -7]) % 3", {"mod"}),
        binary(Op::Power, "**", "a to the power of b.", "r = arange(4) ** 2", {"pow"}),
        binary(Op::Maximum, "", "The larger of the two. NaN is passed on.",
               "r = maximum(tensor([1, 5]), tensor([4, 2]))"),
        binary(Op::Minimum, "", "The smaller of the two. NaN is passed on.",
               "r = minimum(tensor([1, 5]), tensor([4, 2]))"),
        binary(Op::Less, "<", "Whether a is below b.", "r = arange(4) < 2", {"lt"}),
        binary(Op::LessEqual, "<=", "Whether a is at most b.", "r = arange(4) <= 2", {"le"}),
        binary(Op::Greater, ">", "Whether a is above b.", "r = arange(4) > 2", {"gt"}),
        binary(Op::GreaterEqual, ">=", "Whether a is at least b.", "r = arange(4) >= 2", {"ge"}),
        binary(Op::Equal, "==", "Whether they are equal. NaN equals nothing.", "r = arange(4) == 2", {"eq"}),
        binary(Op::NotEqual, "!=", "Whether they differ.", "r = arange(4) != 2", {"ne"}),
        binary(Op::And, "&", "And, of bools or of the bits of integers.", "x = arange(5)\nr = (x > 0) & (x < 3)"),
        binary(Op::Or, "|", "Or, of bools or of the bits of integers.", "x = arange(5)\nr = (x < 1) | (x > 3)"),
        binary(Op::Xor, "^", "Exclusive or, of bools or of the bits of integers.", "r = arange(4) ^ 1"),
        unary(Op::Negate, "The other sign.", "r = -tensor([1, -2])", {"neg"}, "-"),
        unary(Op::Invert, "Not, of bools or of the bits of integers.", "r = ~tensor([True, False])", {"bitwise_not"},
              "~"),
        unary(Op::Abs, "The magnitude, also of complex numbers.", "r = abs(tensor([-2, 3]))", {"absolute"}),
        unary(Op::Sqrt, "The square root; nan below zero.", "r = sqrt(tensor([4.0, 2.0]))"),
        unary(Op::Exp, "e to the power of x.", "r = exp(tensor([0.0, 1.0]))"),
        unary(Op::Log, "The natural logarithm; -inf at zero and nan below.", "r = log(tensor([1.0, 10.0]))"),
        unary(Op::Sin, "The sine of radians.", "r = sin(tensor([0.0, pi / 2]))"),
        unary(Op::Cos, "The cosine of radians.", "r = cos(tensor([0.0, pi]))"),
        unary(Op::Tanh, "The hyperbolic tangent.", "r = tanh(linspace(-2, 2, 5))"),
        unary(Op::Sigmoid, "1 / (1 + exp(-x)).", "r = sigmoid(linspace(-2, 2, 5))"),
        unary(Op::Relu, "maximum(x, 0). NaN is passed on.", "r = relu(linspace(-2, 2, 5))"),
        unary(Op::Silu, "x * sigmoid(x).", "r = silu(linspace(-2, 2, 5))"),
        unary(Op::Gelu, "x times the normal distribution function of x.", "r = gelu(linspace(-2, 2, 5))"),
        unary(Op::Floor, "The largest whole number that is not above x.", "r = floor(tensor([1.5, -1.5]))"),
        unary(Op::IsNan, "Whether the cell is NaN.", "r = isnan(tensor([1.0, nan, inf]))"),
        unary(Op::IsInf, "Whether the cell is inf or -inf.", "r = isinf(tensor([1.0, nan, -inf]))"),
        component(Op::Real, "The real part.", "r = tensor([1.0, 2.0]).view(complex64).real"),
        component(Op::Imag, "The imaginary part.", "r = tensor([1.0, 2.0]).view(complex64).imag"),
        {"clamp",
         {"clip"},
         FunctionGroup::Unary,
         {{"x"}, {"min", "None"}, {"max", "None"}},
         "Keeps x between the bounds. NaN is passed on.",
         "r = arange(6).clamp(1, 4)",
         runClamp},
        {"select",
         {"where"},
         FunctionGroup::Select,
         {{"mask"}, {"yes"}, {"no"}},
         "yes where the mask is not zero, and no elsewhere.",
         "x = arange(5)\nr = select(x > 2, x, -1)",
         runSelect},
        {"masked_fill",
         {},
         FunctionGroup::Select,
         {{"x"}, {"mask"}, {"value"}},
         "select(mask, value, x), in the dtype of x.",
         "r = ones(3, 3).masked_fill(eye(3) == 1, -inf)",
         runMaskedFill},
        reductionFunction("min", ReductionKind::Min, "The smallest cell, or NaN if there is one.",
                          "r = tensor([3, 1, 2]).min()", {"amin"}),
        reductionFunction("max", ReductionKind::Max, "The largest cell, or NaN if there is one.",
                          "r = tensor([3, 1, 2]).max()", {"amax"}),
        reductionFunction("sum", ReductionKind::Sum, "The sum of all cells, accumulated in 64 bits.",
                          "r = arange(6).reshape(2, 3).sum()"),
        reductionFunction("mean", ReductionKind::Mean, "The mean of all cells, accumulated in 64 bits.",
                          "r = tensor([1.0, 2.0, 6.0]).mean()"),
        reductionFunction("any", ReductionKind::Any, "Whether some cell is not zero.", "r = (arange(4) > 2).any()"),
        reductionFunction("all", ReductionKind::All, "Whether no cell is zero.", "r = (arange(4) > 2).all()"),
    };
}

const Function& writeFunction() {
    static const Function kWrite{.name = "write", .parameters = {{"target"}, {"values"}}, .run = runWrite};
    return kWrite;
}

}  // namespace stridescope::library
