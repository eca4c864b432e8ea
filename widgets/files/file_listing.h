#pragma once

#include "engine/io/file_outline.h"
#include "engine/platform/file_stamp.h"

namespace stridescope {

/// The tensors that a file's headers list, with the file's stamp at that time.
struct FileListing {
    std::filesystem::path path;
    platform::FileStamp stamp;
    Result<std::shared_ptr<const FileOutline>> outline;

    /// Reads the headers, which may take too long for the GUI thread.
    static FileListing read(const std::filesystem::path& path, RunControl& control);
};

}  // namespace stridescope
