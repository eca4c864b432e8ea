#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>

#include "engine/core/failure.h"

namespace stridescope::platform {

/// Atomically replaces the file with what `write` puts into the stream: whatever fails, and whenever
/// the process is killed, the old file stays as it was. Whoever has it mapped goes on seeing the old content.
/// A temporary file that a kill left behind is removed by the next call for that folder.
///
/// A symbolic link is followed. Permissions, access control lists and other extended attributes are kept. The stream
/// can seek. `write` need not check it for errors, though a long one should stop at `std::ferror`. A failure of the
/// system is a FileError that names the file.
Status replaceFile(const std::filesystem::path& path, const std::function<Status(std::FILE*)>& write);

Status replaceFileWith(const std::filesystem::path& path, std::string_view content);

/// The absolute path, free of symbolic links, of the file that `replaceFile` would write. That file need not exist.
std::filesystem::path destinationOf(const std::filesystem::path& path);

}  // namespace stridescope::platform
