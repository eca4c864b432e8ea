#include <algorithm>

#include "engine/core/text.h"
#include "engine/functions/table/table.h"
#include "engine/io/file_tree.h"
#include "engine/io/raw_file.h"
#include "engine/io/readers.h"
#include "engine/ops/given.h"
#include "engine/ops/views.h"
#include "engine/python/flips.h"

namespace stridescope::table {
namespace {

Result<std::size_t> chosenMember(Call& call, const io::TensorFile& file, const std::filesystem::path& path) {
    const std::vector<io::Member>& members = file.members();
    if (members.empty()) return fail(FailureKind::FileError, "{} holds no tensor.", path.string());
    if (call.isNone("member")) {
        if (members.size() == 1) return 0;
        return fail(FailureKind::InvalidArgument, "{} holds {}. Name one, as in load(path, {}).", path.string(),
                    countText(std::ssize(members), "tensor"), quotedText(members.front().name));
    }
    const std::string name = TRY(call.string("member"));
    if (const std::optional<std::size_t> found = file.find(name)) return *found;
    constexpr std::size_t kMaxCandidates = 2000;
    std::vector<std::string> names;
    for (std::size_t k = 0; k < std::min(members.size(), kMaxCandidates); ++k) names.push_back(members[k].name);
    return call.at("member", fail(FailureKind::FileError, "{} has no tensor {}.{}", path.string(), quotedText(name),
                                  suggestionText(name, names)));
}

Result<std::optional<Index>> skippedCount(Call& call, std::string_view parameter) {
    if (call.isNone(parameter)) return std::nullopt;
    const Index count = TRY(call.integer(parameter));
    if (count < 0) return call.at(parameter, fail(FailureKind::InvalidArgument, "{} cannot be negative.", parameter));
    return count;
}

Result<io::Reading> readingOf(Call& call) {
    io::Reading reading{.dtype = TRY(call.dtype("dtype")),
                        .skipRows = TRY(skippedCount(call, "skiprows")),
                        .skipColumns = TRY(skippedCount(call, "skipcols"))};
    if (!call.isNone("keepempty")) reading.keepsEmptyRows = !TRY(call.number("keepempty")).isZero();
    if (call.isNone("decimal")) return reading;
    const std::string mark = TRY(call.string("decimal"));
    if (mark != "." && mark != ",") {
        return call.at("decimal", fail(FailureKind::InvalidArgument, R"(The decimal mark is "." or ",".)"));
    }
    reading.decimal = mark[0];
    return reading;
}

/// Null unless the tensor was read from a file.
const FileOrigin* fileOriginOf(const Tensor& tensor) {
    const auto* given = tensor.node->as<recipe::Given>();
    return given != nullptr && given->file ? &*given->file : nullptr;
}

/// Loads may share a storage. Once that was written to, a load starts again from what the file holds.
Value asInTheFile(Call& call, const Tensor& tensor) {
    const FileOrigin* origin = fileOriginOf(tensor);
    if (origin == nullptr || !call.context().isWritten(tensor.storageId())) return {tensor};
    return {ops::detached(tensor, tensor.node->stored(), *origin)};
}

Result<Value> loadMember(Call& call, const io::TensorFile& file, std::size_t member, const io::Reading& reading) {
    const io::Member described = TRY(file.describe(member, reading, call.context().control));
    if (!described.assumption.empty()) {
        call.note(described.alternatives.empty()
                      ? described.assumption
                      : fmt::format("{} Or try {}.", described.assumption, described.alternatives.front().text()));
    }
    return asInTheFile(call, TRY(file.load(member, reading, call.workers(), call.context().control)));
}

Result<Value> runLoad(Call& call) {
    const std::filesystem::path path = TRY(call.path("path"));
    const io::Reading reading = TRY(readingOf(call));
    CallContext& context = call.context();
    const auto load = [&]() -> Result<Value> {
        const io::TensorFilePtr file = TRY(context.openFiles.open(path, context.control));
        context.files.back().opened = file;
        return loadMember(call, *file, TRY(chosenMember(call, *file, path)), reading);
    };
    Result<Value> loaded = load();
    // A stamp does not see every change, such as that of a shard in another folder.
    const bool mayBeStale =
        !loaded && loaded.error().kind == FailureKind::FileError && context.openFiles.dropInherited(path);
    return mayBeStale ? load() : loaded;
}

/// Views a storage of a file's bare values as this format has them, if they are the same bytes.
std::optional<Tensor> sharedAs(const Tensor& storage, const io::RawFormat& format) {
    const Encoding encoding = storage.node->stored()->encoding();
    const bool isSwapped = format.isBigEndian && sizeOf(format.dtype) > 1;
    if (fileOriginOf(storage)->firstByte != format.offset || encoding.isSwapped != isSwapped) return std::nullopt;
    if (storage.dtype == format.dtype) return storage;
    if (isSwapped || encoding.hasLooseBools || format.dtype == DType::Bool) return std::nullopt;
    const Result<Tensor> view = ops::reinterpret(storage, format.dtype);
    return view && view->shape() == format.shape ? std::optional(*view) : std::nullopt;
}

/// Returns all the values of a file that are aligned as those of the format, in a storage that other lines share.
Result<Tensor> rawStorageOf(Call& call, const std::filesystem::path& path, io::RawFormat format) {
    format.offset %= sizeOf(format.dtype);
    format.shape = {(std::ssize(TRY(io::contentOf(path))->bytes()) - format.offset) / sizeOf(format.dtype)};
    std::vector<Tensor>& known = call.context().openFiles.rawStoragesOf(path);
    for (const Tensor& storage : known) {
        if (const std::optional<Tensor> shared = sharedAs(storage, format)) {
            call.context().files.back().rawStorage = storage;
            return *shared;
        }
    }
    known.push_back(TRY(TRY(io::openRaw(path, format))->load(0, call.workers(), call.context().control)));
    call.context().files.back().rawStorage = known.back();
    return known.back();
}

Result<Value> loadRawView(Call& call, const std::filesystem::path& path, const io::RawFormat& format) {
    if (format.offset < 0)
        return call.at("offset", fail(FailureKind::InvalidArgument, "The offset cannot be negative."));
    const Strides strides = TRY(call.integers("strides"));
    const Tensor storage = TRY(rawStorageOf(call, path, format));
    Tensor view = TRY(ops::asStrided(storage, {format.shape, strides, format.offset / sizeOf(format.dtype)}));
    if (!view.isInside()) {
        return fail(FailureKind::FileError, "The layout reaches the addresses {} to {}, but {} holds {}.",
                    groupedText(view.layout.reach().lowest), groupedText(view.layout.reach().highest), path.string(),
                    countText(storage.count(), "value"));
    }
    view.workers = call.workers();
    return asInTheFile(call, view);
}

Result<Value> runLoadRaw(Call& call) {
    const std::filesystem::path path = TRY(call.path("path"));
    const std::optional<DType> dtype = TRY(call.dtype("dtype"));
    if (!dtype)
        return call.at("dtype", fail(FailureKind::InvalidArgument, "Bare values need a dtype, such as float32."));
    const std::string order = TRY(call.string("byteorder"));
    if (order != "little" && order != "big" && order != "<" && order != ">") {
        return call.at("byteorder", fail(FailureKind::InvalidArgument, R"(The byte order is "little" or "big".)"));
    }
    Shape shape = TRY(call.integers("shape"));
    const Index offset = TRY(call.integer("offset"));
    const io::RawFormat format{*dtype, std::move(shape), offset, order == "big" || order == ">"};
    if (!call.isNone("strides")) return loadRawView(call, path, format);
    return loadMember(call, *TRY(io::openRaw(path, format)), 0, {});
}

/// `ZipFile(pack).method(name)` for a path that leads into a pack, since Python cannot open such a path. Else empty.
std::optional<std::string> packedFileCall(Writer& writer, const std::filesystem::path& path, std::string_view method) {
    const std::filesystem::path pack = platform::fileOnTheWayTo(path);
    if (pack.empty()) return std::nullopt;
    writer.require("import zipfile");
    return fmt::format("zipfile.ZipFile({}).{}({})", quotedText(pack.string()), method,
                       quotedText(path.lexically_relative(pack).lexically_normal().generic_string()));
}

/// Views an array of a whole storage through the tensor's layout. NumPy's strides count bytes.
Term viewOfStorage(Writer& writer, const Term& array, const Tensor& tensor, DType read) {
    const Layout& layout = tensor.layout;
    const bool isWhole = layout.count() == tensor.storageCount() && layout.offset == 0;
    if (isWhole && (layout.isRowMajor() || layout.isColumnMajor())) {
        const std::string order = layout.isRowMajor() ? "" : ", order=\"F\"";
        return writer.fromNumPy(array.method("reshape", tupleText(layout.shape) + order), read, read);
    }
    if (writer.isTorch()) {
        return writer.fromNumPy(array, read, read)
            .method("as_strided",
                    fmt::format("{}, {}, {}", tupleText(layout.shape), tupleText(layout.strides), layout.offset));
    }
    writer.require("from numpy.lib.stride_tricks import as_strided");
    Strides bytes = layout.strides;
    for (Index& stride : bytes) stride *= sizeOf(read);
    const Term start = layout.offset == 0 ? array : array.then(fmt::format("[{}:]", layout.offset));
    return {fmt::format("as_strided({}, {}, {})", start.text, tupleText(layout.shape), tupleText(bytes))};
}

/// The dtype itself, or an integer of its size if NumPy lacks it.
DType readableInNumPy(DType dtype) {
    return !python::isNarrowFloat(dtype) ? dtype : dtype == DType::BFloat16 ? DType::Int16 : DType::Int8;
}

/// Reads the bytes as they lie in the file, whatever its format, if they lie there uncompressed. The code then holds
/// the values of any other tensor, which loses its gaps and its ties.
std::optional<Term> emitLoadRaw(Site& site) {
    Writer& writer = site.writer;
    const Tensor& result = site.result();
    const FileOrigin* file = fileOriginOf(result);
    const bool isTied = writer.survey().tied.contains(result.storageId());
    if (file == nullptr || !file->firstByte) {
        const bool isDense = result.count() == result.storageCount() &&
                             result.layout == Layout::dense(result.shape(), result.layout.axisOrder());
        if ((isTied || !isDense) && writer.survey().showsSharing(result, result))
            return site.decline("Other lines depend on its storage, which the file does not hold as it is.");
        return std::nullopt;
    }
    if (writer.isTorch() && python::hasNegativeStride(result)) return site.decline("PyTorch has no negative strides.");
    const Storage& storage = *result.node->stored();
    const DType read = readableInNumPy(result.dtype);
    const std::string part =
        fmt::format(", {}, count={}, offset={}", writer.numpyDtype(readableInNumPy(storage.dtype())), storage.count(),
                    *file->firstByte);
    const std::optional<std::string> packed = packedFileCall(writer, file->path, "read");
    // The copy can be written to, and does not keep the whole file in memory.
    Term array = packed ? writer.numpyCall("frombuffer", *packed + part).method("copy")
                        : writer.numpyCall("fromfile", quotedText(file->path) + part);
    if (storage.encoding().isSwapped) array = array.method("byteswap");
    if (isTied) array = writer.sharedStorage(result.storageId(), array);
    if (storage.dtype() != result.dtype) array = array.method("view", writer.numpyDtype(read));
    array = viewOfStorage(writer, array, result, read);
    return read != result.dtype ? array.method("view", writer.dtype(result.dtype)) : array;
}

/// Returns the extension of the format that the file's content is in, whatever its name.
std::filesystem::path truthfulExtensionOf(const std::filesystem::path& path) {
    const Result<BufferPtr> content = io::contentOf(path);
    const io::FileFormat* format = content ? io::formatOfContent(io::textOf(**content), path) : nullptr;
    return format == nullptr || format->extensions.empty() ? "" : format->extensions.front();
}

/// Uses the format's own reader, if Python has one and the line takes the file as it was written.
std::optional<Term> emitLoad(Site& site) {
    Writer& writer = site.writer;
    const Tensor& result = site.result();
    const FileOrigin* file = fileOriginOf(result);
    const bool isAsWritten = std::ranges::all_of(site.arguments, [](const Site::Argument& each) {
        return each.isDefault || each.role == "path" || each.role == "member";
    });
    if (file == nullptr || !isAsWritten) return emitLoadRaw(site);
    const std::string path = quotedText(file->path);
    const std::filesystem::path extension = truthfulExtensionOf(file->path);
    const bool isNative = !python::isNarrowFloat(result.dtype);

    if (isNative && (extension == ".npy" || extension == ".npz")) {
        Term array = writer.numpyCall("load", packedFileCall(writer, file->path, "open").value_or(path));
        if (!file->member.empty()) array = array.then("[" + quotedText(file->member) + "]");
        if (result.node->stored()->encoding().isSwapped)
            array = array.method("astype", writer.numpyDtype(result.dtype));
        return writer.fromNumPy(array, result.dtype, result.dtype);
    }
    if (extension == ".safetensors" && (isNative || writer.isTorch()) && !file->member.empty() &&
        platform::fileOnTheWayTo(file->path).empty()) {
        writer.require("import safetensors");
        return Term{fmt::format(R"(safetensors.safe_open({}, "{}").get_tensor({}))", path,
                                writer.isTorch() ? "pt" : "np", quotedText(file->member))};
    }
    return emitLoadRaw(site);
}

}  // namespace

std::vector<Function> fileFunctions() {
    using enum FunctionGroup;
    return {
        Function(Build,
                 "load(path, member=None, dtype=None, decimal=None, skiprows=None, skipcols=None, keepempty=None)",
                 "A tensor from a file. Name the member if the file holds several.",
                 "x = load(\"a.npy\")\nr = x + load(\"a.npz\", \"w\")", runLoad, emitLoad),
        Function(Build, R"(load_raw(path, dtype, shape=-1, offset=0, byteorder="little", strides=None))",
                 "A tensor from a file of bare values, from a byte offset on. One extent may be -1. With strides, "
                 "which count elements, it is a view of the whole file.",
                 R"(r = load_raw("a.bin", float32, (2, 3)))", runLoadRaw, emitLoadRaw),
    };
}

}  // namespace stridescope::table
