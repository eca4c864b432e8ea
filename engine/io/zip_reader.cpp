#include "engine/io/zip_reader.h"

#include <algorithm>
#include <cstring>

#include "engine/core/text.h"
#include "engine/io/zip_source.h"

namespace stridescope::io {
namespace {

Failed damagedEntry(zip_error_t* error) {
    const int code = zip_error_code_zip(error);
    if (code == ZIP_ER_NOPASSWD) return fail(FailureKind::FileError, "It is encrypted.");
    if (code == ZIP_ER_COMPNOTSUPP) return fail(FailureKind::FileError, "It is compressed in a way that is not read.");
    return fail(FailureKind::FileError, "It is damaged ({}).", zip_error_strerror(error));
}

}  // namespace

struct ZipReader::Source {
    static zip_int64_t serve(void* state, void* data, zip_uint64_t length, zip_source_cmd_t command) {
        ZipReader& reader = *static_cast<ZipReader*>(state);
        const std::span<const std::byte> bytes = reader.content_->bytes();
        switch (command) {
            case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_SEEKABLE;
            case ZIP_SOURCE_OPEN: return reader.position_ = 0;
            case ZIP_SOURCE_STAT: return reportZipSize(bytes.size(), data);
            case ZIP_SOURCE_TELL: return reader.position_;
            case ZIP_SOURCE_ERROR: return ZipError::report(ZIP_ER_EOF, data, length);
            case ZIP_SOURCE_READ: {
                const auto count = static_cast<Index>(std::min<zip_uint64_t>(length, bytes.size() - reader.position_));
                std::memcpy(data, bytes.data() + reader.position_, count);
                reader.position_ += count;
                return count;
            }
            case ZIP_SOURCE_SEEK: {
                ZipError error;
                const Index to = zip_source_seek_compute_offset(reader.position_, bytes.size(), data, length, &error);
                if (to < 0) return -1;
                reader.position_ = to;
                return 0;
            }
            default: return 0;
        }
    }
};

class ZipReader::OpenEntry {
public:
    OpenEntry(zip_t* archive, Index index) : archive_(archive), file_(zip_fopen_index(archive, index, 0), zip_fclose) {}

    /// Reads `count` bytes, or fewer at the end, and returns how many.
    Result<Index> read(void* out, Index count) {
        if (!file_) return damagedEntry(zip_get_error(archive_));
        const Index got = zip_fread(file_.get(), out, count);
        if (got < 0) return damagedEntry(zip_file_get_error(file_.get()));
        return got;
    }

private:
    zip_t* archive_;
    std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file_;
};

Result<std::unique_ptr<ZipReader>> ZipReader::open(BufferPtr content) {
    auto reader = std::make_unique<ZipReader>(std::move(content));
    ZipError error;
    zip_source_t* source = zip_source_function_create(Source::serve, reader.get(), &error);
    if (source) reader->archive_ = zip_open_from_source(source, ZIP_RDONLY, &error);
    if (reader->archive_) return reader;
    zip_source_free(source);
    constexpr int kTruncated = 35;  // ZIP_ER_TRUNCATED_ZIP, which libzip defines and returns from 1.11 on
    if (const int code = zip_error_code_zip(&error); code == ZIP_ER_NOZIP || code == kTruncated) {
        return fail(FailureKind::FileError,
                    "The archive's directory, which comes last, is missing. The file was cut short, or is still being "
                    "written.");
    }
    return damagedEntry(&error);
}

ZipReader::~ZipReader() {
    if (archive_) zip_discard(archive_);
}

Index ZipReader::count() const {
    return zip_get_num_entries(archive_, 0);
}

std::string ZipReader::nameAt(Index index) const {
    const char* name = zip_get_name(archive_, index, 0);
    return name ? name : "";
}

Result<Index> ZipReader::bytesAt(Index index) const {
    // No deflated stream is this many times smaller than its content.
    constexpr zip_uint64_t kBestDeflateRatio = 1032;
    zip_stat_t status;
    if (zip_stat_index(archive_, index, 0, &status) != 0) return damagedEntry(zip_get_error(archive_));
    const bool isStored = status.comp_method == ZIP_CM_STORE;
    if (status.comp_size > content_->bytes().size() || status.size > kLargestIndex ||
        (isStored && status.size != status.comp_size) ||
        (status.comp_method == ZIP_CM_DEFLATE && status.size / kBestDeflateRatio > status.comp_size)) {
        return fail(FailureKind::FileError, "It is damaged: it claims {} bytes, which the archive cannot hold.",
                    status.size);
    }
    return static_cast<Index>(status.size);
}

Result<ZipReader::Entry> ZipReader::entryAt(Index index) {
    Entry entry{TRY(bytesAt(index))};
    zip_stat_t status;
    if (zip_stat_index(archive_, index, 0, &status) != 0) return damagedEntry(zip_get_error(archive_));
    if (status.comp_method != ZIP_CM_STORE || entry.bytes == 0) return entry;

    char first = 0;
    if (TRY(OpenEntry(archive_, index).read(&first, 1)) != 1 ||
        position_ - 1 + entry.bytes > std::ssize(content_->bytes())) {
        return fail(FailureKind::FileError, "It is damaged: it reaches past the end of the archive.");
    }
    entry.firstByte = position_ - 1;
    return entry;
}

Result<std::string> ZipReader::readStart(Index index, Index limit) {
    std::string start(limit, '\0');
    start.resize(TRY(OpenEntry(archive_, index).read(start.data(), limit)));
    return start;
}

Status ZipReader::inflate(Index index, Index skipped, std::span<std::byte> out, RunControl& control) {
    constexpr Index kBlockBytes = Index{1} << 20;
    OpenEntry entry(archive_, index);
    std::string unwanted(std::max<Index>(skipped, 4096), '\0');
    TRY(entry.read(unwanted.data(), skipped));
    control.beginWork(std::ssize(out));
    for (Index done = 0; done < std::ssize(out);) {
        TRY(control.check());
        const Index got = TRY(entry.read(out.data() + done, std::min(kBlockBytes, std::ssize(out) - done)));
        if (got == 0) return fail(FailureKind::FileError, "It is damaged: it ends after {}.", countText(done, "byte"));
        done += got;
        control.advance(got);
    }
    // libzip compares the checksum when a read meets the end.
    while (TRY(entry.read(unwanted.data(), std::ssize(unwanted))) > 0) TRY(control.check());
    return {};
}

}  // namespace stridescope::io
