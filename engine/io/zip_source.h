#pragma once

#include <zip.h>

namespace stridescope::io {

/// A zip_error_t that frees its message.
struct ZipError : zip_error_t {
    ZipError() { zip_error_init(this); }
    ZipError(const ZipError&) = delete;
    ZipError& operator=(const ZipError&) = delete;
    ~ZipError() { zip_error_fini(this); }

    /// Handles ZIP_SOURCE_ERROR for a libzip source whose owner keeps the real cause.
    static zip_int64_t report(int code, void* data, zip_uint64_t length) {
        ZipError error;
        zip_error_set(&error, code, 0);
        return zip_error_to_data(&error, data, length);
    }
};

/// Handles ZIP_SOURCE_STAT for a libzip source of this size.
inline zip_int64_t reportZipSize(zip_uint64_t bytes, void* data) {
    auto* status = static_cast<zip_stat_t*>(data);
    zip_stat_init(status);
    status->size = bytes;
    status->valid |= ZIP_STAT_SIZE;
    return sizeof *status;
}

}  // namespace stridescope::io
