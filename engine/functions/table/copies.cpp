#include <algorithm>

#include "engine/bands/cutting.h"
#include "engine/core/text.h"
#include "engine/functions/table/table.h"
#include "engine/ops/copy.h"
#include "engine/ops/views.h"
#include "engine/traversal/result_order.h"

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

/// The order "A" is "F" for a tensor that is column-major, and else "C".
Result<bool> isColumnOrder(Call& call, const Tensor& x, std::string_view parameter) {
    const std::string order = TRY(call.string(parameter));
    if (order == "C" || order == "F") return order == "F";
    if (order != "A")
        return call.at(parameter, fail(FailureKind::InvalidArgument, R"(The order is "C", "F" or "A", not {}.)",
                                       quotedText(order)));
    const bool byColumns = !fortranOrderOf(x).empty();
    TRY(call.set(parameter, {std::string(byColumns ? "F" : "C")}));
    return byColumns;
}

Result<Value> reshaped(Call& call, const Tensor& x, const Shape& shape, std::string_view order = "order",
                       std::string_view whyCopied = {}) {
    const bool byColumns = TRY(isColumnOrder(call, x, order));
    const Shape walked = byColumns ? Shape(shape.rbegin(), shape.rend()) : shape;
    Result<Tensor> result = ops::viewAs(byColumns ? reversed(x) : x, walked);
    if (result && whyCopied.empty()) {
        call.note("A view: the new strides walk the same addresses in the same order.");
    } else {
        const std::string reason =
            result ? std::string(whyCopied)
                   : (byColumns ? "with the axes reversed for order F. " : "no strides give this order. ") +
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
    const std::string_view order = call.value("start_axis").as<std::string>() != nullptr ? "start_axis" : "order";
    if (call.value(order).text() == R"("K")") {
        return call.expand(fmt::format("{}(permute(x, axes))", call.name()),
                           {{"axes", tupleOfAxes(orderOfResult(Dialect::NumPy, {&x.layout, 1}))}});
    }
    const bool isRavel = call.name() == "ravel";
    const bool isContiguous = TRY(isColumnOrder(call, x, order)) ? x.layout.isColumnMajor() : x.layout.isRowMajor();
    const std::string_view why =
        isRavel ? isContiguous ? "" : "ravel gives a view only of contiguous cells." : "NumPy's flatten always copies.";
    if (order == "start_axis" || (!call.isGiven("start_axis") && !call.isGiven("end_axis"))) {
        const bool copies = isRavel ? call.library() != Dialect::Stridescope
                                    : call.library() == Dialect::NumPy && call.reading() == Dialect::NumPy;
        return reshaped(call, x, {x.count()}, order, copies ? why : "");
    }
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

/// NumPy's two functions also cast, and give a tensor of rank 0 an axis. Empty if there is nothing of that to do.
std::optional<Result<Value>> preparedAsInNumPy(Call& call, char order) {
    const auto* x = call.value("x").as<Tensor>();
    const bool lacksAxis =
        call.name() != "contiguous" && (x != nullptr ? x->rank() == 0 : call.value("x").as<Scalar>() != nullptr);
    if (call.isNone("dtype") && (!lacksAxis || call.library() != Dialect::NumPy)) return std::nullopt;
    return call.expand(fmt::format(R"(np.array(x, dtype, copy=False, order="{}", ndmin=1))", order));
}

Result<Value> runContiguous(Call& call) {
    if (std::optional<Result<Value>> prepared = preparedAsInNumPy(call, 'C')) return *std::move(prepared);
    const Tensor x = TRY(call.dense("x"));
    if (call.value("memory_format").text() == "torch.preserve_format" && !x.layout.isRowMajor())
        return call.at("memory_format",
                       fail(FailureKind::InvalidArgument, "contiguous cannot preserve the format. Use clone."));
    if (const Permutation order = TRY(askedOrder(call, x.rank())); !order.empty()) {
        if (!permuted(x.layout, order).isRowMajor())
            return Value{copied(call, ops::clone(x, order), "the channels become the innermost axis.")};
        call.note("A view: the channels are the innermost axis already.");
        return Value{x};
    }
    if (x.layout.isRowMajor()) {
        call.note("A view: it is row-major already.");
        return Value{x};
    }
    return Value{copied(call, ops::clone(x),
                        fmt::format("the strides are {}, and row-major needs {}.", tupleText(x.layout.strides),
                                    tupleText(Layout::rowMajor(x.shape()).strides)))};
}

Result<Value> runFortran(Call& call) {
    if (std::optional<Result<Value>> prepared = preparedAsInNumPy(call, 'F')) return *std::move(prepared);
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

/// Copies x into a dtype, in the order that the call asks for.
Result<Value> copyAs(Call& call, const Tensor& x, DType dtype, std::string_view reason) {
    const Tensor copy = TRY(ops::cast(x, dtype, TRY(askedOrder(call, x.rank(), &x.layout))));
    return Value{copied(call, copy, reason)};
}

Result<Value> runClone(Call& call) {
    const Tensor x = TRY(call.tensor("x"));
    return copyAs(call, x, x.dtype, "a clone always has a storage of its own.");
}

Result<Value> castTo(Call& call, std::optional<DType> asked) {
    const Tensor x = TRY(call.tensor("x"));
    const DType dtype = asked.value_or(x.dtype);
    // Only NumPy's astype copies unless it is told not to.
    const bool isAsType = call.name() == "astype" && !call.isPart();
    const bool mustCopy = call.isGiven("copy") ? TRY(call.flag("copy"))
                                               : isAsType || (call.library() != Dialect::Torch &&
                                                              call.callee().signature->home.empty() && !call.isPart());
    if (TRY(hasAskedOrder(call, x)) && dtype == x.dtype && !mustCopy) {
        call.note("A view: it has this dtype already.");
        return Value{x};
    }
    return copyAs(call, x, dtype, fmt::format("each {} is written as a {}.", nameOf(x.dtype), nameOf(dtype)));
}

bool isDevice(const Value& value) {
    const auto* text = value.as<std::string>();
    return text != nullptr && (*text == "cpu" || *text == "mps" || text->starts_with("cuda"));
}

Result<Value> runAsType(Call& call) {
    // PyTorch's `to` takes a device, a dtype or a tensor to be like.
    for (const Value& item :
         call.isGiven("operands") ? call.value("operands").itemsOrSelf() : std::span<const Value>()) {
        if (!isDevice(item))
            TRY(call.set("dtype", item.as<Tensor>() != nullptr ? Value{item.as<Tensor>()->dtype} : item));
    }
    if ((call.callee().signature->home != "Tensor" || call.name() == "type") &&
        (call.isNone("dtype") || isDevice(call.value("dtype"))))
        return call.at("dtype", fail(FailureKind::TypeMismatch, "Expected a dtype such as float32, but got {}.",
                                     call.value("dtype").text()));
    return castTo(call, TRY(call.dtype("dtype")));
}

Result<Value> runOverwrite(Call& call) {
    const Tensor x = TRY(call.input("x"));
    if (const auto* source = call.value("src").as<Tensor>()) {
        if (call.name().starts_with("fill") && source->rank() > 0)
            return call.at("src", fail(FailureKind::InvalidArgument, "{} takes one number, not the shape {}.",
                                       call.name(), tupleText(source->shape())));
        if (call.name() == "copyto" && !ops::castsInPlace(source->dtype, x.dtype))
            return call.at("src", fail(FailureKind::InvalidArgument, "copyto does not put {} into {}. Cast it first.",
                                       nameOf(source->dtype), nameOf(x.dtype)));
    }
    Value written = TRY(call.expand("x[...] = src; x"));
    // What works in place in NumPy returns nothing.
    return call.reading() == Dialect::NumPy ? Value() : std::move(written);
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
    // It may copy cells that a reshape would view.
    if (site.operation->kind == OperationKind::Copy &&
        site.writer.survey().showsSharing(*site["x"].tensor(), site.result()) &&
        ops::viewAs(*site["x"].tensor(), site.result().shape()))
        site["x"] = site.writer.copy(site["x"]);
    const Term& order = site[site["start_axis"].number() != nullptr ? "order" : "start_axis"];
    if (site.result().rank() != 1) return reshapedTerm(site, python::looseIntegers(site.result().shape()), order);
    if (site.writer.isTorch() && *order.value.as<std::string>() == "C") return site["x"].method("flatten");
    return reshapedTerm(site, "-1", order);
}

Term emitTorchFortran(Site& site) {
    const int rank = site.result().rank();
    return reversedTerm(site.writer, reversedTerm(site.writer, site["x"], rank).method("contiguous"), rank);
}

/// The export gives a copy its order where a later line would see it.
bool hasOtherOrder(Site& site) {
    return isOfRank0(site) || !site.isDefault("memory_format");
}

Term emitBands(Site& site) {
    site.writer.remark("bands change no value");
    return emitCopy(site);
}

Function viewOrCopy(std::string_view declaration, std::string_view help, std::string_view example, Function::Run run,
                    Emitter emitter) {
    return {FunctionGroup::ViewOrCopy,         std::string(declaration), help, example, std::move(run),
            layoutEmitter(std::move(emitter)), LayoutUse::IfWritten};
}

Function castFunction(DType dtype, std::string_view declaration, std::string_view help, std::string_view example) {
    return {FunctionGroup::Copy,
            std::string(declaration),
            help,
            example,
            [dtype](Call& call) { return castTo(call, dtype); },
            emitCopy};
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
        viewOrCopy("contiguous|ascontiguousarray(x, dtype=None, memory_format=None)",
                   "A row-major tensor: x itself if it is one.", "r = arange(6).reshape(2, 3).T.contiguous()",
                   runContiguous, when(hasOtherOrder, emitCopy, {"np.ascontiguousarray({x})", "{x}.contiguous()"})),
        viewOrCopy("asfortranarray(x, dtype=None)", "A column-major tensor: x itself if it is one.",
                   "r = asfortranarray(arange(6).reshape(2, 3))", runFortran,
                   when(isOfRank0, "{x}", {"np.asfortranarray({x})", emitTorchFortran})),
        Function(Copy, R"(clone|copy(x, order=None, memory_format=None); ndarray.copy(self, order="C"))",
                 "A copy with a storage of its own.", "x = arange(3)\nr = x.clone()", runClone, emitCopy),
        Function(Copy,
                 "astype|to(x, dtype, order=None, copy=None); Tensor.to|Tensor.type|Tensor.type_as(self, *operands=(), "
                 "dtype=None, copy=None, memory_format=None)",
                 "A copy in another dtype. Floats round to nearest even, and are cut towards zero for integers.",
                 "r = tensor([1.9, -1.9]).astype(int32)", runAsType, emitCopy),
        castFunction(DType::Float32, "float(x)", "A copy as float32.", "r = arange(3).float()"),
        castFunction(DType::Float16, "half(x)", "A copy as float16.", "r = tensor([0.1, 2049.0]).half()"),
        castFunction(DType::BFloat16, "bfloat16(x)", "A copy as bfloat16.", "r = tensor([0.1, 257.0]).bfloat16()"),
        castFunction(DType::Float64, "double(x)", "A copy as float64.", "r = tensor([0.1, 0.5]).double()"),
        castFunction(DType::Int32, "int(x)", "A copy as int32.", "r = tensor([1.9, -1.9]).int()"),
        castFunction(DType::Int64, "long(x)", "A copy as int64.", "r = tensor([True, False]).long()"),
        castFunction(DType::Int16, "Tensor.short(self)", "A copy as int16.", "r = arange(3).short()"),
        castFunction(DType::UInt8, "Tensor.byte(self)", "A copy as uint8.", "r = arange(3).byte()"),
        formula(ViewOrCopy, "Tensor.reshape_as(self, other)", "A reshape to the shape of the other.",
                "r = arange(6).reshape_as(ones(2, 3))", "reshape(x, b.shape)"),
        Function(Copy, "Tensor.copy_(self, src); np.copyto(dst:x, src)", "Writes the source to x.",
                 "r = zeros(3).copy_(arange(3))", runOverwrite),
        Function(Copy, "Tensor.fill_|ndarray.fill(self, value:src)", "Writes the value to every cell of x.",
                 "r = zeros(3).fill_(7)", runOverwrite),
        formula(Copy, "Tensor.zero_(self)", "Writes 0 to every cell of x.", "r = ones(3).zero_()", "x[...] = 0; x"),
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
