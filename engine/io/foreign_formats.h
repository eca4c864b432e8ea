#pragma once

#include <filesystem>
#include <optional>
#include <string>

/// Formats that are recognised but not read. The advice names the format, and ends in the line that converts it.
namespace stridescope::io {

std::optional<std::string> adviceForForeignFile(std::string_view content, const std::filesystem::path& path);

/// For a zip archive that has an entry of this name.
std::optional<std::string> adviceForZipEntry(std::string_view entry, const std::filesystem::path& path);

}  // namespace stridescope::io
