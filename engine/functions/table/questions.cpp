#include "engine/functions/table/table.h"

namespace stridescope::library {
namespace {

Function question(std::string_view name, bool isProperty, std::string_view help, std::string_view example,
                  Value (*answer)(const Tensor&), std::vector<std::string_view> aliases = {}) {
    const auto run = [answer](Call& call) { return call.tensor("x").map(answer); };
    return {name, std::move(aliases), FunctionGroup::Ask, {{"x"}}, help, example, run, {}, isProperty};
}

Result<Value> allOrOne(Call& call, const std::vector<Index>& perAxis) {
    if (call.isNone("axis")) return Value::tupleOf(perAxis);
    return Value{Scalar(perAxis[TRY(checkedAxis(TRY(call.integer("axis")), std::ssize(perAxis)))])};
}

Result<Strides> stridesOf(Call& call) {
    const Tensor x = TRY(call.tensor("x"));
    if (!x.plan()) return x.layout.strides;
    return fail(FailureKind::InvalidArgument,
                "A banded tensor has no strides, since each band has its own buffer. Gather it first.");
}

Result<Value> runByteStrides(Call& call) {
    Strides strides = TRY(stridesOf(call));
    for (Index& stride : strides) {
        if (__builtin_mul_overflow(stride, sizeOf(call.operation().operands.front().tensor.dtype), &stride)) {
            return fail(FailureKind::InvalidShape, "A stride counts more than 2^63 - 1 bytes.");
        }
    }
    return Value::tupleOf(strides);
}

Result<Value> runLength(Call& call) {
    if (const auto* sequence = call.value("x").as<Sequence>()) return Value{Scalar(std::ssize(*sequence->items))};
    const Tensor x = TRY(call.tensor("x"));
    if (x.rank() == 0) return fail(FailureKind::TypeMismatch, "A tensor of rank 0 has no length.");
    return Value{Scalar(x.shape().front())};
}

}  // namespace

std::vector<Function> askFunctions() {
    constexpr FunctionGroup kAsk = FunctionGroup::Ask;
    const std::vector<Parameter> withAxis{{"x"}, {"axis", "None"}};
    return {
        question("shape", true, "The extents, as a tuple.", "r = zeros(2, 3).shape",
                 [](const Tensor& x) { return Value::tupleOf(x.shape()); }),
        question("ndim", true, "The number of axes.", "r = zeros(2, 3).ndim",
                 [](const Tensor& x) { return Value{Scalar(x.rank())}; }, {"dim"}),
        question("dtype", true, "The dtype.", "r = arange(3).dtype", [](const Tensor& x) { return Value{x.dtype}; }),
        question("numel", false, "The number of cells.", "r = zeros(2, 3).numel()",
                 [](const Tensor& x) { return Value{Scalar(x.count())}; }),
        question("is_contiguous", false, "Whether it is row-major with no gaps.", "r = zeros(2, 3).T.is_contiguous()",
                 [](const Tensor& x) { return Value{Scalar(!x.plan() && x.layout.isRowMajor())}; }),
        question("storage_offset", false, "The address of the first cell.", "r = zeros(2, 3)[1].storage_offset()",
                 [](const Tensor& x) { return Value{Scalar(x.layout.offset)}; }),
        {"size",
         {},
         kAsk,
         withAxis,
         "The extents, or one of them. Without brackets, x.size is the number of cells.",
         "r = zeros(2, 3).size(1)",
         [](Call& call) -> Result<Value> { return allOrOne(call, TRY(call.tensor("x")).shape()); }},
        {"stride",
         {},
         kAsk,
         withAxis,
         "The strides in elements, or one of them.",
         "r = zeros(2, 3).T.stride()",
         [](Call& call) -> Result<Value> { return allOrOne(call, TRY(stridesOf(call))); }},
        {"strides", {}, kAsk, {{"x"}}, "The strides in bytes.", "r = zeros(2, 3).strides", runByteStrides, {}, true},
        {"len",
         {},
         kAsk,
         {{"x"}},
         "The extent of the first axis, or the length of a tuple.",
         "r = len(zeros(2, 3))",
         runLength},
        {"item",
         {},
         kAsk,
         {{"x"}},
         "The only cell of a tensor, as a plain number.",
         "r = arange(4).sum().item()",
         [](Call& call) -> Result<Value> { return Value{TRY(call.number("x"))}; }},
    };
}

}  // namespace stridescope::library
