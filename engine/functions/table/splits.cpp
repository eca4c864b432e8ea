#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/functions/table/table.h"
#include "engine/ops/views.h"
#include "engine/traversal/broadcast.h"

#include <numeric>

namespace stridescope::table {

namespace {

/// Slices an axis between each cut and the next. NumPy gives a list of the views, and PyTorch a tuple.
Result<Value> slicedAt(Call& call, int axis, const std::vector<Index>& cuts) {
    TRY(checkLimit("pieces", std::ssize(cuts) - 1, limits::kLeaves));
    std::string pieces;
    for (std::size_t k = 1; k < cuts.size(); ++k)
        pieces += fmt::format("x[{}{}:{}], ", wholeAxes(axis), cuts[k - 1], cuts[k]);
    return call.expand(call.reading() == Dialect::NumPy && call.name() != "chunk" ? "[" + pieces + "]"
                                                                                  : "(" + pieces + ")");
}

/// Cuts an axis into so many pieces, of which the first `longer` have one cell more than `size`.
Result<Value> slicedEvenly(Call& call, int axis, Index count, Index size, Index longer = 0) {
    TRY(checkLimit("pieces", count, limits::kLeaves));
    std::vector<Index> cuts{0};
    for (Index piece = 0; piece < count; ++piece)
        cuts.push_back(cuts.back() + std::min(size + (piece < longer ? 1 : 0), kLargestIndex - cuts.back()));
    return slicedAt(call, axis, cuts);
}

/// Returns the axis of x that is cut, and its extent.
Result<std::pair<int, Index>> cutAxisOf(Call& call) {
    const Tensor x = TRY(call.input("x"));
    if (call.name() == "vsplit" && x.rank() < 2)
        return call.at("x", fail(FailureKind::InvalidShape, "vsplit takes 2 axes or more, not the shape {}.",
                                 tupleText(x.shape())));
    const Index asked = call.name() == "hsplit"   ? (x.rank() > 1 ? 1 : 0)
                        : call.name() == "vsplit" ? 0
                                                  : TRY(call.integer("axis"));
    const int axis = TRY(checkedAxis(asked, x.rank()));
    return std::pair(axis, x.shape()[axis]);
}

Result<Value> runChunk(Call& call) {
    const auto [axis, extent] = TRY(cutAxisOf(call));
    const Index count = TRY(call.integer("chunks"));
    if (count < 1) return fail(FailureKind::InvalidArgument, "Cannot cut into {} chunks; it takes 1 or more.", count);
    const Index size = ceilDivide(extent, count);
    return slicedEvenly(call, axis, extent == 0 ? count : ceilDivide(extent, size), size);
}

Result<Value> runSplitBySizes(Call& call) {
    const auto [axis, extent] = TRY(cutAxisOf(call));
    const std::vector<Index> sizes = TRY(call.integers("sizes"));
    call.noteReading(
        "Taken as in PyTorch, which takes the sizes of the pieces. NumPy's split would take their number, or the "
        "places of the cuts.");
    if (call.value("sizes").as<Sequence>() == nullptr) {
        if (sizes.front() < (extent > 0 ? 1 : 0))
            return call.at("sizes", fail(FailureKind::InvalidArgument, "A piece cannot have {} cells.", sizes.front()));
        return slicedEvenly(call, axis, extent == 0 ? 1 : ceilDivide(extent, sizes.front()), sizes.front());
    }
    std::vector<Index> cuts{0};
    for (const Index size : sizes) {
        if (size >= 0 && size <= extent - cuts.back()) cuts.push_back(cuts.back() + size);
    }
    if (cuts.size() <= sizes.size() || cuts.back() != extent)
        return call.at("sizes",
                       fail(FailureKind::InvalidShape, "The sizes {} do not add up to {}, the extent of axis {}.",
                            tupleText(sizes), extent, axis));
    return slicedAt(call, axis, cuts);
}

Result<Value> runSplitAtCuts(Call& call) {
    const auto [axis, extent] = TRY(cutAxisOf(call));
    std::vector<Index> cuts = TRY(call.integers("cuts"));
    if (call.name() == "split")
        call.noteReading(
            "Taken as in NumPy, which takes the number of pieces or the places of the cuts. PyTorch's split would take "
            "their sizes.");
    if (call.value("cuts").as<Sequence>() != nullptr) {
        cuts.insert(cuts.begin(), 0);
        cuts.push_back(extent);
        return slicedAt(call, axis, cuts);
    }
    const Index count = cuts.front();
    if (count < 1 || (extent % count != 0 && !call.name().ends_with("_split")))
        return call.at(
            "cuts", fail(FailureKind::InvalidShape, "Axis {}, whose extent is {}, cannot be cut into {} equal pieces.",
                         axis, extent, count));
    return slicedEvenly(call, axis, count, extent / count, extent % count);
}

Result<Value> runUnbind(Call& call) {
    const auto [axis, extent] = TRY(cutAxisOf(call));
    TRY(checkLimit("pieces", extent, limits::kLeaves));
    std::string pieces;
    // NumPy reads the cells of a vector.
    const std::string_view rest = call.library() == Dialect::NumPy ? "" : ", ...";
    for (Index k = 0; k < extent; ++k) pieces += fmt::format("x[{}{}{}], ", wholeAxes(axis), k, rest);
    return call.expand("(" + pieces + ")");
}

Result<Value> runNarrow(Call& call) {
    const auto [axis, extent] = TRY(cutAxisOf(call));
    const Index start = TRY(call.integer("start"));
    const Index length = TRY(call.integer("length"));
    const Index first = start < 0 ? start + extent : start;
    if (first < 0 || length < 0 || length > extent - first)
        return fail(FailureKind::CoordinateOutOfBounds,
                    "{} from index {} on are not all inside axis {}, whose extent is {}.", countText(length, "cell"),
                    start, axis, extent);
    return call.expand(fmt::format("x[{}{}:{}]", wholeAxes(axis), first, first + length));
}

Result<Value> runSelectIndex(Call& call) {
    const int axis = TRY(cutAxisOf(call)).first;
    return call.expand(fmt::format("x[{}{}, ...]", wholeAxes(axis), TRY(call.integer("index"))));
}

Result<Value> runUnflatten(Call& call) {
    const auto [axis, extent] = TRY(cutAxisOf(call));
    const Shape sizes = TRY(ops::resolvedShape(TRY(call.integers("sizes")), extent));
    return call.expand(fmt::format("reshape(x, x.shape[:{}] + sizes + x.shape[{}:])", axis, axis + 1),
                       {{"sizes", Value::tupleOf(sizes)}});
}

/// PyTorch takes the tensors loose, or in one list.
Result<std::vector<Tensor>> looseInputs(Call& call) {
    const std::span<const Value> given = call.value("operands").itemsOrSelf();
    if (call.reading() == Dialect::Torch && given.size() == 1 && given.front().as<Sequence>() != nullptr)
        TRY(call.replace("operands", "operands[0]"));
    return call.inputs("operands");
}

Result<Value> runMeshGrid(Call& call) {
    const std::vector<Tensor> lines = TRY(looseInputs(call));
    TRY(checkRank(std::ssize(lines)));
    const bool swaps = TRY(call.choice("indexing", {"ij", "xy"})) == 1 && lines.size() > 1;
    const auto axisOf = [&](std::size_t k) { return swaps && k < 2 ? 1 - k : k; };
    Shape shape(lines.size());
    for (std::size_t k = 0; k < lines.size(); ++k) shape[axisOf(k)] = lines[k].count();
    const bool isSparse = TRY(call.flag("sparse"));
    std::string grids;
    for (std::size_t k = 0; k < lines.size(); ++k) {
        Shape own(lines.size(), 1);
        own[axisOf(k)] = lines[k].count();
        grids += fmt::format("{}.reshape({}){}{}, ", Call::itemRole(k), tupleText(own),
                             isSparse ? "" : ".expand(shape)", TRY(call.flag("copy")) ? R"(.copy("C"))" : "");
    }
    return call.expand("(" + grids + ")", {{"shape", Value::tupleOf(shape)}});
}

Result<Value> runBroadcastAll(Call& call) {
    const std::vector<Tensor> tensors = TRY(looseInputs(call));
    Shape shape;
    std::string views;
    for (std::size_t k = 0; k < tensors.size(); ++k) {
        shape = TRY(broadcastShapes(shape, tensors[k].shape()));
        views += Call::itemRole(k) + ".expand(shape), ";
    }
    return call.expand("(" + views + ")", {{"shape", Value::tupleOf(shape)}});
}

}  // namespace

std::vector<Function> splitFunctions() {
    using enum FunctionGroup;
    return {
        Function(View, "chunk(x, chunks, axis=0)", "A tuple of views that cut an axis into equal pieces.",
                 "left, r = arange(6).chunk(2)", runChunk),
        Function(View,
                 "torch.split(tensor:x, split_size_or_sections:sizes, dim=0); Tensor.split(self, split_size, dim=0)",
                 "Views that cut an axis into pieces of this size, or of these sizes.",
                 "left, r = arange(6).split([2, 4])", runSplitBySizes),
        Function(View,
                 "np.split|np.array_split(ary:x, indices_or_sections:cuts, axis=0); torch.tensor_split(input, "
                 "indices_or_sections, dim=0); np.hsplit|np.vsplit|torch.hsplit|torch.vsplit(ary, indices_or_sections)",
                 "Views that cut an axis into so many pieces, or at these places. Only array_split and tensor_split "
                 "take unequal pieces.",
                 "left, r = np.split(arange(6), 2)", runSplitAtCuts),
        Function(View, "torch.unbind(input, dim=0); np.unstack(x, *, axis=0)", "A view for each index of an axis.",
                 "top, r = arange(6).reshape(2, 3).unbind()", runUnbind),
        Function(View, "torch.narrow(input, dim, start, length)", "A slice of one axis.",
                 "r = arange(6).narrow(0, 1, 3)", runNarrow),
        Function(View, "torch.select(input, dim, index)", "The view at one index of an axis.",
                 "r = arange(6).reshape(2, 3).select(1, 2)", runSelectIndex),
        Function(View, "torch.unflatten(input, dim, sizes)", "Cuts one axis into several.",
                 "r = arange(6).unflatten(0, (2, -1))", runUnflatten),
        Function(
            View,
            R"(np.meshgrid(*xi:operands, copy=True, sparse=False, indexing="xy"); torch.meshgrid(*tensors:operands, indexing="ij", copy=False))",
            "Each tensor, broadcast along the axes of the others. NumPy's are copies.",
            "columns, r = meshgrid(arange(3), arange(2))", runMeshGrid),
        Function(View, "np.broadcast_arrays|torch.broadcast_tensors(*operands)", "The tensors, broadcast to one shape.",
                 "left, r = broadcast_arrays(ones(2, 1), arange(3))", runBroadcastAll),
    };
}

}  // namespace stridescope::table
