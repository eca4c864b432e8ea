#pragma once

#include <cstdint>
#include <filesystem>

namespace stridescope::platform {

/// Equal stamps of a path mean that nothing there was rewritten, replaced, made or removed in between.
struct FileStamp {
    bool exists = false;
    std::int64_t bytes = 0;
    /// Of the identities, sizes and times of the file and its parts.
    std::uint64_t digest = 0;

    auto operator<=>(const FileStamp&) const = default;
};

/// Reads no content. The parts of a folder are its .npy and .safetensors files, and those of a .json file, which may
/// be an index of shards, the .safetensors files beside it. A path that leads into an archive has that one's stamp.
FileStamp stampOf(const std::filesystem::path& path);

/// Whether both paths lead to one file that exists, through whatever links.
bool isSameFile(const std::filesystem::path& a, const std::filesystem::path& b);

/// The file that the path goes through as if it were a folder. Empty if there is none.
std::filesystem::path fileOnTheWayTo(const std::filesystem::path& path);

}  // namespace stridescope::platform
