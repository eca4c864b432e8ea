#include "engine/io/pytorch/container.h"

#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/io/foreign_formats.h"
#include "engine/io/pytorch/saved_tensor.h"
#include "engine/storage/memory.h"

namespace stridescope::io {
namespace pytorch {
namespace {

constexpr std::string_view kZipMagic = "PK\3\4";
constexpr std::string_view kPickleEntry = "/data.pkl";

/// Bytes that someone else keeps alive.
class BorrowedBytes final : public Buffer {
public:
    explicit BorrowedBytes(std::string_view text) : bytes_(std::as_bytes(std::span(text))) {}
    std::span<const std::byte> bytes() const override { return bytes_; }

private:
    std::span<const std::byte> bytes_;
};

/// A checkpoint's entries lie in one folder, of any name.
bool isPickleEntry(std::string_view name) {
    return name.ends_with(kPickleEntry) && !name.starts_with("__MACOSX/");
}

/// Finds the pickle that lies in the fewest folders.
std::optional<Index> pickleEntryOf(const ZipReader& archive) {
    std::optional<Index> found;
    for (Index entry = 0; entry < archive.count(); ++entry) {
        const std::string name = archive.nameAt(entry);
        if (isPickleEntry(name) && (!found || name.size() < archive.nameAt(*found).size())) found = entry;
    }
    return found;
}

Result<StoredBytes> storedBytesAt(const ZipReader& archive, Index entry) {
    return StoredBytes{TRY(archive.bytesAt(entry)), entry};
}

/// The zip format has the entries NAME/data.pkl, NAME/byteorder, and NAME/data/KEY for each storage.
Status readZip(const std::filesystem::path& path, const BufferPtr& content, Container& container, RunControl& control) {
    std::unique_ptr<ZipReader> archive = TRY(ZipReader::open(content));
    TRY(checkLimit("entries", archive->count(), limits::kMembers));
    const std::optional<Index> pickleEntry = pickleEntryOf(*archive);
    if (!pickleEntry) return fail(FailureKind::FileError, "It is damaged: its directory lists no data.pkl.");
    std::string folder = archive->nameAt(*pickleEntry);
    folder.resize(folder.size() - kPickleEntry.size());
    const std::string storagePrefix = folder + "/data/";
    for (Index entry = 0; entry < archive->count(); ++entry) {
        TRY(control.check());
        const std::string name = archive->nameAt(entry);
        if (const std::optional<std::string> advice = adviceForZipEntry(name, path))
            return fail(FailureKind::FileError, "{}", *advice);
        if (name == folder + "/byteorder") {
            const std::string order = TRY(archive->readStart(entry, 16));
            if (order != "little" && order != "big")
                return fail(FailureKind::FileError, "It is damaged: its byte order is {}.", excerptOf(order));
            container.isBigEndian = order == "big";
        } else if (name.starts_with(storagePrefix)) {
            container.storages.emplace(name.substr(storagePrefix.size()), storedBytesAt(*archive, entry));
        }
    }

    const StoredBytes stored = TRY(storedBytesAt(*archive, *pickleEntry));
    TRY(checkLimit("bytes of pickle", stored.bytes, limits::kBinaryHeaderBytes));
    const ReadBytes pickled = TRY(readEntry(*archive, *pickleEntry, content, control));
    container.archive = std::move(archive);
    container.pickled = pickled.buffer;
    ByteCursor cursor(textOf(*container.pickled).substr(pickled.firstByte.value_or(0), stored.bytes), "the pickle");
    container.root = TRY(pickle::parse(cursor, container.objects, control));
    return {};
}

/// Each storage is its count of elements, in eight bytes, and then those. Only the pickle says how large they are.
Status findLegacyStorages(ByteCursor& cursor, const pickle::Object& keys, Container& container) {
    std::unordered_map<std::string_view, SavedStorage> saved;
    for (const pickle::Object& object : container.objects) {
        if (object.kind != pickle::Object::Kind::Persistent) continue;
        if (const Result<SavedStorage> storage = savedStorageOf(object)) saved.emplace(storage->key, *storage);
    }
    Status sound;
    for (const pickle::Value& item : keys.items) {
        const auto storage = saved.extract(pickle::stringOf(item).substr(0, limits::kStorageKeyBytes + 1));
        if (!storage) return fail(FailureKind::FileError, "It is damaged: it lists a storage of no known type.");
        const auto next = [&]() -> Result<StoredBytes> {
            TRY(sound);
            if (TRY(cursor.number<Index>()) != storage.mapped().count)
                return fail(FailureKind::FileError, "It is damaged: a storage has another size than the pickle says.");
            const Index first = cursor.position();
            return StoredBytes{std::ssize(TRY(cursor.take(storage.mapped().count * storage.mapped().type.size))),
                               first};
        };
        const Result<StoredBytes> stored = next();
        if (!stored) sound = Failed(stored.error());
        container.storages.emplace(storage.key(), stored);
    }
    return sound;
}

/// The legacy format is five pickles: a magic number, a version, facts about the system, the checkpoint, and the keys
/// of its storages. Those follow in that order, always little-endian.
Status readLegacy(const BufferPtr& content, Container& container, const RunControl& control) {
    container.pickled = content;
    ByteCursor cursor(textOf(*content), "the pickle");
    for (int part = 0; part < 4; ++part) container.root = TRY(pickle::parse(cursor, container.objects, control));
    const pickle::Value keys = TRY(pickle::parse(cursor, container.objects, control));
    ByteCursor storages(textOf(*content), "its storage and all before it");
    TRY(storages.take(cursor.position()));
    if (Status found = findLegacyStorages(storages, pickle::objectOf(keys), container); !found)
        container.damage = std::move(found).error();
    return {};
}

bool holdsZippedCheckpoint(std::string_view content) {
    // The first entry's name lies at the start of the file, and nearly always settles it.
    constexpr std::size_t kNameLengthAt = 26;
    constexpr std::size_t kNameAt = 30;
    if (content.size() < kNameAt) return false;
    const std::string_view first = content.substr(kNameAt, numberAt<std::uint16_t>(&content[kNameLengthAt], false));
    if (isPickleEntry(first)) return true;
    if (first.ends_with(".npy")) return false;
    const auto archive = ZipReader::open(std::make_shared<BorrowedBytes>(content));
    return archive && pickleEntryOf(**archive);
}

/// Whether it begins with the pickle of the magic number, in any protocol, or ends within that of the usual one.
bool beginsAsLegacyCheckpoint(std::string_view content) {
    constexpr std::string_view kUsual = "\x80\2\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.";
    return content.starts_with("L119547037146038801333356L\n") || kUsual.starts_with(content) ||
           (content.starts_with('\x80') && content.substr(0, 32).find(kUsual.substr(2)) != std::string_view::npos);
}

/// The first format of all was a tar archive, whose first file may follow an extended header.
bool beginsAsTarCheckpoint(std::string_view content) {
    constexpr std::string_view kMagic("\0ustar", 6);
    constexpr std::size_t kMagicAt = 256;
    const std::string_view start = content.substr(0, 2048);
    return start.find(kMagic) == kMagicAt && start.find("sys_info") != std::string_view::npos;
}

}  // namespace

Status readContainer(const std::filesystem::path& path, const BufferPtr& content, Container& container,
                     RunControl& control) {
    if (textOf(*content).starts_with(kZipMagic)) return readZip(path, content, container, control);
    if (beginsAsLegacyCheckpoint(textOf(*content))) return readLegacy(content, container, control);
    return fail(FailureKind::FileError,
                "It is a checkpoint in the tar format of PyTorch 0.1, which is not read. If you trust its author, load "
                "it with PyTorch and save it again.");
}

Result<ReadBytes> readEntry(ZipReader& archive, Index entry, const BufferPtr& content, RunControl& control) {
    const ZipReader::Entry found = TRY(archive.entryAt(entry));
    if (found.firstByte || found.bytes == 0) return ReadBytes{content, found.firstByte.value_or(0)};
    const std::shared_ptr<ResultBuffer> buffer = TRY(ResultBuffer::allocate(found.bytes));
    TRY(archive.inflate(entry, 0, {buffer->data(), static_cast<std::size_t>(found.bytes)}, control));
    return ReadBytes{buffer};
}

}  // namespace pytorch

bool holdsCheckpoint(std::string_view content) {
    return content.starts_with(pytorch::kZipMagic)
               ? pytorch::holdsZippedCheckpoint(content)
               : pytorch::beginsAsLegacyCheckpoint(content) || pytorch::beginsAsTarCheckpoint(content);
}

}  // namespace stridescope::io
