#include "engine/functions/table/table.h"
#include "engine/ops/generated.h"

namespace stridescope::table {

namespace {

/// In a library's dialect a call without a seed draws new values. Its seed follows from the code of its line, so the
/// values stay when other lines change.
Result<std::uint64_t> seedOf(Call& call) {
    CallContext& context = call.context();
    const bool isFixed = call.isGiven("seed") || call.library() == Dialect::Stridescope;
    std::uint64_t seed = !isFixed              ? context.hashOfLine()
                         : call.isNone("seed") ? 0
                                               : static_cast<std::uint64_t>(TRY(call.integer("seed")));
    if (call.isPart()) return seed;
    while (!isFixed && context.isSeedTaken(seed)) seed = seed * 0x9e3779b97f4a7c15 + 1;
    if (isFixed && context.isSeedTaken(seed)) {
        call.noteDifference(
            fmt::format("An earlier call has the seed {} too, so both draw the same values. The libraries would draw "
                        "new ones: give another seed=.",
                        static_cast<Index>(seed)));
    }
    context.seeds.push_back(seed);
    return seed;
}

auto drawing(decltype(ops::rand)* draw) {
    return [draw](Call& call) -> Result<Value> {
        const Shape shape = TRY(call.integers("shape"));
        const DType dtype = TRY(call.dtype("dtype")).value_or(ops::defaultFloatOf(call.rules().typing));
        // Without a shape, NumPy gives a plain number.
        if (!call.isGiven("shape") && call.library() == Dialect::NumPy)
            return call.expand(fmt::format("{}((), seed=seed).item()", call.name()),
                               {{"seed", {Scalar(static_cast<Index>(TRY(seedOf(call))))}}});
        return valueOf(draw(shape, TRY(seedOf(call)), dtype, call.workers()));
    };
}

/// Fails if there is no integer between two plain bounds.
Status checkNotEmpty(Call& call) {
    const Scalar zero(Index{0});
    const Scalar* low = call.isNone("high") ? &zero : call.value("low").as<Scalar>();
    const Scalar* high = call.value(call.isNone("high") ? "low" : "high").as<Scalar>();
    if (low == nullptr || high == nullptr || low->toDouble() < high->toDouble()) return {};
    return fail(FailureKind::InvalidArgument, "There is no integer from {} up to {}.", low->text(), high->text());
}

/// The entry of a function whose formula draws with `seed`.
Function drawn(std::string declaration, std::string_view help, std::string_view example, std::string_view text) {
    const auto run = [text](Call& call) -> Result<Value> {
        TRY(convertLists(call, {"low", "high", "loc", "scale"}));
        if (call.name() == "randint" || call.name() == "integers") TRY(checkNotEmpty(call));
        return call.expand(text, {{"seed", {Scalar(static_cast<Index>(TRY(seedOf(call))))}}});
    };
    return {FunctionGroup::Build, std::move(declaration), help, example, run};
}

}  // namespace

std::vector<Function> randomFunctions() {
    using enum FunctionGroup;
    return {
        Function(Build, "rand(*shape=(), seed=0, dtype=None)", "Uniform values in [0, 1), the same on every machine.",
                 "r = rand(2, 3, seed=7)", drawing(ops::rand)),
        Function(Build, "randn(*shape=(), seed=0, dtype=None)", "Standard normal values, the same on every machine.",
                 "r = randn(2, 3, seed=7)", drawing(ops::randn)),
        drawn("np.random.random|np.random.random_sample|Generator.random(size=None, dtype=None, *, seed=None)",
              "Uniform values in [0, 1).", "r = np.random.random((2, 3))",
              "rand((), seed=seed).item() if shape is None else rand(shape, seed=seed, dtype=dtype)"),
        drawn("np.random.standard_normal|Generator.standard_normal(size=None, dtype=None, *, seed=None)",
              "Standard normal values.", "r = np.random.standard_normal((2, 3))",
              "randn((), seed=seed).item() if shape is None else randn(shape, seed=seed, dtype=dtype)"),
        drawn("np.random.uniform|Generator.uniform(low=0.0, high=1.0, size=None, *, seed=None)",
              "Uniform values from low up to high.", "r = np.random.uniform(-1, 1, (2, 3))",
              "low + (high - low) * rand(shape if shape is not None else np.shape(tensor(low + high)), seed=seed)"),
        drawn("np.random.normal|Generator.normal(loc=0.0, scale=1.0, size=None, *, seed=None); torch.normal(mean:loc, "
              "std:scale, size, *, seed=None)",
              "Normal values with this mean and standard deviation.", "r = np.random.normal(10, 2, (2, 3))",
              "loc + scale * randn(shape if shape is not None else np.shape(tensor(loc + scale)), seed=seed)"),
        drawn("np.random.randint|Generator.integers(low, high=None, size=None, dtype=None, *, seed=None); "
              "torch.randint(low, high:high, size:shape, *, dtype=None, seed=None); torch.randint(high:low, "
              "size:shape, *, dtype=None, seed=None)",
              "Uniform integers from low up to, but without, high. One bound is the high one.",
              "r = np.random.randint(0, 10, (2, 3))",
              "first = 0 if high is None else low; span = low if high is None else high - low; "
              "share = rand(np.shape(span) if shape is None else shape, seed=seed, dtype=float64); "
              "astype(floor(share * span).long() + first, dtype or int64)"),
        drawn("torch.randperm(n, *, seed=None)", "The integers below n, in a random order.", "r = randperm(5)",
              "np.argsort(rand(n, seed=seed, dtype=float64))"),
        drawn("torch.rand_like(input, *, dtype=None, seed=None)", "Uniform values with the shape and dtype of x.",
              "r = rand_like(ones(2, 3))", "zeros_like(x, dtype) + rand(x.shape, seed=seed, dtype=dtype or x.dtype)"),
        drawn("torch.randn_like(input, *, dtype=None, seed=None)", "Normal values with the shape and dtype of x.",
              "r = randn_like(ones(2, 3))", "zeros_like(x, dtype) + randn(x.shape, seed=seed, dtype=dtype or x.dtype)"),
        Function(Python, "np.random.default_rng|np.random.seed|torch.manual_seed|torch.cuda.manual_seed(seed=None)",
                 "Accepted, but random values are always ours, and not the library's.",
                 "rng = np.random.default_rng(0)\nr = np.random.seed(0)",
                 [](Call& call) -> Result<Value> {
                     return call.name().ends_with("seed") ? Value() : Value{Symbol{"Generator"}};
                 }),
    };
}

}  // namespace stridescope::table
