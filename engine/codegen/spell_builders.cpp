#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/codegen/spelling.h"
#include "engine/core/text.h"
#include "engine/ops/generated.h"
#include "engine/ops/given.h"
#include "engine/ops/node.h"
#include "engine/platform/file_stamp.h"

namespace stridescope::python {
namespace {

/// ", dtype=...", unless the library would choose that dtype anyway.
std::string dtypeArgument(const Site& site, std::optional<DType> unasked) {
    return site.result().dtype == unasked ? "" : ", dtype=" + site.writer.dtype(site.result().dtype);
}

DType usualFloatOf(const Writer& writer) {
    return writer.isTorch() ? DType::Float32 : DType::Float64;
}

/// PyTorch cannot count or draw an identity in the others.
bool isCommonDtype(DType dtype) {
    return dtype == DType::Int32 || dtype == DType::Int64 || dtype == DType::Float32 || dtype == DType::Float64;
}

std::string shapeArgument(const Site& site) {
    const Term& shape = site["shape"];
    return shape.value.as<Sequence>() != nullptr ? shape.text : "(" + site.plain("shape") + ",)";
}

Term emitLists(const Site& site) {
    Writer& writer = site.writer;
    const Term& data = site["data"];
    const DType dtype = site.result().dtype;
    if (const Tensor* given = data.tensor())
        return given->dtype == dtype ? writer.copy(data) : writer.cast(data, dtype);
    const bool isInferred = site.isNone("dtype") && (dtype == DType::Int64 || dtype == DType::Bool);
    return isInferred ? writer.call(writer.isTorch() ? "tensor" : "array", data.text) : writer.asTensor(data, dtype);
}

/// Fractional steps are taken by NumPy in float64, as here. PyTorch would round them another way.
Term emitFloatRamp(const Site& site, Term ramp) {
    if (isInteger(site.result().dtype)) ramp = site.writer.numpyCall("floor", ramp.text);
    return site.writer.fromNumPy(ramp, DType::Float64, site.result().dtype);
}

Term emitArange(const Site& site) {
    Writer& writer = site.writer;
    std::string arguments = site.plain("start");
    if (site["step"].text != "1" && site.isNone("stop")) arguments = "0, " + arguments;
    if (!site.isNone("stop")) arguments += ", " + site.plain("stop");
    if (site["step"].text != "1") arguments += ", " + site.plain("step");

    const Tensor& result = site.result();
    const auto& ramp = result.node->as<recipe::Generated>()->generator;
    if (ramp.first.dtype() != DType::Int64) return emitFloatRamp(site, writer.numpyCall("arange", arguments));
    if (result.count() == 0) return writer.valuesOf(result);
    const double furthest = std::abs(ramp.first.toDouble()) + std::abs(ramp.step.toDouble()) * result.count();
    if (result.dtype == DType::Int64 || (isCommonDtype(result.dtype) && furthest < 0x1p24))
        return writer.call("arange", arguments + dtypeArgument(site, DType::Int64));
    return writer.cast(writer.call("arange", arguments), result.dtype);
}

Term emitLinspace(const Site& site) {
    const std::string end = site["endpoint"].text == "True" ? "" : ", endpoint=" + site.plain("endpoint");
    return emitFloatRamp(
        site, site.writer.numpyCall("linspace", fmt::format("{}, {}, {}{}", site.plain("start"), site.plain("stop"),
                                                            site.plain("num"), end)));
}

Term emitEye(const Site& site) {
    Writer& writer = site.writer;
    const std::string extents = site.plain("n") + (site.isNone("m") ? "" : ", " + site.plain("m"));
    if (writer.isTorch() && !isCommonDtype(site.result().dtype))
        return writer.cast(writer.call("eye", extents), site.result().dtype);
    return writer.call("eye", extents + dtypeArgument(site, usualFloatOf(writer)));
}

Term emitFull(const Site& site) {
    const Scalar& fill = site.result().fill;
    // PyTorch refuses a number that overflows the dtype, where it becomes inf here.
    const std::string value = fill.isInfinite() ? numberTerm(fill).text : site.plain("value");
    return site.writer.call("full", fmt::format("{}, {}{}", shapeArgument(site), value, dtypeArgument(site, {})));
}

/// `ZipFile(pack).method(name)` for a path that leads into a pack, since Python cannot open such a path. Else empty.
std::optional<std::string> packedFileCall(Writer& writer, const std::filesystem::path& path, std::string_view method) {
    const std::filesystem::path pack = platform::fileOnTheWayTo(path);
    if (pack.empty()) return std::nullopt;
    writer.require("import zipfile");
    return fmt::format("zipfile.ZipFile({}).{}({})", quotedText(pack.string()), method,
                       quotedText(path.lexically_relative(pack).lexically_normal().generic_string()));
}

/// The bytes as they lie in the file, whatever its format.
Term emitRawLoad(const Site& site, const FileOrigin& file, bool isSwapped) {
    Writer& writer = site.writer;
    const Tensor& result = site.result();
    const bool isNarrow = isNarrowFloat(result.dtype);
    const DType read = !isNarrow ? result.dtype : result.dtype == DType::BFloat16 ? DType::Int16 : DType::Int8;
    const std::string part =
        fmt::format(", {}, count={}, offset={}", writer.numpyDtype(read), result.count(), *file.firstByte);
    const std::optional<std::string> packed = packedFileCall(writer, file.path, "read");
    // The copy can be written to, and does not keep the whole file in memory.
    Term array = packed ? writer.numpyCall("frombuffer", *packed + part).then(".copy()")
                        : writer.numpyCall("fromfile", quotedText(file.path) + part);
    if (isSwapped) array = array.then(".byteswap()");
    array = array.then(
        fmt::format(".reshape({}{})", tupleText(result.shape()), result.layout.isRowMajor() ? "" : ", order=\"F\""));
    array = writer.fromNumPy(array, read, read);
    return isNarrow ? array.then(fmt::format(".view({})", writer.dtype(result.dtype))) : array;
}

std::optional<Term> emitLoad(const Site& site) {
    Writer& writer = site.writer;
    const Tensor& result = site.result();
    const auto* given = result.node->as<recipe::Given>();
    if (given == nullptr || !given->file) return std::nullopt;
    const FileOrigin& file = *given->file;
    const bool isSwapped = result.node->stored()->encoding().isSwapped;
    const std::string path = quotedText(file.path);
    const std::string member = file.member.empty() ? "" : "[" + quotedText(file.member) + "]";
    const std::filesystem::path extension = std::filesystem::path(file.path).extension();
    const bool isAsWritten = std::ranges::all_of(site.arguments, [&](const auto& argument) {
        return argument.first == "path" || argument.first == "member" || site.isNone(argument.first);
    });
    const bool isNative = !isNarrowFloat(result.dtype);

    if (isAsWritten && isNative && (extension == ".npy" || extension == ".npz")) {
        Term array = writer.numpyCall("load", packedFileCall(writer, file.path, "open").value_or(path)).then(member);
        if (isSwapped) array = array.then(fmt::format(".astype({})", writer.numpyDtype(result.dtype)));
        return writer.fromNumPy(array, result.dtype, result.dtype);
    }
    if (isAsWritten && extension == ".safetensors" && (isNative || writer.isTorch()) && !member.empty() &&
        platform::fileOnTheWayTo(file.path).empty()) {
        const std::string module = writer.isTorch() ? "safetensors.torch" : "safetensors.numpy";
        writer.require("import " + module);
        return Term{fmt::format("{}.load_file({}){}", module, path, member)};
    }
    if (file.firstByte) return emitRawLoad(site, file, isSwapped);
    return std::nullopt;
}

}  // namespace

std::optional<Term> emitBuilder(const Site& site) {
    Writer& writer = site.writer;
    const std::string_view name = site.function.name;
    if (name == "tensor") return emitLists(site);
    if (name == "arange") return emitArange(site);
    if (name == "linspace") return emitLinspace(site);
    if (name == "eye") return emitEye(site);
    if (name == "full") return emitFull(site);
    if (name == "load" || name == "load_raw") return emitLoad(site);
    if (name == "zeros" || name == "ones") {
        const std::string shape = site["shape"].tensor() != nullptr ? site.plain("shape")
                                  : writer.isTorch()                ? site["shape"].loose()
                                                                    : site["shape"].text;
        return writer.call(name, shape + dtypeArgument(site, usualFloatOf(writer)));
    }
    if (name == "zeros_like" || name == "ones_like") {
        const DType model = site.operation->operands.front().tensor.dtype;
        return writer.call(name, writer.asTensor(site["x"], model).text + dtypeArgument(site, model));
    }
    return std::nullopt;
}

std::optional<Term> emitQuestion(const Site& site) {
    const std::string_view name = site.function.name;
    const Term& x = site["x"];
    const bool isTorch = site.writer.isTorch();
    if (name == "len") return Term{"len(" + x.text + ")"};
    if (x.tensor() == nullptr) return std::nullopt;
    if (name == "shape" || name == "ndim" || name == "dtype") return x.then(fmt::format(".{}", name));
    if (name == "item") return x.then(".item()");
    if (name == "numel") return x.then(isTorch ? ".numel()" : ".size");
    if (name == "size") return x.then(site.isNone("axis") ? ".shape" : ".shape[" + site.plain("axis") + "]");

    // The others are about the layout, which Python has another of for these.
    if (x.tensor()->plan() || (isTorch && site.writer.survey().isFlipped(*x.tensor()))) return std::nullopt;
    if (name == "is_contiguous") return x.then(isTorch ? ".is_contiguous()" : ".flags.c_contiguous");
    // The stride of an axis of extent 1 means nothing, and each library has its own.
    if (std::ranges::any_of(x.tensor()->shape(), [](Index extent) { return extent < 2; })) return std::nullopt;
    if (name == "strides" && !isTorch) return x.then(".strides");
    if (name == "stride" && isTorch) return x.then(".stride(" + (site.isNone("axis") ? "" : site.plain("axis")) + ")");
    return std::nullopt;
}

}  // namespace stridescope::python
