#include <algorithm>
#include <array>

#include "engine/core/text.h"
#include "engine/functions/table/table.h"
#include "engine/kernels/op.h"
#include "engine/ops/access.h"
#include "engine/ops/copy.h"
#include "engine/ops/generated.h"
#include "engine/ops/given.h"
#include "engine/ops/pointwise.h"
#include "engine/ops/promotion.h"
#include "engine/python/promotion.h"

namespace stridescope::table {
namespace {

using kernels::Op;

/// Returns a plain number if all operands are such, and notes why a result of banded operands is dense.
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

Result<Value> applied(Call& call, Op op, std::span<const Parameter> parameters) {
    std::vector<Tensor> operands;
    for (const Parameter& parameter : parameters) operands.push_back(TRY(call.tensor(parameter.name)));
    return computedValue(call, ops::pointwise(op, std::move(operands)));
}

/// Of a tensor that is not complex, the real part is the tensor and the imaginary part is zero.
Result<Value> runComponent(Call& call, Op op) {
    const Tensor x = TRY(call.tensor("x"));
    if (isComplex(x.dtype)) return computedValue(call, ops::pointwise(op, {x}));
    return op == Op::Real ? call.value("x") : valueOf(ops::full(x.shape(), Scalar::zero(x.dtype), x.workers));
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
    if (!hasLowest && !hasHighest) return Value{ops::clone(TRY(call.tensor("x")))};
    if (hasLowest && hasHighest) return applied(call, Op::Clamp, call.function().parameters);
    return applied(call, hasLowest ? Op::Maximum : Op::Minimum,
                   std::array{Parameter{"x"}, Parameter{hasLowest ? "min" : "max"}});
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

/// The dtype that the code computes in: ours, but int64 for the unsigned ones that PyTorch only stores.
DType workingTypeOf(const Site& site) {
    const DType dtype = site.result().node->as<recipe::Pointwise>()->operandType;
    return site.writer.isTorch() && python::isWideUnsigned(dtype) ? DType::Int64 : dtype;
}

/// Wraps an emitter so that it sees operands that the library computes with in that dtype, and casts the result back.
/// `prepare` may change the operands first, and returns the position of the first that takes part in the promotion.
Emitter promoting(Emitter emitter, std::size_t (*prepare)(Site&) = nullptr) {
    return [emitter = std::move(emitter), prepare](Site& site) -> std::optional<Term> {
        if (site.operation == nullptr) return std::nullopt;
        std::vector<Term*> operands;
        operands.reserve(site.operands.size());
        for (std::size_t k = 0; k < site.operands.size(); ++k)
            operands.push_back(site.operand(k).number() != nullptr ? &site.operand(k) : &site.tensorOperand(k));
        if (prepare != nullptr) operands.erase(operands.begin(), operands.begin() + prepare(site));
        python::promote(site.writer, operands, workingTypeOf(site));
        const std::optional<Term> term = emitter.termAt(site);
        const DType result = site.result().dtype;
        return term && site.writer.isTorch() && python::isWideUnsigned(result) ? site.writer.cast(*term, result) : term;
    };
}

/// The entry of a function whose parameters are the operands of one kernel.
Function pointwise(Op op, std::string_view declaration, std::string_view help, std::string_view example,
                   Emitter emitter) {
    const auto run = [op](Call& call) { return applied(call, op, call.function().parameters); };
    Function function(FunctionGroup::Unary, declaration, help, example, run, promoting(std::move(emitter)));
    if (function.parameters.size() == 2) function.group = FunctionGroup::Binary;
    return function;
}

Term emitOperator(Site& site, std::string_view sign) {
    return site.arguments.size() == 1 ? python::prefixTerm(sign, site["x"])
                                      : python::infixTerm(site["a"], sign, site["b"]);
}

/// The entry of a pointwise function that Python's operator `sign` stands for.
Function signFunction(std::string_view sign, Op op, std::string_view declaration, std::string_view help,
                      std::string_view example, Term (*emitter)(Site&, std::string_view) = emitOperator) {
    Function function = pointwise(op, declaration, help, example, [=](Site& site) { return emitter(site, sign); });
    function.sign = sign;
    return function;
}

/// The entry of a unary function that has the same name in both libraries and, for a plain number, in `math`.
Function mathFunction(Op op, std::string_view declaration, std::string_view help, std::string_view example) {
    const std::string_view name = nameOf(op);
    Function function = pointwise(op, declaration, help, example,
                                  [name](Site& site) { return site.writer.call(name, site["x"].text); });
    function.emitter = [name, ofTensor = function.emitter](Site& site) -> std::optional<Term> {
        const Scalar* result = site.value.as<Scalar>();
        if (result == nullptr) return ofTensor.termAt(site);
        if (result->isNan() || result->isInfinite() || site["x"].dtype() == DType::Bool) return std::nullopt;
        site.writer.require("import math");
        return Term{fmt::format("math.{}({})", name, site["x"].text)};
    };
    return function;
}

/// The entry of `x.real` or `x.imag`. `ofReals` emits it for a tensor that is not complex.
Function component(Op op, std::string_view declaration, std::string_view help, std::string_view example,
                   const char* ofReals) {
    const auto emitter = [op, ofReals](Site& site) -> std::optional<Term> {
        if (site.operation == nullptr) return std::nullopt;
        const Term& x = site.tensorOperand(0);
        return isComplex(x.dtype()) ? site.writer.copy(x.then(fmt::format(".{}", nameOf(op)))) : site.format(ofReals);
    };
    return {
        FunctionGroup::Unary, declaration, help, example, [op](Call& call) { return runComponent(call, op); }, emitter};
}

/// PyTorch's `number / x` would multiply the number by a rounded reciprocal.
Term emitDivide(Site& site, std::string_view sign) {
    const bool isInexact = site.writer.isTorch() && site["a"].number() != nullptr && site["a"].text != "1";
    return isInexact ? site.format("torch.div({a}, {b})") : emitOperator(site, sign);
}

/// Whether a zero is among the first cells. It looks no further, so that code for a large tensor comes at once.
bool showsAZero(const Tensor& tensor) {
    constexpr Index kMaxLookedAt = 4096;
    for (Index flat = 0; flat < std::min(tensor.count(), kMaxLookedAt); ++flat) {
        if (const std::optional<Scalar> cell = valueAtFlat(tensor, flat).value; cell && cell->isZero()) return true;
    }
    return false;
}

/// An integer divided by zero gives 0 here, and an error in PyTorch. So there those cells divide 0 by 1.
Term emitWholeDivision(Site& site, std::string_view sign) {
    using python::infixTerm;
    const DType dtype = workingTypeOf(site);
    if (!site.writer.isTorch() || !isInteger(dtype) || !showsAZero(site.operation->operands.back().tensor))
        return emitOperator(site, sign);
    const Term a = site.writer.asTensor(site["a"], dtype);
    const Term b = site.writer.asTensor(site["b"], dtype);
    const Term zero{"0"};
    return infixTerm(sign == "%" ? a : infixTerm(a, "*", infixTerm(b, "!=", zero)), sign,
                     infixTerm(b, "+", infixTerm(b, "==", zero)));
}

/// NumPy squares bools into int8, but takes their other powers in int64.
Term emitPower(Site& site, std::string_view sign) {
    const Term power = emitOperator(site, sign);
    return !site.writer.isTorch() && site["a"].dtype() == DType::Bool ? site.writer.cast(power, site.result().dtype)
                                                                      : power;
}

/// Emits `maximum` or `minimum` of the first two operands. PyTorch takes a number only as this `bound` of `clamp`.
Emitter extremum(std::string_view name, std::string_view bound) {
    return [name, bound](Site& site) {
        Writer& writer = site.writer;
        Term a = site.operand(0);
        Term b = site.operand(1);
        if (writer.isTorch() && a.number() != nullptr) std::swap(a, b);
        if (writer.isTorch() && b.number() != nullptr) {
            if (workingTypeOf(site) != DType::Bool) return a.method("clamp", fmt::format("{}={}", bound, b.text));
            b = writer.asTensor(b, DType::Bool);
        }
        return writer.call(name, a.text + ", " + b.text);
    };
}

Term emitClampWithBothBounds(Site& site) {
    Writer& writer = site.writer;
    const DType dtype = workingTypeOf(site);
    if (!writer.isTorch()) {
        // ml_dtypes clips in float32.
        const Term clipped = site.format("np.clip({x}, {min}, {max})");
        return python::isNarrowFloat(dtype) ? writer.cast(clipped, site.result().dtype) : clipped;
    }
    // PyTorch takes two numbers or two tensors.
    site["x"] = writer.asTensor(site["x"], dtype);
    Term& number = site[site["min"].number() != nullptr ? "min" : "max"];
    if ((site["min"].number() == nullptr) != (site["max"].number() == nullptr)) number = writer.asTensor(number, dtype);
    return site.format("{x}.clamp({min}, {max})");
}

/// A bound that binds nothing did not become an operand.
std::optional<Term> emitClamp(Site& site) {
    if (site.operation == nullptr) return std::nullopt;
    const std::vector<Operand>& operands = site.operation->operands;
    if (operands.size() == 1) return emitCopy(site);
    if (operands.size() == 3) return promoting(emitClampWithBothBounds).termAt(site);
    return promoting(site.arguments[site.operands.back()].parameter == "min" ? extremum("maximum", "min")
                                                                             : extremum("minimum", "max"))
        .termAt(site);
}

/// Emits a function that changes no cell of this dtype, which a library would refuse or widen.
Term emitUnchanged(Site& site) {
    return site.writer.copy(site["x"]);
}

bool isOfBools(Site& site) {
    return workingTypeOf(site) == DType::Bool;
}

Term emitNumPyRelu(Site& site) {
    const DType dtype = workingTypeOf(site);
    return site.writer.call(
        "maximum", site["x"].text + (python::isNarrowFloat(dtype) ? ", " + site.writer.dtype(dtype) + "(0)" : ", 0"));
}

/// Emits a function that NumPy lacks as a helper of the script. Its formula is in `wide`, which is x as float64.
Emitter helper(const char* name, std::string_view formula) {
    return [name, formula](Site& site) {
        Writer& writer = site.writer;
        writer.module(Library::NumPy);
        if (formula.find("math.") != std::string_view::npos) writer.require("import math");
        const std::string defined = writer.define(
            name, fmt::format("    wide = x.astype(np.float64)\n    return ({}).astype(x.dtype)", formula));
        return Term{fmt::format("{}({})", defined, writer.asTensor(site["x"], workingTypeOf(site)).text)};
    };
}

/// Makes the mask of a select one of bools, where the library needs that.
std::size_t prepareMask(Site& site) {
    Term& mask = site["mask"];
    if (mask.number() != nullptr || site.writer.isTorch() || python::isNarrowFloat(mask.dtype()))
        mask = site.writer.asTensor(mask, DType::Bool);
    return 1;
}

/// Also gives the value the dtype of x, which a plain `where` would not do.
std::size_t prepareMaskedFill(Site& site) {
    Term& value = site["value"];
    const DType own = site["x"].dtype();
    const DType working = workingTypeOf(site);
    if (value.number() == nullptr) {
        value = site.writer.asTensor(value, own);
    } else if (!isFloat(working) && value.dtype() != (working == DType::Bool ? DType::Bool : DType::Int64)) {
        value = python::numberTerm(value.number()->as(site.result().dtype));
    } else if (isFloat8(own)) {
        value = python::numberTerm(value.number()->as(own).as(working));
    }
    return prepareMask(site);
}

Term emitMaskedFill(Site& site) {
    const bool hasMethod = site.writer.isTorch() && site["value"].number() != nullptr && site["x"].number() == nullptr;
    return site.format(hasMethod ? "{x}.masked_fill({mask}, {value})" : "xp.where({mask}, {value}, {x})");
}

}  // namespace

std::vector<Function> pointwiseFunctions() {
    return {
        signFunction("+", Op::Add, "add(a, b)", "The sum. Integers wrap.",
                     "r = arange(6).reshape(2, 3) + tensor([10, 20, 30])"),
        signFunction("-", Op::Subtract, "subtract|sub(a, b)", "The difference.", "r = tensor([10, 20, 30]) - 1"),
        signFunction("*", Op::Multiply, "multiply|mul(a, b)", "The product.", "r = arange(3).unsqueeze(1) * arange(4)"),
        signFunction("/", Op::Divide, "divide|div|true_divide(a, b)",
                     "The quotient, as a float. Dividing by zero gives inf or nan.", "r = tensor([1.0, 2.0, 3.0]) / 2",
                     emitDivide),
        signFunction("//", Op::FloorDivide, "floor_divide(a, b)",
                     "The quotient, rounded down. Integers divided by zero give 0.", "r = tensor([7, -7]) // 2",
                     emitWholeDivision),
        signFunction("%", Op::Remainder, "remainder|mod(a, b)", "The remainder, with the sign of b.",
                     "r = tensor([7, -7]) % 3", emitWholeDivision),
        signFunction("**", Op::Power, "power|pow(a, b)", "a to the power of b.", "r = arange(4) ** 2", emitPower),
        pointwise(Op::Maximum, "maximum(a, b)", "The larger of the two. NaN is passed on.",
                  "r = maximum(tensor([1, 5]), tensor([4, 2]))", extremum("maximum", "min")),
        pointwise(Op::Minimum, "minimum(a, b)", "The smaller of the two. NaN is passed on.",
                  "r = minimum(tensor([1, 5]), tensor([4, 2]))", extremum("minimum", "max")),
        signFunction("<", Op::Less, "less|lt(a, b)", "Whether a is below b.", "r = arange(4) < 2"),
        signFunction("<=", Op::LessEqual, "less_equal|le(a, b)", "Whether a is at most b.", "r = arange(4) <= 2"),
        signFunction(">", Op::Greater, "greater|gt(a, b)", "Whether a is above b.", "r = arange(4) > 2"),
        signFunction(">=", Op::GreaterEqual, "greater_equal|ge(a, b)", "Whether a is at least b.",
                     "r = arange(4) >= 2"),
        signFunction("==", Op::Equal, "equal|eq(a, b)", "Whether they are equal. NaN equals nothing.",
                     "r = arange(4) == 2"),
        signFunction("!=", Op::NotEqual, "not_equal|ne(a, b)", "Whether they differ.", "r = arange(4) != 2"),
        signFunction("&", Op::And, "bitwise_and(a, b)", "And, of bools or of the bits of integers.",
                     "x = arange(5)\nr = (x > 0) & (x < 3)"),
        signFunction("|", Op::Or, "bitwise_or(a, b)", "Or, of bools or of the bits of integers.",
                     "x = arange(5)\nr = (x < 1) | (x > 3)"),
        signFunction("^", Op::Xor, "bitwise_xor(a, b)", "Exclusive or, of bools or of the bits of integers.",
                     "r = arange(4) ^ 1"),
        signFunction("-", Op::Negate, "negative|neg(x)", "The other sign.", "r = -tensor([1, -2])"),
        signFunction("~", Op::Invert, "invert|bitwise_not(x)", "Not, of bools or of the bits of integers.",
                     "r = ~tensor([True, False])"),
        pointwise(Op::Abs, "abs|absolute(x)", "The magnitude, also of complex numbers.", "r = abs(tensor([-2, 3]))",
                  when(isOfBools, emitUnchanged, "xp.abs({x})")),
        mathFunction(Op::Sqrt, "sqrt(x)", "The square root; nan below zero.", "r = sqrt(tensor([4.0, 2.0]))"),
        mathFunction(Op::Exp, "exp(x)", "e to the power of x.", "r = exp(tensor([0.0, 1.0]))"),
        mathFunction(Op::Log, "log(x)", "The natural logarithm; -inf at zero and nan below.",
                     "r = log(tensor([1.0, 10.0]))"),
        mathFunction(Op::Sin, "sin(x)", "The sine of radians.", "r = sin(tensor([0.0, pi / 2]))"),
        mathFunction(Op::Cos, "cos(x)", "The cosine of radians.", "r = cos(tensor([0.0, pi]))"),
        mathFunction(Op::Tanh, "tanh(x)", "The hyperbolic tangent.", "r = tanh(linspace(-2, 2, 5))"),
        pointwise(Op::Sigmoid, "sigmoid(x)", "1 / (1 + exp(-x)).", "r = sigmoid(linspace(-2, 2, 5))",
                  {helper("sigmoid", "1 / (1 + np.exp(-wide))"), "torch.sigmoid({x})"}),
        pointwise(Op::Relu, "relu(x)", "maximum(x, 0). NaN is passed on.", "r = relu(linspace(-2, 2, 5))",
                  when(isOfBools, emitUnchanged, {emitNumPyRelu, "torch.relu({x})"})),
        pointwise(Op::Silu, "silu(x)", "x * sigmoid(x).", "r = silu(linspace(-2, 2, 5))",
                  {helper("silu", "wide / (1 + np.exp(-wide))"), "torch.nn.functional.silu({x})"}),
        pointwise(Op::Gelu, "gelu(x)", "x times the normal distribution function of x.", "r = gelu(linspace(-2, 2, 5))",
                  {helper("gelu", R"(wide / 2 * np.vectorize(math.erfc, otypes="d")(-wide / math.sqrt(2)))"),
                   "torch.nn.functional.gelu({x})"}),
        pointwise(Op::Floor, "floor(x)", "The largest whole number that is not above x.",
                  "r = floor(tensor([1.5, -1.5]))",
                  when([](Site& site) { return isFloat(workingTypeOf(site)); }, "xp.floor({x})", emitUnchanged)),
        pointwise(Op::IsNan, "isnan(x)", "Whether the cell is NaN.", "r = isnan(tensor([1.0, nan, inf]))",
                  "xp.isnan({x})"),
        pointwise(Op::IsInf, "isinf(x)", "Whether the cell is inf or -inf.", "r = isinf(tensor([1.0, nan, -inf]))",
                  "xp.isinf({x})"),
        component(Op::Real, "x.real", "The real part.", "r = tensor([1.0, 2.0]).view(complex64).real", "{x}"),
        component(Op::Imag, "x.imag", "The imaginary part.", "r = tensor([1.0, 2.0]).view(complex64).imag",
                  "xp.zeros_like({x})"),
        Function(FunctionGroup::Unary, "clamp|clip(x, min=None, max=None)",
                 "Keeps x between the bounds. NaN is passed on.", "r = arange(6).clamp(1, 4)", runClamp, emitClamp),
        Function(FunctionGroup::Select, "select|where(mask, yes, no)",
                 "yes where the mask is not zero, and no elsewhere.", "x = arange(5)\nr = select(x > 2, x, -1)",
                 runSelect, promoting("xp.where({mask}, {yes}, {no})", prepareMask)),
        Function(FunctionGroup::Select, "masked_fill(x, mask, value)", "select(mask, value, x), in the dtype of x.",
                 "r = ones(3, 3).masked_fill(eye(3) == 1, -inf)", runMaskedFill,
                 promoting(emitMaskedFill, prepareMaskedFill)),
    };
}

}  // namespace stridescope::table
