#pragma once

#include <filesystem>
#include <string_view>

namespace stridescope::fuzzing {

/// A folder of this process's own. It lies in another such, so ".." leads to nothing else either.
const std::filesystem::path& scratchFolder();

/// Whether a path in this text could lead out of that folder: it has a slash, plain or escaped.
bool mayLeaveFolder(std::string_view text);

}  // namespace stridescope::fuzzing
