#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "engine/functions/table/index_emitters.h"
#include "engine/functions/table/subscripts.h"
#include "engine/functions/table/table.h"
#include "engine/ops/copy.h"
#include "engine/ops/lookup.h"
#include "engine/ops/write.h"
#include "engine/traversal/result_order.h"

namespace stridescope::table {
namespace {

/// PyTorch orders the result's axes as it does for pointwise operands: the source, and then the indices.
Permutation torchOrderOf(const ops::Picking& picking) {
    std::vector<Layout> layouts{
        Port::along(picking.tensor.layout, picking.tensor.dtype, picking.extents, picking.axes).layout};
    for (const ops::Picking::Indices& indices : picking.indices) {
        std::vector<int> axes(picking.extents.size(), Port::kNoAxis);
        std::iota(axes.begin() + indices.lastLoop + 1 - indices.tensor.rank(), axes.begin() + indices.lastLoop + 1, 0);
        layouts.push_back(Port::along(indices.tensor.layout, DType::Int64, picking.extents, axes).layout);
    }
    return orderOfResult(Dialect::Torch, layouts);
}

Result<Value> runLookup(Call& call) {
    const Tensor x = TRY(call.input("x"));
    const ops::Picking picking = TRY(pickingOf(call, x));
    TRY(call.tensor("x"));
    Operand& source = call.operation().operands.back();
    if (picking.tensor.layout != x.layout) source.label += "[sliced]";
    source.tensor = picking.tensor;
    call.note("A copy: indices in a list, a tensor or a mask have no stride.");
    const bool isTorch = call.rules().layout == Dialect::Torch;
    if (!isTorch) noteFreeStrides(call);
    return Value{.content = TRY(lookedUp(call, picking, isTorch ? torchOrderOf(picking) : Permutation())),
                 .isScalarInNumPy = picking.extents.empty() && call.library() == Dialect::NumPy};
}

/// As in NumPy, naming one cell reads it: a later write does not change the result. In PyTorch it is a view.
Result<Value> readOrTargeted(Call& call, const Tensor& cell) {
    if (call.context().isWriteTarget || (call.library() == Dialect::Torch && !cell.plan())) return Value{cell};
    call.operation().operands.back() = {call.operation().label, cell};
    call.note("A copy of one cell, since every axis has an integer index.");
    return Value{.content = ops::clone(cell), .isScalarInNumPy = call.library() == Dialect::NumPy};
}

Result<Value> runIndex(Call& call) {
    if (picksCells(call.value("index"))) return runLookup(call);
    const std::vector<ops::Subscript> subscripts = TRY(plainSubscripts(call));
    const bool allIntegers =
        std::ranges::all_of(subscripts, [](const ops::Subscript& one) { return std::holds_alternative<Index>(one); });
    const bool isOneCell = allIntegers && std::ssize(subscripts) >= call.value("x").as<Tensor>()->rank();
    const Tensor view = TRY(ops::index(TRY(isOneCell ? call.tensor("x") : call.dense("x")), subscripts));
    if (isOneCell) return readOrTargeted(call, view);
    call.note("A view: an index moves the offset, and a step multiplies the stride.");
    return Value{view};
}

Result<Value> runFlatIndex(Call& call) {
    const Tensor x = TRY(call.tensor("x"));
    const bool isPlain = !picksCells(call.value("index"));
    const std::vector<ops::Subscript> subscripts = isPlain ? TRY(plainSubscripts(call)) : std::vector<ops::Subscript>();
    if (subscripts.size() == 1 && std::holds_alternative<Index>(subscripts.front())) {
        TRY(call.set("index", {Scalar(std::get<Index>(subscripts.front()))}));
        return readOrTargeted(call, TRY(ops::cellAtFlat(x, std::get<Index>(subscripts.front()))));
    }
    const Result<Tensor> flat = ops::viewAs(x, {x.count()});
    if (!flat || !isPlain || !call.context().isWriteTarget) {
        return fail(FailureKind::InvalidArgument,
                    "x.flat takes one integer here. For more of the flat order, use x.flatten()[...].");
    }
    return valueOf(ops::index(*flat, subscripts));
}

/// Returns the right side of a write. Lists go straight into the target's dtype, so that no digit is lost on the way.
Result<Tensor> writtenValues(Call& call) {
    if (call.value("values").as<Sequence>() != nullptr) TRY(call.replace("values", "tensor(values, x.dtype)"));
    return call.tensor("values");
}

Result<Value> runWrite(Call& call) {
    return valueOf(ops::write(*call.value("x").as<Tensor>(), TRY(writtenValues(call))));
}

Result<Value> runPut(Call& call) {
    const Tensor x = *call.value("x").as<Tensor>();
    // If a mask gets the same values for all its cells, that is a select over the whole of x, and needs no indices.
    const auto* mask = call.value("index").as<Tensor>();
    const auto* values = call.value("values").as<Tensor>();
    if (mask != nullptr && mask->dtype == DType::Bool && mask->rank() <= x.rank() &&
        std::ranges::equal(mask->shape(), std::span(x.shape()).first(mask->rank())) &&
        (values != nullptr ? values->count() == 1 || values->rank() <= x.rank() - mask->rank()
                           : call.value("values").as<Scalar>() != nullptr)) {
        return call.expand(fmt::format(
            "x[...] = masked_fill(x, index{}, values); x",
            mask->rank() == x.rank() ? "" : fmt::format("[(...,) + (None,) * {}]", x.rank() - mask->rank())));
    }
    // The right side of `+=` starts where the line does, and PyTorch casts that back.
    if (call.isStrictly(Dialect::Torch) && values != nullptr && values->count() > 1 && values->dtype != x.dtype &&
        call.argument("values").span.first != call.operation().span.first)
        return call.at("values",
                       fail(FailureKind::TypeMismatch,
                            "PyTorch writes only {} to picked cells of this tensor, not {}. Cast the values first.",
                            nameOf(x.dtype), nameOf(values->dtype)));
    const ops::Picking picking = TRY(pickingOf(call, x));
    return valueOf(ops::write(picking, TRY(writtenValues(call)), call.context().control));
}

}  // namespace

const Function& putFunction() {
    static const Function kPut(FunctionGroup::Copy, "write(x, index, values)", {}, {}, runPut, emitPut);
    return kPut;
}

const Function& indexFunction() {
    static const Function kIndex(FunctionGroup::View, "index(x, index)", {}, {}, runIndex, layoutEmitter(emitIndex));
    return kIndex;
}

const Function& flatIndexFunction() {
    static const Function kFlat(FunctionGroup::View, "flat(x, index)", {}, {}, runFlatIndex,
                                layoutEmitter(emitFlatIndex));
    return kFlat;
}

const Function& writeFunction() {
    static const Function kWrite(FunctionGroup::Copy, "write(x, values)", {}, {}, runWrite, emitWrite);
    return kWrite;
}

}  // namespace stridescope::table
