#pragma once

#include <filesystem>

#include "engine/core/buffer.h"

namespace stridescope::platform {

/// The whole of a regular file, read only as it is touched. Anything else is refused without waiting, with a
/// FileError that names it. No descriptor stays open.
///
/// If another program cuts the file short, the bytes past the cut read as zero. After that, or any other change made
/// in place, `checkIntact` fails for good. A file that is replaced or deleted stays intact, with its old content.
Result<BufferPtr> mapFile(const std::filesystem::path& path);

}  // namespace stridescope::platform
