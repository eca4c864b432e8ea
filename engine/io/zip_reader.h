#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/core/buffer.h"
#include "engine/execution/run_control.h"

struct zip;

namespace stridescope::io {

/// Reads a zip archive from a buffer with libzip, for one thread at a time. Messages give the cause only.
class ZipReader {
public:
    struct Entry {
        /// The uncompressed size.
        Index bytes = 0;
        /// Where its content lies in the buffer, if it is not compressed.
        std::optional<Index> firstByte;
    };

    static Result<std::unique_ptr<ZipReader>> open(BufferPtr content);

    /// For `open` only.
    explicit ZipReader(BufferPtr content) : content_(std::move(content)) {}
    ZipReader(const ZipReader&) = delete;
    ZipReader& operator=(const ZipReader&) = delete;
    ~ZipReader();

    Index count() const;
    /// The name of an entry, in UTF-8.
    std::string nameAt(Index index) const;
    /// The uncompressed size, from the directory alone.
    Result<Index> bytesAt(Index index) const;
    /// This reads the entry's own header too.
    Result<Entry> entryAt(Index index);

    /// Reads the first `limit` bytes of an entry, or all if it is shorter.
    Result<std::string> readStart(Index index, Index limit);

    /// Fills `out` with what follows the first `skipped` bytes, and verifies the entry's checksum.
    Status inflate(Index index, Index skipped, std::span<std::byte> out, RunControl& control);

private:
    class OpenEntry;
    struct Source;

    BufferPtr content_;
    /// Where libzip reads next. It has no call for an entry's position, but this reveals it.
    Index position_ = 0;
    zip* archive_ = nullptr;
};

}  // namespace stridescope::io
