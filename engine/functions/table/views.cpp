#include <algorithm>

#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/functions/table/table.h"
#include "engine/ops/copy.h"
#include "engine/ops/views.h"
#include "engine/python/flips.h"

namespace stridescope::table {
namespace {

Result<Value> permutedBy(Call& call, const Tensor& x, Result<Permutation> axes) {
    call.operation().permutation = TRY(std::move(axes));
    call.note("A view: only the order of the strides changes, and no byte moves.");
    return Value{ops::permute(x, *call.operation().permutation)};
}

Result<Value> runPermute(Call& call, const Tensor& x) {
    return permutedBy(call, x, checkedPermutation(TRY(call.integers("axes")), x.rank()));
}

Result<Value> runTranspose(Call& call, const Tensor& x) {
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

Result<Value> runSwapAxes(Call& call, const Tensor& x) {
    const Index first = TRY(call.integer("axis1"));
    return permutedBy(call, x, ops::swapping(first, TRY(call.integer("axis2")), x.rank()));
}

Result<Value> runMoveDim(Call& call, const Tensor& x) {
    const std::vector<Index> sources = TRY(call.integers("source"));
    return permutedBy(call, x, ops::moving(sources, TRY(call.integers("destination")), x.rank()));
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

Result<Value> runFlip(Call& call, const Tensor& x) {
    call.note("A view: a flipped axis starts at its last cell and has a negative stride.");
    return valueOf(ops::flip(x, TRY(axesOr(call, x, [](Index) { return true; }))));
}

Result<Value> runSqueeze(Call& call, const Tensor& x) {
    call.note("A view: an axis of extent 1 never moves the address, so it can go.");
    return valueOf(ops::squeeze(x, TRY(axesOr(call, x, [](Index extent) { return extent == 1; }))));
}

Result<Value> runUnsqueeze(Call& call, const Tensor& x) {
    call.note("A view: an axis of extent 1 never moves the address, so it can be added anywhere.");
    return valueOf(ops::unsqueeze(x, TRY(call.integers("axes"))));
}

Result<Value> runChunk(Call& call, const Tensor& x) {
    const Index count = TRY(call.integer("chunks"));
    std::vector<Value> pieces;
    const int axis = TRY(checkedAxis(TRY(call.integer("axis")), x.rank()));
    if (count < 1) return fail(FailureKind::InvalidArgument, "Cannot cut into {} chunks; it takes 1 or more.", count);
    const Index extent = x.shape()[axis];
    const Index size = ceilDivide(extent, count);
    const Index pieceCount = extent == 0 ? count : ceilDivide(extent, size);
    TRY(checkLimit("chunks", pieceCount, limits::kLeaves));
    for (Index piece = 0; piece < pieceCount; ++piece)
        pieces.push_back({ops::narrow(x, axis, piece * size, (piece + 1) * size)});
    return Value::tuple(std::move(pieces));
}

Result<Value> runBroadcastTo(Call& call, const Tensor& x) {
    call.note("A view: a broadcast axis has stride 0, so its cells share one address.");
    return valueOf(ops::broadcastTo(x, TRY(call.integers("shape"))));
}

Result<Value> runDiagonal(Call& call, const Tensor& x) {
    const Index offset = TRY(call.integer("offset"));
    const Index first = TRY(call.integer("axis1"));
    call.note("A view: the stride of the diagonal is the sum of the two strides.");
    return valueOf(ops::diagonal(x, offset, first, TRY(call.integer("axis2"))));
}

Result<Value> runUnfold(Call& call, const Tensor& x) {
    const Index axis = TRY(call.integer("axis"));
    const Index size = TRY(call.integer("size"));
    call.note("A view: one axis steps from window to window, and a new one through each.");
    return valueOf(ops::unfold(x, axis, size, TRY(call.integer("step"))));
}

Result<Value> runAsStrided(Call& call, const Tensor& x) {
    call.note("A view: strides and offset count elements from the start of the storage.");
    Layout layout{TRY(call.integers("shape"))};
    layout.strides = TRY(call.integers("strides"));
    layout.offset = call.isNone("offset") ? x.layout.offset : TRY(call.integer("offset"));
    return valueOf(ops::asStrided(x, std::move(layout)));
}

Result<Value> runView(Call& call, const Tensor& x) {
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

Term permutedTerm(const Writer& writer, const Term& x, const Permutation& axes) {
    if (axes.size() < 2) return x;
    return x.method(writer.isTorch() ? "permute" : "transpose", python::looseIntegers({axes.begin(), axes.end()}));
}

Term emitPermute(Site& site) {
    return permutedTerm(site.writer, site["x"], *site.operation->permutation);
}

Term emitReversed(Site& site) {
    return reversedTerm(site.writer, site["x"], site.result().rank());
}

/// Emits a permutation as a swap, if it moves only two axes.
Term emitSwap(Site& site) {
    const Permutation& axes = *site.operation->permutation;
    std::vector<Index> moved;
    for (Index axis = 0; axis < std::ssize(axes); ++axis) {
        if (axes[axis] != axis) moved.push_back(axis);
    }
    if (moved.size() != 2) return emitPermute(site);
    return site["x"].method(site.writer.isTorch() ? "transpose" : "swapaxes", python::looseIntegers(moved));
}

Term emitTorchFlip(Site& site) {
    const Tensor& source = *site["x"].tensor();
    // A flip that moves no cell must not become a copy.
    if (source.layout == site.result().layout) return site["x"];
    const Permutation all = identityPermutation(source.rank());
    return python::torchFlip(
        site["x"], site.isDefault("axes") ? python::looseIntegers({all.begin(), all.end()}) : site["axes"].loose(),
        source.dtype);
}

/// NumPy's `split` takes the number of pieces only if they are equal, and otherwise the places of the cuts.
Term emitNumPyChunk(Site& site) {
    const std::vector<Value>& pieces = *site.value.as<Sequence>()->items;
    const Tensor& first = *pieces.front().as<Tensor>();
    const Index extent = first.shape()[*checkedAxis(site["axis"].number()->toInteger(), first.rank())];
    std::vector<Index> cuts;
    for (Index piece = 1; piece < std::ssize(pieces); ++piece) cuts.push_back(piece * extent);
    const bool areEqual = first.shape() == pieces.back().as<Tensor>()->shape();
    site["chunks"] = {areEqual ? std::to_string(pieces.size()) : tupleText(cuts)};
    return site.format("tuple(np.split({x}, {chunks}<, axis={axis}>))");
}

Term emitNumPyUnfold(Site& site) {
    site.writer.require("from numpy.lib.stride_tricks import sliding_window_view");
    // It does not know this dtype of ml_dtypes.
    Term windows = site.format(site["x"].dtype() == DType::Float8E5M2
                                   ? "sliding_window_view({x}.view(np.uint8), {size}, axis={axis}).view({result.dtype})"
                                   : "sliding_window_view({x}, {size}, axis={axis})");
    if (site["step"].text == "1") return windows;
    std::string before;
    for (int axis = *checkedAxis(site["axis"].number()->toInteger(), site["x"].tensor()->rank()); axis > 0; --axis)
        before += ":, ";
    return windows.then(fmt::format("[{}::{}]", before, site["step"].text));
}

/// Makes any view, and one that can be written to. NumPy's as_strided counts bytes, from the first cell of x.
Term emitNumPyStrided(Site& site) {
    Writer& writer = site.writer;
    writer.require("from numpy.lib.stride_tricks import as_strided");
    const Tensor& source = *site["x"].tensor();
    const Tensor& view = site.result();
    const Index size = sizeOf(view.dtype);
    // as_strided knows only NumPy's own dtypes.
    const bool isNarrow = python::isNarrowFloat(view.dtype);
    Term x = isNarrow ? site["x"].method("view", writer.dtype(size == 1 ? DType::UInt8 : DType::UInt16)) : site["x"];
    if (const Index shift = view.layout.offset - source.layout.offset; shift != 0) {
        x = source.layout.isRowMajor() && shift > 0 && shift < source.count()
                ? x.then(fmt::format("{}[{}:]", source.rank() == 1 ? "" : ".ravel()", shift))
                : Term{fmt::format("as_strided({}, (2,), ({},))[1:]", x.text, shift * size)};
    }
    Strides bytes = view.layout.strides;
    for (Index& stride : bytes) stride *= size;
    const Term strided{fmt::format("as_strided({}, {}, {})", x.text, tupleText(view.shape()), tupleText(bytes))};
    return isNarrow ? strided.method("view", writer.dtype(view.dtype)) : strided;
}

/// NumPy makes some views read-only. If their storage is written, as_strided makes them instead.
bool needsWritableView(Site& site) {
    return !site.writer.isTorch() && site.writer.survey().isWritten(site.result());
}

Term emitView(Site& site) {
    if (site.result().dtype != site["x"].dtype()) return site.format("{x}.view({result.dtype})");
    const bool hasShape = site["shape"].value.as<Sequence>() != nullptr || site["shape"].number() != nullptr;
    if (!hasShape) return site.format("{x}.reshape({*result.shape})");
    const bool hasView = site.writer.isTorch() && !site.writer.survey().isFlipped(site.result());
    return site.format(hasView ? "{x}.view({*shape})" : "{x}.reshape({*shape})");
}

/// The entry of a function that gives x another layout. `run` gets x as a dense tensor.
Function view(std::string_view declaration, std::string_view help, std::string_view example,
              Result<Value> (*run)(Call&, const Tensor& x), Emitter emitter, LayoutUse layoutUse = LayoutUse::None) {
    const auto onDense = [run](Call& call) -> Result<Value> { return run(call, TRY(call.dense("x"))); };
    return {FunctionGroup::View, declaration, help, example, onDense, layoutEmitter(std::move(emitter)), layoutUse};
}

}  // namespace

Term reversedTerm(const Writer& writer, const Term& x, int rank) {
    // PyTorch has `.T` for matrices only.
    return writer.isTorch() && rank != 2 ? permutedTerm(writer, x, ops::reversing(rank)) : x.then(".T");
}

Emitter layoutEmitter(Emitter emitter) {
    return [emitter = std::move(emitter)](Site& site) -> std::optional<Term> {
        Writer& writer = site.writer;
        const auto* pieces = site.value.as<Sequence>();
        const Tensor& view = *(pieces != nullptr ? pieces->items->front() : site.value).as<Tensor>();
        Term& x = site["x"];
        if (x.tensor() == nullptr) {
            const Tensor& made = pieces != nullptr ? view : site.operation->operands.front().tensor;
            x = writer.keptUnderHandle(python::standingFor(writer.asTensor(x, made.dtype), {made}), made);
        }
        const Tensor source = *x.tensor();
        const bool isSameStorage = source.storageId() == view.storageId();
        // Here a banded tensor is gathered first, so a later write does not show through. One cell is just read.
        const bool readsCell = pieces == nullptr && view.rank() == 0 && site.operation->kind != OperationKind::View;
        if (source.plan() && !isSameStorage && !readsCell)
            x = writer.keptUnderHandle(writer.survey().written.empty() ? x : writer.copy(x), view);

        const bool isFlipped = python::hasNegativeStride(source) || python::hasNegativeStride(view);
        if (!isFlipped || !writer.survey().hasHandle(view) || !(isSameStorage || source.plan()))
            return emitter.termAt(site);
        if (pieces == nullptr) return python::viewFromHandle(writer, view);
        std::vector<Term> terms;
        for (const Value& piece : *pieces->items) terms.push_back(python::viewFromHandle(writer, *piece.as<Tensor>()));
        return python::sequenceTerm(std::move(terms));
    };
}

std::vector<Function> viewFunctions() {
    return {
        view("permute|permute_dims(x, *axes=())", "Axis k of the result is axis axes[k] of x.",
             "r = arange(24).reshape(2, 3, 4).permute(2, 0, 1)", runPermute, emitPermute),
        view("transpose(x, *axes=None)",
             "Two loose integers swap those axes; a tuple permutes; nothing reverses them all.",
             "r = arange(24).reshape(2, 3, 4).transpose(0, 1)", runTranspose,
             when([](Site& site) { return site.isDefault("axes"); }, emitReversed, emitSwap)),
        view("swapaxes|swapdims(x, axis1, axis2)", "Swaps two axes.", "r = arange(24).reshape(2, 3, 4).swapaxes(0, 2)",
             runSwapAxes, emitSwap),
        view("movedim|moveaxis(x, source, destination)", "Moves axes to new places; the others keep their order.",
             "r = arange(24).reshape(2, 3, 4).movedim(0, -1)", runMoveDim, emitSwap),
        view(
            "x.T", "Reverses the order of all axes.", "r = arange(6).reshape(2, 3).T",
            [](Call& call, const Tensor& x) { return permutedBy(call, x, ops::reversing(x.rank())); }, emitReversed),
        view(
            "x.mT", "Swaps the last two axes.", "r = arange(24).reshape(2, 3, 4).mT",
            [](Call& call, const Tensor& x) { return permutedBy(call, x, ops::swapping(-2, -1, x.rank())); }, "{x}.mT"),
        view("flip(x, *axes=None)", "Reverses the cells along these axes, or along all.",
             "r = arange(6).reshape(2, 3).flip(1)", runFlip,
             when(isOfRank0, "{x}", {"np.flip({x}<, {axes}>)", emitTorchFlip})),
        view("squeeze(x, *axes=None)", "Drops these axes of extent 1, or all such axes.",
             "r = ones(1, 3, 1).squeeze(0)", runSqueeze, "{x}.squeeze(<{axes}>)"),
        view("unsqueeze|expand_dims(x, axes)", "Adds an axis of extent 1 at this place.", "r = arange(3).unsqueeze(1)",
             runUnsqueeze,
             {"np.expand_dims({x}, {axes})", when([](Site& site) { return site["axes"].number() != nullptr; },
                                                  "{x}.unsqueeze({axes})", "{x}.reshape({*result.shape})")}),
        view("chunk(x, chunks, axis=0)", "A tuple of views that cut an axis into equal pieces.",
             "left, r = arange(6).chunk(2)", runChunk, {emitNumPyChunk, "{x}.chunk({chunks}<, dim={axis}>)"}),
        view(
            "broadcast_to|expand(x, *shape)", "Broadcasts axes of extent 1 with stride 0. -1 keeps an extent.",
            "r = broadcast_to(arange(3), (2, 3))", runBroadcastTo,
            when(needsWritableView, emitNumPyStrided, {"np.broadcast_to({x}, {result.shape})", "{x}.expand({*shape})"}),
            LayoutUse::IfWritten),
        view("diagonal(x, offset=0, axis1=0, axis2=1)", "The diagonal of two axes, as the last axis.",
             "r = arange(9).reshape(3, 3).diagonal()", runDiagonal,
             when(needsWritableView, emitNumPyStrided, "{x}.diagonal(<{offset}<, {axis1}, {axis2}>>)"),
             LayoutUse::IfWritten),
        view("unfold(x, axis, size, step)", "Sliding windows along an axis, each as a new last axis.",
             "r = arange(7).unfold(0, 3, 2)", runUnfold,
             when(needsWritableView, emitNumPyStrided, {emitNumPyUnfold, "{x}.unfold({axis}, {size}, {step})"}),
             LayoutUse::IfWritten),
        view("as_strided(x, shape, strides, offset=None)",
             "Any layout over the storage of x, counted in elements. It may leave the storage.",
             "r = as_strided(arange(6), (4, 3), (1, 1))", runAsStrided,
             {emitNumPyStrided, "{x}.as_strided({result.shape}, {result.strides}<, {offset}>)"},
             LayoutUse::WholeStorage),
        view("view(x, *shape=None, dtype=None)",
             "The same cells in another shape, or the same bytes as another dtype. It never copies.",
             "r = arange(6).view(2, 3)", runView, emitView, LayoutUse::Always),
        Function(FunctionGroup::View, "name_axes|rename|refine_names(x, *names=())",
                 R"(Names the axes, as in name_axes(x, "C", "H", "W"). Names follow their axes.)",
                 R"(r = name_axes(zeros(3, 4, 5), "C", "H", "W"))", runNameAxes, layoutEmitter("{x}")),
    };
}

}  // namespace stridescope::table
