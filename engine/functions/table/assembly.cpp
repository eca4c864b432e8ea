#include "engine/ops/assembly.h"
#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/functions/table/table.h"
#include "engine/ops/given.h"
#include "engine/ops/node.h"
#include "engine/ops/views.h"
#include "engine/traversal/broadcast.h"
#include "engine/traversal/result_order.h"
#include "engine/values/plain_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace stridescope::table {

namespace {

using ops::Placement;

/// NumPy gives the result the order that its pieces agree on. PyTorch keeps `channels_last` if they all have it.
Permutation orderOfJoined(Dialect dialect, std::vector<Layout> pieces) {
    if (dialect == Dialect::Torch)
        return std::ranges::all_of(pieces, looksChannelsLast) ? channelsLastOrder(pieces.front().rank())
                                                              : Permutation();
    // It sorts as for a pointwise result, but from the outermost axis in, and a broadcast axis has a say.
    const Permutation mirror = ops::reversing(pieces.front().rank());
    for (Layout& piece : pieces) {
        piece = permuted(piece, mirror);
        for (Index& stride : piece.strides) stride = kLargestIndex - std::abs(stride);
    }
    Permutation order = permuted(mirror, orderOfResult(dialect, pieces));
    std::ranges::reverse(order);
    return order;
}

/// Joins the tensors along an axis, which is a new one for `stack`.
Result<Value> runJoin(Call& call) {
    const std::vector<Tensor> tensors = TRY(call.inputs("tensors"));
    const bool stacks = call.name() == "stack";
    if (call.isNone("axis") && !stacks) {
        std::string flattened;
        for (std::size_t k = 0; k < tensors.size(); ++k) flattened += Call::itemRole(k) + ".reshape(-1), ";
        return call.expand("np.concatenate((" + flattened + "), dtype=dtype)");
    }
    // PyTorch passes over a vector without cells, whatever the shape of the others.
    const auto takesPart = [&](const Tensor& tensor) {
        return stacks || call.reading() != Dialect::Torch || tensor.shape() != Shape{0};
    };
    const Tensor& model = *std::find_if(tensors.begin(), tensors.end() - 1, takesPart);
    const int axis = TRY(checkedAxis(TRY(call.integer("axis")), model.rank() + (stacks ? 1 : 0)));
    TRY(call.set("axis", {Scalar(axis)}));

    std::vector<Placement> placements;
    std::vector<Layout> layouts;
    Coordinate start(model.rank() + (stacks ? 1 : 0));
    DType dtype = model.dtype;
    for (std::size_t k = 0; k < tensors.size(); ++k) {
        const Tensor& tensor = tensors[k];
        if (tensor.dtype != dtype) dtype = ops::promoted(dtype, tensor.dtype, call.rules().typing);
        if (&tensor != &model && !takesPart(tensor)) continue;
        if (tensor.rank() != model.rank()) {
            return Failed(Failure{.kind = FailureKind::ShapeMismatch,
                                  .message = fmt::format("The shapes {} and {} do not have as many axes.",
                                                         tupleText(model.shape()), tupleText(tensor.shape())),
                                  .shapes = {model.shape(), tensor.shape()}});
        }
        for (int other = 0; other < model.rank(); ++other) {
            if ((stacks || other != axis) && tensor.shape()[other] != model.shape()[other])
                return axesDisagree(model.shape(), other, tensor.shape(), other);
        }
        const Layout& layout =
            layouts.emplace_back(stacks ? TRY(ops::unsqueeze(tensor, {axis})).layout : tensor.layout);
        placements.push_back({TRY(call.tensor(Call::itemRole(k))),
                              start,
                              layout.shape,
                              {},
                              stacks ? std::optional(axis) : std::nullopt});
        if (__builtin_add_overflow(start[axis], layout.shape[axis], &start[axis]))
            return fail(FailureKind::InvalidShape, "The extents add up to more than 2^63 - 1.");
    }
    // To PyTorch, a new axis of channels is never the innermost.
    if (stacks && axis == 1) layouts.front().strides[1] = 0;
    Shape shape = layouts.front().shape;
    shape[axis] = start[axis];
    return valueOf(ops::assemble(std::move(placements), shape, TRY(call.dtype("dtype")).value_or(dtype),
                                 orderOfJoined(call.rules().layout, layouts)));
}

/// `hstack`, `vstack`, `dstack` and `column_stack`: they give each tensor the axes that it lacks.
Result<Value> runStackByName(Call& call) {
    const std::vector<Tensor> tensors = TRY(call.inputs("tensors"));
    const char kind = call.name().front();
    std::string pieces;
    for (std::size_t k = 0; k < tensors.size(); ++k) {
        const std::array<std::string_view, 3> added =
            kind == 'h'   ? std::array<std::string_view, 3>{"[None]"}
            : kind == 'v' ? std::array<std::string_view, 3>{"[None, None]", "[None]"}
            : kind == 'c' ? std::array<std::string_view, 3>{"[None, None]", "[:, None]"}
                          : std::array<std::string_view, 3>{"[None, None, None]", "[None, :, None]", "[..., None]"};
        pieces += fmt::format("{}{}, ", Call::itemRole(k), tensors[k].rank() < 3 ? added[tensors[k].rank()] : "");
    }
    const int axis = kind == 'v' || (kind == 'h' && tensors.front().rank() < 2) ? 0 : kind == 'd' ? 2 : 1;
    return call.expand(fmt::format("np.concatenate(({}), {})", pieces, axis));
}

/// The padding before and after each axis.
using Sides = std::vector<std::array<Index, 2>>;

/// Reads what NumPy's `pad` takes for each side of each axis: one value, a pair, or a pair for each axis.
Result<std::vector<Value>> perSide(Call& call, std::string_view role, int rank) {
    const Argument cells = TRY(call.evaluate(fmt::format("tensor({}).expand({}, 2).reshape(-1).tolist()", role, rank)));
    return *cells.value.as<Sequence>()->items;
}

Result<Sides> sidesOf(Call& call, int rank) {
    Sides sides(rank);
    if (call.reading() == Dialect::Torch) {
        const std::vector<Index> widths = TRY(call.integers("widths"));
        if (widths.size() % 2 != 0 || std::ssize(widths) > 2 * rank)
            return call.at("widths", fail(FailureKind::InvalidArgument,
                                          "It takes two widths for each of up to {}, the last axis first, not {}.",
                                          countText(rank, "axis", "axes"), tupleText(widths)));
        for (std::size_t k = 0; k < widths.size(); ++k) sides[rank - 1 - k / 2][k % 2] = widths[k];
    } else {
        const std::vector<Value> widths = TRY(perSide(call, "widths", rank));
        for (std::size_t k = 0; k < widths.size(); ++k) {
            sides[k / 2][k % 2] = TRY(integerOf(widths[k]));
            if (sides[k / 2][k % 2] < 0)
                return call.at("widths", fail(FailureKind::InvalidArgument, "A width cannot be negative."));
        }
    }
    for (const auto& [before, after] : sides) {
        if (std::max(std::abs(static_cast<double>(before)), std::abs(static_cast<double>(after))) > 0x1p58)
            return fail(FailureKind::InvalidShape, "A width is past 2^58.");
    }
    return sides;
}

Permutation orderOfPadded(Dialect dialect, const Tensor& x) {
    return dialect == Dialect::NumPy ? fortranOrderOf(x) : orderOfJoined(dialect, {x.layout});
}

/// Pads with cells of x, by looking them up along each axis.
Result<Value> padFromInside(Call& call, const Tensor& x, const Sides& sides, std::string_view mode) {
    const bool isTorch = call.isStrictly(Dialect::Torch);
    if (const Index padded = std::ssize(call.value("widths").itemsOrSelf()) / 2;
        isTorch && x.rank() != padded + 1 && x.rank() != padded + 2)
        return call.at("widths",
                       fail(FailureKind::InvalidArgument,
                            R"(In the mode "{}", PyTorch pads all but the first one or two axes, not {} of {}.)", mode,
                            padded, x.rank()));
    std::string text = "x";
    for (int axis = 0; axis < x.rank(); ++axis) {
        const auto [before, after] = sides[axis];
        const Index extent = x.shape()[axis];
        if (before == 0 && after == 0) continue;
        if (extent == 0) return fail(FailureKind::InvalidShape, "Axis {} has no cells to pad with.", axis);
        if (const Index most = extent - (mode == "reflect" ? 1 : 0);
            isTorch && mode != "replicate" && std::max(before, after) > most)
            return call.at(
                "widths", fail(FailureKind::InvalidArgument, R"(In the mode "{}", PyTorch pads axis {} by at most {}.)",
                               mode, axis, most));
        const std::string range = fmt::format("arange({}, {})", -before, extent + after);
        const std::string indices =
            mode == "edge" || mode == "replicate" || extent == 1 ? fmt::format("clamp({}, 0, {})", range, extent - 1)
            : mode == "reflect" ? fmt::format("abs(({} + {}) % {} - {})", range, extent - 1, 2 * extent - 2, extent - 1)
            : mode == "symmetric"
                ? fmt::format("abs(({} + {}) % {} * 2 - {}) // 2", range, extent, 2 * extent, 2 * extent - 1)
                : fmt::format("{} % {}", range, extent);
        text = fmt::format("np.take({}, {}, {})", text, indices, axis);
    }
    if (text == "x") text = R"(x.copy("C"))";
    if (mode == "circular" || std::ranges::is_sorted(orderOfPadded(call.rules().layout, x))) return call.expand(text);
    return call.expand(
        call.rules().layout == Dialect::NumPy
            ? "asfortranarray(" + text + ")"
            : fmt::format("{}.contiguous(memory_format=torch.channels_last{})", text, x.rank() == 4 ? "" : "_3d"));
}

Result<Value> runPad(Call& call) {
    const Tensor x = TRY(call.input("x"));
    const Sides sides = TRY(sidesOf(call, x.rank()));
    const bool isTorch = call.reading() == Dialect::Torch;
    if (TRY(isTorch ? call.choice("mode", {"constant", "reflect", "replicate", "circular"})
                    : call.choice("mode", {"constant", "reflect", "edge", "wrap", "symmetric"})) != 0)
        return padFromInside(call, x, sides, TRY(call.string("mode")));
    const bool isPlain = call.isNone("value") || call.value("value").as<Sequence>() == nullptr;
    const std::vector<Value> constants =
        isPlain ? std::vector(2 * x.rank(), Value{call.isNone("value") ? Scalar() : TRY(call.number("value"))})
                : TRY(perSide(call, "value", x.rank()));

    // A negative width cuts cells off.
    Placement centre{TRY(call.tensor("x"))};
    Shape shape;
    for (int axis = 0; axis < x.rank(); ++axis) {
        const auto [before, after] = sides[axis];
        centre.start.push_back(std::max<Index>(before, 0));
        centre.from.push_back(std::max<Index>(-before, 0));
        centre.extents.push_back(std::min(x.shape()[axis], kLargestIndex / 2) + std::min<Index>(before, 0) +
                                 std::min<Index>(after, 0));
        if (centre.extents.back() < 0)
            return fail(FailureKind::InvalidShape, "The widths cut more cells off axis {} than its {}.", axis,
                        x.shape()[axis]);
        shape.push_back(centre.start.back() + centre.extents.back() + std::max<Index>(after, 0));
    }
    // The corners belong to the last axis that pads them.
    std::vector<Placement> placements{centre};
    Placement box = centre;
    for (int axis = 0; axis < x.rank(); ++axis) {
        for (const int side : {0, 1}) {
            if (sides[axis][side] <= 0) continue;
            const Scalar constant = TRY(ops::adapted(*constants[2 * axis + side].as<Scalar>(), x.dtype));
            Placement& piece = placements.emplace_back(
                Placement{TRY(ops::literal({constant}, {}, x.dtype, 1)), box.start, box.extents});
            piece.start[axis] = side == 0 ? 0 : shape[axis] - sides[axis][side];
            piece.extents[axis] = sides[axis][side];
            call.operation().operands.push_back({constant.text(), piece.source});
        }
        box.start[axis] = 0;
        box.extents[axis] = shape[axis];
    }
    // If nothing is added, PyTorch clones what is left.
    const bool clones = call.rules().layout == Dialect::Torch && placements.size() == 1;
    return valueOf(
        ops::assemble(std::move(placements), shape, x.dtype,
                      clones ? orderOfCopy(Dialect::Torch, x.layout) : orderOfPadded(call.rules().layout, x)));
}

Result<Value> runRoll(Call& call) {
    const Tensor x = TRY(call.input("x"));
    std::vector<Index> shifts = TRY(call.integers("shift"));
    if (call.isNone("axis") || call.value("axis").itemsOrSelf().empty())
        return call.expand("np.roll(x.reshape(-1), shift, 0).reshape(x.shape)");
    std::vector<Index> axes = TRY(call.integers("axis"));
    if (shifts.size() == 1) shifts.resize(axes.size(), shifts.front());
    if (axes.size() == 1) axes.resize(shifts.size(), axes.front());
    if (shifts.size() != axes.size())
        return fail(FailureKind::AxesLengthMismatch, "The shifts {} and the axes {} must be as many.",
                    tupleText(shifts), tupleText(axes));
    std::vector<Index> moved(x.rank());
    for (std::size_t k = 0; k < axes.size(); ++k) {
        const int axis = TRY(checkedAxis(axes[k], x.rank()));
        const WideInteger extent = std::max<Index>(x.shape()[axis], 1);
        moved[axis] = static_cast<Index>((extent + moved[axis] + shifts[k] % extent) % extent);
    }

    // Each axis that moves cuts every piece in two: the cells that wrap round, and the others.
    std::vector<Placement> placements{{TRY(call.tensor("x")), Coordinate(x.rank()), x.shape(), Coordinate(x.rank())}};
    for (int axis = 0; axis < x.rank(); ++axis) {
        if (moved[axis] == 0) continue;
        TRY(checkLimit("pieces", 2 * std::ssize(placements), limits::kPieces));
        std::vector<Placement> halves;
        for (Placement& piece : placements) {
            Placement& wrapped = halves.emplace_back(piece);
            piece.extents[axis] = wrapped.from[axis] = x.shape()[axis] - moved[axis];
            piece.start[axis] = wrapped.extents[axis] = moved[axis];
            halves.push_back(std::move(piece));
        }
        placements = std::move(halves);
    }
    call.operation().operands.resize(placements.size(), Operand(call.operation().operands.front()));
    const Dialect layout = call.rules().layout;
    return valueOf(
        ops::assemble(std::move(placements), x.shape(), x.dtype,
                      layout == Dialect::NumPy ? orderOfCopy(layout, x.layout) : orderOfJoined(layout, {x.layout})));
}

/// A copy of a view in which each axis has a broadcast one before it.
Result<Value> runTile(Call& call) {
    Shape own = TRY(call.input("x")).shape();
    std::vector<Index> counts = TRY(call.integers("counts"));
    if (call.name() == "repeat" && counts.size() < own.size())
        return call.at("counts",
                       fail(FailureKind::AxesLengthMismatch, "repeat takes a count for each axis of {}, not {}.",
                            tupleText(own), tupleText(counts)));
    own.insert(own.begin(), std::max(own.size(), counts.size()) - own.size(), 1);
    counts.insert(counts.begin(), own.size() - counts.size(), 1);
    if (call.name() == "repeat")
        call.noteReading("Taken as in PyTorch, which repeats the whole tensor. NumPy would repeat each cell.");
    Shape spread;
    Shape tiled;
    Shape result;
    for (std::size_t axis = 0; axis < own.size(); ++axis) {
        if (counts[axis] < 0)
            return call.at("counts", fail(FailureKind::InvalidArgument, "A count cannot be negative."));
        if (counts[axis] != 1) spread.push_back(1);
        if (counts[axis] != 1) tiled.push_back(counts[axis]);
        tiled.push_back(spread.emplace_back(own[axis]));
        result.push_back(saturatedProduct(own[axis], counts[axis]));
    }
    if (tiled == own && call.library() == Dialect::NumPy)
        return call.expand(fmt::format("clone(x).reshape({})", tupleText(result)));
    return call.expand(fmt::format(R"(x.reshape({}).expand({}).copy("C").reshape({}))", tupleText(spread),
                                   tupleText(tiled), tupleText(result)));
}

Result<Value> runRepeatCells(Call& call) {
    if (call.value("counts").as<std::string>() != nullptr)
        return fail(FailureKind::TypeMismatch, "Expected counts, but got a string.");
    const int rank = TRY(call.input("x")).rank();
    if (call.name() == "repeat")
        call.noteReading("Taken as in NumPy, which repeats each cell. PyTorch would repeat the whole tensor.");
    const bool isFlat = call.isNone("axis") || rank == 0;
    if (isFlat) TRY(call.replace("x", "x.reshape(-1)"));
    Shape shape = TRY(call.input("x")).shape();
    const int axis = call.isNone("axis") ? 0 : TRY(call.axis("axis", std::max(rank, 1)));
    const std::vector<Index> counts = TRY(call.integers("counts"));
    if ((counts.size() != 1 && std::ssize(counts) != shape[axis]) ||
        std::ranges::any_of(counts, [](Index count) { return count < 0; }))
        return call.at("counts", fail(FailureKind::InvalidArgument,
                                      "It takes one count of 0 or more, or one for each of the {} along axis {}.",
                                      countText(shape[axis], "cell"), axis));
    if (counts.size() == 1) {
        Shape spread = shape;
        spread.insert(spread.begin() + axis + 1, counts.front());
        shape[axis] = saturatedProduct(shape[axis], counts.front());
        return call.expand(fmt::format(R"(x.unsqueeze({}).expand({}).copy("C").reshape({}))", axis + 1,
                                       tupleText(spread), tupleText(shape)));
    }
    SequenceBuilder indices;
    for (Index cell = 0; cell < std::ssize(counts); ++cell)
        TRY(indices.add(std::array{Value{Scalar(cell)}}, counts[cell]));
    TRY(call.set("indices", TRY(std::move(indices).finish(true))));
    return call.expand(fmt::format("np.take(x, tensor(indices, int64), {})", axis));
}

Result<Value> runTriangle(Call& call) {
    const Tensor x = TRY(call.input("x"));
    if (x.rank() < (call.reading() == Dialect::Torch ? 2 : 1))
        return call.at("x", fail(FailureKind::InvalidShape, "{} takes matrices, not the shape {}.", call.name(),
                                 tupleText(x.shape())));
    keepRowMajorInTorch(call);
    return call.expand(
        fmt::format("inside = arange({}) - arange({})[:, None] {} k; select(inside, x, zeros((), x.dtype))",
                    x.shape().back(), x.shape()[std::max(x.rank() - 2, 0)], call.name() == "tril" ? "<=" : ">="));
}

Result<Value> runDiag(Call& call) {
    const Tensor x = TRY(call.input("x"));
    if (x.rank() == 1)
        return call.expand(
            "select(np.eye(len(x) + abs(k), None, k, bool), F.pad(x, (max(k, 0), max(-k, 0))), zeros((), x.dtype))");
    if (x.rank() != 2)
        return call.at("x", fail(FailureKind::InvalidShape, "diag takes a vector or a matrix, not the shape {}.",
                                 tupleText(x.shape())));
    Value diagonal = TRY(call.expand(call.reading() == Dialect::Torch ? "x.diagonal(k).clone()" : "x.diagonal(k)"));
    diagonal.isReadOnly = call.library() == Dialect::NumPy;
    return diagonal;
}

std::optional<Term> emitJoin(Site& site) {
    const DType dtype = site.result().dtype;
    std::vector<Term> pieces;
    pieces.reserve(site.operands.size());
    for (std::size_t k = 0; k < site.operands.size(); ++k)
        pieces.push_back(site.writer.asTensor(site.operand(k), dtype));
    const std::string_view name = pieces.front().tensor()->rank() < site.result().rank() ? "stack"
                                  : site.writer.isTorch()                                ? "cat"
                                                                                         : "concatenate";
    return site.writer.call(
        name, fmt::format("{}, {}", python::sequenceTerm(std::move(pieces), true).text, site["axis"].text));
}

/// Emits the padding from where the pieces lie, if they all have one constant.
std::optional<Term> emitPad(Site& site) {
    const std::vector<Operand>& operands = site.operation->operands;
    const LoopNest& nest = site.result().node->nest();
    const bool isCut = nest.pieces.front().extents != operands.front().tensor.shape();
    if (isCut || std::ranges::count(operands, operands.back().label, &Operand::label) + 1 < std::ssize(operands) ||
        site.result().rank() == 0)
        return std::nullopt;
    std::vector<std::string> widths;
    for (int axis = 0; axis < site.result().rank(); ++axis) {
        const Index before = nest.pieces.front().start[axis];
        widths.insert(site.writer.isTorch() ? widths.begin() : widths.end(),
                      fmt::format("{}, {}", before, nest.extents[axis] - before - nest.pieces.front().extents[axis]));
    }
    const std::string constant =
        operands.size() == 1 ? "0" : python::numberTerm(ops::numberIn(operands.back().tensor)).text;
    return site.writer.isTorch()
               ? site.writer.call("nn.functional.pad",
                                  fmt::format("{}, ({}), value={}", site["x"].text, fmt::join(widths, ", "), constant))
               : site.writer.call("pad", fmt::format("{}, [({})], constant_values={}", site["x"].text,
                                                     fmt::join(widths, "), ("), constant));
}

}  // namespace

std::vector<Function> assemblyFunctions() {
    using enum FunctionGroup;
    return {
        Function(Assemble,
                 "np.concatenate|np.concat(arrays:tensors, axis=0, out=None, *, dtype=None); "
                 "torch.cat|torch.concat|torch.concatenate(tensors, dim=0, *, out=None)",
                 "Joins tensors along an axis.", "r = cat([arange(3), arange(2)])", runJoin, emitJoin),
        Function(Assemble,
                 "np.stack(arrays:tensors, axis=0, out=None, *, dtype=None); torch.stack(tensors, dim=0, *, out=None)",
                 "Joins tensors of one shape along a new axis.", "r = stack([arange(3), arange(3) * 10], 1)", runJoin,
                 emitJoin),
        Function(Assemble,
                 "np.hstack|np.vstack|np.dstack|np.column_stack(tup:tensors); "
                 "torch.hstack|torch.vstack|torch.dstack|torch.column_stack(tensors)",
                 "Joins tensors side by side, one below the other, in depth, or as columns.",
                 "r = hstack([ones(2, 2), zeros(2, 1)])", runStackByName),
        Function(
            Assemble,
            R"(np.pad(array:x, pad_width:widths, mode="constant", *, constant_values:value=None); F.pad(input, pad, mode="constant", value=None))",
            "Adds cells at the ends of axes. PyTorch lists the last axis first.",
            "r = np.pad(ones(2, 2), ((1, 0), (0, 2)))", runPad, emitPad),
        Function(Assemble, "np.roll(a, shift, axis=None); torch.roll(input, shifts, dims=None)",
                 "Shifts the cells along axes. Those that leave at one end come in at the other.",
                 "r = roll(arange(5), 2, 0)", runRoll, "xp.roll({x}, {shift}, {axis})"),
        Function(Assemble,
                 "np.tile(A:x, reps:counts); torch.tile(input, dims:counts); Tensor.tile|Tensor.repeat(self, *repeats)",
                 "Repeats the whole tensor along each axis.", "r = tile(arange(3), (2, 2))", runTile),
        Function(Assemble,
                 "np.repeat|ndarray.repeat(a, repeats:counts, axis=None); torch.repeat_interleave(input, repeats, "
                 "dim=None, *, "
                 "output_size=None)",
                 "Repeats each cell along an axis.", "r = np.repeat(arange(3), 2)", runRepeatCells),
        Function(Select, "np.tril|np.triu(m:x, k=0); torch.tril|torch.triu(input, diagonal:k=0, *, out=None)",
                 "Keeps the lower or the upper triangle, and zeros elsewhere.", "r = tril(ones(3, 3))", runTriangle),
        Function(Assemble, "np.diag(v:x, k=0); torch.diag(input, diagonal:k=0)",
                 "The matrix with this diagonal, or the diagonal of this matrix.", "r = diag(arange(1, 4))", runDiag),
    };
}

}  // namespace stridescope::table
