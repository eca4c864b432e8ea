#pragma once

#include "engine/io/file_outline.h"
#include "engine/platform/file_stamp.h"

namespace stridescope {

/// A file as its headers were read.
struct FileListing {
    std::filesystem::path path;
    platform::FileStamp stamp;
    Result<std::shared_ptr<const FileOutline>> outline;

    /// Not for the GUI thread.
    static FileListing read(const std::filesystem::path& path, RunControl& control);
};

}  // namespace stridescope
