#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/io/json_walk.h"
#include "engine/io/packed_array.h"
#include "engine/io/readers.h"
#include "engine/io/value_stream.h"

namespace stridescope::io {
namespace {

constexpr Index kLengthBytes = 8;
constexpr std::string_view kMetadataKey = "__metadata__";

struct SafeType {
    std::string_view name;
    DType dtype;
};

/// The format's dtypes, in the order in which the reference writer lays tensors out to keep them aligned.
constexpr std::array<SafeType, 16> kSafeTypes{{
    {"U64", DType::UInt64},
    {"I64", DType::Int64},
    {"F64", DType::Float64},
    {"C64", DType::Complex64},
    {"F32", DType::Float32},
    {"U32", DType::UInt32},
    {"I32", DType::Int32},
    {"BF16", DType::BFloat16},
    {"F16", DType::Float16},
    {"U16", DType::UInt16},
    {"I16", DType::Int16},
    {"F8_E4M3", DType::Float8E4M3},
    {"F8_E5M2", DType::Float8E5M2},
    {"I8", DType::Int8},
    {"U8", DType::UInt8},
    {"BOOL", DType::Bool},
}};

/// One tensor as the header has it, not yet checked.
struct SafeEntry {
    std::string name;
    std::optional<std::string> dtype;
    std::optional<Shape> shape;
    /// The rank that the header claims, which may be more than `shape` keeps.
    Index rank = 0;
    std::vector<Index> offsets;
};

Status collectEntries(const JsonValue& value, std::vector<SafeEntry>& entries) {
    using enum JsonValue::Kind;
    const std::size_t depth = value.keys.size();
    if (depth == 0) return value.kind == Object ? Status() : fail(FailureKind::FileError, "The header is no object.");
    if (value.keys[0] == kMetadataKey) return {};
    if (depth == 1) {
        entries.push_back({value.keys[0]});
        return checkLimit("tensors", std::ssize(entries), limits::kMembers);
    }
    SafeEntry& entry = entries.back();
    const std::string& field = value.keys[1];
    const bool isList = depth == 2 && value.kind == Array;
    const bool isElement = depth == 3 && value.kind == Count;
    if (field == "dtype" && depth == 2 && value.kind == String) {
        entry.dtype = value.text;
    } else if (field == "shape" && isList && !entry.shape) {
        entry.shape.emplace();
    } else if (field == "shape" && isElement) {
        if (++entry.rank <= limits::kRank) entry.shape->push_back(value.count);
    } else if (field == "data_offsets" && isElement && entry.offsets.size() < 2) {
        entry.offsets.push_back(value.count);
    } else if (field == "dtype" || field == "shape" || (field == "data_offsets" && !isList)) {
        return fail(FailureKind::FileError, "The {} of {} is malformed.", field, excerptOf(entry.name));
    }
    return {};
}

/// Checks that the tensors cover the data exactly once. Those that reach past its end fail one by one.
Status checkCoverage(const std::vector<SafeEntry>& entries, Index dataBytes) {
    std::vector<const SafeEntry*> inOrder;
    for (const SafeEntry& entry : entries) {
        if (!entry.dtype || !entry.shape || entry.offsets.size() != 2 || entry.offsets[0] > entry.offsets[1] ||
            entry.offsets[1] > kLargestIndex / 2) {
            return fail(FailureKind::FileError, "The entry {} needs a dtype, a shape and two rising data_offsets.",
                        excerptOf(entry.name));
        }
        inOrder.push_back(&entry);
    }
    std::ranges::sort(inOrder, {}, &SafeEntry::offsets);
    Index covered = 0;
    for (const SafeEntry* entry : inOrder) {
        if (entry->offsets[0] != covered) {
            return fail(FailureKind::FileError, "{} begins at offset {}, not {}: the format allows no {}.",
                        excerptOf(entry->name), groupedText(entry->offsets[0]), groupedText(covered),
                        entry->offsets[0] < covered ? "overlaps" : "gaps");
        }
        covered = entry->offsets[1];
    }
    if (covered >= dataBytes) return {};
    return fail(FailureKind::FileError, "It goes on for {} after the last tensor, which the format does not allow.",
                countText(dataBytes - covered, "byte"));
}

/// Fills in the member as far as the entry is sound.
Status describeEntry(const SafeEntry& entry, Index dataStart, Index fileBytes, Member& member, Packing& packing) {
    TRY(checkRank(entry.rank));
    const auto* type = std::ranges::find(kSafeTypes, *entry.dtype, &SafeType::name);
    const bool isKnown = type != kSafeTypes.end();
    const Index bytes = TRY(checkedBytes(*entry.shape, isKnown ? sizeOf(type->dtype) : 1));
    const Index givenBytes = entry.offsets[1] - entry.offsets[0];
    member.shape = *entry.shape;
    if (isKnown) member.dtype = type->dtype;
    if (isKnown && bytes != givenBytes) {
        return fail(FailureKind::FileError, "The shape {} of {} takes {}, but the header gives it {}.",
                    tupleText(member.shape), nameOf(member.dtype), countText(bytes, "byte"), groupedText(givenBytes));
    }
    const Index end = dataStart + entry.offsets[1];
    if (end > fileBytes) return cutShort("this tensor and all before it", end, fileBytes);
    packing.firstByte = dataStart + entry.offsets[0];
    if (isKnown) return {};
    if (bytes == givenBytes) {
        packing.opaqueCellBytes = 1;
        member.alternatives = {{.dtype = DType::UInt8}};
    }
    return fail(FailureKind::UnsupportedDtype, "The dtype {} is not supported.{}", excerptOf(*entry.dtype),
                packing.opaqueCellBytes ? " With dtype=uint8 it loads as bytes." : "");
}

Result<TensorFilePtr> readSafetensors(const std::filesystem::path& path, const BufferPtr& content,
                                      const RunControl& control) {
    const std::string_view text = textOf(*content);
    const Index fileBytes = std::ssize(text);
    if (fileBytes < kLengthBytes) return cutShort("the length of a header", kLengthBytes, fileBytes);
    std::uint64_t headerBytes = 0;
    std::memcpy(&headerBytes, text.data(), kLengthBytes);
    if (headerBytes > limits::kJsonHeaderBytes) {
        return fail(FailureKind::FileError, "It claims a header of {} bytes, which is past the limit of {}.",
                    headerBytes, groupedText(limits::kJsonHeaderBytes));
    }
    const Index dataStart = kLengthBytes + static_cast<Index>(headerBytes);
    if (dataStart > fileBytes) return cutShort("the header", dataStart, fileBytes);

    std::vector<SafeEntry> entries;
    TRY(walkJson(text.substr(kLengthBytes, headerBytes), [&](const JsonValue& value) {
        return control.isCancelled() ? control.check() : collectEntries(value, entries);
    }));
    TRY(checkCoverage(entries, fileBytes - dataStart));

    auto file = std::make_shared<PackedFile>(path, content, true);
    for (const SafeEntry& entry : entries) {
        TRY(control.check());
        if (file->find(entry.name)) return fail(FailureKind::FileError, "It lists {} twice.", excerptOf(entry.name));
        Member member{entry.name};
        Packing packing;
        if (const Status sound = describeEntry(entry, dataStart, fileBytes, member, packing); !sound) {
            member.failure = located(sound.error(), path, entry.name);
        }
        file->place(std::move(member), packing);
    }
    return file;
}

}  // namespace

Result<TensorFilePtr> openSafetensors(const std::filesystem::path& path, const BufferPtr& content,
                                      RunControl& control) {
    return located(readSafetensors(path, content, control), path);
}

Status writeSafetensors(std::FILE* out, const std::vector<NamedTensor>& tensors, RunControl& control) {
    std::vector<std::pair<const SafeType*, const NamedTensor*>> inOrder;
    for (const NamedTensor& named : tensors) {
        const auto* type = std::ranges::find(kSafeTypes, named.held.tensor.dtype, &SafeType::dtype);
        if (type == kSafeTypes.end()) {
            return fail(FailureKind::UnsupportedDtype, "The format has no {}. Use .npy or .npz.",
                        nameOf(named.held.tensor.dtype));
        }
        if (named.name == kMetadataKey) return fail(FailureKind::InvalidArgument, "{} is reserved.", kMetadataKey);
        inOrder.emplace_back(type, &named);
    }
    std::ranges::sort(inOrder, {}, [](const auto& entry) { return std::tie(entry.first, entry.second->name); });

    std::vector<std::string> entries;
    Index offset = 0;
    for (const auto& [type, named] : inOrder) {
        const Tensor& tensor = named->held.tensor;
        const Index end = offset + std::min(tensor.bytes(), kLargestIndex - offset);
        entries.push_back(
            fmt::format(R"({}:{{"dtype":"{}","shape":[{}],"data_offsets":[{},{}]}})",
                        nlohmann::json(named->name).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace),
                        type->name, fmt::join(tensor.shape(), ","), offset, end));
        offset = end;
    }
    std::string header = fmt::format("{{{}}}", fmt::join(entries, ","));
    const Index headerBytes = roundUp(std::ssize(header), kLengthBytes);
    TRY(checkLimit("bytes of header", headerBytes, limits::kJsonHeaderBytes));
    header.resize(headerBytes, ' ');
    std::fwrite(&headerBytes, kLengthBytes, 1, out);
    std::fwrite(header.data(), 1, header.size(), out);
    for (const auto& [type, named] : inOrder) TRY(ValueStream({}, named->held, type->dtype, control).writeTo(out));
    return {};
}

}  // namespace stridescope::io
