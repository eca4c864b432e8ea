#include <mutex>

#include "engine/core/limits.h"
#include "engine/io/foreign_formats.h"
#include "engine/io/npy_header.h"
#include "engine/io/readers.h"
#include "engine/io/value_stream.h"
#include "engine/io/zip_reader.h"
#include "engine/io/zip_writer.h"
#include "engine/ops/given.h"
#include "engine/storage/memory.h"

namespace stridescope::io {
namespace {

class NpzFile final : public TensorFile {
public:
    NpzFile(std::filesystem::path path, BufferPtr content)
        : TensorFile(std::move(path)), content_(std::move(content)) {}

    Status readDirectory(const RunControl& control) {
        std::unique_ptr<ZipReader> reader = TRY(ZipReader::open(content_));
        TRY(checkLimit("members", reader->count(), limits::kMembers));
        for (Index index = 0; index < reader->count(); ++index) {
            if (const std::optional<std::string> advice = adviceForZipEntry(reader->nameAt(index), path()))
                return fail(FailureKind::FileError, "{}", *advice);
        }
        for (Index index = 0; index < reader->count(); ++index) {
            TRY(control.check());
            std::string name = reader->nameAt(index);
            // Folders, and what the archiver of macOS adds, are no members.
            if (name.ends_with('/') || name.starts_with("__MACOSX/")) continue;
            if (name.ends_with(".npy")) name.resize(name.size() - 4);

            Place place{index};
            Result<Member> described = readHeader(*reader, place);
            Member member = described ? std::move(*described) : Member{.failure = described.error()};
            TRY(checkLimit("bytes of headers", headerBytes_, limits::kJsonHeaderBytes));
            if (member.failure) member.failure = located(*member.failure, path(), name);
            member.name = std::move(name);
            const std::size_t position = add(std::move(member));
            places_.resize(members().size());
            places_[position] = place;
        }
        idleReaders_.push_back(std::move(reader));
        return {};
    }

    Result<Tensor> load(std::size_t member, const Reading& reading, int workers, RunControl& control) const override {
        const Member& described = members()[member];
        const Place& place = places_[member];
        Packing packing = place.packing;
        const DType dtype = TRY(dtypeToLoad(described, packing, reading, path()));
        Result<BufferPtr> buffer = content_;
        FileOrigin origin{path().string(), described.name, std::nullopt, reading.dtype ? "" : described.assumption};
        if (place.isStored) {
            origin.firstByte = packing.firstByte;
        } else {
            buffer =
                located(inflated(place, countOf(described.shape) * sizeOf(dtype), control), path(), described.name);
            packing.firstByte = 0;
        }
        TRY(content_->checkIntact());
        return packedTensor(TRY(buffer), packing, dtype, described.shape, workers, std::move(origin));
    }

private:
    struct Place {
        Index entry = 0;
        bool isStored = false;
        /// Where the values lie: counted from the start of the file if they are stored, else from that of the entry.
        Packing packing;
    };

    Result<Member> readHeader(ZipReader& reader, Place& place) {
        constexpr Index kUsualHeaderBytes = 128;
        const ZipReader::Entry entry = TRY(reader.entryAt(place.entry));
        const auto readStart = [&](Index limit) -> Result<std::string> {
            if (!entry.firstByte) return reader.readStart(place.entry, std::min(limit, entry.bytes));
            return std::string(textOf(*content_).substr(*entry.firstByte, std::min(limit, entry.bytes)));
        };
        std::string start = TRY(readStart(kUsualHeaderBytes));
        if (!start.starts_with(kNpyMagic)) return fail(FailureKind::UnsupportedDtype, "It is not a NumPy array.");
        if (const Index needed = TRY(npyHeaderBytes(start)); needed > std::ssize(start)) start = TRY(readStart(needed));

        headerBytes_ += std::ssize(start);
        NpyHeader header = TRY(parseNpyHeader(start, entry.bytes));
        place.isStored = entry.firstByte.has_value();
        place.packing = header.packing;
        place.packing.firstByte += entry.firstByte.value_or(0);
        return std::move(header.member);
    }

    Result<BufferPtr> inflated(const Place& place, Index bytes, RunControl& control) const {
        std::shared_ptr<ResultBuffer> buffer = TRY(ResultBuffer::allocate(bytes));
        std::unique_ptr<ZipReader> reader = TRY(takeReader());
        const Status filled = reader->inflate(place.entry, place.packing.firstByte,
                                              {buffer->data(), static_cast<std::size_t>(bytes)}, control);
        const std::scoped_lock lock(mutex_);
        idleReaders_.push_back(std::move(reader));
        TRY(filled);
        return buffer;
    }

    /// Takes an idle reader or opens one. They are reused, since opening one reads the whole directory.
    Result<std::unique_ptr<ZipReader>> takeReader() const {
        if (const std::scoped_lock lock(mutex_); !idleReaders_.empty()) {
            std::unique_ptr<ZipReader> reader = std::move(idleReaders_.back());
            idleReaders_.pop_back();
            return reader;
        }
        return ZipReader::open(content_);
    }

    BufferPtr content_;
    std::vector<Place> places_;
    /// The size of all headers so far. It is limited, since a deflated kilobyte can hold a header of a megabyte.
    Index headerBytes_ = 0;
    mutable std::mutex mutex_;
    mutable std::vector<std::unique_ptr<ZipReader>> idleReaders_;
};

}  // namespace

Result<TensorFilePtr> openNpz(const std::filesystem::path& path, const BufferPtr& content, RunControl& control) {
    auto file = std::make_shared<NpzFile>(path, content);
    TRY(located(file->readDirectory(control), path));
    return file;
}

Status writeNpz(std::FILE* out, const std::vector<NamedTensor>& tensors, RunControl& control) {
    std::vector<ZipInput> inputs;
    for (const NamedTensor& named : tensors) {
        const Tensor& tensor = named.held.tensor;
        const DType written = npyTypeFor(tensor.dtype);
        const std::string header = npyHeaderFor(written, tensor.shape());
        const Index valueBytes = std::min(saturatedProduct(tensor.count(), sizeOf(written)), kLargestIndex / 2);
        inputs.push_back({named.name + ".npy", std::ssize(header) + valueBytes, [&named, &control, header, written] {
                              return [stream = std::make_shared<ValueStream>(header, named.held, written, control)] {
                                  return stream->next();
                              };
                          }});
    }
    return writeZip(out, inputs);
}

}  // namespace stridescope::io
