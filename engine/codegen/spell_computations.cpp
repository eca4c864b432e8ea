#include <fmt/format.h>

#include <algorithm>

#include "engine/codegen/spelling.h"
#include "engine/kernels/program.h"
#include "engine/ops/access.h"
#include "engine/ops/node.h"
#include "engine/ops/pointwise.h"
#include "engine/ops/reduction.h"

namespace stridescope::python {
namespace {

using kernels::Op;

/// An operand on its way to the dtype that the operation computes in.
struct Input {
    Term term;
    DType dtype = DType::Float32;
    int rank = 0;
    bool isNumber = false;
};

Input inputOf(Writer& writer, const Term& term, const Tensor& operand) {
    if (term.number() != nullptr) return {term, term.number()->dtype(), 0, true};
    const Tensor& tensor = term.tensor() != nullptr ? *term.tensor() : operand;
    return {writer.asTensor(term, tensor.dtype), tensor.dtype, tensor.rank()};
}

void makeTensor(Writer& writer, Input& input, DType dtype) {
    input = {input.isNumber ? writer.asTensor(input.term, dtype) : writer.converted(input.term, input.dtype, dtype),
             dtype, input.rank};
}

/// Adds the fewest casts after which the library computes in this dtype. NumPy's own rules are ours, but for the
/// dtypes of ml_dtypes. PyTorch takes the dtype of the widest operand, among those that have axes if any does.
void promote(Writer& writer, std::span<Input> inputs, DType dtype) {
    if (!writer.isTorch() && std::ranges::none_of(inputs, isNarrowFloat, &Input::dtype)) return;
    for (Input& input : inputs) {
        if (!writer.isTorch() && input.isNumber) {
            input.term = {fmt::format("{}({})", writer.dtype(dtype), input.term.text)};
        } else if (!writer.isTorch() || (!input.isNumber && (isFloat8(input.dtype) || isWideUnsigned(input.dtype)))) {
            makeTensor(writer, input, dtype);
        } else if (input.isNumber && input.dtype == DType::Bool && dtype != DType::Bool) {
            input.term = numberTerm(input.term.number()->as(DType::Int64));
        } else if (input.isNumber && isFloat(dtype)) {
            // Beside half floats PyTorch keeps a number as float32, and it refuses some that overflow.
            const Scalar rounded = input.term.number()->as(dtype).as(DType::Float64);
            if ((sizeOf(dtype) == 2 || rounded.isInfinite()) && rounded != input.term.number()->as(DType::Float64))
                input.term = numberTerm(rounded);
        }
    }
    for (Input& input : inputs) {
        if (!input.isNumber && input.dtype == DType::Bool) makeTensor(writer, input, dtype);
    }
    const auto weight = [](const Input& input) { return input.isNumber ? 0 : input.rank == 0 ? 1 : 2; };
    Input& leader = *std::ranges::max_element(inputs, {}, weight);
    const bool isReached = std::ranges::any_of(inputs, [&](const Input& input) {
        return !input.isNumber && weight(input) == weight(leader) && input.dtype == dtype;
    });
    if (!isReached) makeTensor(writer, leader, dtype);
}

std::string argumentsOf(std::span<const Input> inputs) {
    std::string text;
    for (const Input& input : inputs) text += (text.empty() ? "" : ", ") + input.term.text;
    return text;
}

Term emitActivation(Writer& writer, Op op, const Input& x, DType dtype) {
    const std::string_view name = nameOf(op);
    if (writer.isTorch())
        return writer.call(op == Op::Sigmoid ? "sigmoid" : fmt::format("nn.functional.{}", name), x.term.text);
    writer.require("import numpy as np");
    if (op == Op::Gelu) writer.require("import math");
    const std::string_view formula = op == Op::Sigmoid ? "1 / (1 + np.exp(-wide))"
                                     : op == Op::Silu
                                         ? "wide / (1 + np.exp(-wide))"
                                         : "wide / 2 * np.vectorize(math.erfc, otypes=\"d\")(-wide / math.sqrt(2))";
    writer.require(
        fmt::format("def {}(x):\n    wide = x.astype(np.float64)\n    return ({}).astype(x.dtype)", name, formula));
    return {fmt::format("{}({})", name, writer.converted(x.term, x.dtype, dtype).text)};
}

Term emitBounds(Writer& writer, Op op, std::span<Input> inputs, DType dtype) {
    if (!writer.isTorch()) return writer.call(op == Op::Clamp ? "clip" : nameOf(op), argumentsOf(inputs));
    if (op == Op::Clamp) {
        makeTensor(writer, inputs[0], dtype);
        if (inputs[1].isNumber != inputs[2].isNumber) makeTensor(writer, inputs[inputs[1].isNumber ? 1 : 2], dtype);
        return inputs[0].term.then(".clamp(" + argumentsOf(inputs.subspan(1)) + ")");
    }
    if (inputs[0].isNumber) std::swap(inputs[0], inputs[1]);
    if (inputs[1].isNumber && dtype != DType::Bool)
        return inputs[0].term.then(
            fmt::format(".clamp({}={})", op == Op::Maximum ? "min" : "max", inputs[1].term.text));
    if (inputs[1].isNumber) makeTensor(writer, inputs[1], dtype);
    return writer.call(nameOf(op), argumentsOf(inputs));
}

/// It looks at the first cells only, so that code for a large tensor comes at once.
bool showsAZero(const Tensor& tensor) {
    constexpr Index kMaxLookedAt = 4096;
    for (Index flat = 0; flat < std::min(tensor.count(), kMaxLookedAt); ++flat) {
        if (const std::optional<Scalar> cell = valueAtFlat(tensor, flat).value; cell && cell->isZero()) return true;
    }
    return false;
}

/// An integer divided by zero gives 0 here, and an error in PyTorch. So those cells divide 0 by 1.
Term emitGuardedDivision(const Term& left, std::string_view sign, const Term& right) {
    const Term zero{"0"};
    return infixTerm(sign == "%" ? left : infixTerm(left, "*", infixTerm(right, "!=", zero)), sign,
                     infixTerm(right, "+", infixTerm(right, "==", zero)));
}

Term emitPromoted(const Site& site, Op op, std::span<Input> inputs, DType dtype) {
    Writer& writer = site.writer;
    const Term& first = inputs.front().term;
    const std::string_view sign = site.function.sign;
    // PyTorch would multiply the number by a rounded reciprocal.
    if (writer.isTorch() && op == Op::Divide && inputs.front().isNumber && first.text != "1")
        return writer.call("div", argumentsOf(inputs));
    if (writer.isTorch() && (op == Op::FloorDivide || op == Op::Remainder) && isInteger(dtype) &&
        showsAZero(site.operation->operands.back().tensor)) {
        for (Input& input : inputs) makeTensor(writer, input, dtype);
        return emitGuardedDivision(first, sign, inputs.back().term);
    }
    if (!sign.empty()) return inputs.size() == 1 ? prefixTerm(sign, first) : infixTerm(first, sign, inputs.back().term);
    const bool changesNothing =
        op == Op::Floor ? !isFloat(dtype) : (op == Op::Abs || op == Op::Relu) && dtype == DType::Bool;
    if (changesNothing) return writer.copy(first);
    switch (op) {
        case Op::Sigmoid:
        case Op::Silu:
        case Op::Gelu: return emitActivation(writer, op, inputs.front(), dtype);
        case Op::Maximum:
        case Op::Minimum:
        case Op::Clamp: return emitBounds(writer, op, inputs, dtype);
        case Op::Real:
        case Op::Imag: return writer.copy(first.then(fmt::format(".{}", nameOf(op))));
        case Op::Relu:
            if (writer.isTorch()) break;
            return writer.call("maximum",
                               first.text + (isNarrowFloat(dtype) ? ", " + writer.dtype(dtype) + "(0)" : ", 0"));
        default: break;
    }
    return writer.call(nameOf(op), argumentsOf(inputs));
}

/// The arguments that became operands, in their order. A bound of `clamp` that binds nothing did not.
std::vector<Input> inputsOf(const Site& site, Op op) {
    std::vector<std::string_view> parameters;
    parameters.reserve(site.function.parameters.size());
    for (const Parameter& parameter : site.function.parameters) parameters.push_back(parameter.name);
    if (site.function.name == "clamp" && op != Op::Clamp) parameters = {"x", op == Op::Maximum ? "min" : "max"};
    if (site.function.name == "masked_fill") parameters = {"mask", "value", "x"};
    std::vector<Input> inputs;
    inputs.reserve(parameters.size());
    for (const std::string_view parameter : parameters)
        inputs.push_back(inputOf(site.writer, site[parameter], site.operation->operands[inputs.size()].tensor));
    return inputs;
}

Term emitSelect(const Site& site, std::span<Input> inputs, DType dtype) {
    Writer& writer = site.writer;
    Input& mask = inputs[0];
    if (mask.isNumber || writer.isTorch() || isNarrowFloat(mask.dtype)) makeTensor(writer, mask, DType::Bool);
    const bool fills = site.function.name == "masked_fill";
    if (Input& value = inputs[1]; fills && !value.isNumber) {
        makeTensor(writer, value, inputs[2].dtype);
    } else if (fills && !isFloat(dtype) && value.dtype != (dtype == DType::Bool ? DType::Bool : DType::Int64)) {
        value.term = numberTerm(value.term.number()->as(site.result().dtype));
    } else if (fills && isFloat8(inputs[2].dtype)) {
        value.term = numberTerm(value.term.number()->as(inputs[2].dtype).as(dtype));
    }
    promote(writer, inputs.subspan(1), dtype);
    if (fills && writer.isTorch() && inputs[1].isNumber && !inputs[2].isNumber)
        return inputs[2].term.then(".masked_fill(" + argumentsOf(inputs.first(2)) + ")");
    return writer.call("where", argumentsOf(inputs));
}

Term emitPointwise(const Site& site, Op op, DType dtype) {
    Writer& writer = site.writer;
    const bool widens = writer.isTorch() && isWideUnsigned(dtype);
    if (widens) dtype = DType::Int64;
    std::vector<Input> inputs = inputsOf(site, op);
    if (op != Op::Select) promote(writer, inputs, dtype);
    const Term term = op == Op::Select ? emitSelect(site, inputs, dtype) : emitPromoted(site, op, inputs, dtype);
    // NumPy squares bools into int8, but takes their other powers in int64; ml_dtypes clips in float32.
    const bool strays = !writer.isTorch() && ((op == Op::Clamp && isNarrowFloat(dtype)) ||
                                              (op == Op::Power && inputs.front().dtype == DType::Bool));
    return strays || (widens && site.result().dtype != DType::Bool) ? writer.cast(term, site.result().dtype) : term;
}

/// Sums accumulate in 64 bits, as they do here.
Term emitReduction(const Site& site, const Input& x, ReductionKind kind) {
    using enum ReductionKind;
    Writer& writer = site.writer;
    const DType result = site.result().dtype;
    DType dtype = x.dtype;
    if (kind == Mean || (kind == Sum && isFloat(dtype))) {
        dtype = DType::Float64;
    } else if (kind == Any || kind == All) {
        if (writer.isTorch() || isNarrowFloat(dtype)) dtype = DType::Bool;
    } else if (isFloat8(dtype)) {
        dtype = DType::Float32;
    } else if (writer.isTorch() && (isWideUnsigned(dtype) || isWideUnsigned(result))) {
        dtype = DType::Int64;
    }
    const bool accumulates = dtype == DType::Float64 && x.dtype != dtype && !isNarrowFloat(x.dtype);
    const Term term = accumulates
                          ? x.term.then(fmt::format(".{}(dtype={})", site.function.name, writer.dtype(dtype)))
                          : writer.converted(x.term, x.dtype, dtype).then(fmt::format(".{}()", site.function.name));
    return dtype == DType::Float64 && kind != Any && kind != All ? writer.converted(term, dtype, result)
           : writer.isTorch() && isWideUnsigned(result)          ? writer.cast(term, result)
                                                                 : term;
}

std::optional<Term> emitOfNumbers(const Site& site) {
    const std::string_view name = site.function.name;
    const Scalar* result = site.value.as<Scalar>();
    const bool isInMath =
        name == "sqrt" || name == "exp" || name == "log" || name == "sin" || name == "cos" || name == "tanh";
    if (!isInMath || result->isNan() || result->isInfinite() || site["x"].number()->dtype() == DType::Bool)
        return std::nullopt;
    site.writer.require("import math");
    return Term{fmt::format("math.{}({})", name, site["x"].text)};
}

}  // namespace

std::optional<Term> emitComputation(const Site& site) {
    if (site.operation == nullptr) return emitOfNumbers(site);
    Writer& writer = site.writer;
    const Node& node = *site.result().node;
    const auto* pointwise = node.as<recipe::Pointwise>();
    if (site.operation->kind != OperationKind::View && pointwise != nullptr && pointwise->op)
        return emitPointwise(site, *pointwise->op, pointwise->operandType);

    const Tensor& operand = site.operation->operands.front().tensor;
    Input x = inputOf(writer, site[site.function.parameters.front().name], operand);
    makeTensor(writer, x, x.dtype);
    switch (site.operation->kind) {
        case OperationKind::View: return x.term;
        case OperationKind::Reduction: return emitReduction(site, x, node.as<recipe::Reduction>()->reduction);
        case OperationKind::Copy:
            return x.dtype == node.dtype() ? writer.copy(x.term) : writer.cast(x.term, node.dtype());
        default:
            return site.function.name == "imag" ? std::optional(writer.call("zeros_like", x.term.text)) : std::nullopt;
    }
}

}  // namespace stridescope::python
