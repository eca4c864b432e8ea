#include "engine/io/zip_writer.h"

#include <deque>

#include "engine/io/readers.h"
#include "engine/io/zip_source.h"

namespace stridescope::io {
namespace {

/// Presents a stream to libzip as an archive that is empty so far.
zip_int64_t serveNewArchive(void* state, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    auto* out = static_cast<std::FILE*>(state);
    switch (command) {
        case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
        case ZIP_SOURCE_STAT: return reportZipSize(0, data);
        case ZIP_SOURCE_ERROR: return ZipError::report(ZIP_ER_WRITE, data, length);
        case ZIP_SOURCE_WRITE: return std::fwrite(data, 1, length, out) == length ? static_cast<Index>(length) : -1;
        case ZIP_SOURCE_TELL_WRITE: return std::ftell(out);
        case ZIP_SOURCE_SEEK_WRITE: {
            const auto* seek = static_cast<const zip_source_args_seek_t*>(data);
            return std::fseek(out, seek->offset, seek->whence);
        }
        default: return 0;
    }
}

/// Presents an input to libzip as a file.
class EntrySource {
public:
    /// A failure to read the input goes to `outcome`.
    EntrySource(const ZipInput& input, Status& outcome) : input_(input), outcome_(outcome) {}

    static zip_int64_t serve(void* state, void* data, zip_uint64_t length, zip_source_cmd_t command) {
        EntrySource& source = *static_cast<EntrySource*>(state);
        switch (command) {
            case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_READABLE;
            case ZIP_SOURCE_STAT: return reportZipSize(source.input_.bytes, data);
            case ZIP_SOURCE_ERROR: return ZipError::report(ZIP_ER_READ, data, length);
            case ZIP_SOURCE_READ: return source.read(data, length);
            case ZIP_SOURCE_OPEN: source.next_ = source.input_.open(); return 0;
            case ZIP_SOURCE_CLOSE: source.next_ = nullptr; return 0;
            default: return 0;
        }
    }

private:
    zip_int64_t read(void* out, std::size_t limit) {
        if (pending_.empty()) {
            const Result<std::string_view> block = next_();
            if (!block) {
                outcome_ = Failed(block.error());
                return -1;
            }
            pending_ = *block;
        }
        const std::size_t count = pending_.copy(static_cast<char*>(out), limit);
        pending_.remove_prefix(count);
        return static_cast<zip_int64_t>(count);
    }

    const ZipInput& input_;
    Status& outcome_;
    ZipInput::Blocks next_;
    std::string_view pending_;
};

}  // namespace

Status writeZip(std::FILE* out, const std::vector<ZipInput>& inputs) {
    Status outcome;
    std::deque<EntrySource> sources;
    ZipError error;
    zip_source_t* target = zip_source_function_create(serveNewArchive, out, &error);
    std::unique_ptr<zip_t, void (*)(zip_t*)> archive(zip_open_from_source(target, ZIP_TRUNCATE, &error), zip_discard);
    if (!archive) {
        zip_source_free(target);
        return fail(FailureKind::FileError, "The archive cannot be begun ({}).", zip_error_strerror(&error));
    }
    for (const ZipInput& input : inputs) {
        zip_source_t* source =
            zip_source_function(archive.get(), EntrySource::serve, &sources.emplace_back(input, outcome));
        const zip_int64_t index = zip_file_add(archive.get(), input.name.c_str(), source, ZIP_FL_ENC_UTF_8);
        if (index < 0) {
            zip_source_free(source);
            return fail(FailureKind::InvalidArgument, "{} cannot be a member's name.", excerptOf(input.name));
        }
        zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0);
    }
    if (zip_close(archive.get()) != 0) {
        TRY(outcome);
        return fail(FailureKind::FileError, "The archive cannot be written ({}).", zip_strerror(archive.get()));
    }
    std::ignore = archive.release();  // Closing freed it.
    return outcome;
}

}  // namespace stridescope::io
