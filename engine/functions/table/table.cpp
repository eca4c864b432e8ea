#include "engine/functions/table/table.h"
#include "engine/core/text.h"
#include "engine/ops/views.h"
#include "engine/traversal/result_order.h"

#include <algorithm>

namespace stridescope::table {

Function formula(FunctionGroup group, std::string declaration, std::string_view help, std::string_view example,
                 std::string_view text) {
    const auto run = [text](Call& call) -> Result<Value> {
        if (call.isGiven("x")) TRY(call.input("x"));
        if (call.value("b").as<Sequence>() != nullptr) TRY(call.input("b"));
        return call.expand(text);
    };
    return {group, std::move(declaration), help, example, run};
}

Result<Value> expandWide(Call& call, std::string_view text, Call::Names names) {
    const DType own = TRY(call.input("x")).dtype;
    if (!isFloat(own) || sizeOf(own) != 2) return call.expand(text, names);
    if (own == DType::Float16 && call.reading() == Dialect::NumPy &&
        call.function().group == FunctionGroup::Reduction && !call.isPart())
        call.operation().differences.emplace_back(
            "Computed in float32 here. NumPy would stay in float16, where a square or a sum past 65504 is inf.");
    const std::size_t last = text.find("; ") == std::string_view::npos ? 0 : text.rfind("; ") + 2;
    names.emplace_back("narrow", Value{own});
    return call.expand(
        fmt::format("x = astype(x, float32); {}astype({}, narrow)", text.substr(0, last), text.substr(last)), names);
}

Result<std::vector<int>> reducedAxes(Call& call, int rank, bool mayBeNone) {
    if (call.isNone("axis")) return identityPermutation(rank);
    const std::vector<Index> given = TRY(call.integers("axis"));
    if (given.empty() && call.reading() == Dialect::Torch && !mayBeNone) return identityPermutation(rank);
    const Result<std::vector<bool>> marked = ops::markedAxes(given, std::max(rank, 1));
    if (!marked) return call.at("axis", Failed(marked.error()));
    std::vector<int> axes = identityPermutation(rank);
    std::erase_if(axes, [&](int axis) { return !(*marked)[axis]; });
    return axes;
}

Result<Value> valuesAndIndices(Result<Value> pair) {
    if (pair) std::get<Sequence>(pair->content).fields = "values indices";
    return pair;
}

std::string wholeAxes(int count) {
    std::string subscripts;
    for (; count > 0; --count) subscripts += ":, ";
    return subscripts;
}

bool isBroadcast(const Tensor& tensor) {
    for (int axis = 0; axis < tensor.rank() && !tensor.plan(); ++axis) {
        if (tensor.layout.strides[axis] == 0 && tensor.shape()[axis] > 1) return true;
    }
    return false;
}

Status copyFirstAsNumPy(Call& call) {
    return call.rules().layout == Dialect::NumPy && isBroadcast(TRY(call.input("x"))) ? call.replace("x", "clone(x)")
                                                                                      : Status();
}

Permutation fortranOrderOf(const Tensor& tensor) {
    return tensor.layout.isColumnMajor() && !tensor.layout.isRowMajor() ? ops::reversing(tensor.rank()) : Permutation();
}

Result<Permutation> askedOrder(Call& call, int rank, const Layout* model) {
    const auto kept = [&](Dialect dialect) {
        if (model == nullptr || model->rank() != rank) return Permutation();
        // NumPy has no clone. It stands for `+x`, which is pointwise.
        const bool isPointwise = dialect == Dialect::NumPy && call.name() == "clone" && !call.isPart();
        return isPointwise ? orderOfResult(dialect, {model, 1}) : orderOfCopy(dialect, *model);
    };
    if (!call.isNone("order")) {
        const int order =
            TRY(model == nullptr ? call.choice("order", {"C", "F"}) : call.choice("order", {"C", "F", "A", "K"}));
        if (order == 3) return kept(call.isGiven("order") ? Dialect::NumPy : call.rules().layout);
        return order == 1 || (order == 2 && model->isColumnMajor() && !model->isRowMajor()) ? ops::reversing(rank)
                                                                                            : Permutation();
    }
    if (call.isNone("memory_format")) return kept(call.rules().layout);
    const std::string format = call.value("memory_format").text();
    if (format == "torch.contiguous_format") return Permutation();
    if (format == "torch.preserve_format") return kept(Dialect::Torch);
    if (format == (rank == 4 ? "torch.channels_last" : rank == 5 ? "torch.channels_last_3d" : ""))
        return channelsLastOrder(rank);
    return call.at("memory_format", fail(FailureKind::InvalidArgument, "{} is no memory format of a tensor with {}.",
                                         format, countText(rank, "axis", "axes")));
}

Result<bool> hasAskedOrder(Call& call, const Tensor& x) {
    const Permutation order = TRY(askedOrder(call, x.rank(), &x.layout));
    if (!call.isNone("memory_format"))
        return call.value("memory_format").text() == "torch.preserve_format" ||
               looksChannelsLast(x.layout) != order.empty();
    return call.isNone("order") || call.value("order").text() == R"("K")" ||
           (order.empty() ? x.layout : permuted(x.layout, order)).isRowMajor();
}

void noteFreeStrides(Call& call) {
    call.note("The result is row-major. The library's strides may differ: here they are an accident of its code.");
}

}  // namespace stridescope::table
