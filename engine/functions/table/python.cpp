#include "engine/core/decimal.h"
#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/functions/table/table.h"
#include "engine/values/plain_values.h"

#include <cmath>

namespace stridescope::table {

namespace {

/// Reads a plain number. Python's functions take a tensor of one cell for one, but in the default dialect and in
/// formulas these names are our own functions of tensors.
Result<Value> numberFor(Call& call, const Value& given) {
    const bool takesCell =
        call.callee().signature->home == "math" || (call.library() != Dialect::Stridescope && !call.isPart());
    Value read = takesCell ? TRY(call.context().plain({given})).value : given;
    if (read.as<Scalar>() != nullptr) return read;
    // After a TypeMismatch our function of that name is tried, but in Python `int(x)` is never a cast.
    const bool converts = call.name() == "int" || call.name() == "float" || call.name() == "bool";
    return fail(takesCell && converts ? FailureKind::InvalidArgument : FailureKind::TypeMismatch,
                "Python's {} takes one number, not {}.", call.name(), given.text());
}

Result<Value> wholeNumber(const Value& number, double (*rounded)(double)) {
    const Scalar& given = *number.as<Scalar>();
    if (number.wideInteger || !isFloat(given.dtype()))
        return given.dtype() == DType::Bool ? Value{given.as(DType::Int64)} : number;
    if (!(std::abs(given.toDouble()) < 0x1p63))
        return fail(FailureKind::InvalidArgument, "{} is no integer below 2^63.", given.text());
    return Value{Scalar(static_cast<Index>(rounded(given.toDouble())))};
}

Result<Value> runInt(Call& call) {
    const std::string_view name = call.name();
    const Value number = TRY(numberFor(call, call.value("x")));
    return wholeNumber(
        number, name == "floor"  ? [](double x) { return std::floor(x); }
                : name == "ceil" ? +[](double x) { return std::ceil(x); }
                                 : +[](double x) { return std::trunc(x); });
}

Result<Value> runFloat(Call& call) {
    const auto* text = call.value("x").as<std::string>();
    if (text == nullptr) return Value{TRY(numberFor(call, call.value("x"))).as<Scalar>()->as(DType::Float64)};
    const bool hasSign = text->starts_with('-') || text->starts_with('+');
    const std::string word = asciiLower(text->substr(hasSign ? 1 : 0));
    const std::optional<double> size = word == "inf" || word == "infinity" ? HUGE_VAL
                                       : word == "nan"                     ? std::nan("")
                                                                           : decimalValueOf(word);
    if (!size || word.starts_with('-'))
        return call.at("x", fail(FailureKind::InvalidArgument, "{} is not a number.", call.value("x").text()));
    return Value{Scalar(text->starts_with('-') ? -*size : *size)};
}

Result<Value> runRoundNumber(Call& call) {
    // A tensor of PyTorch's has no `__round__`, and an array of NumPy's none that gives an integer.
    if (call.value("x").as<Tensor>() != nullptr && !call.value("x").isNumPyScalar())
        return fail(FailureKind::TypeMismatch, "Python's round takes a number.");
    Value number = TRY(numberFor(call, call.value("x")));
    if (call.isNone("ndigits")) return wholeNumber(number, [](double x) { return std::nearbyint(x); });
    const Index digits = TRY(call.integer("ndigits"));
    const double given = number.as<Scalar>()->toDouble();
    if (call.value("x").isNumPyScalar()) return call.expand("np.round(x, ndigits)");
    if (digits < 0)
        return call.at("ndigits", fail(FailureKind::InvalidArgument, "Negative digits are not offered. Use np.round."));
    if (!isFloat(number.as<Scalar>()->dtype()) || !std::isfinite(given)) return number;
    return Value{Scalar(
        std::copysign(*decimalValueOf(fmt::format("{:.{}f}", std::abs(given), std::min<Index>(digits, 400))), given))};
}

Result<Value> runExtremeNumber(Call& call) {
    const std::span<const Value> given = call.value("operands").itemsOrSelf();
    const bool isOneList = given.size() == 1;
    if (given.empty() ||
        (isOneList && (given.front().as<Sequence>() == nullptr || given.front().itemsOrSelf().empty())))
        return fail(FailureKind::TypeMismatch, "Python's {} takes several numbers, or a list of some.", call.name());
    const std::span<const Value> items = isOneList ? given.front().itemsOrSelf() : given;
    std::size_t best = 0;
    for (std::size_t k = 0; k < items.size(); ++k) {
        const Value leader = TRY(numberFor(call, items[best]));
        if (!TRY(plainOperator(call.name() == "min" ? "<" : ">", TRY(numberFor(call, items[k])), &leader))
                 .as<Scalar>()
                 ->isZero())
            best = k;
    }
    return call.expand(fmt::format("operands{}[{}]", isOneList ? "[0]" : "", best));
}

/// Python's `sum` and `math.prod` go through the items, which for a tensor are those of its first axis.
Result<Value> runTotal(Call& call) {
    const bool adds = call.name() == "sum";
    const auto* tensor = call.value("x").as<Tensor>();
    if (tensor != nullptr && adds && call.library() != Dialect::Stridescope && !call.isPart())
        return call.expand("sum(x, 0, False, int64 if x.dtype == bool else x.dtype)");
    if (call.value("x").as<Sequence>() == nullptr)
        return fail(FailureKind::TypeMismatch, "Python's {} takes a tuple or a list.", call.name());
    Value total{Scalar(adds ? 0 : 1)};
    for (const Value& item : call.value("x").itemsOrSelf()) {
        const Value number = item.isNumPyScalar() || !adds ? TRY(numberFor(call, item)) : item;
        total = TRY(plainOperator(adds ? "+" : "*", total, &number).map_error([&](Failure failure) {
            if (call.library() != Dialect::Stridescope)
                failure = {.message =
                               "Python's sum is offered for numbers. Stack tensors, and sum along the new axis."};
            return failure;
        }));
    }
    return total;
}

Result<Value> runRange(Call& call) {
    const bool startsAtZero = call.isNone("stop");
    const Index start = startsAtZero ? 0 : TRY(call.integer("start"));
    const Index stop = TRY(call.integer(startsAtZero ? "start" : "stop"));
    const Index step = TRY(call.integer("step"));
    if (step == 0)
        return call.at("step", fail(FailureKind::InvalidArgument, "The step is 0, so the range would never end."));
    SequenceBuilder numbers;
    for (WideInteger number = start; step > 0 ? number < stop : number > stop; number += step)
        TRY(numbers.add({Scalar(static_cast<Index>(number))}));
    return std::move(numbers).finish(true);
}

/// The functions of `math` are our kernels, on float64.
Result<Value> runMath(Call& call) {
    const Scalar given = TRY(numberFor(call, call.value("x"))).as<Scalar>()->as(DType::Float64);
    if (!call.isNone("base")) TRY(call.number("base"));
    const std::string_view name = call.name() == "fabs" ? "abs" : call.name();
    const std::string text = call.isNone("base") ? fmt::format("{}(number)", name) : "log(number) / log(base * 1.0)";
    Value result = TRY(call.context().plain(TRY(call.evaluate(text, {{"number", {given}}})))).value;
    const Scalar& number = *result.as<Scalar>();
    if (call.library() != Dialect::Stridescope && !given.isNan() &&
        (number.isNan() || (number.isInfinite() && !given.isInfinite())))
        return fail(FailureKind::InvalidArgument, "In Python, math.{}({}) is an error.", call.name(), given.text());
    return result;
}

}  // namespace

std::vector<Function> pythonFunctions() {
    using enum FunctionGroup;
    return {
        Function(Python, "python.int|math.floor|math.ceil|math.trunc(x)", "A plain integer.", "r = int(2.5)", runInt),
        Function(Python, "python.float(x)", R"(A plain float, also of a string such as "-inf".)",
                 R"(r = float("-inf"))", runFloat),
        Function(Python, "python.bool(x)", "Whether a number is not zero.", "r = bool(2)",
                 [](Call& call) -> Result<Value> {
                     return Value{TRY(numberFor(call, call.value("x"))).as<Scalar>()->as(DType::Bool)};
                 }),
        Function(Python, "python.abs(x)", "The magnitude of a plain number.", "r = abs(-2)",
                 [](Call& call) -> Result<Value> {
                     if (call.value("x").as<Scalar>() == nullptr)
                         return fail(FailureKind::TypeMismatch, "Expected a plain number.");
                     return call.expand("-x if x < 0 else x + 0");
                 }),
        Function(Python, "python.round(number:x, ndigits=None)", "The nearest integer, or a float with so many digits.",
                 "r = round(2.5)", runRoundNumber),
        Function(Python, "python.min|python.max(*operands)", "The smallest or the largest of plain numbers.",
                 "r = min(3, 2)", runExtremeNumber),
        Function(Python, "python.sum|math.prod(iterable:x)", "The sum or the product of the items.",
                 "r = math.prod((2, 3, 4))", runTotal),
        Function(Python, "python.tuple|python.list|torch.Size(iterable:x)", "The items, as a tuple or a list.",
                 "r = list(zeros(2, 3).shape)",
                 [](Call& call) { return call.expand(call.name() == "list" ? "[*x]" : "(*x,)"); }),
        Function(Python, "python.range|python.prange(start, stop=None, step=1)",
                 "A list of evenly stepped integers. In a for block, a prange is shared among the workers.",
                 "r = range(1, 7, 2)", runRange),
        Function(Python,
                 "math.sqrt|math.exp|math.log2|math.log10|math.sin|math.cos|math.tan|math.tanh|math.erf|math.fabs|math."
                 "isnan|math.isinf|math.isfinite(x); math.log(x, base=None)",
                 "The function of a plain number.", "r = math.sqrt(16)", runMath),
        Function(Python, "torch.device(type); torch.cuda.is_available()", R"(There is one device, "cpu".)",
                 R"(r = torch.device("cpu") == "cpu")",
                 [](Call& call) -> Result<Value> {
                     return call.name() == "device" ? Value{std::string("cpu")} : Value{Scalar(false)};
                 }),
    };
}

}  // namespace stridescope::table
