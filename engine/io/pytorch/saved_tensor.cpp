#include "engine/io/pytorch/saved_tensor.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/io/packed_array.h"
#include "engine/ops/views.h"
#include "engine/traversal/relayout.h"

namespace stridescope::io::pytorch {
namespace {

using pickle::Object;
using pickle::objectOf;
using pickle::stringOf;
using pickle::Value;

/// The classes of storages, and their dtypes. Newer dtypes have none: they lie in untyped storages.
constexpr auto kStorageClasses = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"FloatStorage", "float32"},
    {"DoubleStorage", "float64"},
    {"HalfStorage", "float16"},
    {"BFloat16Storage", "bfloat16"},
    {"ComplexFloatStorage", "complex64"},
    {"ComplexDoubleStorage", "complex128"},
    {"LongStorage", "int64"},
    {"IntStorage", "int32"},
    {"ShortStorage", "int16"},
    {"CharStorage", "int8"},
    {"ByteStorage", "uint8"},
    {"BoolStorage", "bool"},
    {"UntypedStorage", "uint8"},
    {"_UntypedStorage", "uint8"},
    {"QInt8Storage", "qint8"},
    {"QUInt8Storage", "quint8"},
    {"QInt32Storage", "qint32"},
    {"QUInt4x2Storage", "quint4x2"},
    {"QUInt2x4Storage", "quint2x4"},
});

/// The dtypes that we have no name for. All others that are not read take one byte.
constexpr auto kOtherTorchTypes = std::to_array<TorchType>({
    {"qint8", 1, DType::Int8},
    {"quint8", 1, DType::UInt8},
    {"qint32", 4, DType::Int32},
    {"complex32", 4},
    {"bits16", 2},
});

TorchType torchTypeNamed(std::string_view name) {
    if (const std::optional<DType> dtype = dtypeNamed(name)) return {name, sizeOf(*dtype), dtype};
    const auto* other = std::ranges::find(kOtherTorchTypes, name, &TorchType::name);
    return other != kOtherTorchTypes.end() ? *other : TorchType{name};
}

Result<Index> countIn(const Value& value, std::string_view what) {
    if (const auto* count = std::get_if<Index>(&value); count != nullptr && *count >= 0 && *count <= kLargestIndex / 64)
        return *count;
    return fail(FailureKind::FileError, "It is damaged: {} is no count.", what);
}

/// Reads a tuple of extents or strides, or a torch.Size.
Result<std::vector<Index>> countsIn(const Value& value, std::string_view what) {
    const Object& given = objectOf(value);
    const Object& tuple = given.kind == Object::Kind::Call ? objectOf(objectOf(given.arguments).item(0)) : given;
    if (!std::holds_alternative<Object*>(value) || tuple.kind != Object::Kind::Sequence)
        return fail(FailureKind::FileError, "It is damaged: it lacks a shape or strides.");
    TRY(checkRank(std::ssize(tuple.items)));
    std::vector<Index> counts;
    counts.reserve(tuple.items.size());
    for (const Value& item : tuple.items) counts.push_back(TRY(countIn(item, what)));
    return counts;
}

/// All functions that rebuild a strided tensor take its storage, offset, shape and strides first.
Result<Layout> layoutIn(const Object& arguments, const SavedTensor& tensor) {
    Layout layout;
    layout.offset = tensor.storage.offset + TRY(countIn(arguments.item(1), "its offset"));
    layout.shape = TRY(countsIn(arguments.item(2), "an extent"));
    layout.strides = TRY(countsIn(arguments.item(3), "a stride"));
    if (layout.strides.size() != layout.shape.size()) {
        return fail(FailureKind::FileError, "It is damaged: it has the shape {} but the strides {}.",
                    tupleText(layout.shape), tupleText(layout.strides));
    }
    TRY(checkedBytes(layout.shape, tensor.type.size));
    TRY(ops::checkAddresses(layout));
    // A few bytes could otherwise hold a tensor that takes years to read.
    if (const Index cells = inMemoryOrder(layout).count(); cells > tensor.storage.count)
        TRY(checkLimit("cells in a view that overlaps itself", cells, limits::kOverlappingCells));
    return layout;
}

/// The parameters are the scheme, and then a scale and a zero point, or one of each for every channel.
std::string quantisationIn(const Object& parameters) {
    const Value scale = parameters.item(1);
    const Value zeroPoint = parameters.item(2);
    if (!std::holds_alternative<double>(scale) || !std::holds_alternative<Index>(zeroPoint))
        return "These are the stored integers. The scale and the zero point of each channel are not applied.";
    return fmt::format("These are the stored integers q, which stand for (q - {}) * {}.", std::get<Index>(zeroPoint),
                       std::get<double>(scale));
}

Failed notRead(std::string_view function) {
    if (function == "_rebuild_meta_tensor_no_storage")
        return fail(FailureKind::UnsupportedDtype, "It was on the meta device, so it has no values.");
    if (function.starts_with("_rebuild_sparse"))
        return fail(FailureKind::UnsupportedDtype, "It is sparse, which is not supported. Save its to_dense().");
    return fail(FailureKind::UnsupportedDtype, "It is a kind of tensor that is not supported, made by {}.",
                excerptOf(function));
}

}  // namespace

// The reference is ("storage", class, key, device, count), and in the legacy format then None or (key, offset, count).
Result<SavedStorage> savedStorageOf(const Object& reference) {
    const Object& fields = objectOf(reference.arguments);
    if (reference.kind != Object::Kind::Persistent || stringOf(fields.item(0)) != "storage")
        return fail(FailureKind::FileError, "It is damaged: it has no storage.");
    const std::string_view className = objectOf(fields.item(1)).name();
    const auto* known = std::ranges::find(kStorageClasses, className, [](const auto& row) { return row.first; });
    if (known == kStorageClasses.end())
        return fail(FailureKind::UnsupportedDtype, "The storage class {} is not supported.", excerptOf(className));
    SavedStorage storage{stringOf(fields.item(2)), torchTypeNamed(known->second)};
    TRY(checkLimit("bytes in the key of a storage", std::ssize(storage.key), limits::kStorageKeyBytes));
    storage.count = TRY(countIn(fields.item(4), "the size of its storage"));
    if (const Object& part = objectOf(fields.item(5)); !part.items.empty())
        storage.offset = TRY(countIn(part.item(1), "the offset of its storage"));
    return storage;
}

Result<SavedTensor> savedTensorOf(const Object& found) {
    if (found.kind == Object::Kind::Persistent) {
        const SavedStorage storage = TRY(savedStorageOf(found));
        return SavedTensor{storage, storage.type, Layout::rowMajor({storage.count})};
    }
    const std::string_view function = objectOf(found.callee).name();
    const Object& arguments = objectOf(found.arguments);
    const bool hasOwnType = function == "_rebuild_tensor_v3";
    const bool isQuantised = function == "_rebuild_qtensor";
    if (function != "_rebuild_tensor" && function != "_rebuild_tensor_v2" && !hasOwnType && !isQuantised)
        return notRead(function);

    SavedTensor tensor{TRY(savedStorageOf(objectOf(arguments.item(0))))};
    tensor.type = hasOwnType ? torchTypeNamed(objectOf(arguments.item(6)).name()) : tensor.storage.type;
    tensor.layout = TRY(layoutIn(arguments, tensor));
    if (isQuantised) tensor.quantisation = quantisationIn(objectOf(arguments.item(4)));
    const Object& flags = objectOf(arguments.item(hasOwnType ? 7 : 6));
    if (isQuantised || flags.entries.size() > 2) return tensor;
    const auto isSet = [](const Value& flag) { return std::holds_alternative<bool>(flag) && std::get<bool>(flag); };
    const DType dtype = tensor.type.dtype.value_or(DType::UInt8);
    tensor.isConjugated = isSet(flags.entry("conj")) && isComplex(dtype);
    tensor.isNegated = isSet(flags.entry("neg"));
    if (tensor.isNegated && !isFloat(dtype) && !isComplex(dtype)) return notRead("_neg_view");
    return tensor;
}

}  // namespace stridescope::io::pytorch
