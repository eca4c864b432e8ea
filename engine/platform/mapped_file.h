#pragma once

#include <filesystem>

#include "engine/core/buffer.h"

namespace stridescope::platform {

/// Maps a regular file read-only. Anything else is refused without waiting, with a
/// FileError that names it. No descriptor stays open.
///
/// If another program cuts the file short, the bytes past the cut read as zero. After that, or any other change made
/// in place, `checkIntact` fails for good. A file that is replaced or deleted stays intact, with its old content.
Result<BufferPtr> mapFile(const std::filesystem::path& path);

inline constexpr std::size_t kMaxResidentFileBytes = std::size_t{512} << 20;

/// Releases the pages of all mapped files if more than `kMaxResidentFileBytes` of them are resident. They stay in the
/// page cache while there is room, and come back when they are read. A long scan calls it every megabyte or so, from
/// any thread.
void trimMappedFiles();

}  // namespace stridescope::platform
