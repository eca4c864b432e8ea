#include <fmt/format.h>

#include <algorithm>

#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/execution/executor.h"
#include "engine/io/file_tree.h"
#include "engine/io/gguf/header.h"
#include "engine/io/gguf/tensor_types.h"
#include "engine/io/packed_array.h"
#include "engine/io/readers.h"
#include "engine/platform/mapped_file.h"

namespace stridescope::io {
namespace gguf {
namespace {

/// What a thread decodes between two looks at a cancel, and what `loadInParts` holds at once. Both are whole blocks.
constexpr Index kCellsPerTask = Index{1} << 18;
constexpr Index kCellsPerPart = Index{1} << 22;

std::string suffixOfPart(Index part, Index parts) {
    return fmt::format("-{:05}-of-{:05}.gguf", part + 1, parts);
}

/// Names the other files of a split model. There are none unless this is its first, under the usual name.
std::vector<std::filesystem::path> laterPartsOf(const std::filesystem::path& path, const Header& header) {
    const std::string_view name = path.native();
    const std::string suffix = suffixOfPart(0, header.parts);
    std::vector<std::filesystem::path> later;
    for (Index part = 1; header.part == 0 && name.ends_with(suffix) && part < header.parts; ++part)
        later.emplace_back(std::string(name.substr(0, name.size() - suffix.size())) + suffixOfPart(part, header.parts));
    return later;
}

class GgufFile final : public TensorFile {
public:
    explicit GgufFile(std::filesystem::path path) : TensorFile(std::move(path)) {}

    Status read(const BufferPtr& content, const RunControl& control) {
        const Header header = TRY(addFile(path(), content, control));
        const std::vector<std::filesystem::path> later = laterPartsOf(path(), header);
        if (header.part == 0 && header.parts > 1 && later.empty()) {
            noteDamage(located(fail(FailureKind::FileError,
                                    "It is the first of {} files. The others are found only if its name ends in {}.",
                                    header.parts, suffixOfPart(0, header.parts))
                                   .value(),
                               path()));
        }
        for (const std::filesystem::path& part : later) {
            const Status added = addLaterPart(part, control);
            if (!added && added.error().kind != FailureKind::FileError) return added;
            if (!added) noteDamage(added.error());
        }
        return {};
    }

    Result<Tensor> load(std::size_t member, const Reading& reading, int workers, RunControl& control) const override {
        const Member& described = members()[member];
        const Place& place = places_[member];
        const DType dtype = TRY(dtypeToLoad(described, place.packing, reading, path()));
        FileOrigin origin{place.source->path.string(), described.name};
        if (place.type->decode != nullptr) {
            const BufferPtr cells = TRY(decoded(member, 0, countOf(described.shape), workers, control));
            return packedTensor(cells, {}, dtype, described.shape, workers, std::move(origin));
        }
        TRY(place.source->content->checkIntact());
        origin.firstByte = place.packing.firstByte;
        return packedTensor(place.source->content, place.packing, dtype, described.shape, workers, std::move(origin));
    }

    Status loadInParts(std::size_t member, int workers, RunControl& control, const PartUser& use) const override {
        const Member& described = members()[member];
        if (described.failure || places_[member].type->decode == nullptr || countOf(described.shape) <= kCellsPerPart)
            return TensorFile::loadInParts(member, workers, control, use);
        for (Index first = 0; first < countOf(described.shape); first += kCellsPerPart) {
            const Index count = std::min(kCellsPerPart, countOf(described.shape) - first);
            const BufferPtr cells = TRY(decoded(member, first, count, workers, control));
            TRY(use(packedTensor(cells, {}, DType::Float32, {count}, workers, {path().string(), described.name})));
        }
        return {};
    }

private:
    struct Source {
        std::filesystem::path path;
        BufferPtr content;
    };

    struct Place {
        std::shared_ptr<const Source> source;
        Packing packing;
        /// Null only if the member has a failure.
        const TensorType* type = nullptr;
    };

    Status addLaterPart(const std::filesystem::path& part, const RunControl& control) {
        const BufferPtr content = TRY(contentOf(part));
        if (content->bytes().empty() || !beginsAsGguf(textOf(*content)))
            return Failed(whyNotRead(textOf(*content), part));
        TRY(addFile(part, content, control));
        return content->checkIntact();
    }

    Result<Header> addFile(const std::filesystem::path& file, const BufferPtr& content, const RunControl& control) {
        Header header = TRY(located(readHeader(textOf(*content), control), file));
        TRY(located(checkLimit("tensors", std::ssize(members()) + std::ssize(header.tensors), limits::kMembers), file));
        const auto source = std::make_shared<const Source>(Source{file, content});
        for (const TensorInfo& info : header.tensors) {
            TRY(control.check());
            Member member{std::string(info.name)};
            if (find(member.name)) {
                noteDamage(located(Failure{FailureKind::FileError, "It is listed twice."}, file, member.name));
                continue;
            }
            Place place{source, {.isBigEndian = header.isBigEndian}, tensorTypeOf(info.type)};
            if (const Status sound = describeTensor(info, header.dataStart, member, place); !sound)
                member.failure = located(sound.error(), file, member.name);
            add(std::move(member));
            places_.push_back(std::move(place));
        }
        return header;
    }

    /// Fills in the member and its place as far as the header's entry is sound.
    static Status describeTensor(const TensorInfo& info, Index dataStart, Member& member, Place& place) {
        const Index cells = TRY(checkedBytes(info.shape, sizeof(double))) / Index{sizeof(double)};
        member.shape = info.shape;
        if (place.type == nullptr)
            return fail(FailureKind::UnsupportedDtype, "Its type has the number {}, which is not known.", info.type);
        const TensorType& type = *place.type;
        if (const Index row = info.shape.empty() ? 1 : info.shape.back(); row % type.blockCells != 0) {
            return fail(FailureKind::FileError, "Its rows of {} are no whole number of {} blocks, which hold {} each.",
                        countText(row, "cell"), type.name, type.blockCells);
        }
        const Index bytes = cells / type.blockCells * type.blockBytes;
        member.dtype = type.dtype.value_or(DType::Float32);
        if (!type.dtype) {
            member.storedType = type.name;
            member.storedBytes = bytes;
        }
        place.packing.firstByte =
            dataStart + static_cast<Index>(std::min<std::uint64_t>(info.offset, kLargestIndex / 4));
        const Index fileBytes = std::ssize(place.source->content->bytes());
        if (bytes == 0) place.packing.firstByte = std::min(place.packing.firstByte, fileBytes);
        if (const Index end = place.packing.firstByte + bytes; end > fileBytes)
            return cutShort("this tensor and all before it", end, fileBytes);
        if (type.dtype || type.decode != nullptr) return {};
        return fail(FailureKind::UnsupportedDtype, "The type {} is not supported.", type.name);
    }

    /// Decodes the cells [first, first + count) of a quantised member, which must be whole blocks.
    Result<BufferPtr> decoded(std::size_t member, Index first, Index count, int workers, RunControl& control) const {
        const Place& place = places_[member];
        const TensorType& type = *place.type;
        std::shared_ptr<ResultBuffer> buffer =
            TRY(located(ResultBuffer::allocate(count * Index{sizeof(float)}), path(), members()[member].name));
        const auto* blocks = reinterpret_cast<const std::uint8_t*>(place.source->content->bytes().data());
        auto* cells = reinterpret_cast<float*>(buffer->data());
        control.beginWork(count);
        TRY(runTasks(ceilDivide(count, kCellsPerTask), workers, control, [&](Index task, int /*thread*/) {
            const Index start = task * kCellsPerTask;
            const Index end = std::min(start + kCellsPerTask, count);
            const std::uint8_t* block =
                blocks + place.packing.firstByte + (first + start) / type.blockCells * type.blockBytes;
            for (Index cell = start; cell < end; cell += type.blockCells, block += type.blockBytes)
                type.decode(block, place.packing.isBigEndian, cells + cell);
            control.advance(end - start);
            platform::trimMappedFiles();
        }));
        TRY(place.source->content->checkIntact());
        return buffer;
    }

    std::vector<Place> places_;
};

}  // namespace
}  // namespace gguf

bool beginsAsGguf(std::string_view content) {
    // The version follows, and its middle bytes are zero in either byte order.
    constexpr std::string_view kMagic = "GGUF";
    return kMagic.starts_with(content.substr(0, kMagic.size())) && (content.size() < 6 || content[5] == 0);
}

std::vector<std::filesystem::path> laterPartsOfGguf(const std::filesystem::path& path, std::string_view content) {
    const Result<gguf::Header> header = gguf::readHeader(content, RunControl());
    return header ? gguf::laterPartsOf(path, *header) : std::vector<std::filesystem::path>();
}

Result<TensorFilePtr> openGguf(const std::filesystem::path& path, const BufferPtr& content, RunControl& control) {
    auto file = std::make_shared<gguf::GgufFile>(path);
    TRY(file->read(content, control));
    return file;
}

}  // namespace stridescope::io
