#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>

/// In the window's parts of a session, a string under the key "file" names a data file. It is absolute in memory, and
/// relative to the session's folder in its file.
namespace stridescope {

void makeFilesRelative(nlohmann::ordered_json& part, const std::filesystem::path& folder);
void makeFilesAbsolute(nlohmann::json& part, const std::filesystem::path& folder);

}  // namespace stridescope
