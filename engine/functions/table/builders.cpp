#include <cmath>

#include "engine/functions/table/table.h"
#include "engine/ops/copy.h"
#include "engine/ops/generated.h"
#include "engine/ops/promotion.h"
#include "engine/values/plain_values.h"

namespace stridescope::table {
namespace {

Result<DType> builtType(Call& call, DType usual = DType::Float32) {
    return TRY(call.dtype("dtype")).value_or(usual);
}

Result<Value> runTensor(Call& call) {
    const std::optional<DType> dtype = TRY(call.dtype("dtype"));
    if (call.value("data").as<Tensor>() == nullptr) return valueOf(tensorOf(call.value("data"), dtype, call.workers()));
    const Tensor data = TRY(call.tensor("data"));
    return valueOf(ops::cast(data, dtype.value_or(data.dtype)));
}

Result<Value> runArange(Call& call) {
    const bool startsAtZero = call.isNone("stop");
    const Scalar start = startsAtZero ? Scalar() : TRY(call.number("start"));
    const Scalar stop = TRY(call.number(startsAtZero ? "start" : "stop"));
    const Scalar step = TRY(call.number("step"));
    const auto isWhole = [](const Scalar& number) {
        return number.dtype() == DType::Int64 || number.dtype() == DType::Bool;
    };
    const DType counted = isWhole(start) && isWhole(stop) && isWhole(step) ? DType::Int64 : DType::Float64;
    const DType dtype = TRY(builtType(call, counted == DType::Int64 ? DType::Int64 : DType::Float32));
    return valueOf(ops::arange(start.as(counted), stop.as(counted), step.as(counted), dtype, call.workers()));
}

Result<Value> runLinspace(Call& call) {
    const double start = TRY(call.number("start")).toDouble();
    const double stop = TRY(call.number("stop")).toDouble();
    const Index count = TRY(call.integer("num"));
    const bool withEnd = TRY(call.integer("endpoint")) != 0;
    return valueOf(ops::linspace(start, stop, count, withEnd, TRY(builtType(call)), call.workers()));
}

Result<Value> filled(Call& call, const Shape& shape, const Scalar& value, DType usual) {
    return valueOf(ops::full(shape, TRY(ops::adapted(value, TRY(builtType(call, usual)))), call.workers()));
}

auto constant(int value) {
    return [value](Call& call) -> Result<Value> {
        return filled(call, TRY(call.integers("shape")), Scalar(value), DType::Float32);
    };
}

auto constantLike(int value) {
    return [value](Call& call) -> Result<Value> {
        const Tensor model = TRY(call.tensor("x"));
        return filled(call, model.shape(), Scalar(value), model.dtype);
    };
}

Result<Value> runFull(Call& call) {
    const Shape shape = TRY(call.integers("shape"));
    const Scalar value = TRY(call.number("value"));
    return filled(call, shape, value, isFloat(value.dtype()) ? DType::Float32 : value.dtype());
}

Result<Value> runEye(Call& call) {
    const Index rows = TRY(call.integer("n"));
    const Index columns = call.isNone("m") ? rows : TRY(call.integer("m"));
    return valueOf(ops::eye(rows, columns, TRY(builtType(call)), call.workers()));
}

auto drawing(decltype(ops::rand)* draw) {
    return [draw](Call& call) -> Result<Value> {
        const Shape shape = TRY(call.integers("shape"));
        const auto seed = static_cast<std::uint64_t>(TRY(call.integer("seed")));
        return valueOf(draw(shape, seed, TRY(builtType(call)), call.workers()));
    };
}

/// Makes `dtype` the result's. It counts as a default if the library would choose it anyway: that of the operand, else
/// float64 in NumPy and float32 in PyTorch.
Emitter typed(Emitter emitter) {
    return [emitter = std::move(emitter)](Site& site) {
        const DType dtype = site.result().dtype;
        const DType unasked = !site.operands.empty()  ? site.tensorOperand(0).dtype()
                              : site.writer.isTorch() ? DType::Float32
                                                      : DType::Float64;
        site.argument("dtype") = {"dtype", site.writer.literal({dtype}), dtype == unasked};
        return emitter.termAt(site);
    };
}

/// PyTorch cannot count or draw an identity in the others.
bool isCommonDtype(DType dtype) {
    return dtype == DType::Int32 || dtype == DType::Int64 || dtype == DType::Float32 || dtype == DType::Float64;
}

Term emitTensor(Site& site) {
    if (site["data"].tensor() != nullptr) return emitCopy(site);
    const DType dtype = site.result().dtype;
    if (!site.isDefault("dtype") || (dtype != DType::Int64 && dtype != DType::Bool))
        return site.writer.asTensor(site["data"], dtype);
    return site.format(site.writer.isTorch() ? "torch.tensor({data})" : "np.array({data})");
}

/// NumPy takes fractional steps in float64, as here. PyTorch would round them another way.
Term emitFloatRamp(Site& site, Term ramp) {
    if (isInteger(site.result().dtype)) ramp = site.writer.numpyCall("floor", ramp.text);
    return site.writer.fromNumPy(ramp, DType::Float64, site.result().dtype);
}

std::optional<Term> emitArange(Site& site) {
    Writer& writer = site.writer;
    const bool lacksStart = site.isDefault("stop") && !site.isDefault("step");
    const std::string range = site.format(lacksStart ? "0, {start}, {step}" : "{start}<, {stop}><, {step}>").text;
    const Tensor& result = site.result();
    const auto& ramp = result.node->as<recipe::Generated>()->generator;
    if (ramp.first.dtype() != DType::Int64) return emitFloatRamp(site, writer.numpyCall("arange", range));
    if (result.count() == 0) return std::nullopt;
    if (result.dtype == DType::Int64) return writer.call("arange", range);
    const double furthest = std::abs(ramp.first.toDouble()) + std::abs(ramp.step.toDouble()) * result.count();
    if (isCommonDtype(result.dtype) && furthest < 0x1p24)
        return writer.call("arange", range + ", dtype=" + writer.dtype(result.dtype));
    return writer.cast(writer.call("arange", range), result.dtype);
}

Term emitLinspace(Site& site) {
    return emitFloatRamp(site, site.format("np.linspace({start}, {stop}, {num}<, endpoint={endpoint}>)"));
}

Term emitFull(Site& site) {
    // PyTorch refuses a number that overflows the dtype, where it becomes inf here.
    if (const Scalar& fill = site.result().fill; fill.isInfinite()) site["value"] = python::numberTerm(fill);
    if (site["shape"].number() != nullptr) site["shape"] = python::sequenceTerm({site["shape"]});
    return site.format("xp.full({shape}, {value}, dtype={result.dtype})");
}

Term emitEye(Site& site) {
    if (!site.writer.isTorch() || isCommonDtype(site.result().dtype))
        return site.format("xp.eye({n}<, {m}><, dtype={dtype}>)");
    return site.writer.cast(site.format("torch.eye({n}<, {m}>)"), site.result().dtype);
}

}  // namespace

std::vector<Function> builderFunctions() {
    using enum FunctionGroup;
    return {
        Function(Build, "tensor|array(data, dtype=None)", "A tensor of nested lists of numbers.",
                 "r = tensor([[1, 2, 3], [4, 5, 6]])", runTensor, emitTensor),
        Function(Build, "arange(start, stop=None, step=1, dtype=None)",
                 "Evenly stepped values up to, but without, stop. One argument is the stop.", "r = arange(10, 50, 10)",
                 runArange, emitArange),
        Function(Build, "linspace(start, stop, num=50, endpoint=True, dtype=None)",
                 "num evenly spaced values from start to stop.", "r = linspace(0, 1, 5)", runLinspace, emitLinspace),
        Function(Build, "zeros(*shape=(), dtype=None)", "Every cell is 0.", "r = zeros(2, 3)", constant(0),
                 typed({"np.zeros({shape}<, dtype={dtype}>)", "torch.zeros({*shape}<, dtype={dtype}>)"})),
        Function(Build, "ones(*shape=(), dtype=None)", "Every cell is 1, which is also the fill.",
                 "r = ones(2, 3, dtype=int32)", constant(1),
                 typed({"np.ones({shape}<, dtype={dtype}>)", "torch.ones({*shape}<, dtype={dtype}>)"})),
        Function(Build, "full(shape, value, dtype=None)", "Every cell is the value, which is also the fill.",
                 "r = full((2, 3), 1.5)", runFull, emitFull),
        Function(Build, "eye(n, m=None, dtype=None)", "Ones on the diagonal of an n by m matrix.", "r = eye(3)", runEye,
                 typed(emitEye)),
        Function(Build, "zeros_like(x, dtype=None)", "Zeros with the shape and dtype of x.",
                 "r = zeros_like(arange(3))", constantLike(0), typed("xp.zeros_like({x}<, dtype={dtype}>)")),
        Function(Build, "ones_like(x, dtype=None)", "Ones with the shape and dtype of x.", "r = ones_like(eye(2))",
                 constantLike(1), typed("xp.ones_like({x}<, dtype={dtype}>)")),
        Function(Build, "rand(*shape=(), seed=0, dtype=None)", "Uniform values in [0, 1), the same on every machine.",
                 "r = rand(2, 3, seed=7)", drawing(ops::rand), python::emitValues),
        Function(Build, "randn(*shape=(), seed=0, dtype=None)", "Standard normal values, the same on every machine.",
                 "r = randn(2, 3, seed=7)", drawing(ops::randn), python::emitValues),
    };
}

}  // namespace stridescope::table
