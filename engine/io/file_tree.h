#pragma once

#include <filesystem>
#include <vector>

#include "engine/core/buffer.h"

/// Files as the readers see them: those of the system, and those inside a zip archive, which counts as a folder.
/// "talk.stridepack/data/a.npy" is mapped where it lies in the archive, so nothing is unpacked.
namespace stridescope::io {

/// As platform::mapFile. A file that an archive holds compressed is refused.
Result<BufferPtr> contentOf(const std::filesystem::path& path);

/// Its size, without reading it.
Result<Index> bytesOfFile(const std::filesystem::path& path);

bool isPresent(const std::filesystem::path& path);

/// False for an archive itself.
bool isFolder(const std::filesystem::path& path);

/// The names in a folder that end in one of these, but not the hidden ones. Sorted by their bytes.
Result<std::vector<std::string>> namesIn(const std::filesystem::path& folder,
                                         std::initializer_list<std::string_view> endings);

}  // namespace stridescope::io
