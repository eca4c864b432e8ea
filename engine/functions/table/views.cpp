#include <algorithm>

#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/functions/table/table.h"
#include "engine/ops/copy.h"
#include "engine/ops/views.h"
#include "engine/values/plain_values.h"

namespace stridescope::library {
namespace {

Result<Value> permutedBy(Call& call, const Tensor& x, Result<Permutation> axes) {
    call.operation().permutation = TRY(std::move(axes));
    call.note("A view: only the order of the strides changes, and no byte moves.");
    return Value{ops::permute(x, *call.operation().permutation)};
}

Result<Value> runPermute(Call& call) {
    const Tensor x = TRY(call.dense("x"));
    return permutedBy(call, x, checkedPermutation(TRY(call.integers("axes")), x.rank()));
}

Result<Value> runTranspose(Call& call) {
    const Tensor x = TRY(call.dense("x"));
    if (call.isNone("axes")) return permutedBy(call, x, ops::reversing(x.rank()));
    const std::vector<Index> axes = TRY(call.integers("axes"));
    if (!call.hasLooseRest() || axes.size() != 2) return permutedBy(call, x, checkedPermutation(axes, x.rank()));
    const Permutation swapped = TRY(ops::swapping(axes[0], axes[1], x.rank()));
    if (x.rank() == 2 && checkedPermutation(axes, 2) == identityPermutation(2)) {
        call.note(
            fmt::format("Taken as in PyTorch, which swaps the two axes. In NumPy, transpose{} would change nothing.",
                        tupleText(axes)));
    }
    return permutedBy(call, x, swapped);
}

Result<Value> runSwapAxes(Call& call) {
    const Tensor x = TRY(call.dense("x"));
    const Index first = TRY(call.integer("axis1"));
    return permutedBy(call, x, ops::swapping(first, TRY(call.integer("axis2")), x.rank()));
}

Result<Value> runMoveDim(Call& call) {
    const Tensor x = TRY(call.dense("x"));
    const std::vector<Index> sources = TRY(call.integers("source"));
    return permutedBy(call, x, ops::moving(sources, TRY(call.integers("destination")), x.rank()));
}

Result<Value> runReversed(Call& call) {
    const Tensor x = TRY(call.dense("x"));
    return permutedBy(call, x, ops::reversing(x.rank()));
}

Result<Value> runMatrixTranspose(Call& call) {
    const Tensor x = TRY(call.dense("x"));
    return permutedBy(call, x, ops::swapping(-2, -1, x.rank()));
}

/// The axes that were given or, for None, all whose extent passes the test.
Result<std::vector<Index>> axesOr(Call& call, const Tensor& x, bool (*takes)(Index extent)) {
    if (!call.isNone("axes")) return call.integers("axes");
    std::vector<Index> axes;
    for (int axis = 0; axis < x.rank(); ++axis) {
        if (takes(x.shape()[axis])) axes.push_back(axis);
    }
    return axes;
}

Result<Value> runFlip(Call& call) {
    const Tensor x = TRY(call.dense("x"));
    call.note("A view: a flipped axis starts at its last cell and has a negative stride.");
    return valueOf(ops::flip(x, TRY(axesOr(call, x, [](Index) { return true; }))));
}

Result<Value> runSqueeze(Call& call) {
    const Tensor x = TRY(call.dense("x"));
    call.note("A view: an axis of extent 1 never moves the address, so it can go.");
    return valueOf(ops::squeeze(x, TRY(axesOr(call, x, [](Index extent) { return extent == 1; }))));
}

Result<Value> runUnsqueeze(Call& call) {
    const Tensor x = TRY(call.dense("x"));
    call.note("A view: an axis of extent 1 never moves the address, so it can be added anywhere.");
    return valueOf(ops::unsqueeze(x, TRY(call.integers("axes"))));
}

Result<Value> runChunk(Call& call) {
    const Tensor x = TRY(call.dense("x"));
    const Index count = TRY(call.integer("chunks"));
    std::vector<Value> pieces;
    for (Tensor& piece : TRY(ops::chunk(x, count, TRY(call.integer("axis"))))) pieces.push_back({std::move(piece)});
    return Value::tuple(std::move(pieces));
}

Result<Value> runBroadcastTo(Call& call) {
    const Tensor x = TRY(call.dense("x"));
    call.note("A view: a stretched axis has stride 0, so its cells share one address.");
    return valueOf(ops::broadcastTo(x, TRY(call.integers("shape"))));
}

Result<Value> runDiagonal(Call& call) {
    const Tensor x = TRY(call.dense("x"));
    const Index offset = TRY(call.integer("offset"));
    const Index first = TRY(call.integer("axis1"));
    call.note("A view: the stride of the diagonal is the sum of the two strides.");
    return valueOf(ops::diagonal(x, offset, first, TRY(call.integer("axis2"))));
}

Result<Value> runUnfold(Call& call) {
    const Tensor x = TRY(call.dense("x"));
    const Index axis = TRY(call.integer("axis"));
    const Index size = TRY(call.integer("size"));
    call.note("A view: one axis steps from window to window, and a new one through each.");
    return valueOf(ops::unfold(x, axis, size, TRY(call.integer("step"))));
}

Result<Value> runAsStrided(Call& call) {
    const Tensor x = TRY(call.dense("x"));
    call.note("A view: strides and offset count elements from the start of the storage.");
    Layout layout{TRY(call.integers("shape"))};
    layout.strides = TRY(call.integers("strides"));
    layout.offset = call.isNone("offset") ? x.layout.offset : TRY(call.integer("offset"));
    return valueOf(ops::asStrided(x, std::move(layout)));
}

Result<Value> runView(Call& call) {
    const Tensor x = TRY(call.dense("x"));
    const bool isDtype = call.value("shape").as<DType>() != nullptr || call.value("shape").as<std::string>() != nullptr;
    if (const std::optional<DType> dtype = TRY(call.dtype(isDtype ? "shape" : "dtype"))) {
        call.note(fmt::format("A view: the same bytes, read as {}.", nameOf(*dtype)));
        return valueOf(ops::reinterpret(x, *dtype));
    }
    if (call.isNone("shape")) return Value{x};
    Result<Tensor> view = ops::viewAs(x, TRY(ops::resolvedShape(TRY(call.integers("shape")), x.count())));
    if (!view) view.error().message += " Use reshape, which copies.";
    if (view) call.note("A view: the new strides walk the same addresses in the same order.");
    return valueOf(view);
}

Result<Value> runNameAxes(Call& call) {
    Tensor x = TRY(call.tensor("x"));
    const Value& given = call.value("names");
    const auto* sequence = given.as<Sequence>();
    const std::span<const Value> names =
        sequence != nullptr ? std::span<const Value>(*sequence->items) : std::span(&given, 1);
    if (std::ssize(names) != x.rank()) {
        return fail(FailureKind::AxesLengthMismatch, "The tensor has {}, but got {}.",
                    countText(x.rank(), "axis", "axes"), countText(std::ssize(names), "name"));
    }
    for (int axis = 0; axis < x.rank(); ++axis) {
        const auto* name = names[axis].as<std::string>();
        if (name == nullptr && names[axis].as<None>() == nullptr) {
            return call.at("names", fail(FailureKind::TypeMismatch, "An axis name is a string or None, not {}.",
                                         names[axis].kindName()));
        }
        x.axes[axis].name = name != nullptr ? *name : "";
        TRY(checkLimit("bytes in an axis name", std::ssize(x.axes[axis].name), limits::kAxisNameBytes));
    }
    call.note("A view: only the names of the axes change.");
    return Value{std::move(x)};
}

/// As in NumPy, naming one cell reads it: a later write does not change the result.
Result<Value> readOrTargeted(Call& call, const Tensor& cell) {
    if (call.context().isWriteTarget) return Value{cell};
    call.operation().operands.back() = {call.operation().label, cell};
    call.note("A copy of one cell, since every axis has an integer index.");
    return Value{ops::clone(cell)};
}

Result<Value> runIndex(Call& call) {
    const std::vector<ops::Subscript> subscripts = TRY(subscriptsOf(call.value("index")));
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
    const std::vector<ops::Subscript> subscripts = TRY(subscriptsOf(call.value("index")));
    if (subscripts.size() == 1 && std::holds_alternative<Index>(subscripts.front())) {
        return readOrTargeted(call, TRY(ops::cellAtFlat(x, std::get<Index>(subscripts.front()))));
    }
    const Result<Tensor> flat = ops::viewAs(x, {x.count()});
    if (!flat || !call.context().isWriteTarget) {
        return fail(FailureKind::InvalidArgument,
                    "x.flat takes one integer here. For a slice of the flat order, use x.flatten()[...].");
    }
    return valueOf(ops::index(*flat, subscripts));
}

}  // namespace

std::vector<Function> viewFunctions() {
    constexpr FunctionGroup kView = FunctionGroup::View;
    const Parameter x{"x"};
    const Parameter anyAxes{"axes", "None", true};
    return {
        {"permute",
         {"permute_dims"},
         kView,
         {x, {"axes", "()", true}},
         "Axis k of the result is axis axes[k] of x.",
         "r = arange(24).reshape(2, 3, 4).permute(2, 0, 1)",
         runPermute},
        {"transpose",
         {},
         kView,
         {x, anyAxes},
         "Two loose integers swap those axes; a tuple permutes; nothing reverses them all.",
         "r = arange(24).reshape(2, 3, 4).transpose(0, 1)",
         runTranspose},
        {"swapaxes",
         {"swapdims"},
         kView,
         {x, {"axis1"}, {"axis2"}},
         "Swaps two axes.",
         "r = arange(24).reshape(2, 3, 4).swapaxes(0, 2)",
         runSwapAxes},
        {"movedim",
         {"moveaxis"},
         kView,
         {x, {"source"}, {"destination"}},
         "Moves axes to new places; the others keep their order.",
         "r = arange(24).reshape(2, 3, 4).movedim(0, -1)",
         runMoveDim},
        {"T",
         {},
         kView,
         {x},
         "Reverses the order of all axes.",
         "r = arange(6).reshape(2, 3).T",
         runReversed,
         {},
         true},
        {"mT",
         {},
         kView,
         {x},
         "Swaps the last two axes.",
         "r = arange(24).reshape(2, 3, 4).mT",
         runMatrixTranspose,
         {},
         true},
        {"flip",
         {},
         kView,
         {x, anyAxes},
         "Reverses the cells along these axes, or along all.",
         "r = arange(6).reshape(2, 3).flip(1)",
         runFlip},
        {"squeeze",
         {},
         kView,
         {x, anyAxes},
         "Drops these axes of extent 1, or all such axes.",
         "r = ones(1, 3, 1).squeeze(0)",
         runSqueeze},
        {"unsqueeze",
         {"expand_dims"},
         kView,
         {x, {"axes"}},
         "Adds an axis of extent 1 at this place.",
         "r = arange(3).unsqueeze(1)",
         runUnsqueeze},
        {"chunk",
         {},
         kView,
         {x, {"chunks"}, {"axis", "0"}},
         "A tuple of views that cut an axis into equal pieces.",
         "left, r = arange(6).chunk(2)",
         runChunk},
        {"broadcast_to",
         {"expand"},
         kView,
         {x, {"shape", "", true}},
         "Stretches axes of extent 1 with stride 0. -1 keeps an extent.",
         "r = broadcast_to(arange(3), (2, 3))",
         runBroadcastTo},
        {"diagonal",
         {},
         kView,
         {x, {"offset", "0"}, {"axis1", "0"}, {"axis2", "1"}},
         "The diagonal of two axes, as the last axis.",
         "r = arange(9).reshape(3, 3).diagonal()",
         runDiagonal},
        {"unfold",
         {},
         kView,
         {x, {"axis"}, {"size"}, {"step"}},
         "Sliding windows along an axis, each as a new last axis.",
         "r = arange(7).unfold(0, 3, 2)",
         runUnfold},
        {"as_strided",
         {},
         kView,
         {x, {"shape"}, {"strides"}, {"offset", "None"}},
         "Any layout over the storage of x, counted in elements. It may leave the storage.",
         "r = as_strided(arange(6), (4, 3), (1, 1))",
         runAsStrided},
        {"view",
         {},
         kView,
         {x, {"shape", "None", true}, {"dtype", "None"}},
         "The same cells in another shape, or the same bytes as another dtype. It never copies.",
         "r = arange(6).view(2, 3)",
         runView},
        {"name_axes",
         {"rename", "refine_names"},
         kView,
         {x, {"names", "()", true}},
         "Names the axes, as in name_axes(x, \"C\", \"H\", \"W\"). Names follow their axes.",
         R"(r = name_axes(zeros(3, 4, 5), "C", "H", "W"))",
         runNameAxes},
    };
}

const Function& indexFunction() {
    static const Function kIndex{.name = "index", .parameters = {{"x"}, {"index"}}, .run = runIndex};
    return kIndex;
}

const Function& flatIndexFunction() {
    static const Function kFlatIndex{.name = "flat", .parameters = {{"x"}, {"index"}}, .run = runFlatIndex};
    return kFlatIndex;
}

}  // namespace stridescope::library
