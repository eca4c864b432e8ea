#pragma once

#include <cstdint>
#include <filesystem>

/// The limits that a container sets through control groups, version 1 or 2. Each is the tightest from the process's
/// group up to the root, and the largest integer if there is none. Tests pass another `root` for the file system.
namespace stridescope::platform {

/// The memory that the process's group may use, in bytes.
std::int64_t controlGroupMemory(const std::filesystem::path& root = "/");

/// The group's quota of CPU time as a number of cores, rounded up.
std::int64_t controlGroupCores(const std::filesystem::path& root = "/");

}  // namespace stridescope::platform
