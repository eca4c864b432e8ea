#include <algorithm>

#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/functions/table/table.h"
#include "engine/ops/copy.h"
#include "engine/ops/views.h"
#include "engine/python/flips.h"
#include "engine/traversal/result_order.h"

namespace stridescope::table {
namespace {

Result<Value> permutedBy(Call& call, const Tensor& x, Result<Permutation> axes) {
    call.operation().permutation = TRY(std::move(axes));
    call.note("A view: only the order of the strides changes, and no byte moves.");
    return Value{ops::permute(x, *call.operation().permutation)};
}

Result<Value> runPermute(Call& call, const Tensor& x) {
    if (call.name() == "permute_dims" && !call.isGiven("axes")) return permutedBy(call, x, ops::reversing(x.rank()));
    return permutedBy(call, x, checkedPermutation(TRY(call.integers("axes")), x.rank()));
}

Result<Value> runTranspose(Call& call, const Tensor& x) {
    if (call.isNone("axes")) return permutedBy(call, x, ops::reversing(x.rank()));
    const std::vector<Index> axes = TRY(call.integers("axes"));
    if (!call.hasLooseRest() || axes.size() != 2 || !call.callee().signature->home.empty())
        return permutedBy(call, x, checkedPermutation(axes, x.rank()));
    const Permutation swapped = TRY(ops::swapping(axes[0], axes[1], x.rank()));
    if (x.rank() == 2 && checkedPermutation(axes, 2) == identityPermutation(2)) {
        call.noteDifference(
            fmt::format("Taken as in PyTorch, which swaps the two axes. In NumPy, transpose{} would change nothing.",
                        tupleText(axes)));
    }
    return permutedBy(call, x, swapped);
}

Result<Value> runSwapAxes(Call& call, const Tensor& x) {
    const int first = TRY(call.axis("axis1", x.rank()));
    const int second = TRY(call.axis("axis2", x.rank()));
    return permutedBy(call, x, x.rank() == 0 ? Permutation() : ops::swapping(first, second, x.rank()));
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
    const Tensor view = TRY(ops::flip(x, TRY(axesOr(call, x, [](Index) { return true; }))));
    if (call.library() == Dialect::NumPy && x.rank() == 0) return call.expand("x[()]");
    if (call.library() == Dialect::Torch) {
        call.operation().operands.back().tensor = view;
        call.note("A copy, since PyTorch has no negative strides. It reads the flipped axes backwards.");
        return Value{ops::clone(view, orderOfCopy(call.rules().layout, x.layout))};
    }
    call.note("A view: a flipped axis starts at its last cell and has a negative stride.");
    return Value{view};
}

Result<Value> runSqueeze(Call& call, const Tensor& x) {
    call.note("A view: an axis of extent 1 never moves the address, so it can go.");
    std::vector<Index> axes = TRY(axesOr(call, x, [](Index extent) { return extent == 1; }));
    if (call.reading() == Dialect::Torch) {
        // PyTorch leaves a longer axis as it is.
        TRY(ops::markedAxes(axes, std::max(x.rank(), 1)));
        std::erase_if(axes, [&](Index axis) { return x.rank() == 0 || x.shape()[*checkedAxis(axis, x.rank())] != 1; });
        if (!call.isNone("axes")) TRY(call.set("axes", Value::tupleOf(axes)));
    }
    return valueOf(ops::squeeze(x, axes));
}

Result<Value> runUnsqueeze(Call& call, const Tensor& x) {
    call.note("A view: an axis of extent 1 never moves the address, so it can be added anywhere.");
    return valueOf(ops::unsqueeze(x, TRY(call.integers("axes"))));
}

/// NumPy lets nobody write to the views whose cells may share an address, nor to a diagonal.
Result<Value> readOnlyInNumPy(Call& call, Result<Tensor> view) {
    return Value{.content = TRY(std::move(view)), .isReadOnly = call.library() == Dialect::NumPy && !call.isPart()};
}

Result<Value> runBroadcastTo(Call& call, const Tensor& x) {
    call.note("A view: a broadcast axis has stride 0, so its cells share one address.");
    return readOnlyInNumPy(call, ops::broadcastTo(x, TRY(call.integers("shape"))));
}

Result<Value> runDiagonal(Call& call, const Tensor& x) {
    const Index offset = TRY(call.integer("offset"));
    const Index first = TRY(call.integer("axis1"));
    call.note("A view: the stride of the diagonal is the sum of the two strides.");
    return readOnlyInNumPy(call, ops::diagonal(x, offset, first, TRY(call.integer("axis2"))));
}

Result<Value> runUnfold(Call& call, const Tensor& x) {
    const Index axis = TRY(call.integer("axis"));
    const Index size = TRY(call.integer("size"));
    call.note("A view: one axis steps from window to window, and a new one through each.");
    return valueOf(ops::unfold(x, axis, size, TRY(call.integer("step"))));
}

Result<Value> runSlidingWindows(Call& call) {
    const Tensor x = TRY(call.input("x"));
    const Shape window = TRY(call.integers("window_shape"));
    const Permutation all = identityPermutation(x.rank());
    const std::vector<Index> axes =
        call.isNone("axis") ? std::vector<Index>(all.begin(), all.end()) : TRY(call.integers("axis"));
    if (axes.size() != window.size())
        return fail(FailureKind::AxesLengthMismatch, "The window {} needs one extent for each of the axes {}.",
                    tupleText(window), tupleText(axes));
    TRY(checkRank(x.rank() + std::ssize(axes)));
    std::string text = "x[...]";
    for (std::size_t k = 0; k < axes.size(); ++k)
        text = fmt::format("{}.unfold({}, {}, 1)", k == 0 ? "x" : text, TRY(checkedAxis(axes[k], x.rank())), window[k]);
    Value windows = TRY(call.expand(text));
    windows.isReadOnly = call.library() == Dialect::NumPy && !TRY(call.flag("writeable"));
    return windows;
}

Result<Value> runAsStrided(Call& call, const Tensor& x) {
    Layout layout = x.layout;
    if (!call.isNone("shape")) layout.shape = TRY(call.integers("shape"));
    if (!call.isNone("offset")) layout.offset = TRY(call.integer("offset"));
    const bool isLiteral =
        !call.isGiven("strides") || call.argument("strides").derivation->kind == Derivation::Kind::Literal;
    // In the default dialect, literal strides count elements also after an import from NumPy: sessions rely on it.
    const bool countsBytes = call.reading() == Dialect::NumPy && (call.library() == Dialect::NumPy || !isLiteral);
    if (!call.isNone("strides")) layout.strides = TRY(call.integers("strides"));
    for (Index& stride : countsBytes && !call.isNone("strides") ? std::span(layout.strides) : std::span<Index>()) {
        if (stride % sizeOf(x.dtype) != 0)
            return call.at("strides", fail(FailureKind::InvalidArgument,
                                           "NumPy's strides count bytes, and {} is no multiple of the {} of a {}.",
                                           stride, sizeOf(x.dtype), nameOf(x.dtype)));
        stride /= sizeOf(x.dtype);
    }
    if (call.library() == Dialect::Torch &&
        std::ranges::any_of(layout.strides, [](Index stride) { return stride < 0; }))
        return call.at("strides", fail(FailureKind::InvalidArgument, "PyTorch has no negative strides."));
    if (!countsBytes && call.reading() != Dialect::Torch)
        call.noteDifference("The strides count elements here and in PyTorch. NumPy's as_strided would count bytes.");
    call.note(countsBytes ? "A view: NumPy's strides count bytes."
                          : "A view: strides and offset count elements from the start of the storage.");
    const bool isReadOnly = call.isGiven("writeable") && !TRY(call.flag("writeable"));
    return Value{.content = TRY(ops::asStrided(x, std::move(layout))), .isReadOnly = isReadOnly};
}

/// What moves a tensor to another device or library, or out of autograd, changes nothing here.
Result<Value> runUnchanged(Call& call, const Tensor& x) {
    call.note("A view: there is one device here, and no autograd.");
    const bool leavesTorch = call.name() == "numpy" && call.library() != Dialect::Stridescope;
    if (leavesTorch && python::isNarrowFloat(x.dtype))
        return fail(FailureKind::InvalidArgument, "NumPy has no {}. Call float() first.", nameOf(x.dtype));
    return Value{.content = x, .library = leavesTorch ? Dialect::NumPy : call.library()};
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
    const std::span<const Value> names = given.itemsOrSelf();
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
    const bool isCopy = site.operation->kind != OperationKind::View;
    if (source.layout == (isCopy ? site.operation->operands.back().tensor : site.result()).layout)
        return emitCopy(site);
    const Permutation all = identityPermutation(source.rank());
    return python::torchFlip(
        site["x"], site.isDefault("axes") ? python::looseIntegers({all.begin(), all.end()}) : site["axes"].loose(),
        source.dtype);
}

Term emitFlip(Site& site) {
    if (isOfRank0(site)) return emitCopy(site);
    if (site.writer.isTorch()) return emitTorchFlip(site);
    const Term view = site.format("np.flip({x}<, {axes}>)");
    return site.operation->kind == OperationKind::View ? view : site.writer.copy(view);
}

Term emitNumPyUnfold(Site& site) {
    site.writer.require("from numpy.lib.stride_tricks import sliding_window_view");
    // It does not know this dtype of ml_dtypes.
    Term windows = site.format(site["x"].dtype() == DType::Float8E5M2
                                   ? "sliding_window_view({x}.view(np.uint8), {size}, axis={axis}).view({result.dtype})"
                                   : "sliding_window_view({x}, {size}, axis={axis})");
    if (site["step"].text == "1") return windows;
    const int axis = *checkedAxis(site["axis"].number()->toInteger(), site["x"].tensor()->rank());
    return windows.then(fmt::format("[{}::{}]", wholeAxes(axis), site["step"].text));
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

std::optional<Term> emitTorchStrided(Site& site) {
    if (site["x"].isFlippedCopy || python::hasNegativeStride(site.result()))
        return site.decline("PyTorch has no negative strides.");
    return site.format("{x}.as_strided({result.shape}, {result.strides}<, {offset}>)");
}

/// NumPy makes some views read-only. If their storage is written, as_strided makes them instead.
bool needsWritableView(Site& site) {
    return !site.writer.isTorch() && site.writer.survey().isWritten(site.result());
}

Term emitView(Site& site) {
    if (const Tensor& x = *site["x"].tensor(); site.result().dtype != x.dtype) {
        if (sizeOf(site.result().dtype) == sizeOf(x.dtype) || !site.writer.isTorch())
            return site.format("{x}.view({result.dtype})");
        // PyTorch needs the stride 1 on the last axis, also if its extent is 1.
        return site.format(x.shape().back() == 1 ? "{x}[..., 0].unsqueeze(-1).view({result.dtype})"
                                                 : "{x}.view({result.dtype})");
    }
    const bool hasShape = site["shape"].value.as<Sequence>() != nullptr || site["shape"].number() != nullptr;
    if (!hasShape) return site.format("{x}.reshape({*result.shape})");
    const bool hasView = site.writer.isTorch() && !site["x"].isFlippedCopy;
    return site.format(hasView ? "{x}.view({*shape})" : "{x}.reshape({*shape})");
}

/// The entry of a function that gives x another layout. `run` gets x as a dense tensor.
Function view(std::string_view declaration, std::string_view help, std::string_view example,
              Result<Value> (*run)(Call&, const Tensor& x), Emitter emitter, LayoutUse layoutUse = LayoutUse::None) {
    const auto onDense = [run](Call& call) -> Result<Value> { return run(call, TRY(call.dense("x"))); };
    return {FunctionGroup::View,
            std::string(declaration),
            help,
            example,
            onDense,
            layoutEmitter(std::move(emitter)),
            layoutUse};
}

}  // namespace

Term reversedTerm(const Writer& writer, const Term& x, int rank) {
    // PyTorch has `.T` for matrices only.
    return writer.isTorch() && rank != 2 ? permutedTerm(writer, x, ops::reversing(rank)) : x.then(".T");
}

Emitter layoutEmitter(Emitter emitter) {
    return [emitter = std::move(emitter)](Site& site) -> std::optional<Term> {
        Writer& writer = site.writer;
        const Tensor& view = site.result();
        Term& x = site["x"];
        if (x.tensor() == nullptr) {
            const Tensor& made = site.operation->operands.front().tensor;
            x = python::standingFor(writer.asTensor(x, made.dtype), {made});
        }
        // Here a banded tensor is gathered first, so a later write does not show through.
        const bool isGathered = x.tensor()->plan() && x.tensor()->storageId() != view.storageId() &&
                                site.operation->kind == OperationKind::View;
        if (isGathered && !writer.survey().written.empty()) x = writer.copy(x);
        return emitter.termAt(site);
    };
}

std::vector<Function> viewFunctions() {
    using enum FunctionGroup;
    return {
        view("permute|permute_dims(x, *axes=())", "Axis k of the result is axis axes[k] of x.",
             "r = arange(24).reshape(2, 3, 4).permute(2, 0, 1)", runPermute, emitPermute),
        view("transpose(x, *axes=None); np.transpose(a, axes=None); ndarray.transpose(self, *axes=None)",
             "Two loose integers swap those axes; a tuple permutes; nothing reverses them all.",
             "r = arange(24).reshape(2, 3, 4).transpose(0, 1)", runTranspose,
             when([](Site& site) { return site.isDefault("axes"); }, emitReversed, emitSwap)),
        view("swapaxes|swapdims(x, axis1, axis2); torch.transpose(input, dim0:axis1, dim1:axis2)", "Swaps two axes.",
             "r = arange(24).reshape(2, 3, 4).swapaxes(0, 2)", runSwapAxes, emitSwap),
        view("movedim|moveaxis(x, source, destination)", "Moves axes to new places; the others keep their order.",
             "r = arange(24).reshape(2, 3, 4).movedim(0, -1)", runMoveDim, emitSwap),
        view(
            "x.T", "Reverses the order of all axes.", "r = arange(6).reshape(2, 3).T",
            [](Call& call, const Tensor& x) { return permutedBy(call, x, ops::reversing(x.rank())); }, emitReversed),
        view(
            "x.mT", "Swaps the last two axes.", "r = arange(24).reshape(2, 3, 4).mT",
            [](Call& call, const Tensor& x) { return permutedBy(call, x, ops::swapping(-2, -1, x.rank())); }, "{x}.mT"),
        view("flip(x, *axes=None)", "Reverses the cells along these axes, or along all.",
             "r = arange(6).reshape(2, 3).flip(1)", runFlip, emitFlip),
        view("squeeze(x, *axes=None)", "Drops these axes of extent 1, or all such axes.",
             "r = ones(1, 3, 1).squeeze(0)", runSqueeze, "{x}.squeeze(<{axes}>)"),
        view("unsqueeze|expand_dims(x, axes)", "Adds an axis of extent 1 at this place.", "r = arange(3).unsqueeze(1)",
             runUnsqueeze,
             {"np.expand_dims({x}, {axes})", when([](Site& site) { return site["axes"].number() != nullptr; },
                                                  "{x}.unsqueeze({axes})", "{x}.reshape({*result.shape})")}),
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
        view("as_strided(x, shape, strides, offset=None); np.lib.stride_tricks.as_strided(x, shape=None, strides=None, "
             "*, writeable=True)",
             "Any layout over the storage of x, counted in elements. It may leave the storage.",
             "r = as_strided(arange(6), (4, 3), (1, 1))", runAsStrided, {emitNumPyStrided, emitTorchStrided},
             LayoutUse::Always),
        view("view(x, *shape=None, dtype=None)",
             "The same cells in another shape, or the same bytes as another dtype. It never copies.",
             "r = arange(6).view(2, 3)", runView, emitView, LayoutUse::Always),
        view("Tensor.detach|Tensor.detach_|Tensor.cpu|Tensor.cuda|Tensor.numpy|Tensor.requires_grad_|torch.detach(self,"
             " requires_grad=True)",
             "The tensor itself: there is one device, and no autograd.", "r = arange(3).detach().cpu()", runUnchanged,
             "{x}"),
        view("x.data", "The tensor itself.", "r = arange(3).data", runUnchanged, "{x}"),
        Function(View, "np.lib.stride_tricks.sliding_window_view(x, window_shape, axis=None, *, writeable=False)",
                 "Sliding windows along these axes, or along all.", "r = sliding_window_view(arange(6), 3)",
                 runSlidingWindows),
        formula(View, "torch.t(input)", "The transpose of a matrix.", "r = arange(6).reshape(2, 3).t()",
                "x.T if x.ndim <= 2 else permute(x, 1, 0)"),
        formula(View, "np.matrix_transpose(x)", "Swaps the last two axes.",
                "r = matrix_transpose(arange(6).reshape(2, 3))", "x.mT"),
        formula(View, "np.flipud|torch.flipud(m:x)", "Flips the first axis.", "r = flipud(arange(6).reshape(2, 3))",
                "flip(x, 0)"),
        formula(View, "np.fliplr|torch.fliplr(m:x)", "Flips the second axis.", "r = fliplr(arange(6).reshape(2, 3))",
                "flip(x, 1)"),
        formula(View, "Tensor.expand_as(self, other)", "Broadcasts x to the shape of the other.",
                "r = arange(3).expand_as(ones(2, 3))", "broadcast_to(x, b.shape)"),
        formula(View, "Tensor.view_as(self, other)", "A view with the shape of the other.",
                "r = arange(6).view_as(ones(2, 3))", "view(x, b.shape)"),
        formula(View, "np.atleast_1d|torch.atleast_1d(a)", "Gives a tensor of rank 0 an axis.",
                "r = atleast_1d(tensor(3))", "x if x.ndim else x[None]"),
        formula(View, "np.atleast_2d|torch.atleast_2d(a)", "Adds axes in front until there are two.",
                "r = atleast_2d(arange(3))", "x[(None,) * (2 - x.ndim) + (...,)]"),
        Function(View, "name_axes|rename|refine_names(x, *names=())",
                 R"(Names the axes, as in name_axes(x, "C", "H", "W"). Names follow their axes.)",
                 R"(r = name_axes(zeros(3, 4, 5), "C", "H", "W"))", runNameAxes, layoutEmitter("{x}")),
    };
}

}  // namespace stridescope::table
