#include <algorithm>
#include <array>

#include "engine/core/text.h"
#include "engine/functions/table/pointwise_checks.h"
#include "engine/functions/table/pointwise_emitters.h"
#include "engine/functions/table/table.h"
#include "engine/kernels/op.h"
#include "engine/ops/access.h"
#include "engine/ops/copy.h"
#include "engine/ops/generated.h"
#include "engine/ops/given.h"
#include "engine/ops/materialize.h"
#include "engine/ops/pointwise.h"
#include "engine/ops/promotion.h"

namespace stridescope::table {
namespace {

using kernels::Op;

/// Returns a plain number if all operands are such, and notes why a result of banded operands is dense.
Result<Value> computedValue(Call& call, Result<Tensor> computed) {
    const Tensor result = TRY(std::move(computed));
    const std::vector<Operand>& operands = call.operation().operands;
    // NumPy's functions give a scalar of its own, whose dtype counts in what follows.
    if ((call.library() != Dialect::NumPy || call.isPart()) &&
        std::ranges::all_of(operands, [](const Operand& operand) { return operand.tensor.isPlainNumber; })) {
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

/// PyTorch casts the operands before it chooses the result's order. That shows only if one of them is broadcast.
Status castFirstAsTorch(Call& call, Op op, std::span<const Parameter> parameters) {
    for (const Parameter& parameter : parameters) {
        const auto* given = call.value(parameter.role).as<Tensor>();
        if (given == nullptr || !parameter.fallback.empty() || !isBroadcast(*given)) continue;
        const DType common = commonTypeOf(call, parameters);
        const DType working = op >= Op::LogicalAnd && op <= Op::LogicalXor
                                  ? common
                                  : TRY(ops::signatureOf(op, common, Dialect::Torch)).operandType;
        if (given->dtype != working && op != Op::LogicalNot)
            TRY(call.replace(parameter.role, fmt::format("astype({}, working)", parameter.role),
                             {{"working", {working}}}));
    }
    return {};
}

Result<Value> applied(Call& call, Op op, std::span<const Parameter> parameters) {
    if (call.rules().layout == Dialect::Torch && call.rules().typing == Dialect::Torch)
        TRY(castFirstAsTorch(call, op, parameters));
    std::vector<Tensor> operands;
    for (const Parameter& parameter : parameters) {
        if (parameter.fallback.empty()) operands.push_back(TRY(call.tensor(parameter.role)));
    }
    const Tensor result = TRY(ops::pointwise(op, operands, call.rules()));
    TRY(checkAsInLibrary(call, op, result, operands.back()));
    return computedValue(call, result);
}

/// The formula for a call whose options, or whose library, ask for more than the kernel does. Else empty.
Result<std::string_view> variantOf(Call& call, Op op) {
    if (op == Op::Round || op == Op::Reciprocal || op == Op::Sign || call.name() == "fabs" || call.isGiven("alpha") ||
        call.isGiven("approximate") || !call.isNone("rounding_mode"))
        TRY(convertLists(call, {"x", "a", "b"}));
    const auto* x = call.value("x").as<Tensor>();
    const auto* number = call.value("x").as<Scalar>();
    const bool isOfFloats = x != nullptr ? isFloat(x->dtype) : number != nullptr && isFloat(number->dtype());
    if (call.isGiven("alpha")) {
        // The factor has no say in the result's dtype.
        const DType common = commonTypeOf(call, call.function().parameters);
        if (const auto* b = call.value("b").as<Tensor>(); b != nullptr && b->dtype != common)
            TRY(call.replace("b", "astype(b, common)", {{"common", {common}}}));
        return op == Op::Add ? "a + alpha * b" : "a - alpha * b";
    }
    if (!call.isNone("rounding_mode")) {
        if (TRY(call.choice("rounding_mode", {"floor", "trunc"})) == 0) return "a // b";
        const Tensor a = TRY(call.input("a"));
        const Tensor b = TRY(call.tensor("b"));
        return isFloat(a.dtype) || isFloat(b.dtype) ? "trunc(a / b)" : "(a - fmod(a, b)) // b";
    }
    if (call.isGiven("approximate") && TRY(call.choice("approximate", {"none", "tanh"})) == 1)
        return "0.5 * x * (1 + tanh(0.7978845608028654 * (x + 0.044715 * x * x * x)))";
    if (call.isGiven("decimals") && TRY(call.integer("decimals")) != 0) {
        // NumPy keeps no order but the column-major one here.
        if (fortranOrderOf(TRY(call.input("x"))).empty() && call.rules().layout == Dialect::NumPy &&
            (isOfFloats || TRY(call.integer("decimals")) < 0))
            call.rules().layout = Dialect::Stridescope;
        if (TRY(call.integer("decimals")) > 0)
            return isOfFloats ? "np.round(x * 10.0 ** decimals) / 10.0 ** decimals" : "x.clone()";
        return "astype(np.round(x / 10.0 ** -decimals) * 10.0 ** -decimals, x.dtype)";
    }
    const bool isTorch = call.rules().typing == Dialect::Torch;
    if (op == Op::Sign && isTorch && isOfFloats && !call.isPart()) return "select(isnan(x), 0, sign(x))";
    if (op == Op::Reciprocal && !isTorch && !isOfFloats)
        return fail(FailureKind::InvalidArgument, "NumPy's reciprocal of integers is not offered. Write 1 / x.");
    const bool givesFloats = !isTorch && (call.name() == "rint" || call.name() == "fabs" ||
                                          (op == Op::Round && x != nullptr && x->dtype == DType::Bool));
    if (givesFloats && !isOfFloats)
        return op == Op::Abs ? "abs(x + zeros((), sqrt(x).dtype))" : "x + zeros((), sqrt(x).dtype)";
    return "";
}

/// Of a tensor that is not complex, the real part is the tensor and the imaginary part is zero.
Result<Value> runComponent(Call& call, Op op) {
    const Tensor x = TRY(call.tensor("x"));
    if (!isComplex(x.dtype)) {
        if (op == Op::Real) return call.value("x");
        if (call.library() == Dialect::Torch)
            return fail(FailureKind::TypeMismatch, "In PyTorch, only a complex tensor has imag. This one is {}.",
                        nameOf(x.dtype));
        const bool isNumPy = call.library() == Dialect::NumPy;
        return Value{.content = TRY(ops::full(x.shape(), Scalar::zero(x.dtype), x.workers,
                                              isNumPy ? fortranOrderOf(x) : Permutation())),
                     .isReadOnly = isNumPy};
    }
    if (call.library() == Dialect::Stridescope || x.plan()) return computedValue(call, ops::pointwise(op, {x}));
    Tensor part = x;
    part.fill = Scalar::zero(part.dtype = componentOf(x.dtype));
    for (Index& stride : part.layout.strides) stride *= 2;
    part.layout.offset = 2 * x.layout.offset + (op == Op::Imag ? 1 : 0);
    call.note("A view of every second number.");
    return Value{part};
}

Result<Value> runClamp(Call& call) {
    // Beside a number, PyTorch takes a bound of rank 0 for a number too.
    for (const auto& [bound, other] : {std::pair("min", "max"), std::pair("max", "min")}) {
        const auto* given = call.value(bound).as<Tensor>();
        if (call.rules().typing == Dialect::Torch && given != nullptr && given->rank() == 0 &&
            call.value(other).as<Scalar>() != nullptr)
            TRY(call.number(bound));
    }
    // As in NumPy, an integer bound beyond the dtype's range on its own side is no bound.
    const auto* x = call.value("x").as<Tensor>();
    const auto binds = [&](std::string_view bound, double side) {
        const auto* number = call.value(bound).as<Scalar>();
        const bool isBeyond = call.rules().typing != Dialect::Torch && x != nullptr && number != nullptr &&
                              isInteger(number->dtype()) && !ops::fitsIn(*number, x->dtype) &&
                              number->toDouble() * side > 0;
        return !call.isNone(bound) && !isBeyond;
    };
    const bool hasLowest = binds("min", -1);
    const bool hasHighest = binds("max", 1);
    if (!hasLowest && !hasHighest && call.isStrictly(Dialect::Torch))
        return fail(FailureKind::InvalidArgument, "PyTorch's {} needs a min or a max.", call.name());
    if (!hasLowest && !hasHighest) return call.expand("clone(x)");
    if (hasLowest && hasHighest)
        return applied(call, Op::Clamp, std::array<Parameter, 3>{{{.role = "x"}, {.role = "min"}, {.role = "max"}}});
    return applied(call, hasLowest ? Op::Maximum : Op::Minimum,
                   std::array<Parameter, 2>{{{.role = "x"}, {.role = hasLowest ? "min" : "max"}}});
}

Result<Value> runSelect(Call& call) {
    const Tensor mask = TRY(call.tensor("mask"));
    const Tensor yes = TRY(call.tensor("yes"));
    if (call.callee().isAmbiguous && call.argument("mask").span.first == call.operation().span.first)
        call.noteDifference(fmt::format(
            "The tensor before the dot is the mask here. PyTorch's {} would take it for the values.", call.name()));
    return computedValue(call, ops::select(mask, yes, TRY(call.tensor("no")), call.rules()));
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
    // PyTorch fills a contiguous copy.
    const Tensor result = TRY(ops::select(mask, yes, x));
    return x.plan() || x.isPlainNumber ? computedValue(call, result) : Value{result};
}

/// The entry of a function whose parameters are the operands of one kernel.
Function pointwise(Op op, std::string_view declaration, std::string_view help, std::string_view example,
                   Emitter emitter = emitByName) {
    const auto run = [op](Call& call) -> Result<Value> {
        if (call.isStrictly(Dialect::Torch)) TRY(checkOperandsAsTorch(call, op));
        const std::string_view variant = TRY(variantOf(call, op));
        return variant.empty() ? applied(call, op, call.function().parameters) : call.expand(variant);
    };
    return {op <= Op::LogicalXor ? FunctionGroup::Binary : FunctionGroup::Unary,
            std::string(declaration),
            help,
            example,
            run,
            promoting(std::move(emitter))};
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
        if (!isComplex(x.dtype())) return site.format(ofReals);
        const Term part = x.then(fmt::format(".{}", nameOf(op)));
        return site.operation->kind == OperationKind::View ? part : site.writer.copy(part);
    };
    return {FunctionGroup::Unary,
            std::string(declaration),
            help,
            example,
            [op](Call& call) { return runComponent(call, op); },
            emitter};
}

std::vector<Function> binaryFunctions() {
    return {
        signFunction("+", Op::Add, "add(a, b, out=None); torch.add(input, other, *, alpha=1, out=None)",
                     "The sum. Integers wrap.", "r = arange(6).reshape(2, 3) + tensor([10, 20, 30])"),
        signFunction("-", Op::Subtract,
                     "subtract|sub(a, b, out=None); torch.sub|torch.subtract(input, other, *, alpha=1, out=None)",
                     "The difference.", "r = tensor([10, 20, 30]) - 1"),
        signFunction("*", Op::Multiply, "multiply|mul(a, b, out=None)", "The product.",
                     "r = arange(3).unsqueeze(1) * arange(4)"),
        signFunction("/", Op::Divide,
                     "divide|div|true_divide(a, b, out=None); torch.div|torch.divide(input, other, *, "
                     "rounding_mode=None, out=None)",
                     "The quotient, as a float. Dividing by zero gives inf or nan.", "r = tensor([1.0, 2.0, 3.0]) / 2",
                     emitDivide),
        signFunction("//", Op::FloorDivide, "floor_divide(a, b, out=None)",
                     "The quotient, rounded down. Integers divided by zero give 0.", "r = tensor([7, -7]) // 2",
                     emitWholeDivision),
        signFunction("%", Op::Remainder, "remainder|mod(a, b, out=None)", "The remainder, with the sign of b.",
                     "r = tensor([7, -7]) % 3", emitWholeDivision),
        signFunction("**", Op::Power, "power|pow(a, b, out=None)", "a to the power of b.", "r = arange(4) ** 2",
                     emitPower),
        pointwise(Op::Maximum, "maximum(a, b, out=None)", "The larger of the two. NaN is passed on.",
                  "r = maximum(tensor([1, 5]), tensor([4, 2]))", extremum("maximum", "min")),
        pointwise(Op::Minimum, "minimum(a, b, out=None)", "The smaller of the two. NaN is passed on.",
                  "r = minimum(tensor([1, 5]), tensor([4, 2]))", extremum("minimum", "max")),
        signFunction("<", Op::Less, "less|lt(a, b, out=None)", "Whether a is below b.", "r = arange(4) < 2"),
        signFunction("<=", Op::LessEqual, "less_equal|le(a, b, out=None)", "Whether a is at most b.",
                     "r = arange(4) <= 2"),
        signFunction(">", Op::Greater, "greater|gt(a, b, out=None)", "Whether a is above b.", "r = arange(4) > 2"),
        signFunction(">=", Op::GreaterEqual, "greater_equal|ge(a, b, out=None)", "Whether a is at least b.",
                     "r = arange(4) >= 2"),
        signFunction("==", Op::Equal, "equal|eq(a, b, out=None)", "Whether they are equal. NaN equals nothing.",
                     "r = arange(4) == 2"),
        signFunction("!=", Op::NotEqual, "not_equal|ne(a, b, out=None)", "Whether they differ.", "r = arange(4) != 2"),
        signFunction("&", Op::And, "bitwise_and(a, b, out=None)", "And, of bools or of the bits of integers.",
                     "x = arange(5)\nr = (x > 0) & (x < 3)"),
        signFunction("|", Op::Or, "bitwise_or(a, b, out=None)", "Or, of bools or of the bits of integers.",
                     "x = arange(5)\nr = (x < 1) | (x > 3)"),
        signFunction("^", Op::Xor, "bitwise_xor(a, b, out=None)", "Exclusive or, of bools or of the bits of integers.",
                     "r = arange(4) ^ 1"),
        signFunction("<<", Op::ShiftLeft,
                     "np.left_shift|np.bitwise_left_shift|torch.bitwise_left_shift(x1, x2, out=None)",
                     "Shifts the bits of integers up.", "r = arange(4) << 2"),
        signFunction(">>", Op::ShiftRight,
                     "np.right_shift|np.bitwise_right_shift|torch.bitwise_right_shift(x1, x2, out=None)",
                     "Shifts the bits of integers down, and keeps the sign.", "r = tensor([16, -16]) >> 2"),
        pointwise(Op::Fmod, "np.fmod|torch.fmod(x1, x2, out=None)",
                  "The remainder, with the sign of the first operand.", "r = fmod(tensor([7, -7]), 3)", emitFmod),
        pointwise(Op::Atan2, "np.arctan2|np.atan2|torch.atan2|torch.arctan2(x1, x2, out=None)",
                  "The angle of the point (x2, x1).", "r = arctan2(tensor([1.0, -1.0]), 1)"),
        pointwise(Op::Hypot, "np.hypot|torch.hypot(x1, x2, out=None)", "The length of the vector (x1, x2).",
                  "r = hypot(tensor([3.0, 0.0]), 4)"),
        pointwise(Op::LogicalAnd, "np.logical_and|torch.logical_and(x1, x2, out=None)", "Whether neither is zero.",
                  "r = logical_and(arange(3), 2)"),
        pointwise(Op::LogicalOr, "np.logical_or|torch.logical_or(x1, x2, out=None)",
                  "Whether one or both are not zero.", "r = logical_or(arange(3), 0)"),
        pointwise(Op::LogicalXor, "np.logical_xor|torch.logical_xor(x1, x2, out=None)", "Whether just one is not zero.",
                  "r = logical_xor(arange(3), 2)"),
    };
}

std::vector<Function> otherMathFunctions() {
    return {
        pointwise(Op::Ceil, "np.ceil|torch.ceil(x, out=None)", "The smallest whole number that is not below x.",
                  "r = ceil(tensor([1.5, -1.5]))", when(isOfBools, emitUnchanged, emitByName)),
        pointwise(Op::Trunc, "np.trunc|torch.trunc|np.fix|torch.fix(x, out=None)", "Rounds towards zero.",
                  "r = trunc(tensor([1.5, -1.5]))", when(isOfBools, emitUnchanged, emitByName)),
        pointwise(Op::Sign, "np.sign|torch.sign(x, out=None)", "-1, 0 or 1.", "r = sign(tensor([-2.0, 0.0, 3.0]))",
                  emitSign),
        pointwise(Op::Square, "np.square|torch.square(x, out=None)", "x times x.", "r = square(arange(4))"),
        pointwise(Op::Reciprocal, "np.reciprocal|torch.reciprocal(x, out=None)", "1 / x.",
                  "r = reciprocal(tensor([2.0, 4.0]))"),
        pointwise(Op::Exp2, "np.exp2|torch.exp2(x, out=None)", "2 to the power of x.", "r = exp2(tensor([1.0, 3.0]))"),
        pointwise(Op::Expm1, "np.expm1|torch.expm1(x, out=None)", "exp(x) - 1, exact also near zero.",
                  "r = expm1(tensor([0.0, 1e-6]))"),
        pointwise(Op::Log2, "np.log2|torch.log2(x, out=None)", "The logarithm to the base 2.",
                  "r = log2(tensor([1.0, 8.0]))"),
        pointwise(Op::Log10, "np.log10|torch.log10(x, out=None)", "The logarithm to the base 10.",
                  "r = log10(tensor([1.0, 100.0]))"),
        pointwise(Op::Log1p, "np.log1p|torch.log1p(x, out=None)", "log(1 + x), exact also near zero.",
                  "r = log1p(tensor([0.0, 1e-6]))"),
        pointwise(Op::Tan, "np.tan|torch.tan(x, out=None)", "The tangent of radians.", "r = tan(tensor([0.0, 1.0]))"),
        pointwise(Op::Asin, "np.arcsin|torch.arcsin|np.asin|torch.asin(x, out=None)", "The inverse of the sine.",
                  "r = arcsin(tensor([0.0, 1.0]))"),
        pointwise(Op::Acos, "np.arccos|torch.arccos|np.acos|torch.acos(x, out=None)", "The inverse of the cosine.",
                  "r = arccos(tensor([0.0, 1.0]))"),
        pointwise(Op::Atan, "np.arctan|torch.arctan|np.atan|torch.atan(x, out=None)", "The inverse of the tangent.",
                  "r = arctan(tensor([0.0, 1.0]))"),
        pointwise(Op::Sinh, "np.sinh|torch.sinh(x, out=None)", "The hyperbolic sine.", "r = sinh(tensor([0.0, 1.0]))"),
        pointwise(Op::Cosh, "np.cosh|torch.cosh(x, out=None)", "The hyperbolic cosine.",
                  "r = cosh(tensor([0.0, 1.0]))"),
        pointwise(Op::IsFinite, "np.isfinite|torch.isfinite(x, out=None)",
                  "Whether the cell is neither NaN nor infinite.", "r = isfinite(tensor([1.0, nan, inf]))"),
        pointwise(Op::LogicalNot, "np.logical_not|torch.logical_not(x, out=None)", "Whether the cell is zero.",
                  "r = logical_not(arange(3))"),
        pointwise(
            Op::Round,
            "np.round|np.around|ndarray.round(a, decimals=0, out=None); np.rint(x, out=None); torch.round(input, *, "
            "decimals=0, out=None)",
            "Rounds to the nearest, and a tie to even.", "r = tensor([0.5, 1.5, 2.5]).round()"),
        pointwise(Op::Rsqrt, "torch.rsqrt(input, *, out=None)", "1 / sqrt(x).", "r = rsqrt(tensor([4.0, 16.0]))",
                  {helper("rsqrt", "1 / np.sqrt(wide)"), emitByName}),
        pointwise(Op::Erf, "torch.erf(input, *, out=None)", "The error function.", "r = erf(linspace(-2, 2, 5))",
                  {helper("erf", R"(np.vectorize(math.erf, otypes="d")(wide))"), emitByName}),
    };
}

std::vector<Function> unaryFunctions() {
    return {
        signFunction("-", Op::Negate, "negative|neg(x, out=None)", "The other sign.", "r = -tensor([1, -2])"),
        signFunction("~", Op::Invert, "invert|bitwise_not(x, out=None)", "Not, of bools or of the bits of integers.",
                     "r = ~tensor([True, False])"),
        pointwise(Op::Abs, "abs|absolute(x, out=None); np.fabs(x, out=None)", "The magnitude, also of complex numbers.",
                  "r = abs(tensor([-2, 3]))", when(isOfBools, emitUnchanged, "xp.abs({x})")),
        mathFunction(Op::Sqrt, "sqrt(x, out=None)", "The square root; nan below zero.", "r = sqrt(tensor([4.0, 2.0]))"),
        mathFunction(Op::Exp, "exp(x, out=None)", "e to the power of x.", "r = exp(tensor([0.0, 1.0]))"),
        mathFunction(Op::Log, "log(x, out=None)", "The natural logarithm; -inf at zero and nan below.",
                     "r = log(tensor([1.0, 10.0]))"),
        mathFunction(Op::Sin, "sin(x, out=None)", "The sine of radians.", "r = sin(tensor([0.0, pi / 2]))"),
        mathFunction(Op::Cos, "cos(x, out=None)", "The cosine of radians.", "r = cos(tensor([0.0, pi]))"),
        mathFunction(Op::Tanh, "tanh(x, out=None)", "The hyperbolic tangent.", "r = tanh(linspace(-2, 2, 5))"),
        pointwise(Op::Sigmoid, "sigmoid(x, out=None)", "1 / (1 + exp(-x)).", "r = sigmoid(linspace(-2, 2, 5))",
                  {helper("sigmoid", "1 / (1 + np.exp(-wide))"), "torch.sigmoid({x})"}),
        pointwise(Op::Relu, "relu(x, inplace=False)", "maximum(x, 0). NaN is passed on.",
                  "r = relu(linspace(-2, 2, 5))", when(isOfBools, emitUnchanged, {emitNumPyRelu, "torch.relu({x})"})),
        pointwise(Op::Silu, "silu(x, inplace=False)", "x * sigmoid(x).", "r = silu(linspace(-2, 2, 5))",
                  {helper("silu", "wide / (1 + np.exp(-wide))"), "torch.nn.functional.silu({x})"}),
        pointwise(Op::Gelu, R"(gelu(x, approximate="none"))", "x times the normal distribution function of x.",
                  "r = gelu(linspace(-2, 2, 5))",
                  {helper("gelu", R"(wide / 2 * np.vectorize(math.erfc, otypes="d")(-wide / math.sqrt(2)))"),
                   "torch.nn.functional.gelu({x})"}),
        pointwise(Op::Floor, "floor(x, out=None)", "The largest whole number that is not above x.",
                  "r = floor(tensor([1.5, -1.5]))",
                  when([](Site& site) { return isFloat(workingTypeOf(site)); }, "xp.floor({x})", emitUnchanged)),
        pointwise(Op::IsNan, "isnan(x, out=None)", "Whether the cell is NaN.", "r = isnan(tensor([1.0, nan, inf]))",
                  "xp.isnan({x})"),
        pointwise(Op::IsInf, "isinf(x, out=None)", "Whether the cell is inf or -inf.",
                  "r = isinf(tensor([1.0, nan, -inf]))", "xp.isinf({x})"),
        component(Op::Real, "x.real", "The real part.", "r = tensor([1.0, 2.0]).view(complex64).real", "{x}"),
        component(Op::Imag, "x.imag", "The imaginary part.", "r = tensor([1.0, 2.0]).view(complex64).imag",
                  "xp.zeros_like({x})"),
        Function(
            FunctionGroup::Unary,
            "clamp|clip(x, min=None, max=None, out=None); torch.clamp_min(input, min); torch.clamp_max(input, max:max)",
            "Keeps x between the bounds. NaN is passed on.", "r = arange(6).clamp(1, 4)", runClamp, emitClamp),
        with(&Function::givesScalars, false,
             Function(FunctionGroup::Select,
                      "select|where(mask, yes, no); np.where|torch.where(condition, input:yes, other:no); "
                      "Tensor.where(self:yes, condition, other:no)",
                      "yes where the mask is not zero, and no elsewhere.", "x = arange(5)\nr = select(x > 2, x, -1)",
                      runSelect, promoting("xp.where({mask}, {yes}, {no})", prepareMask))),
        Function(FunctionGroup::Select, "masked_fill(x, mask, value)", "select(mask, value, x), in the dtype of x.",
                 "r = ones(3, 3).masked_fill(eye(3) == 1, -inf)", runMaskedFill,
                 promoting(emitMaskedFill, prepareMaskedFill)),
    };
}

}  // namespace

std::vector<Function> pointwiseFunctions() {
    std::vector<Function> functions;
    for (const auto part : {binaryFunctions, unaryFunctions, otherMathFunctions})
        std::ranges::move(part(), std::back_inserter(functions));
    return functions;
}

}  // namespace stridescope::table
