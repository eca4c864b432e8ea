#pragma once

#include <filesystem>
#include <vector>

#include "engine/core/buffer.h"
#include "engine/platform/file_stamp.h"

/// Files as the readers see them: those of the system, and those inside a zip archive, which counts as a folder.
/// "talk.stridepack/data/a.npy" is mapped where it lies in the archive, so nothing is unpacked.
namespace stridescope::io {

/// Maps a file, also one inside an archive. A file that an archive holds compressed is refused.
Result<BufferPtr> contentOf(const std::filesystem::path& path);

/// Returns a file's size without reading it.
Result<Index> bytesOfFile(const std::filesystem::path& path);

bool isPresent(const std::filesystem::path& path);

/// Whether it is a folder, of the system or inside an archive. An archive itself is none.
bool isFolder(const std::filesystem::path& path);

/// Lists the names of the files that count when a folder is opened, sorted by their bytes. Hidden files don't.
Result<std::vector<std::string>> tensorFilesIn(const std::filesystem::path& folder);

/// Stamps what loading the path reads. A folder's stamp covers its tensor files, that of an index those beside it,
/// and that of a model the files that it names.
platform::FileStamp dataStampOf(const std::filesystem::path& path);

}  // namespace stridescope::io
