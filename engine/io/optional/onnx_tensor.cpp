#include "engine/io/optional/onnx_tensor.h"

#include <charconv>
#include <cstring>

#include "engine/core/shape.h"
#include "engine/core/text.h"
#include "engine/io/optional/onnx_fields.h"
#include "engine/io/packed_array.h"
#include "engine/io/readers.h"

namespace stridescope::io::onnx {
namespace {

// The tags of onnx.proto.
namespace tensor_tag {
enum : std::uint32_t { Dims = 1, Type = 2, Segment = 3, Name = 8, Raw = 9, External = 13, Location = 14 };
}
namespace attribute_tag {
enum : std::uint32_t { Float = 2, Int = 3, String = 4, Tensor = 5, Floats = 7, Ints = 8, Strings = 9, Sparse = 22 };
}

/// The last string or message with this tag, as far as the message can be read.
std::string_view bytesTagged(std::string_view message, std::uint32_t tag) {
    std::string_view found;
    std::ignore = forEachField(message, [&](const Field& field) {
        if (field.isBytes(tag)) found = field.bytes;
        return Status();
    });
    return found;
}

Status readExternalEntry(std::string_view entry, ExternalData& external) {
    const std::string_view key = bytesTagged(entry, 1);
    const std::string_view value = bytesTagged(entry, 2);
    if (key == "location") external.location = value;
    if (key != "offset" && key != "length") return {};
    Index number = -1;
    const char* const end = value.data() + value.size();
    if (std::from_chars(value.data(), end, number).ptr != end || number < 0 || number > kLargestIndex / 2)
        return fail(FailureKind::FileError, "Its external data cannot have the {} {}.", key, excerptOf(value));
    if (key == "offset") external.offset = number;
    // ONNX Runtime takes a length of 0 as none.
    if (key == "length" && number > 0) external.length = number;
    return {};
}

Failed wrongAmount(const StoredTensor& tensor, std::string_view amount) {
    return fail(FailureKind::FileError,
                "It holds {} values than its shape {} has. The file was cut short, or is damaged.", amount,
                tupleText(tensor.shape));
}

/// Checks the size of the values against the shape. Floats that are listed in one piece are raw bytes.
Status checkValues(StoredTensor& tensor) {
    TRY(checkedBytes(tensor.shape, sizeOf(tensor.type->dtype)));
    const Index needed = tensor.rawBytes();
    Index present = 0;
    if (tensor.external) {
        present = tensor.external->length.value_or(needed);
    } else if (tensor.raw) {
        present = std::ssize(*tensor.raw);
    } else {
        const bool hasVarints = tensor.type->hasVarints();
        TRY(forEachField(tensor.message, [&](const Field& field) -> Status {
            if (field.tag != tensor.listTag) return {};
            if (!hasVarints && field.wire == Wire::Varint)
                return fail(FailureKind::FileError, "It is damaged: floats are stored as integers.");
            present += std::ssize(field.bytes);
            if (!hasVarints && std::ssize(field.bytes) == needed) tensor.raw = field.bytes;
            return {};
        }));
        // Each varint takes a byte at least, which bounds what loading allocates.
        if (hasVarints) present = std::min(needed, present * tensor.type->bytesOfVarint());
    }
    return present == needed ? Status() : wrongAmount(tensor, present < needed ? "fewer" : "more");
}

Status readTensor(StoredTensor& tensor) {
    std::int64_t type = 0;
    ExternalData external;
    bool isExternal = false;
    TRY(forEachField(tensor.message, [&](const Field& field) -> Status {
        if (field.isNumber(tensor_tag::Type)) type = field.number;
        if (field.isNumber(tensor_tag::Location)) isExternal = field.number == 1;
        if (field.isBytes(tensor_tag::Raw)) tensor.raw = field.bytes;
        if (field.isBytes(tensor_tag::External)) return readExternalEntry(field.bytes, external);
        if (field.isBytes(tensor_tag::Segment))
            return fail(FailureKind::UnsupportedDtype,
                        "It is a sequence of tensors or a segment of one, which is not read.");
        if (field.tag != tensor_tag::Dims) return {};
        return forEachVarint(field, [&](Index extent) {
            tensor.shape.push_back(extent);
            return checkRank(std::ssize(tensor.shape));
        });
    }));
    if (isExternal) tensor.external = external;
    tensor.type = TRY(cellTypeNumbered(type));
    tensor.listTag = static_cast<std::uint32_t>(tensor.type->field);
    return checkValues(tensor);
}

/// Reads an attribute such as value_float or value_ints, whose length is that of its list.
Status readPlainAttribute(StoredTensor& tensor) {
    using namespace attribute_tag;
    const std::uint32_t tag = tensor.listTag;
    const bool isText = tag == String || tag == Strings;
    tensor.type = TRY(cellTypeNumbered(isText ? kStringType : tag == Int || tag == Ints ? kInt64Type : kFloatType));
    Index count = 0;
    TRY(forEachField(tensor.message, [&](const Field& field) -> Status {
        if (field.tag != tag) return {};
        if (tensor.type->hasVarints()) {
            return forEachVarint(field, [&](Index) {
                ++count;
                return Status();
            });
        }
        count += std::ssize(field.bytes) / sizeOf(tensor.type->dtype);
        return {};
    }));
    if (tag == Floats || tag == Ints) tensor.shape = {count};
    return checkValues(tensor);
}

StoredTensor readBy(Status (&read)(StoredTensor&), StoredTensor tensor) {
    if (const Status status = read(tensor); !status) tensor.failure = status.error();
    return tensor;
}

}  // namespace

Index StoredTensor::rawBytes() const {
    return type->bytesOf(countOf(shape));
}

StoredTensor parseTensor(std::string_view message) {
    return readBy(readTensor, {.name = bytesTagged(message, tensor_tag::Name), .message = message});
}

StoredTensor parseSparseTensor(std::string_view message) {
    constexpr std::uint32_t kValuesTag = 1;
    return {bytesTagged(bytesTagged(message, kValuesTag), tensor_tag::Name),
            Failure{FailureKind::UnsupportedDtype, "It is a sparse tensor, which is not read."}};
}

std::optional<StoredTensor> parseConstant(std::string_view attribute) {
    constexpr std::uint32_t kNameTag = 1;
    constexpr std::uint32_t kReferenceTag = 21;
    constexpr std::array<std::pair<std::string_view, std::uint32_t>, 6> kPlain{{
        {"value_float", attribute_tag::Float},
        {"value_floats", attribute_tag::Floats},
        {"value_int", attribute_tag::Int},
        {"value_ints", attribute_tag::Ints},
        {"value_string", attribute_tag::String},
        {"value_strings", attribute_tag::Strings},
    }};
    // In a function, the value may be left to its caller.
    if (!bytesTagged(attribute, kReferenceTag).empty()) return std::nullopt;
    const std::string_view name = bytesTagged(attribute, kNameTag);
    if (name == "value") return parseTensor(bytesTagged(attribute, attribute_tag::Tensor));
    if (name == "sparse_value") return parseSparseTensor(bytesTagged(attribute, attribute_tag::Sparse));
    for (const auto& [plainName, tag] : kPlain) {
        if (name == plainName) return readBy(readPlainAttribute, {.message = attribute, .listTag = tag});
    }
    return std::nullopt;
}

Status readList(const StoredTensor& tensor, std::span<std::byte> raw, const RunControl& control) {
    const auto append = [&](const void* bytes, std::size_t count) -> Status {
        if (count > raw.size()) return wrongAmount(tensor, "more");
        if (count > 0) std::memcpy(raw.data(), bytes, count);
        raw = raw.subspan(count);
        return control.check();
    };
    const int varintBytes = tensor.type->bytesOfVarint();
    TRY(forEachField(tensor.message, [&](const Field& field) -> Status {
        if (field.tag != tensor.listTag) return {};
        if (!tensor.type->hasVarints()) return append(field.bytes.data(), field.bytes.size());
        return forEachVarint(field, [&](std::int64_t number) { return append(&number, varintBytes); });
    }));
    return raw.empty() ? Status() : wrongAmount(tensor, "fewer");
}

}  // namespace stridescope::io::onnx
