#include <algorithm>
#include <cmath>

#include "engine/core/limits.h"
#include "engine/functions/table/table.h"
#include "engine/ops/copy.h"
#include "engine/ops/generated.h"
#include "engine/ops/promotion.h"
#include "engine/python/flips.h"
#include "engine/values/plain_values.h"

namespace stridescope::table {
namespace {

Result<DType> builtType(Call& call, std::optional<DType> usual = std::nullopt) {
    return TRY(call.dtype("dtype")).value_or(usual.value_or(ops::defaultFloatOf(call.rules().typing)));
}

/// Whether a tensor is among the first `budget` items of nested lists.
bool holdsTensors(const Value& lists, Index& budget) {
    if (lists.as<Sequence>() == nullptr) return lists.as<Tensor>() != nullptr;
    return std::ranges::any_of(lists.itemsOrSelf(), [&](const Value& item) {
        --budget;
        return budget > 0 && holdsTensors(item, budget);
    });
}

/// Makes a tensor of `data`. Unless it `copies`, one that is a tensor already may be returned as it is.
Result<Value> tensorOfData(Call& call, bool copies) {
    const std::optional<DType> dtype = TRY(call.dtype("dtype"));
    const Value& data = call.value("data");
    const auto* lists = data.as<Sequence>();
    if (lists != nullptr && !call.isNone("order") && TRY(call.choice("order", {"F", "C", "A", "K"})) == 0)
        return call.expand("asfortranarray(tensor(data, dtype))");
    if (Index budget = limits::kPieces; lists != nullptr && holdsTensors(data, budget)) {
        TRY(checkRank(lists->depth));
        call.rules().layout = Dialect::Stridescope;
        return call.expand(dtype ? "astype(np.stack(data), dtype)" : "np.stack(data)");
    }
    if (data.as<Tensor>() == nullptr) {
        return valueOf(tensorOf(data, dtype, call.workers(), ops::defaultFloatOf(call.rules().typing)));
    }
    const bool isReadOnly = data.isReadOnly;
    const Tensor x = TRY(call.tensor("data"));
    const Permutation order = TRY(askedOrder(call, x.rank(), &x.layout));
    // Unless it casts, NumPy takes any layout for the order "A".
    if (!copies && (TRY(hasAskedOrder(call, x)) || call.value("order").text() == R"("A")") &&
        dtype.value_or(x.dtype) == x.dtype)
        return Value{.content = x, .isReadOnly = isReadOnly};
    return valueOf(ops::cast(x, dtype.value_or(x.dtype), order));
}

Result<Value> runTensor(Call& call) {
    if (!call.isNone("ndmin") && TRY(call.integer("ndmin")) > 0)
        return call.expand(
            "made = np.array(data, dtype, copy=copy, order=order); made[(None,) * (ndmin - made.ndim) + (...,)]");
    return tensorOfData(call, !call.isGiven("copy") || TRY(call.flag("copy")));
}

Result<Value> runAsArray(Call& call) {
    const auto* data = call.value("data").as<Tensor>();
    if (call.library() == Dialect::Torch && data != nullptr && python::hasNegativeStride(*data))
        return fail(FailureKind::InvalidArgument, "PyTorch has no negative strides. Copy the array first.");
    return tensorOfData(call, false);
}

Result<Value> runTypedTensor(Call& call) {
    const auto* data = call.value("data").as<Sequence>();
    if (data == nullptr || !data->isList)
        return call.at(
            "data", fail(FailureKind::InvalidArgument, "It is offered for lists only. For a shape, use torch.zeros."));
    return call.expand(call.name() == "LongTensor" ? "tensor(data, int64)" : "tensor(data, float32)");
}

/// Each library counts by fractions in integers in a way of its own.
Failed fractionsInIntegers() {
    return fail(FailureKind::InvalidArgument,
                "Fractional steps in an integer dtype are not offered. Count in floats, and cast the result.");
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
    const DType dtype = TRY(builtType(call, counted == DType::Int64 ? std::optional(counted) : std::nullopt));
    const auto isFraction = [](const Scalar& number) { return number.toDouble() != std::floor(number.toDouble()); };
    if (!isFloat(dtype) &&
        (isFraction(start) || isFraction(step) || (call.library() == Dialect::Torch && isFraction(stop)))) {
        if (call.library() != Dialect::Stridescope) return fractionsInIntegers();
        call.noteDifference("Each value is rounded down here. NumPy would round the start and the step first.");
    }
    return valueOf(ops::arange(start.as(counted), stop.as(counted), step.as(counted), dtype, call.workers()));
}

Result<Value> runLinspace(Call& call) {
    // In NumPy, ends that are scalars give the result their dtype.
    std::optional<DType> usual;
    for (const std::string_view end : {"start", "stop"}) {
        const auto* given = call.value(end).as<Tensor>();
        if (given == nullptr || call.library() != Dialect::NumPy) continue;
        if (given->rank() > 0)
            return call.at(end, fail(FailureKind::InvalidArgument, "Ends that have axes are not offered."));
        usual = ops::promoted(usual.value_or(DType::Float16), isFloat(given->dtype) ? given->dtype : DType::Float64);
    }
    const double start = TRY(call.number("start")).toDouble();
    const double stop = TRY(call.number("stop")).toDouble();
    const Index count = TRY(call.integer("num"));
    const DType dtype = TRY(builtType(call, usual));
    if (call.library() == Dialect::Torch && !isFloat(dtype)) return fractionsInIntegers();
    return valueOf(ops::linspace(start, stop, count, TRY(call.flag("endpoint")), dtype, call.workers()));
}

/// Fills a tensor with `constant`, or else with `value`. It is like `x`, if the function has one.
auto filling(std::optional<int> constant) {
    return [constant](Call& call) -> Result<Value> {
        const std::optional<Tensor> model = call.isGiven("x") ? std::optional(TRY(call.tensor("x"))) : std::nullopt;
        const Shape shape = model && call.isNone("shape") ? model->shape() : TRY(call.integers("shape"));
        const Permutation order =
            TRY(askedOrder(call, static_cast<int>(shape.size()), model ? &model->layout : nullptr));
        const auto* given = call.value("value").as<Tensor>();
        std::optional<DType> usual = model ? std::optional(model->dtype)
                                     : given != nullptr && call.library() == Dialect::NumPy
                                         ? std::optional(given->dtype)
                                         : std::nullopt;
        if (call.value("value").as<Sequence>() != nullptr || (given != nullptr && given->count() != 1)) {
            const DType dtype = TRY(builtType(call, usual.value_or(TRY(call.input("value")).dtype)));
            return call.expand(R"(np.array(broadcast_to(value, shape), dtype, order=order))",
                               {{"shape", Value::tupleOf(shape)},
                                {"dtype", {dtype}},
                                {"order", {std::string(std::ranges::is_sorted(order) ? "C" : "F")}}});
        }
        const Scalar value = constant ? Scalar(*constant) : TRY(call.number("value"));
        if (!constant && !usual && !isFloat(value.dtype())) usual = value.dtype();
        return valueOf(ops::full(shape, TRY(ops::adapted(value, TRY(builtType(call, usual)))), call.workers(), order));
    };
}

Result<Value> runEye(Call& call) {
    const Index rows = TRY(call.integer("n"));
    const Index columns = call.isNone("m") ? rows : TRY(call.integer("m"));
    const Index diagonal = call.isNone("k") ? 0 : TRY(call.integer("k"));
    return valueOf(ops::eye(rows, columns, TRY(builtType(call)), call.workers(), diagonal));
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
    // PyTorch would take no floats for these.
    if (site.result().count() == 0 || (site.writer.isTorch() && python::isWideUnsigned(dtype)))
        return site.writer.literal(site.value);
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

Term emitLike(Site& site) {
    const Scalar& fill = site.result().fill;
    if (site.isDefault("shape") && site.isDefault("value"))
        return site.format(fill.isZero() ? "xp.zeros_like({x}<, dtype={dtype}>)"
                                         : "xp.ones_like({x}<, dtype={dtype}>)");
    site["value"] = python::numberTerm(fill);
    return site.format("xp.full({result.shape}, {value}, dtype={result.dtype})");
}

Term emitEye(Site& site) {
    if (!site.isDefault("k")) {
        const Term array = site.format("np.eye({*result.shape}, {k})");
        return site.writer.fromNumPy(array, DType::Float64, site.result().dtype);
    }
    if (!site.writer.isTorch() || isCommonDtype(site.result().dtype))
        return site.format("xp.eye({n}<, {m}><, dtype={dtype}>)");
    return site.writer.cast(site.format("torch.eye({n}<, {m}>)"), site.result().dtype);
}

}  // namespace

std::vector<Function> builderFunctions() {
    using enum FunctionGroup;
    return {
        Function(Build,
                 R"(tensor|array(data, dtype=None); np.array(object, dtype=None, *, copy=True, order="K", ndmin=0))",
                 "A tensor of nested lists of numbers, or a copy of a tensor.", "r = tensor([[1, 2, 3], [4, 5, 6]])",
                 runTensor, emitTensor),
        Function(Build,
                 "np.asarray|np.asanyarray(a:data, dtype=None, order=None); "
                 "torch.as_tensor|torch.asarray|torch.from_numpy(data, dtype=None)",
                 "The same, but a tensor of the right dtype is not copied.", "r = asarray([[1, 2], [3, 4]])",
                 runAsArray, emitTensor),
        Function(Build, "arange(start, stop=None, step=1, dtype=None)",
                 "Evenly stepped values up to, but without, stop. One argument is the stop.", "r = arange(10, 50, 10)",
                 runArange, emitArange),
        Function(Build,
                 "linspace(start, stop, num=50, endpoint=True, dtype=None); np.linspace(start, stop, num=50, "
                 "endpoint=True, *, dtype=None)",
                 "num evenly spaced values from start to stop.", "r = linspace(0, 1, 5)", runLinspace, emitLinspace),
        Function(Build,
                 R"(zeros|empty(*shape=(), dtype=None, order="C"); np.zeros|np.empty(shape, dtype=None, order="C"))",
                 "Every cell is 0.", "r = zeros(2, 3)", filling(0),
                 typed({"np.zeros({shape}<, dtype={dtype}>)", "torch.zeros({*shape}<, dtype={dtype}>)"})),
        Function(Build, R"(ones(*shape=(), dtype=None, order="C"); np.ones(shape, dtype=None, order="C"))",
                 "Every cell is 1, which is also the fill.", "r = ones(2, 3, dtype=int32)", filling(1),
                 typed({"np.ones({shape}<, dtype={dtype}>)", "torch.ones({*shape}<, dtype={dtype}>)"})),
        Function(Build, R"(full(shape, value, dtype=None, order="C"))",
                 "Every cell is the value, which is also the fill.", "r = full((2, 3), 1.5)", filling({}), emitFull),
        Function(Build, "eye(n, m=None, dtype=None); np.eye(N, M=None, k=0, dtype=None); np.identity(n, dtype=None)",
                 "Ones on the diagonal of an n by m matrix.", "r = eye(3)", runEye, typed(emitEye)),
        Function(Build, "zeros_like|empty_like(x, dtype=None, order=None, memory_format=None, shape=None)",
                 "Zeros with the shape and dtype of x.", "r = zeros_like(arange(3))", filling(0), typed(emitLike)),
        Function(Build, "ones_like(x, dtype=None, order=None, memory_format=None, shape=None)",
                 "Ones with the shape and dtype of x.", "r = ones_like(eye(2))", filling(1), typed(emitLike)),
        Function(Build,
                 "np.full_like(a, fill_value, dtype=None, order=None, *, shape=None); torch.full_like(input, "
                 "fill_value, *, dtype=None, memory_format=None)",
                 "The value, with the shape and dtype of x.", "r = full_like(eye(2), 7)", filling({}), typed(emitLike)),
        Function(Build, "torch.Tensor|torch.FloatTensor|torch.LongTensor(data)",
                 "A tensor of nested lists, as float32 or as int64.", "r = torch.Tensor([1, 2])", runTypedTensor),
        formula(Build, "Tensor.new_zeros|Tensor.new_empty(self, *size, dtype=None)", "Zeros with the dtype of x.",
                "r = arange(3).new_zeros(2, 2)", "zeros(shape, dtype or x.dtype)"),
        formula(Build, "Tensor.new_ones(self, *size, dtype=None)", "Ones with the dtype of x.",
                "r = arange(3).new_ones(2, 2)", "ones(shape, dtype or x.dtype)"),
        formula(Build, "Tensor.new_full(self, size, fill_value, *, dtype=None)", "The value, with the dtype of x.",
                "r = arange(3).new_full((2,), 7)", "full(shape, value, dtype or x.dtype)"),
    };
}

}  // namespace stridescope::table
