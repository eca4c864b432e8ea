#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

/// Formats that are recognised but not read. The advice names the format, and ends in a line that converts it, if any.
namespace stridescope::io {

inline constexpr std::string_view kLfsPointerMark = "version https://git-lfs";

/// Returns the advice for a file that begins with `content`, if it is in such a format.
std::optional<std::string> adviceForForeignFile(std::string_view content, const std::filesystem::path& path);

/// Returns the advice for a zip archive, if an entry of this name marks it as such a format.
std::optional<std::string> adviceForZipEntry(std::string_view entry, const std::filesystem::path& path);

}  // namespace stridescope::io
