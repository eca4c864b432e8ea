#include "engine/functions/table/table.h"
#include "engine/ops/reduction.h"

namespace stridescope::table {
namespace {

/// Emits `x.method()` of x's own cells, widened where the library cannot compute in their dtype.
Emitter reducing(std::string_view method) {
    return [method](Site& site) {
        Writer& writer = site.writer;
        const Term& x = site.tensorOperand(0);
        const DType result = site.result().dtype;
        const bool narrows = writer.isTorch() && python::isWideUnsigned(result);
        const bool widens = narrows || (writer.isTorch() && python::isWideUnsigned(x.dtype()));
        const Term reduced =
            writer.asTensor(x, isFloat8(x.dtype()) ? DType::Float32
                               : widens            ? DType::Int64
                                                   : x.dtype())
                .method(method);
        return narrows ? writer.cast(reduced, result) : reduced;
    };
}

/// The same, but a float result is accumulated in float64, as it is here.
Emitter accumulating(std::string_view method) {
    return [method](Site& site) -> std::optional<Term> {
        Writer& writer = site.writer;
        const DType result = site.result().dtype;
        if (!isFloat(result)) return reducing(method).termAt(site);
        const Term& x = site.tensorOperand(0);
        const bool takesDtype = x.dtype() != DType::Float64 && !python::isNarrowFloat(x.dtype());
        const Term wide = takesDtype ? x.method(method, "dtype=" + writer.dtype(DType::Float64))
                                     : writer.asTensor(x, DType::Float64).method(method);
        return result == DType::Float64 ? wide : writer.cast(wide, result);
    };
}

/// Emits `x.method()` of whether each cell is not zero.
Emitter testing(std::string_view method) {
    return [method](Site& site) {
        const Term& x = site.tensorOperand(0);
        const bool needsBools = site.writer.isTorch() || python::isNarrowFloat(x.dtype());
        return (needsBools ? site.writer.asTensor(x, DType::Bool) : x).method(method);
    };
}

/// `advice` ends the message that refuses an axis.
Function reduction(ReductionKind kind, std::string_view declaration, std::string_view help, std::string_view example,
                   Emitter emitter, std::string_view advice = {}) {
    const auto run = [kind, advice](Call& call) -> Result<Value> {
        const Tensor x = TRY(call.tensor("x"));
        if (call.isNone("axis")) return valueOf(ops::reduce(kind, x));
        return call.at("axis", fail(FailureKind::InvalidArgument,
                                    "Reducing along an axis is not offered: {} takes the whole tensor.{}",
                                    call.function().name, advice));
    };
    return {FunctionGroup::Reduction, declaration, help, example, run, std::move(emitter)};
}

}  // namespace

std::vector<Function> reductionFunctions() {
    return {
        reduction(ReductionKind::Min, "min|amin(x, axis=None)", "The smallest cell, or NaN if there is one.",
                  "r = tensor([3, 1, 2]).min()", reducing("min"), " For two operands, use minimum."),
        reduction(ReductionKind::Max, "max|amax(x, axis=None)", "The largest cell, or NaN if there is one.",
                  "r = tensor([3, 1, 2]).max()", reducing("max"), " For two operands, use maximum."),
        reduction(ReductionKind::Sum, "sum(x, axis=None)", "The sum of all cells, accumulated in 64 bits.",
                  "r = arange(6).reshape(2, 3).sum()", accumulating("sum")),
        reduction(ReductionKind::Mean, "mean(x, axis=None)", "The mean of all cells, accumulated in 64 bits.",
                  "r = tensor([1.0, 2.0, 6.0]).mean()", accumulating("mean")),
        reduction(ReductionKind::Any, "any(x, axis=None)", "Whether some cell is not zero.",
                  "r = (arange(4) > 2).any()", testing("any")),
        reduction(ReductionKind::All, "all(x, axis=None)", "Whether no cell is zero.", "r = (arange(4) > 2).all()",
                  testing("all")),
    };
}

}  // namespace stridescope::table
