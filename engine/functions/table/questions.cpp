#include <algorithm>
#include <array>
#include <cmath>

#include "engine/core/float_format.h"
#include "engine/core/limits.h"
#include "engine/functions/table/table.h"
#include "engine/ops/access.h"
#include "engine/ops/materialize.h"
#include "engine/traversal/relayout.h"
#include "engine/values/plain_values.h"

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

Result<Value> runCellCount(Call& call) {
    const Tensor x = TRY(call.tensor("x"));
    return call.isNone("axis") ? Value{Scalar(x.count())} : allOrOne(call, x.shape());
}

Result<Value> runIsContiguous(Call& call) {
    const Tensor x = TRY(call.tensor("x"));
    const Permutation order = TRY(askedOrder(call, x.rank()));
    return Value{Scalar(!x.plan() && (order.empty() ? x.layout : permuted(x.layout, order)).isRowMajor())};
}

Result<Value> runFlags(Call& call) {
    const Tensor x = TRY(call.tensor("x"));
    const Value rowMajor{Scalar(!x.plan() && x.layout.isRowMajor())};
    const Value columnMajor{Scalar(!x.plan() && x.layout.isColumnMajor())};
    return Value::namedTuple("c_contiguous f_contiguous writeable contiguous fortran",
                             {rowMajor, columnMajor, {Scalar(!call.value("x").isReadOnly)}, rowMajor, columnMajor});
}

Result<Value> runItemSize(Call& call) {
    const auto* dtype = call.value("x").as<DType>();
    return Value{Scalar(sizeOf(dtype != nullptr ? *dtype : TRY(call.tensor("x")).dtype))};
}

/// The first byte of a cell, and the byte after it.
Reach bytesOf(const Tensor& tensor, const Reach& cells) {
    return {cells.lowest * sizeOf(tensor.dtype), (cells.highest + 1) * sizeOf(tensor.dtype)};
}

Result<Value> runSharesMemory(Call& call) {
    Tensor one = TRY(call.tensor("x"));
    Tensor other = TRY(call.tensor("b"));
    if (one.storageId() != other.storageId() || one.count() == 0 || other.count() == 0) return Value{Scalar(false)};
    const std::array reaches{bytesOf(one, one.layout.reach()), bytesOf(other, other.layout.reach())};
    const bool mayShare = reaches[0].lowest < reaches[1].highest && reaches[1].lowest < reaches[0].highest;
    if (!mayShare || call.name() == "may_share_memory") return Value{Scalar(mayShare)};

    // It looks for each cell of the smaller one in the other.
    if (one.count() > other.count()) std::swap(one, other);
    const Layout cells = inMemoryOrder(one.layout);
    constexpr Index kMaxLookedFor = Index{1} << 22;
    for (Index cell = 0; cell < cells.count(); ++cell) {
        TRY(checkLimit("cells to compare", cell, kMaxLookedFor));
        TRY(call.context().control.check());
        const Reach bytes = bytesOf(one, {cells.addressAt(cell), cells.addressAt(cell)});
        for (Index address = bytes.lowest / sizeOf(other.dtype); address * sizeOf(other.dtype) < bytes.highest;
             ++address) {
            if (!other.layout.coordinatesAt(address).empty()) return Value{Scalar(true)};
        }
    }
    return Value{Scalar(false)};
}

Result<Value> listsOf(const Tensor& tensor, int axis, Index& flat) {
    if (axis == tensor.rank()) return Value{plainNumberOf(*valueAtFlat(tensor, flat++).value)};
    SequenceBuilder items;
    for (Index k = 0; k < tensor.shape()[axis]; ++k) TRY(items.add(TRY(listsOf(tensor, axis + 1, flat))));
    return std::move(items).finish(true);
}

Result<Value> runToList(Call& call) {
    const Tensor x = TRY(call.tensor("x"));
    if (isComplex(x.dtype))
        return fail(FailureKind::TypeMismatch, "There are no plain complex numbers. Take abs, real or imag first.");
    Index items = 1;
    for (const Index extent : x.shape()) items = saturatedProduct(items, std::max<Index>(extent, 1));
    TRY(checkLimit("numbers in lists", items, limits::kItems));
    Index flat = 0;
    return listsOf(TRY(hold(x, call.context().control)).tensor, 0, flat);
}

Result<Value> runLimitsOf(Call& call) {
    const DType dtype = TRY(call.dtype("dtype")).value_or(DType::Bool);
    const Value bits{Scalar(8 * sizeOf(dtype))};
    if (call.name() == "iinfo" ? !isInteger(dtype) : !isFloat(dtype))
        return call.at(
            "dtype", fail(FailureKind::TypeMismatch, "{} does not take {}.", call.name(), call.value("dtype").text()));
    if (isInteger(dtype)) {
        const bool isSigned = kindOf(dtype) == DTypeKind::Signed;
        const std::uint64_t highest = ~std::uint64_t{0} >> (64 - 8 * sizeOf(dtype) + (isSigned ? 1 : 0));
        return Value::namedTuple(
            "min max bits",
            {{Scalar(isSigned ? -static_cast<Index>(highest) - 1 : 0)}, {plainNumberOf(Scalar(highest))}, bits});
    }
    const FloatFormat format = formatOf(dtype);
    const double eps = std::ldexp(1.0, -format.mantissaBits);
    const double highest =
        format.hasInfinity ? std::ldexp(2 - eps, format.bias()) : std::ldexp(2 - 2 * eps, format.bias() + 1);
    const Value tiny{Scalar(std::ldexp(1.0, 1 - format.bias()))};
    return Value::namedTuple("min max eps tiny smallest_normal bits",
                             {{Scalar(-highest)}, {Scalar(highest)}, {Scalar(eps)}, tiny, tiny, bits});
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
    return x != nullptr && !x->plan() && !site["x"].isFlippedCopy && site.isDefault("memory_format");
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
        Function(Ask, "numel|nelement(x); np.size(a, axis=None)", "The number of cells.", "r = zeros(2, 3).numel()",
                 runCellCount,
                 when([](Site& site) { return isOfTensor(site) && site.isDefault("axis"); },
                      {"{x}.size", "{x}.numel()"}, emitValues)),
        Function(Ask, "x.itemsize|element_size", "The bytes of one cell.", "r = zeros(2, 3).itemsize", runItemSize),
        formula(Ask, "x.nbytes", "The bytes of all cells.", "r = zeros(2, 3).nbytes", "x.size * x.itemsize"),
        Function(Ask, "x.flags", "Whether it is c_contiguous, f_contiguous and writeable.",
                 "r = zeros(2, 3).T.flags.f_contiguous", runFlags),
        Function(Ask, "x.device", R"(Always "cpu".)", R"(r = zeros(2, 3).device == "cpu")",
                 asking([](const Tensor&) { return Value{std::string("cpu")}; })),
        Function(Ask, "Tensor.data_ptr(self)",
                 "A number for the first cell, to compare and to subtract. It is no real address.",
                 "x = zeros(2, 3)\nr = x[1].data_ptr() - x.data_ptr()", asking([](const Tensor& x) {
                     return Value{
                         Scalar(static_cast<Index>((x.storageId() << 40) + x.layout.offset * sizeOf(x.dtype)))};
                 })),
        Function(Ask, "np.shares_memory|np.may_share_memory(a, b)",
                 "Whether they have a byte in common, or whether their ranges of bytes overlap.",
                 "x = arange(6)\nr = shares_memory(x[::2], x[1::2])", runSharesMemory),
        Function(Ask, "ndarray.tolist|Tensor.tolist(self)", "The cells, as nested lists of plain numbers.",
                 "r = arange(3).tolist()", runToList, when(isOfTensor, "{x}.tolist()", emitValues)),
        Function(Ask, "np.finfo|np.iinfo|torch.finfo|torch.iinfo(dtype)",
                 "The min and max of a dtype and, of a float, its eps and tiny.", "r = finfo(float16).max",
                 runLimitsOf),
        Function(Ask, "is_contiguous(x, memory_format=None)", "Whether it is row-major with no gaps.",
                 "r = zeros(2, 3).T.is_contiguous()", runIsContiguous,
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
