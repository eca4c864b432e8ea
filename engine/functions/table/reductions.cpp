#include "engine/core/text.h"
#include "engine/functions/table/table.h"
#include "engine/ops/node.h"
#include "engine/ops/reduction.h"
#include "engine/ops/scan.h"
#include "engine/traversal/result_order.h"

namespace stridescope::table {

namespace {

bool accumulates(ReductionKind kind) {
    return kind == ReductionKind::Sum || kind == ReductionKind::Mean || kind == ReductionKind::Product;
}

/// Returns `dtype=`. The libraries cast each cell to it first, which shows if it is of another kind.
Result<std::optional<DType>> accumulatedType(Call& call, ReductionKind kind) {
    const std::optional<DType> dtype = TRY(call.dtype("dtype"));
    const auto* x = call.value("x").as<Tensor>();
    // A wider `out=` gets the result before it is rounded to the dtype of x.
    if (const auto* out = call.value("out").as<Tensor>(); accumulates(kind) && !dtype && x != nullptr &&
                                                          out != nullptr && isFloat(x->dtype) && isFloat(out->dtype) &&
                                                          sizeOf(out->dtype) > sizeOf(x->dtype)) {
        TRY(call.set("dtype", {out->dtype}));
        return out->dtype;
    }
    // NumPy casts on the way, so a broadcast axis must not become the innermost, as it does in a copy.
    const bool spreads = x != nullptr && call.rules().layout == Dialect::NumPy && isBroadcast(*x);
    if (dtype && (x == nullptr || isFloat(x->dtype) != isFloat(*dtype) || *dtype == DType::Bool))
        TRY(call.replace("x", spreads ? "np.asarray(x + zeros((), x.dtype), dtype)" : "np.asarray(x, dtype)"));
    return dtype;
}

/// NumPy's `where=` leaves cells out, and its `initial=` is one more cell of each fold.
Result<Value> runMaskedReduction(Call& call, ReductionKind kind) {
    using enum ReductionKind;
    const Tensor x = TRY(call.input("x"));
    const bool isExtreme = kind == Min || kind == Max;
    if (isExtreme && call.isNone("initial"))
        return fail(FailureKind::InvalidArgument, "With where=, {} needs initial= too, for when no cell is left.",
                    call.name());
    if (!call.isNone("mask")) {
        if (const DType given = TRY(call.input("mask")).dtype; given != DType::Bool)
            return call.at("mask", fail(FailureKind::InvalidArgument, "where= takes bools, not {}.", nameOf(given)));
        TRY(call.replace("mask", "broadcast_to(mask, x.shape)"));
        TRY(call.replace(
            "x", fmt::format("select(mask, x, full((), {}, x.dtype))", isExtreme                        ? "initial"
                                                                       : kind == Product || kind == All ? "1"
                                                                                                        : "0")));
    }
    if (kind == Mean)
        return call.expand(
            "astype(sum(x, axis, keepdims, float64) / sum(mask, axis, keepdims), dtype or (x / 1).dtype)");
    if (isExtreme && x.count() == 0) return call.expand("full_like(any(x, axis, keepdims), initial, x.dtype)[()]");
    const std::string folded =
        fmt::format("np.{}(x, axis, keepdims=keepdims{})", call.name(), accumulates(kind) ? ", dtype=dtype" : "");
    if (call.isNone("initial")) return call.expand(folded);
    const std::string_view combiner = kind == Sum       ? "add"
                                      : kind == Product ? "multiply"
                                      : kind == Min     ? "minimum"
                                                        : "maximum";
    return call.expand(fmt::format("part = {}; {}(part, full((), initial, part.dtype))", folded, combiner));
}

Result<Value> runReduction(Call& call, ReductionKind kind) {
    if (!call.isNone("mask") || !call.isNone("initial")) return runMaskedReduction(call, kind);
    const std::optional<DType> dtype = TRY(accumulatedType(call, kind));
    const Tensor x = TRY(call.tensor("x"));
    if (kind == ReductionKind::Mean &&
        !isFloat(dtype.value_or(call.rules().typing == Dialect::Torch ? x.dtype : DType::Float64)))
        return fail(FailureKind::InvalidArgument, "There is no mean in {} here. Cast it to a float first.",
                    nameOf(dtype.value_or(x.dtype)));
    const bool tests = kind == ReductionKind::Any || kind == ReductionKind::All;
    const bool findsPosition = kind == ReductionKind::ArgMin || kind == ReductionKind::ArgMax;
    if (findsPosition && !call.isNone("axis")) TRY(call.integer("axis"));
    if (findsPosition && x.dtype == DType::Bool && call.isStrictly(Dialect::Torch))
        return fail(FailureKind::InvalidArgument, "PyTorch's {} takes no bools. Cast them first.", call.name());
    if (const auto* out = call.value("out").as<Tensor>(); out != nullptr && out->dtype != x.dtype &&
                                                          (kind == ReductionKind::Min || kind == ReductionKind::Max) &&
                                                          call.isStrictly(Dialect::Torch))
        return call.at("out", fail(FailureKind::InvalidArgument, "PyTorch's {} needs an out= of {}, not {}.",
                                   call.name(), nameOf(x.dtype), nameOf(out->dtype)));
    const bool keepsAxes = TRY(call.flag("keepdims"));
    if ((call.name() == "min" || call.name() == "max") && !call.isNone("axis"))
        call.noteReading("Taken as in NumPy, which gives the values. PyTorch would give them with their indices.");
    return valueOf(ops::reduce(kind, x, {TRY(reducedAxes(call, x.rank(), tests)), keepsAxes, dtype, call.rules()}));
}

Result<Value> runScan(Call& call, ReductionKind kind) {
    const std::optional<DType> dtype = TRY(accumulatedType(call, kind));
    const bool isFlat = call.isNone("axis") || TRY(call.input("x")).rank() == 0;
    if (isFlat) {
        if (!call.isNone("axis")) TRY(call.axis("axis", 1));
        return call.expand(fmt::format("np.{}(reshape(x, -1), 0, dtype){}", call.name(),
                                       call.reading() == Dialect::Torch ? ".reshape(())" : ""));
    }
    const Tensor x = TRY(call.tensor("x"));
    return valueOf(ops::scan(kind, x, TRY(call.axis("axis", x.rank())), dtype, call.rules()));
}

/// PyTorch's `max` and `min` take an axis, and then give the positions too, or a second tensor.
Result<Value> runExtremeWithIndices(Call& call) {
    const std::string_view name = call.name();
    if (call.value("axis").as<Tensor>() != nullptr) return call.expand(fmt::format("{}imum(x, axis)", name));
    TRY(call.input("x"));
    return valuesAndIndices(call.expand(fmt::format(
        "values = a{0}(x, axis, keepdims); indices = np.arg{0}(x, axis, keepdims=keepdims); (values, indices)", name)));
}

Result<Value> runTrace(Call& call) {
    if (const Tensor x = TRY(call.input("x")); x.rank() != 2 && call.reading() == Dialect::Torch)
        return call.at("x", fail(FailureKind::InvalidShape, "PyTorch's trace takes a matrix, not the shape {}.",
                                 tupleText(x.shape())));
    return call.expand("sum(diagonal(x, offset, axis1, axis2), -1, False, dtype)");
}

/// The operand in a dtype that the library reduces as we do. Floats accumulate in float64.
std::optional<Term> widenedOperand(Site& site, bool isAccumulated, std::string& arguments) {
    Writer& writer = site.writer;
    const Term& x = site.tensorOperand(0);
    const DType own = x.dtype();
    const DType working = site.result().node->recipe().formula().operandType;
    if (writer.isTorch() && own == DType::UInt64) return site.decline("PyTorch does not compute in uint64.");
    if (site.followsLibrary && site.isDefault("dtype")) return x;
    if (isAccumulated && isFloat(working) && own != DType::Float64) {
        if (python::isNarrowFloat(own)) return writer.cast(x, working);
        arguments += (arguments.empty() ? "dtype=" : ", dtype=") + writer.dtype(working);
        return x;
    }
    if (working == DType::Bool && !site.result().node->recipe().formula().findsPosition)
        return writer.isTorch() || python::isNarrowFloat(own) ? writer.asTensor(x, working) : x;
    const bool needsIntegers = writer.isTorch() && (python::isWideUnsigned(own) || working == DType::Bool);
    return writer.asTensor(x, isFloat8(own) ? DType::Float32 : needsIntegers ? DType::Int64 : own);
}

/// Emits a reduction or a scan as a method of its operand.
Emitter folding(ReductionKind kind, std::string_view method) {
    return [kind, method](Site& site) -> std::optional<Term> {
        Writer& writer = site.writer;
        const Tensor& result = site.result();
        const Tensor& source = site.operation->operands.front().tensor;
        const std::vector<int>& axes = result.node->nest().folded;
        const bool keepsAxes = result.rank() == source.rank() && !method.starts_with("cum");
        const bool isWhole = result.rank() == 0;
        const bool findsPosition = method.starts_with("arg");
        if (writer.isTorch() && !isWhole && (axes.empty() || (axes.size() > 1 && kind == ReductionKind::Product)))
            return std::nullopt;

        const std::string listed = axes.size() == 1 ? std::to_string(axes.front())
                                   : findsPosition  ? "None"
                                                    : tupleOfAxes(axes).text();
        std::string arguments = isWhole ? ""
                                        : fmt::format("{}={}{}", writer.isTorch() ? "dim" : "axis", listed,
                                                      !keepsAxes         ? ""
                                                      : writer.isTorch() ? ", keepdim=True"
                                                                         : ", keepdims=True");
        const std::optional<Term> x = widenedOperand(site, accumulates(kind), arguments);
        if (!x) return std::nullopt;
        const bool isExtreme = kind == ReductionKind::Min || kind == ReductionKind::Max;
        const Term folded =
            x->method(fmt::format("{}{}", isExtreme && writer.isTorch() && !isWhole ? "a" : "", method), arguments);
        const DType theirs =
            arguments.find("dtype=") != std::string::npos
                ? DType::Float64
                : ops::ruleOf(kind, x->dtype(), writer.isTorch() ? Dialect::Torch : Dialect::NumPy).resultType;
        return theirs == result.dtype ? folded : writer.cast(folded, result.dtype);
    };
}

Function reduction(ReductionKind kind, std::string declaration, std::string_view help, std::string_view example) {
    const bool isScan = declaration.starts_with("np.cum");
    Function function(FunctionGroup::Reduction, std::move(declaration), help, example,
                      [kind, isScan](Call& call) { return isScan ? runScan(call, kind) : runReduction(call, kind); });
    function.hasInPlaceForm = isScan;
    function.emitter = folding(kind, function.signatures.front().name);
    return function;
}

/// The entry of a reduction that is a formula over `axis`, which is a tuple there.
Function reducingFormula(std::string declaration, std::string_view help, std::string_view example,
                         std::string_view ofFloats, std::string_view ofOthers) {
    const auto run = [ofFloats, ofOthers](Call& call) -> Result<Value> {
        const Tensor x = TRY(call.input("x"));
        keepRowMajorInTorch(call);
        if (call.name() == "count_nonzero" || (isFloat(x.dtype) && call.name() != "nanmax" && call.name() != "nanmin"))
            TRY(copyFirstAsNumPy(call));
        return call.expand(isFloat(x.dtype) ? ofFloats : ofOthers,
                           {{"axis", tupleOfAxes(TRY(reducedAxes(call, x.rank())))}});
    };
    return {FunctionGroup::Reduction, std::move(declaration), help, example, run};
}

}  // namespace

std::vector<Function> reductionFunctions() {
    using enum ReductionKind;
    const auto extreme = [](std::string_view name) {
        return fmt::format(
            "{0}|a{0}(x, axis=None, keepdims=False); np.{0}|np.a{0}|ndarray.{0}(a, axis=None, out=None, "
            "keepdims=False, "
            "initial=None, where:mask=None); "
            "torch.a{0}(input, dim=(), keepdim=False, *, out=None); torch.{0}(input)",
            name);
    };
    // NumPy has those that take `where=` as methods too.
    const auto total = [](std::string_view name, std::string_view masking = {}) {
        return fmt::format(
            "np.{0}{1}(a, axis=None, dtype=None, out=None, keepdims=False{2}); torch.{0}(input, dim=None, "
            "keepdim=False, *, "
            "dtype=None, out=None)",
            name, masking.empty() ? "" : fmt::format("|ndarray.{}", name), masking);
    };
    constexpr std::string_view kInitial = ", initial=None, where:mask=None";
    const auto test = [](std::string_view name) {
        return fmt::format(
            "{0}(x, axis=None, keepdims=False); np.{0}|ndarray.{0}(a, axis=None, out=None, keepdims=False, *, "
            "where:mask=None); "
            "torch.{0}(input, "
            "dim=None, keepdim=False, *, out=None)",
            name);
    };
    const auto position = [](std::string_view name) {
        return fmt::format(
            "np.{0}|ndarray.{0}(a, axis=None, out=None, *, keepdims=False); torch.{0}(input, dim=None, keepdim=False)",
            name);
    };
    const auto running = [](std::string_view name) {
        return fmt::format(
            "np.{0}|ndarray.{0}(a, axis=None, dtype=None, out=None); torch.{0}(input, dim, *, dtype=None, out=None)",
            name);
    };
    return {
        reduction(Min, extreme("min"), "The smallest cell along these axes, or of all. NaN is passed on.",
                  "r = tensor([3, 1, 2]).min()"),
        reduction(Max, extreme("max"), "The largest cell along these axes, or of all. NaN is passed on.",
                  "r = tensor([[3, 1], [2, 4]]).max(axis=1)"),
        Function(FunctionGroup::Reduction,
                 "torch.max|torch.min(input, dim, keepdim=False); torch.max|torch.min(input, other:axis)",
                 "The extremes along an axis and their indices, or the extremes of two tensors.",
                 "values, r = tensor([[3, 1], [2, 4]]).max(dim=1)", runExtremeWithIndices),
        reduction(ArgMin, position("argmin"), "The index of the first smallest cell, or of the first NaN.",
                  "r = tensor([3, 1, 2]).argmin()"),
        reduction(ArgMax, position("argmax"), "The index of the first largest cell, or of the first NaN.",
                  "r = tensor([[3, 1], [2, 4]]).argmax(axis=1)"),
        reduction(Sum, "sum(x, axis=None, keepdims=False, dtype=None); " + total("sum", kInitial),
                  "The sum along these axes, or of all cells, accumulated in 64 bits.",
                  "r = arange(6).reshape(2, 3).sum(axis=0)"),
        reduction(Mean, "mean(x, axis=None, keepdims=False, dtype=None); " + total("mean", ", *, where:mask=None"),
                  "The mean, accumulated in 64 bits.", "r = tensor([1.0, 2.0, 6.0]).mean()"),
        reduction(Product, total("prod", kInitial), "The product, accumulated in 64 bits.", "r = arange(1, 5).prod()"),
        reduction(Any, test("any"), "Whether some cell is not zero.", "r = (arange(4) > 2).any()"),
        reduction(All, test("all"), "Whether no cell is zero.", "r = (arange(4) > 2).all()"),
        reduction(Sum, running("cumsum"), "The running sum along an axis.", "r = arange(6).reshape(2, 3).cumsum(1)"),
        reduction(Product, running("cumprod"), "The running product along an axis.", "r = arange(1, 5).cumprod(0)"),
        reducingFormula("np.count_nonzero(a, axis=None, *, keepdims=False); torch.count_nonzero(input, dim=None)",
                        "How many cells are not zero.", "r = count_nonzero(arange(4))", "sum(x != 0, axis, keepdims)",
                        "sum(x != 0, axis, keepdims)"),
        reducingFormula(total("nansum"), "The sum of the cells that are not NaN.",
                        "r = nansum(tensor([1.0, nan, 2.0]))", "sum(select(isnan(x), 0, x), axis, keepdims, dtype)",
                        "sum(x, axis, keepdims, dtype)"),
        reducingFormula(total("nanmean"), "The mean of the cells that are not NaN.",
                        "r = nanmean(tensor([1.0, nan, 2.0]))",
                        "total = sum(select(isnan(x), 0, x), axis, keepdims, dtype); total / astype(sum(~isnan(x), "
                        "axis, keepdims), total.dtype)",
                        "mean(x, axis, keepdims, dtype)"),
        reducingFormula("np.nanmax(a, axis=None, out=None, keepdims=False)", "The largest cell that is not NaN.",
                        "r = nanmax(tensor([1.0, nan, 2.0]))",
                        "select(all(isnan(x), axis, keepdims), nan, amax(select(isnan(x), -inf, x), axis, keepdims))",
                        "amax(x, axis, keepdims)"),
        reducingFormula("np.nanmin(a, axis=None, out=None, keepdims=False)", "The smallest cell that is not NaN.",
                        "r = nanmin(tensor([1.0, nan, 2.0]))",
                        "select(all(isnan(x), axis, keepdims), nan, amin(select(isnan(x), inf, x), axis, keepdims))",
                        "amin(x, axis, keepdims)"),
        Function(FunctionGroup::Reduction,
                 "np.trace|ndarray.trace(a, offset=0, axis1=0, axis2=1, dtype=None, out=None); torch.trace(input)",
                 "The sum of a diagonal.", "r = arange(9).reshape(3, 3).trace()", runTrace),
    };
}

}  // namespace stridescope::table
