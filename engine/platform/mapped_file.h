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

inline constexpr std::size_t kMaxResidentFileBytes = std::size_t{512} << 20;

/// Once the process has more of files than that in memory, it lets go of the pages of all that it has mapped. They stay
/// in the system's cache while there is room, and come back when they are read. A long scan calls it every megabyte or
/// so, from any thread.
void trimMappedFiles();

}  // namespace stridescope::platform
