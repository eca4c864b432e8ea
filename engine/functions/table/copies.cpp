#include "engine/bands/cutting.h"
#include "engine/core/text.h"
#include "engine/functions/table/table.h"
#include "engine/ops/copy.h"
#include "engine/ops/views.h"

namespace stridescope::table {
namespace {

Tensor reversed(const Tensor& tensor) {
    return ops::permute(tensor, ops::reversing(tensor.rank()));
}

Tensor copied(Call& call, Tensor copy, std::string_view reason) {
    call.note(fmt::format("A copy of {}: {}", bytesText(copy.bytes()), reason));
    return copy;
}

/// Column-major work is row-major work on the reversed axes, and that is what its steps show.
Tensor reversedOperand(Call& call, const Tensor& x) {
    Operand& operand = call.operation().operands.back();
    operand = {operand.label + ".T", reversed(x)};
    return operand.tensor;
}

Result<bool> isColumnOrder(Call& call, std::string_view parameter) {
    const std::string order = TRY(call.string(parameter));
    if (order == "C" || order == "F") return order == "F";
    return call.at(parameter,
                   fail(FailureKind::InvalidArgument, R"(The order is "C" or "F", not {}.)", quotedText(order)));
}

Result<Value> reshaped(Call& call, const Tensor& x, const Shape& shape, std::string_view order = "order") {
    const bool byColumns = TRY(isColumnOrder(call, order));
    const Shape walked = byColumns ? Shape(shape.rbegin(), shape.rend()) : shape;
    Result<Tensor> result = ops::viewAs(byColumns ? reversed(x) : x, walked);
    if (result) {
        call.note("A view: the new strides walk the same addresses in the same order.");
    } else {
        const std::string reason =
            (byColumns ? "with the axes reversed for order F. " : "no strides give this order. ") +
            result.error().message;
        result = ops::viewAs(copied(call, ops::clone(byColumns ? reversedOperand(call, x) : x), reason), walked);
    }
    return Value{byColumns ? reversed(*result) : *result};
}

Result<Value> runReshape(Call& call) {
    const Tensor x = TRY(call.dense("x"));
    return reshaped(call, x, TRY(ops::resolvedShape(TRY(call.integers("shape")), x.count())));
}

Result<Value> runFlatten(Call& call) {
    const Tensor x = TRY(call.dense("x"));
    // NumPy's flatten("F") has the order where PyTorch has the first axis.
    if (call.value("start_axis").as<std::string>() != nullptr) return reshaped(call, x, {x.count()}, "start_axis");
    const Shape own = x.rank() == 0 ? Shape{1} : x.shape();
    const int first = TRY(checkedAxis(TRY(call.integer("start_axis")), std::ssize(own)));
    const int last = TRY(checkedAxis(TRY(call.integer("end_axis")), std::ssize(own)));
    if (first > last)
        return fail(FailureKind::InvalidArgument, "The first axis, {}, comes after the last, {}.", first, last);
    Shape shape(own.begin(), own.begin() + first);
    shape.push_back(countOf({own.begin() + first, own.begin() + last + 1}));
    shape.insert(shape.end(), own.begin() + last + 1, own.end());
    return reshaped(call, x, shape);
}

Result<Value> runContiguous(Call& call) {
    const Tensor x = TRY(call.dense("x"));
    if (x.layout.isRowMajor()) {
        call.note("A view: it is row-major already.");
        return Value{x};
    }
    return Value{copied(call, ops::clone(x),
                        fmt::format("the strides are {}, and row-major needs {}.", tupleText(x.layout.strides),
                                    tupleText(Layout::rowMajor(x.shape()).strides)))};
}

Result<Value> runFortran(Call& call) {
    const Tensor x = TRY(call.dense("x"));
    if (x.layout.isColumnMajor()) {
        call.note("A view: it is column-major already.");
        return Value{x};
    }
    return Value{
        reversed(copied(call, ops::clone(reversedOperand(call, x)),
                        fmt::format("the strides are {}, and column-major needs {}.", tupleText(x.layout.strides),
                                    tupleText(Layout::columnMajor(x.shape()).strides))))};
}

Result<Value> runClone(Call& call) {
    return Value{copied(call, ops::clone(TRY(call.tensor("x"))), "a clone always has a storage of its own.")};
}

Result<Value> castTo(Call& call, DType dtype) {
    const Tensor x = TRY(call.tensor("x"));
    return Value{copied(call, TRY(ops::cast(x, dtype)),
                        fmt::format("each {} is written as a {}.", nameOf(x.dtype), nameOf(dtype)))};
}

Result<Value> runAsType(Call& call) {
    const std::optional<DType> dtype = TRY(call.dtype("dtype"));
    if (!dtype)
        return call.at("dtype", fail(FailureKind::TypeMismatch, "Expected a dtype such as float32, but got None."));
    return castTo(call, *dtype);
}

Result<Value> runBands(Call& call) {
    const Tensor x = TRY(call.tensor("x"));
    if (call.isNone("depth") == call.isNone("rows")) {
        return fail(FailureKind::InvalidArgument,
                    "Give either depth= or rows=, as in bands(x, depth=2) or bands(x, rows=[3, 1, 4]).");
    }
    const BandPlanPtr plan = TRY(call.isNone("rows") ? cutByDepth(x.shape(), TRY(call.integer("depth")))
                                                     : cutByRows(x.shape(), TRY(call.integers("rows"))));
    return Value{
        copied(call, ops::onPlan(x, plan),
               plan ? "each band gets a buffer of its own." : "an empty tensor has no bands, and stays dense.")};
}

Result<Value> runGather(Call& call) {
    const Tensor x = TRY(call.tensor("x"));
    if (x.plan()) return Value{copied(call, ops::gathered(x), "the bands are joined in one buffer.")};
    call.note("A view: it is dense already.");
    return Value{x};
}

Result<Value> runWithWorkers(Call& call) {
    Tensor x = TRY(call.tensor("x"));
    const Index workers = TRY(call.integer("workers"));
    if (const Status status = checkWorkers(workers); !status) return call.at("workers", Failed(status.error()));
    x.workers = static_cast<int>(workers);
    call.note("A view: only the worker count changes.");
    return Value{std::move(x)};
}

/// `x.reshape(shape)` in this order, which PyTorch can only do by reversing the axes.
Term reshapedTerm(Site& site, const std::string& shape, const Term& order) {
    const Writer& writer = site.writer;
    const Term& x = site["x"];
    const bool byColumns = *order.value.as<std::string>() == "F";
    if (!byColumns || !writer.isTorch()) return x.method("reshape", shape + (byColumns ? ", order=\"F\"" : ""));
    const Shape& result = site.result().shape();
    const Term walked = reversedTerm(writer, x, x.tensor()->rank())
                            .method("reshape", python::looseIntegers({result.rbegin(), result.rend()}));
    return reversedTerm(writer, walked, site.result().rank());
}

Term emitReshape(Site& site) {
    return reshapedTerm(site, site["shape"].loose(), site["order"]);
}

Term emitFlatten(Site& site) {
    const Term& order = site[site["start_axis"].number() != nullptr ? "order" : "start_axis"];
    if (site.result().rank() != 1) return reshapedTerm(site, python::looseIntegers(site.result().shape()), order);
    if (site.writer.isTorch() && *order.value.as<std::string>() == "C") return site["x"].method("flatten");
    return reshapedTerm(site, "-1", order);
}

Term emitTorchFortran(Site& site) {
    const int rank = site.result().rank();
    return reversedTerm(site.writer, reversedTerm(site.writer, site["x"], rank).method("contiguous"), rank);
}

Term emitBands(Site& site) {
    site.writer.remark("bands change no value");
    return emitCopy(site);
}

Function viewOrCopy(std::string_view declaration, std::string_view help, std::string_view example, Function::Run run,
                    Emitter emitter) {
    // What is flipped is row-major in PyTorch, which would then not copy again.
    const auto copying = [emitter = std::move(emitter)](Site& site) {
        const python::Survey& survey = site.writer.survey();
        const bool isSeenLater = !survey.written.empty() || survey.showsLayout(site.result());
        if (site.operation->kind == OperationKind::Copy && survey.isFlipped(*site["x"].tensor()) && isSeenLater)
            site["x"] = site["x"].method("clone", "memory_format=torch.contiguous_format");
        return emitter.termAt(site);
    };
    return {FunctionGroup::ViewOrCopy, declaration,         help, example, std::move(run),
            layoutEmitter(copying),    LayoutUse::IfWritten};
}

Function castFunction(DType dtype, std::string_view declaration, std::string_view help, std::string_view example) {
    return {
        FunctionGroup::Copy, declaration, help, example, [dtype](Call& call) { return castTo(call, dtype); }, emitCopy};
}

}  // namespace

Term emitCopy(Site& site) {
    const Term& x = site.tensorOperand(0);
    if (site.operation->kind == OperationKind::View) return x;
    return x.dtype() == site.result().dtype ? site.writer.copy(x) : site.writer.cast(x, site.result().dtype);
}

std::vector<Function> copyFunctions() {
    using enum FunctionGroup;
    return {
        viewOrCopy(R"(reshape(x, *shape, order="C"))",
                   "The same cells in another shape; one extent may be -1. It copies only if it must.",
                   "r = arange(6).reshape(2, -1)", runReshape, emitReshape),
        viewOrCopy(R"(flatten|ravel(x, start_axis=0, end_axis=-1, order="C"))", "Merges these axes, or all, into one.",
                   "r = arange(24).reshape(2, 3, 4).flatten(1)", runFlatten, emitFlatten),
        viewOrCopy("contiguous|ascontiguousarray(x)", "A row-major tensor: x itself if it is one.",
                   "r = arange(6).reshape(2, 3).T.contiguous()", runContiguous,
                   when(isOfRank0, "{x}", {"np.ascontiguousarray({x})", "{x}.contiguous()"})),
        viewOrCopy("asfortranarray(x)", "A column-major tensor: x itself if it is one.",
                   "r = asfortranarray(arange(6).reshape(2, 3))", runFortran,
                   when(isOfRank0, "{x}", {"np.asfortranarray({x})", emitTorchFortran})),
        Function(Copy, "clone|copy(x)", "A row-major copy with a storage of its own.", "x = arange(3)\nr = x.clone()",
                 runClone, emitCopy),
        Function(Copy, "astype|to(x, dtype)",
                 "A copy in another dtype. Floats round to nearest even, and are cut towards zero for integers.",
                 "r = tensor([1.9, -1.9]).astype(int32)", runAsType, emitCopy),
        castFunction(DType::Float32, "float(x)", "A copy as float32.", "r = arange(3).float()"),
        castFunction(DType::Float16, "half(x)", "A copy as float16.", "r = tensor([0.1, 2049.0]).half()"),
        castFunction(DType::BFloat16, "bfloat16(x)", "A copy as bfloat16.", "r = tensor([0.1, 257.0]).bfloat16()"),
        castFunction(DType::Float64, "double(x)", "A copy as float64.", "r = tensor([0.1, 0.5]).double()"),
        castFunction(DType::Int32, "int(x)", "A copy as int32.", "r = tensor([1.9, -1.9]).int()"),
        castFunction(DType::Int64, "long(x)", "A copy as int64.", "r = tensor([True, False]).long()"),
        castFunction(DType::Bool, "bool(x)", "A copy as bool.", "r = arange(3).bool()"),
        Function(
            Bands, "bands(x, depth=None, rows=None)",
            "Cuts each image into bands that own their buffers: by halving it depth times, or into the listed rows.",
            "r = bands(arange(24).reshape(8, 3), rows=[3, 1, 4])", runBands, emitBands),
        Function(Bands, "gather(x)", "The dense tensor of a banded one.",
                 "x = bands(arange(24).reshape(8, 3), depth=2)\nr = gather(x)", runGather, emitCopy),
        Function(Bands, "with_workers(x, workers)",
                 "The same tensor with another worker count for what is computed from it.",
                 "r = with_workers(ones(8, 3), 2) + 1", runWithWorkers, emitCopy),
    };
}

}  // namespace stridescope::table
