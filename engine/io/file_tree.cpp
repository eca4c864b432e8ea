#include "engine/io/file_tree.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "engine/core/limits.h"
#include "engine/core/out_of_memory.h"
#include "engine/io/readers.h"
#include "engine/io/zip_reader.h"
#include "engine/platform/mapped_file.h"

namespace stridescope::io {
namespace {

using ArchiveEntries = std::map<std::string, Result<ZipReader::Entry>>;

class BufferPart final : public Buffer {
public:
    BufferPart(BufferPtr whole, Index first, Index bytes)
        : whole_(std::move(whole)), bytes_(whole_->bytes().subspan(first, bytes)) {}

    std::span<const std::byte> bytes() const override { return bytes_; }
    Status checkIntact() const override { return whole_->checkIntact(); }

private:
    BufferPtr whole_;
    std::span<const std::byte> bytes_;
};

/// A name inside an archive, which may or may not hold it.
struct ArchivedName {
    BufferPtr content;
    std::shared_ptr<const ArchiveEntries> entries;
    std::string name;

    bool isFile() const { return entries->contains(name); }
    bool isFolder() const {
        const auto first = entries->lower_bound(name + "/");
        return first != entries->end() && first->first.starts_with(name + "/");
    }
};

Result<ArchiveEntries> entriesOf(const BufferPtr& content) {
    const std::unique_ptr<ZipReader> reader = TRY(ZipReader::open(content));
    TRY(checkLimit("members", reader->count(), limits::kMembers));
    ArchiveEntries entries;
    for (Index index = 0; index < reader->count(); ++index)
        entries.emplace(reader->nameAt(index), reader->entryAt(index));
    return entries;
}

/// Maps an archive and reads its directory. The last few are cached, or each file would cost as much as all of them.
Result<ArchivedName> openArchive(const std::filesystem::path& path) {
    struct Known {
        std::weak_ptr<const Buffer> content;
        std::shared_ptr<const ArchiveEntries> entries;
    };
    constexpr std::size_t kMaxKnown = 8;
    static std::mutex mutex;
    static std::map<platform::FileStamp, Known> archives;

    const platform::FileStamp stamp = platform::stampOf(path);
    const std::scoped_lock lock(mutex);
    if (archives.size() >= kMaxKnown && !archives.contains(stamp)) archives.clear();
    Known& known = archives[stamp];
    BufferPtr content = known.content.lock();
    if (!content) content = TRY(platform::mapFile(path));
    if (platform::stampOf(path) != stamp)
        return fail(FailureKind::FileError, "{} is being written. Load it again.", path.string());
    if (!textOf(*content).starts_with("PK")) return fail(FailureKind::FileError, "{} is no folder.", path.string());
    if (!known.entries) known.entries = std::make_shared<const ArchiveEntries>(TRY(located(entriesOf(content), path)));
    known.content = content;
    return ArchivedName{content, known.entries};
}

/// Resolves a path that leads into an archive. Returns nothing for any other path.
std::optional<Result<ArchivedName>> archivedNameOf(const std::filesystem::path& path) {
    const std::filesystem::path archive = platform::fileOnTheWayTo(path);
    if (archive.empty()) return std::nullopt;
    return openArchive(archive).map([&](ArchivedName found) {
        found.name = path.lexically_relative(archive).lexically_normal().generic_string();
        if (found.name.ends_with('/')) found.name.pop_back();
        return found;
    });
}

bool countsInFolder(std::string_view name) {
    return roleInFolder(name) != FileFormat::InFolder::Ignored && !name.starts_with('.') &&
           name.find('/') == std::string_view::npos;
}

/// Lists the files that a model reads. They are cached by its stamp, since a watch asks several times a second.
std::vector<std::filesystem::path> cachedPartsOf(const std::filesystem::path& model, const platform::FileStamp& stamp) {
    using Parts = std::vector<std::filesystem::path>;
    constexpr std::size_t kMaxKnown = 64;
    static std::mutex mutex;
    static std::map<std::pair<std::filesystem::path, platform::FileStamp>, Parts> known;
    if (const std::scoped_lock lock(mutex); known.contains({model, stamp})) return known.at({model, stamp});
    const Parts parts = catchingOutOfMemory([&] { return partsOf(model); }).value_or(Parts());
    const std::scoped_lock lock(mutex);
    if (known.size() >= kMaxKnown) known.clear();
    return known[{model, stamp}] = parts;
}

}  // namespace

Result<BufferPtr> contentOf(const std::filesystem::path& path) {
    const std::optional<Result<ArchivedName>> archived = archivedNameOf(path);
    if (!archived) return platform::mapFile(path);
    const ArchivedName place = TRY(*archived);
    if (!place.isFile()) return fail(FailureKind::FileError, "Cannot read {}: there is no such file.", path.string());
    const ZipReader::Entry entry = TRY(located(place.entries->at(place.name), path));
    if (entry.bytes > 0 && !entry.firstByte) {
        return fail(FailureKind::FileError, "Cannot read {}: the archive holds it compressed. Unzip the archive.",
                    path.string());
    }
    return std::make_shared<const BufferPart>(place.content, entry.firstByte.value_or(0), entry.bytes);
}

Result<Index> bytesOfFile(const std::filesystem::path& path) {
    return std::ssize(TRY(contentOf(path))->bytes());
}

bool isPresent(const std::filesystem::path& path) {
    if (const auto archived = archivedNameOf(path))
        return *archived && ((*archived)->isFile() || (*archived)->isFolder());
    std::error_code ignored;
    return std::filesystem::status(path, ignored).type() != std::filesystem::file_type::not_found;
}

bool isFolder(const std::filesystem::path& path) {
    if (const auto archived = archivedNameOf(path)) return *archived && (*archived)->isFolder();
    std::error_code ignored;
    return std::filesystem::is_directory(path, ignored);
}

Result<std::vector<std::string>> tensorFilesIn(const std::filesystem::path& folder) {
    std::vector<std::string> names;
    const auto meet = [&](const std::string& name) {
        if (countsInFolder(name)) names.push_back(name);
        return located(checkLimit("files", std::ssize(names), limits::kMembers), folder);
    };
    if (const auto archived = archivedNameOf(folder)) {
        const ArchivedName place = TRY(*archived);
        const std::string start = place.name + "/";
        for (auto entry = place.entries->lower_bound(start);
             entry != place.entries->end() && entry->first.starts_with(start); ++entry) {
            TRY(meet(entry->first.substr(start.size())));
        }
        return names;
    }
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
        TRY(meet(entry->path().filename().string()));
    if (error) return fail(FailureKind::FileError, "Cannot read the folder {}: {}.", folder.string(), error.message());
    std::ranges::sort(names);
    return names;
}

platform::FileStamp dataStampOf(const std::filesystem::path& path) {
    platform::FileStamp stamp = platform::stampOf(path, countsInFolder);
    const FileFormat* format = formatOfExtension(path);
    if (!stamp.exists || format == nullptr || format->otherParts == nullptr) return stamp;
    if (format->inFolder == FileFormat::InFolder::Index) {
        const auto isShard = [](std::string_view name) { return roleInFolder(name) == FileFormat::InFolder::Model; };
        stamp.digest += platform::stampOf(path.parent_path() / ".", isShard).digest;
    } else {
        for (const std::filesystem::path& part : cachedPartsOf(path, stamp))
            stamp.digest += platform::stampOf(part).digest;
    }
    return stamp;
}

}  // namespace stridescope::io
