#include "engine/core/text.h"
#include "engine/functions/table/subscripts.h"
#include "engine/functions/table/table.h"
#include "engine/ops/generated.h"
#include "engine/ops/lookup.h"
#include "engine/ops/search.h"
#include "engine/ops/write.h"
#include "engine/traversal/broadcast.h"
#include "engine/traversal/result_order.h"

#include <fmt/format.h>

#include <algorithm>

namespace stridescope::table {

namespace {

/// Looks whole slices of x up along one axis. The axes of the indices take its place.
Result<Value> takeAlong(Call& call, int axis, bool wraps) {
    const Tensor indices = TRY(call.dense("indices"));
    ops::Picking picking{.tensor = TRY(call.dense("x")), .wraps = wraps};
    for (int own = 0; own < picking.tensor.rank(); ++own) {
        const Shape extents = own == axis ? indices.shape() : Shape{picking.tensor.shape()[own]};
        picking.extents.insert(picking.extents.end(), extents.begin(), extents.end());
        picking.axes.resize(picking.extents.size(), own == axis ? Port::kNoAxis : own);
    }
    picking.indices = {{indices, axis, axis + indices.rank() - 1, axis}};
    TRY(call.set("axis", {Scalar(axis)}));
    return valueOf(lookedUp(call, picking));
}

Status checkLongIndices(Call& call) {
    const auto* indices = call.value("indices").as<Tensor>();
    if (indices == nullptr || indices->dtype == DType::Int64 || !call.isStrictly(Dialect::Torch)) return {};
    return call.at("indices", fail(FailureKind::InvalidArgument,
                                   "PyTorch's {} takes int64 indices, not {}. Cast them with long().", call.name(),
                                   nameOf(indices->dtype)));
}

Result<Value> runTake(Call& call) {
    TRY(checkLongIndices(call));
    if (call.value("indices").as<Sequence>() != nullptr && call.value("indices").itemsOrSelf().empty())
        TRY(call.replace("indices", "tensor(indices, int64)"));
    const int rank = TRY(call.input("x")).rank();
    if (rank == 1 && call.isNone("axis")) return takeAlong(call, 0, true);
    if (call.isNone("axis") || rank == 0) return call.expand("np.take(x.reshape(-1), indices, axis or 0)");
    return takeAlong(call, TRY(call.axis("axis", rank)), true);
}

Result<Value> runIndexSelect(Call& call) {
    const int rank = TRY(call.input("x")).rank();
    const int axis = TRY(call.axis("axis", rank));
    if (TRY(call.input("indices")).rank() > 1)
        return call.at("indices", fail(FailureKind::InvalidShape, "index_select takes a vector of indices."));
    if (rank == 0) return call.expand("torch.index_select(x[None], 0, indices).reshape(())");
    if (TRY(call.input("indices")).rank() == 0) TRY(call.replace("indices", "indices[None]"));
    return takeAlong(call, axis, false);
}

Result<Value> runEmbedding(Call& call) {
    if (TRY(call.input("x")).rank() != 2)
        return call.at("x", fail(FailureKind::InvalidShape, "The weight of an embedding is a matrix."));
    return takeAlong(call, 0, false);
}

/// The cells of x that a tensor with as many axes picks along one of them, each in its own row.
Result<ops::Picking> pickedCells(Call& call, const Tensor& indices, const Tensor& x) {
    if (x.rank() == 0)
        return call.at("x", fail(FailureKind::InvalidShape, "{} takes a tensor with axes.", call.name()));
    const int axis = TRY(call.axis("axis", x.rank()));
    if (indices.rank() != x.rank()) {
        return Failed(Failure{.kind = FailureKind::ShapeMismatch,
                              .message = fmt::format("The indices {} need as many axes as the shape {}.",
                                                     tupleText(indices.shape()), tupleText(x.shape())),
                              .shapes = {x.shape(), indices.shape()}});
    }
    // `take_along_axis` broadcasts, and `gather` takes a corner.
    const bool broadcasts = call.name().find("along") != std::string_view::npos;
    ops::Picking picking{
        x, indices.shape(), identityPermutation(x.rank()), {{indices, axis, x.rank() - 1, axis}}, broadcasts};
    picking.axes[axis] = Port::kNoAxis;
    for (int other = 0; other < x.rank(); ++other) {
        Index& extent = picking.extents[other];
        if (other == axis) continue;
        if (broadcasts && extent == 1) extent = x.shape()[other];
        if (broadcasts ? extent != x.shape()[other] && x.shape()[other] != 1 : extent > x.shape()[other])
            return axesDisagree(x.shape(), other, indices.shape(), other);
    }
    TRY(call.set("axis", {Scalar(axis)}));
    return picking;
}

Result<Value> runGatherCells(Call& call) {
    if (call.name() != "gather") TRY(checkLongIndices(call));
    const Tensor x = TRY(call.input("x"));
    const Tensor given = TRY(call.input("indices"));
    if (call.isNone("axis")) return call.expand("np.take(x.reshape(-1), indices.reshape(-1), 0)");
    if (call.reading() == Dialect::Torch && given.count() == 0) return call.expand("zeros(indices.shape, x.dtype)");
    if (x.rank() <= 1 && given.rank() <= 1 && x.rank() + given.rank() < 2)
        return call.expand("torch.gather(x.reshape(-1), axis, indices.reshape(-1)).reshape(indices.shape)");
    TRY(call.tensor("indices"));
    if (call.reading() == Dialect::NumPy && !call.isPart()) noteFreeStrides(call);
    // The values of a sort lie as its indices do.
    return valueOf(lookedUp(call, TRY(pickedCells(call, given, TRY(call.tensor("x")))),
                            call.isPart() ? given.layout.axisOrder() : Permutation()));
}

/// Writes to the cells that a gather would read, through an index with a tensor for every axis.
Result<Value> runScatter(Call& call) {
    const Tensor x = TRY(call.input("x"));
    const ops::Picking picking = TRY(pickedCells(call, TRY(call.input("indices")), x));
    std::string index;
    std::string corner;
    for (int axis = 0; axis < x.rank(); ++axis) {
        Shape along(x.rank(), 1);
        along[axis] = std::min(picking.extents[axis], x.shape()[axis]);
        index += picking.axes[axis] == Port::kNoAxis
                     ? "indices, "
                     : fmt::format("arange({}).reshape({}), ", along[axis], tupleText(along));
        corner += fmt::format(":{}, ", picking.extents[axis]);
    }
    if (call.name() != "scatter") return call.expand(fmt::format("x[{}] = values; None", index));
    const bool isTensor = call.value("values").as<Tensor>() != nullptr;
    return call.expand(
        fmt::format(R"(copy = x.copy("C"); copy[{}] = values{}; copy)", index, isTensor ? "[" + corner + "]" : ""));
}

Result<Value> runOneHot(Call& call) {
    if (!isInteger(TRY(call.input("x")).dtype))
        return call.at("x", fail(FailureKind::TypeMismatch, "one_hot takes integers."));
    if (TRY(call.integer("num_classes")) == -1) TRY(call.replace("num_classes", "x.max().item() + 1"));
    const Index classes = TRY(call.integer("num_classes"));
    if (!TRY(call.evaluate("any((x < 0) | (x >= num_classes)).item()")).value.as<Scalar>()->isZero())
        return call.at("x", fail(FailureKind::IndexOutOfBounds, "A class is outside 0 to {}.", classes - 1));
    call.rules().layout = Dialect::Stridescope;
    return call.expand("(x[..., None] == arange(num_classes)).long()");
}

Result<Value> runCoordinates(Call& call) {
    const Tensor x = TRY(call.dense("x"));
    // NumPy's `nonzero` gives the columns of a row-major matrix, and its `argwhere` transposes a copy of them.
    const bool isColumnMajor =
        call.rules().layout == Dialect::Torch || (call.rules().layout == Dialect::NumPy && !call.isPart());
    if (!call.isRehearsal()) return valueOf(ops::nonzeroCoordinates(x, isColumnMajor, call.context().control));
    // It takes the number of cells from the real search, and leaves the later searches to those that follow.
    std::span<const Operation>& real = call.context().rehearsed;
    const auto search = std::ranges::find(real, OperationKind::Search, &Operation::kind);
    if (search == real.end()) return fail(FailureKind::InvalidArgument, "There is no search to rehearse.");
    if (search + 1 != real.end()) real = {search + 1, real.end()};
    return valueOf(
        ops::full(search->result->shape(), Scalar(Index{0}), 1, isColumnMajor ? Permutation{1, 0} : Permutation()));
}

Result<Value> runNonZero(Call& call) {
    const int rank = TRY(call.input("x")).rank();
    const bool isTorch = call.reading() == Dialect::Torch;
    if (rank == 0 && !isTorch && call.isStrictly(Dialect::NumPy))
        return call.at("x", fail(FailureKind::InvalidShape, "NumPy's {} takes a tensor with axes.", call.name()));
    if (call.name() == "nonzero")
        call.noteReading("Taken as in NumPy, which gives a tensor for each axis. PyTorch would give one matrix.");
    if (isTorch && call.name() == "nonzero" && !TRY(call.flag("as_tuple"))) return call.expand("argwhere(x)");
    std::string columns;
    for (int axis = 0; axis < std::max(rank, 1); ++axis) columns += fmt::format("coordinates[:, {}], ", axis);
    return call.expand(fmt::format("coordinates = argwhere({}); ({})", rank == 0 ? "x[None]" : "x", columns));
}

Result<Value> runUnravelIndex(Call& call) {
    const Shape shape = TRY(call.integers("shape"));
    const Index count = TRY(checkedCount(shape));
    if (!isInteger(TRY(call.input("x")).dtype))
        return call.at("x", fail(FailureKind::TypeMismatch, "Flat indices are integers."));
    TRY(call.replace("x", "np.asarray(x, int64)"));
    if (!TRY(call.evaluate(fmt::format("any((x < 0) | (x >= {})).item()", count))).value.as<Scalar>()->isZero())
        return call.at("x", fail(FailureKind::FlatIndexOutOfBounds, "An index is outside the {} of the shape {}.",
                                 countText(count, "cell"), tupleText(shape)));
    if (call.rules().layout != Dialect::Torch) call.rules().layout = Dialect::Stridescope;
    return call.expand(
        "coordinates = x[..., None] // tensor(steps, int64) % tensor(shape, int64); torch.unbind(coordinates, -1)",
        {{"steps", Value::tupleOf(Layout::rowMajor(shape).strides)}, {"shape", Value::tupleOf(shape)}});
}

/// The positions that sort x. A rehearsal gets zeros in their place.
Result<Value> sorted(Call& call, const ops::Sorting& sorting) {
    const Tensor x = TRY(call.tensor("x"));
    if (!call.isRehearsal()) return valueOf(ops::sortedPositions(x, sorting, call.context().control));
    Shape shape = x.shape();
    shape[sorting.axis] = sorting.kept.value_or(shape[sorting.axis]);
    return valueOf(ops::full(shape, Scalar(Index{0}), 1, sorting.order));
}

Result<Value> runArgSort(Call& call) {
    const Tensor x = TRY(call.input("x"));
    if (!call.isNone("kind")) TRY(call.choice("kind", {"quicksort", "mergesort", "heapsort", "stable"}));
    if (call.isNone("axis")) return call.expand("np.argsort(x.reshape(-1))");
    const int axis = TRY(call.axis("axis", x.rank()));
    if (x.rank() == 0) return call.expand("zeros((), int64)");
    TRY(call.set("axis", {Scalar(axis)}));
    const bool keepsOrder = call.rules().layout == Dialect::Torch || call.isPart();
    const bool descends = TRY(call.flag("descending"));
    return sorted(call, {axis, descends, {}, keepsOrder ? orderOfCopy(call.rules().layout, x.layout) : Permutation()});
}

Result<Value> runSort(Call& call) {
    const Tensor x = TRY(call.input("x"));
    if (call.reading() == Dialect::Torch) {
        return valuesAndIndices(
            call.expand("indices = torch.argsort(x, axis, descending); values = torch.gather(x, axis, indices); "
                        "(values, indices)"));
    }
    if (call.callee().signature->home == "ndarray") {
        call.noteReading("Taken as in NumPy, which sorts in place. PyTorch would give the values and their indices.");
        return call.expand("x[...] = np.sort(x, axis, kind); None");
    }
    call.noteReading("Taken as in NumPy, which gives the values. PyTorch would give them with their indices.");
    return call.expand("indices = np.argsort(x, axis, kind); np.take_along_axis(x, indices, axis)");
}

Result<Value> runTopK(Call& call) {
    const Tensor x = TRY(call.input("x"));
    const int axis = TRY(call.axis("axis", x.rank()));
    const Index count = TRY(call.integer("k"));
    if (const Index extent = x.rank() == 0 ? 1 : x.shape()[axis]; count < 0 || count > extent)
        return call.at("k", fail(FailureKind::InvalidArgument, "It cannot take {} from axis {}, whose extent is {}.",
                                 countText(count, "cell"), axis, extent));
    if (x.rank() == 0) return valuesAndIndices(call.expand("(clone(x), zeros((), int64))"));
    // Inside its own formula it finds the indices, and sorts no more than those.
    if (!call.isPart()) {
        call.rules().layout = Dialect::Stridescope;
        return valuesAndIndices(call.expand(
            "indices = topk(x, k, axis, descending); values = torch.gather(x, axis, indices); (values, indices)"));
    }
    TRY(call.set("axis", {Scalar(axis)}));
    const bool descends = TRY(call.flag("descending"));
    return sorted(call, {axis, descends, count});
}

Term indicesTerm(Site& site) {
    return site.writer.asTensor(site.tensorOperand(0), DType::Int64);
}

Term emitTake(Site& site) {
    const Term indices = indicesTerm(site);
    const auto axis = static_cast<int>(site["axis"].number()->toInteger());
    const Term taken = site.tensorOperand(1).then(fmt::format("[{}{}]", wholeAxes(axis), indices.text));
    // An index without axes gives a view.
    return site.operation->operands.front().tensor.rank() == 0 ? site.writer.copy(taken) : taken;
}

Term emitGatherCells(Site& site) {
    const Shape& own = site["x"].tensor()->shape();
    const Index axis = site["axis"].number()->toInteger();
    std::vector<std::string> corner(own.size(), ":");
    for (Index other = 0; other < std::ssize(own); ++other) {
        if (other != axis && site.result().shape()[other] < own[other])
            corner[other] += std::to_string(site.result().shape()[other]);
    }
    const Term x = std::ranges::count(corner, ":") == std::ssize(own)
                       ? site["x"]
                       : site["x"].then(fmt::format("[{}]", fmt::join(corner, ", ")));
    return site.writer.call(site.writer.isTorch() ? "take_along_dim" : "take_along_axis",
                            fmt::format("{}, {}, {}", x.text, indicesTerm(site).text, axis));
}

/// NumPy sorts only upwards. A stable sort downwards is that of the flipped cells, flipped.
Term emitArgSort(Site& site) {
    const bool descends = site["descending"].number() != nullptr && !site["descending"].number()->isZero();
    if (site.writer.isTorch())
        return site.format(descends ? "torch.argsort({x}, dim={axis}, descending=True, stable=True)"
                                    : "torch.argsort({x}, dim={axis}, stable=True)");
    // ml_dtypes does not sort NaN to the end.
    if (python::isNarrowFloat(site.tensorOperand(0).dtype())) site["x"] = site.writer.cast(site["x"], DType::Float32);
    if (!descends) return site.format(R"(np.argsort({x}, {axis}, kind="stable"))");
    return python::infixTerm(
        python::numberTerm(Scalar(site["x"].tensor()->shape()[site["axis"].number()->toInteger()] - 1)), "-",
        site.format(R"(np.flip(np.argsort(np.flip({x}, {axis}), {axis}, kind="stable"), {axis}))"));
}

Term emitTopK(Site& site) {
    return emitArgSort(site).then(
        fmt::format("[{}:{}]", wholeAxes(static_cast<int>(site["axis"].number()->toInteger())), site["k"].text));
}

}  // namespace

std::vector<Function> lookupFunctions() {
    using enum FunctionGroup;
    return {
        Function(Lookup, "np.take|ndarray.take(a, indices, axis=None, out=None); torch.take(input, index)",
                 "The slices at these indices of an axis, or the cells at these flat indices.",
                 "r = take(arange(10, 15), [3, 0])", runTake, emitTake),
        Function(Lookup, "torch.index_select(input, dim, index:indices)", "The slices at these indices of an axis.",
                 "r = arange(6).reshape(2, 3).index_select(1, tensor([2, 0]))", runIndexSelect, emitTake),
        Function(Lookup, "F.embedding(input:indices, weight:x, padding_idx=None)",
                 "The rows of the weight that the indices name.",
                 "r = embedding(tensor([2, 0]), arange(6.0).reshape(3, 2))", runEmbedding, emitTake),
        Function(Lookup,
                 "np.take_along_axis(arr:x, indices, axis=-1); torch.take_along_dim(input, indices, dim=None); "
                 "torch.gather(input, dim, index:indices)",
                 "For each index, that cell of its own row along the axis.",
                 "r = torch.gather(arange(6).reshape(2, 3), 1, tensor([[2], [0]]))", runGatherCells, emitGatherCells),
        with(
            &Function::hasInPlaceForm, true,
            Function(
                Lookup,
                "torch.scatter(input, dim, index:indices, src:values); np.put_along_axis(arr:x, indices, values, axis)",
                "Writes to the cells that a gather would read: to a copy, or in NumPy to x.",
                "r = zeros(2, 3).scatter(1, tensor([[2], [0]]), 1)", runScatter)),
        formula(Lookup, "torch.masked_select(input, mask)", "The cells where the mask holds, as a vector.",
                "x = arange(5)\nr = masked_select(x, x > 2)",
                "both = torch.broadcast_tensors(x[None], mask); both[0][both[1]]"),
        Function(Lookup, "F.one_hot(tensor:x, num_classes=-1)", "For each class, a vector with a 1 at that index.",
                 "r = one_hot(tensor([2, 0]), 3)", runOneHot),
        Function(Lookup, "np.argwhere|torch.argwhere(a)",
                 "The coordinates of the cells that are not zero, one in each row.", "r = argwhere(eye(2))",
                 runCoordinates, "xp.argwhere({x} != 0)"),
        Function(
            Lookup,
            "np.nonzero|ndarray.nonzero(a); torch.nonzero(input, *, as_tuple=False); np.where|torch.where(condition:x)",
            "The same in PyTorch. NumPy and where give a tensor for each axis.", "rows, r = nonzero(eye(2))",
            runNonZero),
        formula(Lookup, "np.flatnonzero(a)", "The flat indices of the cells that are not zero.",
                "r = flatnonzero(eye(2))", "argwhere(x.reshape(-1))[:, 0]"),
        Function(Lookup, "np.unravel_index|torch.unravel_index(indices:x, shape)",
                 "The coordinates of flat indices, with a tensor for each axis.",
                 "row, r = unravel_index(tensor([4, 1]), (2, 3))", runUnravelIndex),
        Function(Lookup,
                 "np.argsort|ndarray.argsort(a, axis=-1, kind=None, *, stable=None); torch.argsort(input, dim=-1, "
                 "descending=False, *, "
                 "stable=False)",
                 "The indices that sort an axis. Equal cells keep their order, and NaN counts as the largest.",
                 "r = argsort(tensor([3, 1, 2]))", runArgSort, emitArgSort),
        Function(Lookup,
                 "np.sort|ndarray.sort(a, axis=-1, kind=None, *, stable=None); torch.sort(input, dim=-1, "
                 "descending=False, *, stable=False)",
                 "The sorted cells of an axis. PyTorch gives their indices too.", "r = np.sort(tensor([3, 1, 2]))",
                 runSort),
        Function(Lookup, "torch.topk(input, k, dim=-1, largest:descending=True, sorted=True)",
                 "The k largest cells along an axis, and their indices.", "r = tensor([3, 1, 2]).topk(2).indices",
                 runTopK, emitTopK),
    };
}

}  // namespace stridescope::table
