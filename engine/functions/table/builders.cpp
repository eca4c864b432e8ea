#include "engine/functions/table/table.h"
#include "engine/ops/copy.h"
#include "engine/ops/generated.h"
#include "engine/ops/promotion.h"
#include "engine/values/plain_values.h"

namespace stridescope::library {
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

}  // namespace

std::vector<Function> buildFunctions() {
    constexpr FunctionGroup kBuild = FunctionGroup::Build;
    const Parameter dtype{"dtype", "None"};
    const Parameter shape{"shape", "()", true};
    const Parameter seed{"seed", "0"};
    return {
        {"tensor",
         {"array"},
         kBuild,
         {{"data"}, dtype},
         "A tensor of nested lists of numbers.",
         "r = tensor([[1, 2, 3], [4, 5, 6]])",
         runTensor},
        {"arange",
         {},
         kBuild,
         {{"start"}, {"stop", "None"}, {"step", "1"}, dtype},
         "Evenly stepped values up to, but without, stop. One argument is the stop.",
         "r = arange(10, 50, 10)",
         runArange},
        {"linspace",
         {},
         kBuild,
         {{"start"}, {"stop"}, {"num", "50"}, {"endpoint", "True"}, dtype},
         "num evenly spaced values from start to stop.",
         "r = linspace(0, 1, 5)",
         runLinspace},
        {"zeros", {}, kBuild, {shape, dtype}, "Every cell is 0.", "r = zeros(2, 3)", constant(0)},
        {"ones",
         {},
         kBuild,
         {shape, dtype},
         "Every cell is 1, which is also the fill.",
         "r = ones(2, 3, dtype=int32)",
         constant(1)},
        {"full",
         {},
         kBuild,
         {{"shape"}, {"value"}, dtype},
         "Every cell is the value, which is also the fill.",
         "r = full((2, 3), 1.5)",
         runFull},
        {"eye",
         {},
         kBuild,
         {{"n"}, {"m", "None"}, dtype},
         "Ones on the diagonal of an n by m matrix.",
         "r = eye(3)",
         runEye},
        {"zeros_like",
         {},
         kBuild,
         {{"x"}, dtype},
         "Zeros with the shape and dtype of x.",
         "r = zeros_like(arange(3))",
         constantLike(0)},
        {"ones_like",
         {},
         kBuild,
         {{"x"}, dtype},
         "Ones with the shape and dtype of x.",
         "r = ones_like(eye(2))",
         constantLike(1)},
        {"rand",
         {},
         kBuild,
         {shape, seed, dtype},
         "Uniform values in [0, 1), the same on every machine.",
         "r = rand(2, 3, seed=7)",
         drawing(ops::rand)},
        {"randn",
         {},
         kBuild,
         {shape, seed, dtype},
         "Standard normal values, the same on every machine.",
         "r = randn(2, 3, seed=7)",
         drawing(ops::randn)},
    };
}

}  // namespace stridescope::library
