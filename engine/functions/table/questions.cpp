#include <algorithm>

#include "engine/functions/table/table.h"

namespace stridescope::table {
namespace {

/// Runs a question that takes one tensor and cannot fail.
Function::Run asking(Value (*valueFor)(const Tensor&)) {
    return [valueFor](Call& call) { return call.tensor("x").map(valueFor); };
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

Result<Value> runSize(Call& call) {
    return allOrOne(call, TRY(call.tensor("x")).shape());
}

Result<Value> runStride(Call& call) {
    return allOrOne(call, TRY(stridesOf(call)));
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

/// Whether x is a tensor that has the same layout in Python.
bool hasSameLayout(Site& site) {
    const Tensor* x = site["x"].tensor();
    return x != nullptr && !x->plan() && !site.writer.survey().isFlipped(*x);
}

/// The stride of an axis of extent 1 means nothing, and each library has its own.
bool hasSameStrides(Site& site) {
    return hasSameLayout(site) &&
           std::ranges::all_of(site["x"].tensor()->shape(), [](Index extent) { return extent > 1; });
}

bool isOfTensor(Site& site) {
    return site["x"].tensor() != nullptr;
}

}  // namespace

std::vector<Function> questionFunctions() {
    using enum FunctionGroup;
    // Where the library would return something else, the code holds our value.
    using python::emitValues;
    return {
        Function(Ask, "x.shape", "The extents, as a tuple.", "r = zeros(2, 3).shape",
                 asking([](const Tensor& x) { return Value::tupleOf(x.shape()); }),
                 when(isOfTensor, "{x}.shape", emitValues)),
        Function(Ask, "x.ndim|dim", "The number of axes.", "r = zeros(2, 3).ndim",
                 asking([](const Tensor& x) { return Value{Scalar(x.rank())}; }),
                 when(isOfTensor, "{x}.ndim", emitValues)),
        Function(Ask, "x.dtype", "The dtype.", "r = arange(3).dtype",
                 asking([](const Tensor& x) { return Value{x.dtype}; }), when(isOfTensor, "{x}.dtype", emitValues)),
        Function(Ask, "numel(x)", "The number of cells.", "r = zeros(2, 3).numel()",
                 asking([](const Tensor& x) { return Value{Scalar(x.count())}; }),
                 when(isOfTensor, {"{x}.size", "{x}.numel()"}, emitValues)),
        Function(Ask, "is_contiguous(x)", "Whether it is row-major with no gaps.", "r = zeros(2, 3).T.is_contiguous()",
                 asking([](const Tensor& x) { return Value{Scalar(!x.plan() && x.layout.isRowMajor())}; }),
                 when(hasSameLayout, {"{x}.flags.c_contiguous", "{x}.is_contiguous()"}, emitValues),
                 LayoutUse::Question),
        Function(Ask, "storage_offset(x)", "The address of the first cell.", "r = zeros(2, 3)[1].storage_offset()",
                 asking([](const Tensor& x) { return Value{Scalar(x.layout.offset)}; }), emitValues),
        Function(Ask, "size(x, axis=None)",
                 "The extents, or one of them. Without brackets, x.size is the number of cells.",
                 "r = zeros(2, 3).size(1)", runSize, when(isOfTensor, "{x}.shape<[{axis}]>", emitValues)),
        Function(Ask, "stride(x, axis=None)", "The strides in elements, or one of them.", "r = zeros(2, 3).T.stride()",
                 runStride, {emitValues, when(hasSameStrides, "{x}.stride(<{axis}>)", emitValues)},
                 LayoutUse::Question),
        Function(Ask, "x.strides", "The strides in bytes.", "r = zeros(2, 3).strides", runByteStrides,
                 {when(hasSameStrides, "{x}.strides", emitValues), emitValues}, LayoutUse::Question),
        Function(Ask, "len(x)", "The extent of the first axis, or the length of a tuple.", "r = len(zeros(2, 3))",
                 runLength, "len({x})"),
        Function(
            Ask, "item(x)", "The only cell of a tensor, as a plain number.", "r = arange(4).sum().item()",
            [](Call& call) { return call.number("x").map([](const Scalar& cell) { return Value{cell}; }); }, "{x}"),
    };
}

}  // namespace stridescope::table
