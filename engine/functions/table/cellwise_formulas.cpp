#include "engine/core/limits.h"
#include "engine/functions/table/table.h"
#include "engine/ops/promotion.h"

namespace stridescope::table {

namespace {

/// The cells are close if they are equal, or finite and near enough.
Result<Value> runIsClose(Call& call) {
    TRY(call.input("x"));
    if (call.value("b").as<Sequence>() != nullptr) TRY(call.input("b"));
    // NumPy casts integers first, which shows in the order of the result if they are broadcast.
    const auto* b = call.value("b").as<Tensor>();
    if (b != nullptr && call.rules().layout == Dialect::NumPy && !isFloat(b->dtype) && isBroadcast(*b))
        TRY(call.replace("b", "astype(b, float64)"));
    return call.expand(
        "close = (x == b) | (isfinite(b) & (abs(x - b * 1.0) <= atol + rtol * abs(b * 1.0))); "
        "close | (isnan(x) & isnan(b)) if equal_nan else close");
}

Result<Value> runNanToNum(Call& call) {
    if (!isFloat(TRY(call.input("x")).dtype)) return call.expand("clone(x)");
    TRY(copyFirstAsNumPy(call));
    return call.expand(
        "largest = np.finfo(x.dtype).max; "
        "select(isnan(x), 0 if nan is None else nan, select(x == inf, largest if posinf is None else posinf, "
        "select(x == -inf, -largest if neginf is None else neginf, x)))");
}

Result<Value> runChooseFirst(Call& call) {
    const auto* conditions = call.value("condlist").as<Sequence>();
    const auto* choices = call.value("choicelist").as<Sequence>();
    if (conditions == nullptr || choices == nullptr || conditions->items->size() != choices->items->size() ||
        conditions->items->empty() || conditions->items->front().as<Scalar>() != nullptr)
        return fail(FailureKind::TypeMismatch, "It takes a list of masks, and a list of as many choices.");
    TRY(checkLimit("choices", std::ssize(*choices->items), limits::kPieces));
    // All choices are promoted at once, so a plain default does not widen the last of them.
    std::optional<DType> dtype;
    for (const Value& choice : *choices->items) {
        if (const auto* tensor = choice.as<Tensor>()) dtype = ops::promoted(dtype.value_or(DType::Bool), tensor->dtype);
    }
    if (dtype) TRY(call.replace("default", "default + zeros((), common)", {{"common", {*dtype}}}));
    call.rules().layout = Dialect::Stridescope;
    std::string text;
    for (std::size_t k = choices->items->size(); k-- > 0;)
        text += fmt::format("default = select(condlist[{0}], choicelist[{0}], default); ", k);
    return call.expand(text + "default");
}

}  // namespace

std::vector<Function> cellwiseFormulas() {
    using enum FunctionGroup;
    return {
        Function(Binary,
                 "np.isclose(a, b, rtol=1e-05, atol=1e-08, equal_nan=False); torch.isclose(input, other, rtol=1e-05, "
                 "atol=1e-08, equal_nan=False)",
                 "Whether |a - b| is at most atol + rtol * |b|.", "r = isclose(tensor([1.0, 1.1]), tensor([1.0, 1.0]))",
                 runIsClose),
        formula(Ask,
                "np.allclose(a, b, rtol=1e-05, atol=1e-08, equal_nan=False); torch.allclose(input, other, rtol=1e-05, "
                "atol=1e-08, equal_nan=False)",
                "Whether all cells are close, as a plain bool.", "r = allclose(ones(3), ones(3) + 1e-7)",
                "isclose(x, b, rtol, atol, equal_nan).all().item()"),
        formula(Ask, "np.array_equal(a1:x, a2:b, equal_nan=False); torch.equal(input, other)",
                "Whether both have the same shape and the same cells, as a plain bool.",
                "r = array_equal(arange(3), [0, 1, 2])",
                "x.shape == np.shape(b) and ((x == b) | (isnan(x) & isnan(b)) if equal_nan else x == b).all().item()"),
        Function(Unary,
                 "np.nan_to_num(x, *, nan=0.0, posinf=None, neginf=None); torch.nan_to_num(input, nan=0.0, "
                 "posinf=None, neginf=None, *, out=None)",
                 "Puts numbers in the place of NaN and the infinities.", "r = nan_to_num(tensor([1.0, nan, inf]))",
                 runNanToNum),
        formula(Unary, "np.isposinf|torch.isposinf(x, out=None)", "Whether the cell is inf.",
                "r = isposinf(tensor([inf, -inf]))", "x == inf"),
        formula(Unary, "np.isneginf|torch.isneginf(x, out=None)", "Whether the cell is -inf.",
                "r = isneginf(tensor([inf, -inf]))", "x == -inf"),
        formula(Unary, "F.leaky_relu(input, negative_slope=0.01, inplace=False)",
                "x, scaled down where it is negative.", "r = leaky_relu(linspace(-2, 2, 5))",
                "select(x > 0, x, x * negative_slope)"),
        formula(Unary, "F.softplus(input, beta=1.0, threshold=20.0)", "log(1 + exp(x)).",
                "r = softplus(linspace(-2, 2, 5))", "select(x * beta > threshold, x, log1p(exp(x * beta)) / beta)"),
        Function(
            Python, "F.dropout(input, p=0.5, training=True, inplace:in_place=False)",
            "The tensor itself, unless it would drop cells: that is refused.", "r = dropout(ones(3), training=False)",
            [](Call& call) -> Result<Value> {
                if (!TRY(call.flag("training")) || TRY(call.number("p")).isZero()) return call.expand("x");
                return fail(FailureKind::InvalidArgument, "Dropout in training is not offered. Give training=False.");
            }),
        Function(Select, "np.select(condlist, choicelist, default=0)",
                 "For each cell, the choice of the first mask that holds.",
                 "x = arange(5)\nr = np.select([x < 1, x > 3], [-x, x], 9)", runChooseFirst),
    };
}

}  // namespace stridescope::table
