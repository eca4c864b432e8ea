#include <fmt/format.h>

#include <algorithm>

#include "engine/codegen/spelling.h"
#include "engine/core/text.h"
#include "engine/ops/node.h"
#include "engine/ops/views.h"
#include "engine/values/plain_values.h"

namespace stridescope::python {
namespace {

Term method(const Term& x, std::string_view name, std::string_view arguments = {}) {
    return x.then(fmt::format(".{}({})", name, arguments));
}

/// PyTorch flips the dtypes that it cannot compute in as integers of their size.
Term torchFlip(const Term& x, std::string_view axes, DType dtype) {
    if (!isWideUnsigned(dtype) && !isFloat8(dtype)) return method(x, "flip", axes);
    return x.then(fmt::format(".view(torch.int{}).flip({}).view(torch.{})", 8 * sizeOf(dtype), axes, nameOf(dtype)));
}

Term reshapedTo(const Term& x, const Shape& shape) {
    return method(x, "reshape", integersTerm(shape).loose());
}

Term permutedTerm(const Writer& writer, const Term& x, const Permutation& axes) {
    if (axes.size() < 2) return x;
    return method(x, writer.isTorch() ? "permute" : "transpose", integersTerm({axes.begin(), axes.end()}).loose());
}

/// PyTorch has `.T` for matrices only.
Term reversedTerm(const Writer& writer, const Term& x, int rank) {
    return writer.isTorch() && rank != 2 ? permutedTerm(writer, x, ops::reversing(rank)) : x.then(".T");
}

/// Any view in NumPy, and one that can be written to. Its as_strided counts bytes, from the first cell of x.
Term numpyStrided(Writer& writer, Term x, const Tensor& source, const Tensor& view) {
    writer.require("from numpy.lib.stride_tricks import as_strided");
    const Index size = sizeOf(view.dtype);
    // as_strided knows only NumPy's own dtypes.
    const bool isNarrow = isNarrowFloat(view.dtype);
    if (isNarrow) x = method(x, "view", writer.dtype(size == 1 ? DType::UInt8 : DType::UInt16));
    if (const Index shift = view.layout.offset - source.layout.offset; shift != 0) {
        x = source.layout.isRowMajor() && shift > 0 && shift < source.count()
                ? x.then(fmt::format("{}[{}:]", source.rank() == 1 ? "" : ".ravel()", shift))
                : Term{fmt::format("as_strided({}, (2,), ({},))[1:]", x.text, shift * size)};
    }
    Strides bytes = view.layout.strides;
    for (Index& stride : bytes) stride *= size;
    const Term strided{fmt::format("as_strided({}, {}, {})", x.text, tupleText(view.shape()), tupleText(bytes))};
    return isNarrow ? method(strided, "view", writer.dtype(view.dtype)) : strided;
}

/// Whether PyTorch has to go back to the storage, since x or the view is only a copy there.
bool needsStorage(const Writer& writer, const Tensor& source, const Tensor& view) {
    return writer.isTorch() && writer.survey().needsHandle(view) &&
           (source.plan() || source.storageId() == view.storageId()) &&
           (hasNegativeStride(source) || hasNegativeStride(view));
}

/// Here a layout operation gathers a banded tensor, so a later write does not show through.
Term gatheredIfBanded(Writer& writer, const Term& x, const Tensor& result) {
    const bool gathers = x.tensor()->plan() && x.tensor()->storageId() != result.storageId();
    return gathers ? writer.keptUnderHandle(writer.survey().hasWrites() ? writer.copy(x) : x, result) : x;
}

std::optional<Term> emitPermutation(const Site& site, const Term& x) {
    const Writer& writer = site.writer;
    const std::string_view name = site.function.name;
    const Permutation& axes = *site.operation->permutation;
    if (name == "mT") return x.then(".mT");
    if (name == "T" || (name == "transpose" && site.isNone("axes")))
        return reversedTerm(writer, x, site.result().rank());
    std::vector<Index> moved;
    for (Index axis = 0; axis < std::ssize(axes); ++axis) {
        if (axes[axis] != axis) moved.push_back(axis);
    }
    if (name != "permute" && moved.size() == 2)
        return method(x, writer.isTorch() ? "transpose" : "swapaxes", integersTerm(moved).loose());
    return permutedTerm(writer, x, axes);
}

Term emitChunk(const Site& site, const Term& x, const Tensor& source) {
    Writer& writer = site.writer;
    const std::vector<Value>& pieces = *site.value.as<Sequence>()->items;
    if (needsStorage(writer, source, *pieces.front().as<Tensor>())) {
        std::vector<Term> views;
        views.reserve(pieces.size());
        for (const Value& piece : pieces)
            views.push_back(flippedLike(unflippedView(writer, *piece.as<Tensor>()), *piece.as<Tensor>()));
        return sequenceTerm(views, false);
    }
    const std::string axis = site.plain("axis");
    if (writer.isTorch()) return method(x, "chunk", site.plain("chunks") + (axis == "0" ? "" : ", dim=" + axis));
    const auto cut = std::ranges::mismatch(source.shape(), pieces.front().as<Tensor>()->shape());
    std::string cuts = std::to_string(pieces.size());
    if (cut.in1 != source.shape().end() && *cut.in1 % *cut.in2 != 0) {
        std::vector<Index> starts;
        for (Index piece = 1; piece < std::ssize(pieces); ++piece) starts.push_back(piece * *cut.in2);
        cuts = tupleText(starts);
    }
    return {"tuple(" +
            writer.call("split", fmt::format("{}, {}{}", x.text, cuts, axis == "0" ? "" : ", axis=" + axis)).text +
            ")"};
}

Term emitReshape(const Site& site, const Term& x, const Tensor& source) {
    const Writer& writer = site.writer;
    const Tensor& result = site.result();
    const bool byColumns = std::ranges::any_of(site.arguments, [](const auto& argument) {
        const auto* order = argument.second.value.template as<std::string>();
        return order != nullptr && *order == "F";
    });
    if (byColumns && writer.isTorch()) {
        const Term walked =
            reshapedTo(reversedTerm(writer, x, source.rank()), {result.shape().rbegin(), result.shape().rend()});
        return reversedTerm(writer, walked, result.rank());
    }
    const bool flattens = site.function.name == "flatten";
    if (flattens && result.rank() == 1 && writer.isTorch()) return method(x, "flatten");
    const std::string shape = flattens ? (result.rank() == 1 ? "-1" : integersTerm(result.shape()).loose())
                              : site["shape"].tensor() != nullptr ? site.plain("shape")
                                                                  : site["shape"].loose();
    return method(x, "reshape", shape + (byColumns ? ", order=\"F\"" : ""));
}

std::optional<Term> emitViewOrCopy(const Site& site, Term x, const Tensor& source) {
    Writer& writer = site.writer;
    const std::string_view name = site.function.name;
    // What is flipped is row-major in PyTorch, which would then not copy again.
    if (writer.isTorch() && site.operation->kind == OperationKind::Copy && writer.survey().isFlipped(source) &&
        (writer.survey().hasWrites() || writer.survey().showsLayout(site.result()))) {
        x = method(x, "clone", "memory_format=torch.contiguous_format");
    }
    if (name == "reshape" || name == "flatten") return emitReshape(site, x, source);
    if (source.rank() == 0) return x;
    if (name == "contiguous") return writer.isTorch() ? method(x, name) : writer.call("ascontiguousarray", x.text);
    if (name != "asfortranarray") return std::nullopt;
    if (!writer.isTorch()) return writer.call(name, x.text);
    return reversedTerm(writer, method(reversedTerm(writer, x, source.rank()), "contiguous"), source.rank());
}

Term emitReinterpretation(const Site& site, const Term& x, const Tensor& source) {
    Writer& writer = site.writer;
    const Tensor& result = site.result();
    if (result.dtype != source.dtype) return method(x, "view", writer.dtype(result.dtype));
    const Term& shape = site["shape"];
    if (shape.value.as<Sequence>() == nullptr && shape.number() == nullptr) return reshapedTo(x, result.shape());
    return method(x, writer.isTorch() && !writer.survey().isFlipped(source) ? "view" : "reshape", shape.loose());
}

std::optional<Term> emitTorchView(const Site& site, const Term& x, const Tensor& source) {
    const std::string_view name = site.function.name;
    const Tensor& result = site.result();
    if (name == "flip") {
        const Permutation all = identityPermutation(source.rank());
        return torchFlip(x, site.isNone("axes") ? integersTerm({all.begin(), all.end()}).loose() : site["axes"].loose(),
                         source.dtype);
    }
    if (name == "unsqueeze")
        return site["axes"].number() != nullptr ? method(x, name, site["axes"].text) : reshapedTo(x, result.shape());
    if (name == "broadcast_to") return method(x, "expand", site["shape"].loose());
    if (name == "unfold")
        return method(x, name, fmt::format("{}, {}, {}", site.plain("axis"), site.plain("size"), site.plain("step")));
    if (name != "as_strided") return std::nullopt;
    return method(x, name,
                  fmt::format("{}, {}{}", tupleText(result.shape()), tupleText(result.layout.strides),
                              site.isNone("offset") ? "" : ", " + site.plain("offset")));
}

std::optional<Term> emitNumPyView(const Site& site, const Term& x, const Tensor& source) {
    Writer& writer = site.writer;
    const std::string_view name = site.function.name;
    const Tensor& result = site.result();
    if (name == "flip") return writer.call(name, x.text + (site.isNone("axes") ? "" : ", " + site.plain("axes")));
    if (name == "unsqueeze") return writer.call("expand_dims", x.text + ", " + site.plain("axes"));
    if (name == "broadcast_to") return writer.call(name, x.text + ", " + tupleText(result.shape()));
    if (name == "unfold" && site["axis"].number() != nullptr) {
        writer.require("from numpy.lib.stride_tricks import sliding_window_view");
        Term windows{
            fmt::format("sliding_window_view({}, {}, axis={})", x.text, site.plain("size"), site.plain("axis"))};
        if (site.plain("step") == "1") return windows;
        std::string before;
        for (int axis = *checkedAxis(site["axis"].number()->toInteger(), source.rank()); axis > 0; --axis)
            before += ":, ";
        return windows.then(fmt::format("[{}::{}]", before, site.plain("step")));
    }
    return numpyStrided(writer, x, source, result);
}

/// PyTorch slices forwards only, so it takes the same cells in that order and flips them.
Term emitTorchIndex(const Term& x, std::span<const Term> index) {
    const Shape& shape = x.tensor()->shape();
    const auto takesAxis = [](const Term& term) { return !term.value.as<None>() && !term.value.as<Ellipsis>(); };
    std::vector<std::string> subscripts;
    std::vector<Index> flips;
    Index from = 0;
    Index to = 0;
    for (const Term& term : index) {
        subscripts.push_back(term.text);
        const auto* slice = term.value.as<SliceValue>();
        if (slice != nullptr && slice->step.value_or(1) < 0) {
            const Tensor positions{.layout = Layout::rowMajor({shape[from]}), .axes = plainAxes(1)};
            const Layout chosen = ops::index(positions, *subscriptsOf(term.value))->layout;
            const Index count = chosen.count();
            subscripts.back() = count == shape[from] ? ":"
                                : count == 0         ? ":0"
                                                     : fmt::format("{}:{}", chosen.reach().lowest, chosen.offset + 1);
            if (count > 1 && chosen.strides.front() != -1)
                subscripts.back() += fmt::format(":{}", -chosen.strides.front());
            flips.push_back(to);
        }
        const Index skipped =
            term.value.as<Ellipsis>() ? std::ssize(shape) - std::ranges::count_if(index, takesAxis) : 0;
        from += takesAxis(term) ? 1 : skipped;
        to += slice != nullptr || term.value.as<None>() ? 1 : skipped;
    }
    const bool takesAll =
        std::ranges::all_of(subscripts, [](const std::string& text) { return text == ":" || text == "..."; });
    const Term sliced = takesAll && !flips.empty() ? x : x.then(fmt::format("[{}]", fmt::join(subscripts, ", ")));
    return flips.empty() ? sliced : torchFlip(sliced, integersTerm(flips).loose(), x.tensor()->dtype);
}

/// Naming one cell reads it here and in NumPy, but gives a view in PyTorch.
Term readCell(const Writer& writer, const Term& cell, const Tensor& source, const Tensor& result) {
    const bool isSeenLater =
        writer.survey().isWritten(source) || writer.survey().isWritten(result) || writer.survey().showsLayout(result);
    return writer.isTorch() && result.rank() == 0 && source.storageId() != result.storageId() && isSeenLater
               ? writer.copy(cell)
               : cell;
}

}  // namespace

Term unflippedView(Writer& writer, const Tensor& view) {
    Term storage{writer.handleOf(view)};
    if (view.dtype != view.node->dtype()) {
        storage = method(method(storage, "as_strided", fmt::format("({},), (1,)", view.node->count())), "view",
                         writer.dtype(view.dtype));
    }
    Strides forwards = view.layout.strides;
    for (Index& stride : forwards) stride = std::abs(stride);
    return method(storage, "as_strided",
                  fmt::format("{}, {}, {}", tupleText(view.shape()), tupleText(forwards),
                              view.count() == 0 ? 0 : view.layout.reach().lowest));
}

Term flippedLike(const Term& term, const Tensor& view) {
    std::vector<Index> axes;
    for (int axis = 0; axis < view.rank(); ++axis) {
        if (view.layout.strides[axis] < 0) axes.push_back(axis);
    }
    return axes.empty() ? term : torchFlip(term, integersTerm(axes).loose(), view.dtype);
}

std::optional<Term> emitView(const Site& site) {
    Writer& writer = site.writer;
    const std::string_view name = site.function.name;
    if (name == "chunk") {
        if (site["x"].tensor() == nullptr) return std::nullopt;
        const Tensor& piece = *site.value.as<Sequence>()->items->front().as<Tensor>();
        return emitChunk(site, gatheredIfBanded(writer, site["x"], piece), *site["x"].tensor());
    }
    if (site.operation == nullptr) return std::nullopt;
    const Tensor& result = site.result();
    const bool isTensor = site["x"].tensor() != nullptr;
    const Tensor& source = isTensor ? *site["x"].tensor() : site.operation->operands.front().tensor;
    if (!isTensor && site.operation->kind != OperationKind::View) return std::nullopt;
    Term x = isTensor ? gatheredIfBanded(writer, site["x"], result)
                      : writer.keptUnderHandle(writer.asTensor(site["x"], source.dtype), result);
    if (needsStorage(writer, source, result)) return flippedLike(unflippedView(writer, result), result);

    if (site.function.group == FunctionGroup::ViewOrCopy) return emitViewOrCopy(site, x, source);
    if (site.operation->permutation) return emitPermutation(site, x);
    if (name == "name_axes" || (name == "flip" && source.rank() == 0)) return x;
    if (name == "view") return emitReinterpretation(site, x, source);
    if (name == "squeeze") return method(x, name, site.isNone("axes") ? "" : site.plain("axes"));
    // NumPy makes these three read-only.
    if (!writer.isTorch() && writer.survey().isWritten(result) &&
        (name == "diagonal" || name == "broadcast_to" || name == "unfold"))
        return numpyStrided(writer, x, source, result);
    if (name == "diagonal") {
        const std::string axes = ", " + site.plain("axis1") + ", " + site.plain("axis2");
        return method(x, name,
                      axes != ", 0, 1"              ? site.plain("offset") + axes
                      : site.plain("offset") == "0" ? ""
                                                    : site.plain("offset"));
    }
    return writer.isTorch() ? emitTorchView(site, x, source) : emitNumPyView(site, x, source);
}

Term emitIndex(Writer& writer, const Term& x, std::span<const Term> index, const Tensor& result) {
    const Tensor& source = *x.tensor();
    const Term base = result.rank() == 0 ? x : gatheredIfBanded(writer, x, result);
    if (needsStorage(writer, source, result)) return flippedLike(unflippedView(writer, result), result);
    if (index.empty()) return readCell(writer, base.then("[()]"), source, result);
    if (writer.isTorch()) return readCell(writer, emitTorchIndex(base, index), source, result);
    return base.then("[" + sequenceTerm(index, false).items + "]");
}

Term emitFlatIndex(Writer& writer, const Term& x, const Term& index, const Tensor& result) {
    const Tensor& source = *x.tensor();
    if (!writer.isTorch()) return x.then(".flat[" + index.text + "]");
    if (needsStorage(writer, source, result)) return flippedLike(unflippedView(writer, result), result);
    if (index.number() == nullptr) return x.then(".view(-1)[" + index.text + "]");
    const Index flat = index.number()->toInteger();
    const Term coordinate = integersTerm(coordinateOf(flat < 0 ? flat + source.count() : flat, source.shape()));
    return readCell(writer, x.then("[" + coordinate.loose() + "]"), source, result);
}

}  // namespace stridescope::python
