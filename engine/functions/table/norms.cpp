#include "engine/core/text.h"
#include "engine/functions/table/table.h"
#include "engine/traversal/result_order.h"

#include <cmath>

namespace stridescope::table {

namespace {

/// Returns x as floats. NumPy takes integers as float64, and PyTorch refuses them.
Result<Tensor> floatInput(Call& call) {
    if (TRY(call.dtype("dtype"))) TRY(call.replace("x", "np.asarray(x, dtype)"));
    Tensor x = TRY(call.input("x"));
    if (isFloat(x.dtype)) return x;
    if (call.library() == Dialect::Torch || isComplex(x.dtype))
        return call.at("x", fail(FailureKind::InvalidArgument, "{} takes floats, not {}. Cast it first.", call.name(),
                                 nameOf(x.dtype)));
    // NumPy's variance has no cast of its own, so it keeps the order of a pointwise result.
    const bool isPointwise = call.name() == "var" || call.name() == "std";
    TRY(call.replace("x", isPointwise ? "x * 1.0" : "astype(x, wide)",
                     {{"wide", {ops::defaultFloatOf(call.rules().typing)}}}));
    return call.input("x");
}

Result<Value> runVariance(Call& call) {
    const Tensor x = TRY(floatInput(call));
    keepRowMajorInTorch(call);
    // PyTorch's second argument may be `unbiased`.
    if (const auto* second = call.value("axis").as<Scalar>(); second != nullptr && second->dtype() == DType::Bool) {
        if (call.reading() != Dialect::Torch)
            return call.at("axis", fail(FailureKind::TypeMismatch, "Expected an axis, but got a bool."));
        TRY(call.set("unbiased", call.value("axis")));
        TRY(call.set("axis", {}));
    }
    const bool isTorch = call.reading() == Dialect::Torch;
    const double correction = !call.isNone("correction") ? TRY(call.number("correction")).toDouble()
                              : !isTorch                 ? TRY(call.number("ddof")).toDouble()
                              : call.isNone("unbiased") || TRY(call.flag("unbiased")) ? 1
                                                                                      : 0;
    if (!isTorch && !call.isGiven("ddof"))
        call.noteReading("Taken as in NumPy, which divides by n. PyTorch would divide by n - 1.");
    const std::vector<int> axes = TRY(reducedAxes(call, x.rank()));
    const double freedom = std::max(static_cast<double>(countOf(permuted(x.shape(), axes))) - correction, 0.0);
    return expandWide(call,
                      fmt::format("centre = mean(x, axis, True); squares = sum(square(x - centre), axis, keepdims); {}",
                                  call.name() == "std" ? "sqrt(squares / freedom)" : "squares / freedom"),
                      {{"axis", tupleOfAxes(axes)}, {"freedom", {Scalar(freedom)}}});
}

/// The formula of a vector norm of x over `axis`.
std::string_view vectorNorm(double order) {
    if (std::isinf(order)) return order > 0 ? "amax(abs(x), axis, keepdims)" : "amin(abs(x), axis, keepdims)";
    if (order == 0) return "astype(sum(x != 0, axis, keepdims), x.dtype)";
    if (order == 1) return "sum(abs(x), axis, keepdims)";
    return order == 2 ? "sqrt(sum(square(x), axis, keepdims))" : "sum(abs(x) ** ord, axis, keepdims) ** (1 / ord)";
}

Result<Value> runNorm(Call& call) {
    if (const auto* given = call.value("x").as<Tensor>(); given != nullptr && isComplex(given->dtype))
        TRY(call.replace("x", "abs(x)"));
    const Tensor x = TRY(floatInput(call));
    keepRowMajorInTorch(call);
    const std::vector<int> axes = TRY(reducedAxes(call, x.rank()));
    const bool isNamed = call.value("ord").as<std::string>() != nullptr;
    if (isNamed) TRY(call.choice("ord", {"fro"}));
    if (isNamed && axes.size() != 2 && call.callee().signature->home != "torch")
        return call.at("ord",
                       fail(FailureKind::InvalidArgument, R"(The norm "fro" takes 2 axes, not {}.)", axes.size()));
    const double order = isNamed || call.isNone("ord") ? 2 : TRY(call.number("ord")).toDouble();
    const bool isOfMatrices = call.name() == "norm" && call.callee().signature->home != "torch" && axes.size() > 1 &&
                              !isNamed && !call.isNone("ord");
    if (!isOfMatrices)
        return expandWide(call, vectorNorm(order), {{"axis", tupleOfAxes(axes)}, {"ord", {Scalar(order)}}});

    if (axes.size() > 2 || (std::abs(order) != 1 && !std::isinf(order)))
        return call.at("ord", fail(FailureKind::InvalidArgument,
                                   R"(Of the norms of a matrix, only "fro", 1, -1, inf and -inf are offered.)"));
    const std::vector<Index> given = call.isNone("axis") ? std::vector<Index>{0, 1} : TRY(call.integers("axis"));
    return call.expand(fmt::format("{}(sum(abs(x), {}, True), axis, keepdims)", order > 0 ? "amax" : "amin",
                                   given[std::isinf(order) ? 1 : 0]),
                       {{"axis", tupleOfAxes(axes)}});
}

Result<Value> runLogSumExp(Call& call) {
    if (!isFloat(TRY(call.input("x")).dtype)) TRY(call.replace("x", "astype(x, float32)"));
    keepRowMajorInTorch(call);
    const Tensor x = TRY(call.input("x"));
    // No cells have no largest.
    return expandWide(
        call,
        x.count() == 0
            ? "log(sum(x, axis, keepdims))"
            : "largest = amax(x, axis, True); shift = select(isinf(largest), 0, largest); total = sum(exp(x - "
              "shift), axis, keepdims); log(total) + reshape(shift, total.shape)",
        {{"axis", tupleOfAxes(TRY(reducedAxes(call, x.rank())))}});
}

Result<Value> runSoftmax(Call& call) {
    const Tensor x = TRY(floatInput(call));
    keepRowMajorInTorch(call);
    if (call.isNone("axis")) return fail(FailureKind::InvalidArgument, "Say along which axis, as in dim=-1.");
    TRY(call.axis("axis", x.rank()));
    if (x.count() == 0) return call.expand("clone(x)");
    return expandWide(call, call.name() == "softmax" ? "largest = amax(x, axis, True); shifted = x - largest; powers = "
                                                       "exp(shifted); total = sum(powers, axis, True); powers / total"
                                                     : "largest = amax(x, axis, True); shifted = x - largest; total = "
                                                       "sum(exp(shifted), axis, True); shifted - log(total)");
}

Result<Value> runLayerNorm(Call& call) {
    const Tensor x = TRY(floatInput(call));
    const Shape last = TRY(call.integers("normalized_shape"));
    const bool centres = call.name() == "layer_norm";
    if (centres || !looksChannelsLast(x.layout)) keepRowMajorInTorch(call);
    std::vector<int> axes = identityPermutation(x.rank());
    axes.erase(axes.begin(), axes.end() - std::min<Index>(std::ssize(last), x.rank()));
    const auto misfit = [&](std::string_view role, const Shape& shape) {
        Failed failed =
            fail(FailureKind::ShapeMismatch, "The shape {} does not end in {}, the axes that are normalized.",
                 tupleText(shape), tupleText(last));
        failed.value().shapes = {shape, last};
        return call.at(role, std::move(failed));
    };
    if (last.empty() || permuted(x.shape(), axes) != last) return misfit("x", x.shape());
    std::string result = centres ? "centred * scale" : "x * scale";
    for (const auto& [role, sign] : {std::pair("weight", '*'), std::pair("bias", '+')}) {
        if (call.isNone(role)) continue;
        if (const Shape shape = TRY(call.input(role)).shape(); shape != last) return misfit(role, shape);
        result += fmt::format(" {} astype({}, x.dtype)", sign, role);
    }
    return expandWide(call,
                      (centres ? "centre = mean(x, axis, True); centred = x - centre; variance = mean(square(centred), "
                                 "axis, True); scale = rsqrt(variance + eps); "
                               : "power = mean(square(x), axis, True); scale = rsqrt(power + (np.finfo(x.dtype).eps if "
                                 "eps is None else eps)); ") +
                          result,
                      {{"axis", tupleOfAxes(axes)}});
}

}  // namespace

std::vector<Function> normFunctions() {
    using enum FunctionGroup;
    const auto spread = [](std::string_view name) {
        return fmt::format(
            "np.{0}|ndarray.{0}(a, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, correction=None); "
            "torch.{0}(input, "
            "dim=None, unbiased=None, keepdim=False, *, correction=None, out=None)",
            name);
    };
    return {
        Function(Reduction, spread("var"), "The variance. NumPy divides by n, and PyTorch by n - 1.",
                 "r = tensor([1.0, 2.0, 6.0]).var()", runVariance),
        Function(Reduction, spread("std"), "The square root of the variance.", "r = tensor([1.0, 2.0, 6.0]).std(dim=0)",
                 runVariance),
        Function(Reduction,
                 "np.linalg.norm(x, ord=None, axis=None, keepdims=False); np.linalg.vector_norm(x, *, axis=None, "
                 "keepdims=False, ord=2); "
                 "torch.linalg.norm(A, ord=None, dim=None, keepdim=False, *, dtype=None); torch.linalg.vector_norm(x, "
                 "ord=2, dim=None, keepdim=False, *, dtype=None); "
                 R"(torch.norm(input, p:ord="fro", dim=None, keepdim=False, *, dtype=None))",
                 "The norm of vectors or, in linalg.norm, of matrices.",
                 "r = tensor([[3.0, 4.0], [6.0, 8.0]]).norm(dim=1)", runNorm),
        Function(Reduction, "torch.logsumexp(input, dim, keepdim=False, *, out=None)",
                 "log(sum(exp(x))), without overflow.", "r = logsumexp(tensor([1.0, 2.0]), 0)", runLogSumExp),
        Function(Reduction, "torch.softmax(input, dim=None, dtype=None); F.softmax(input, dim=None, *, dtype=None)",
                 "exp(x), scaled so that it adds up to 1 along an axis.", "r = softmax(tensor([1.0, 2.0, 3.0]), dim=0)",
                 runSoftmax),
        Function(Reduction,
                 "torch.log_softmax(input, dim=None, dtype=None); F.log_softmax(input, dim=None, *, dtype=None)",
                 "The logarithm of the softmax.", "r = log_softmax(tensor([1.0, 2.0, 3.0]), dim=0)", runSoftmax),
        Function(Reduction, "F.layer_norm|torch.layer_norm(input, normalized_shape, weight=None, bias=None, eps=1e-05)",
                 "Gives the last axes the mean 0 and the variance 1.", "r = layer_norm(tensor([1.0, 2.0, 6.0]), (3,))",
                 runLayerNorm),
        Function(Reduction, "F.rms_norm|torch.rms_norm(input, normalized_shape, weight=None, eps=None)",
                 "Gives the last axes the mean square 1.", "r = rms_norm(tensor([1.0, 2.0, 6.0]), (3,))", runLayerNorm),
        formula(Reduction, "F.normalize(input, p=2.0, dim=1, eps=1e-12)",
                "Scales the vectors along an axis to the norm 1.", "r = normalize(tensor([[3.0, 4.0]]))",
                "x / clamp(torch.norm(x, p, axis, True), eps)"),
        formula(Reduction, "F.cosine_similarity|torch.cosine_similarity(x1, x2, dim=1, eps=1e-08)",
                "The cosine of the angle between the vectors along an axis.",
                "r = cosine_similarity(tensor([[3.0, 4.0]]), tensor([[4.0, 3.0]]))",
                "both = torch.broadcast_tensors(x, b); sum(F.normalize(both[0], 2, axis, eps) * F.normalize(both[1], "
                "2, axis, eps), axis)"),
    };
}

}  // namespace stridescope::table
