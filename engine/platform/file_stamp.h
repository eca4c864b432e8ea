#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <utility>

namespace stridescope::platform {

/// Detects changes to a file: two stamps of a path differ if it was rewritten, replaced, made or removed in between.
struct FileStamp {
    bool exists = false;
    std::int64_t bytes = 0;
    /// A hash of the identities, sizes and times of the file and its parts.
    std::uint64_t digest = 0;

    auto operator<=>(const FileStamp&) const = default;
};

/// Stamps a file without reading it. A folder's stamp covers the files in it whose names pass `isPart`, and a path
/// that leads into an archive has the archive's stamp. To stamp what a `load` reads, use `io::dataStampOf`.
///
/// A write through a shared mapping, as `np.memmap` makes, may leave the times and so the stamp unchanged.
FileStamp stampOf(const std::filesystem::path& path, bool (*isPart)(std::string_view name) = nullptr);

/// A file's device and inode, which all its names and links share.
using FileIdentity = std::pair<std::uint64_t, std::uint64_t>;

/// Returns the identity of the file that the path leads to, if there is one.
std::optional<FileIdentity> identityOf(const std::filesystem::path& path);

/// Whether both paths lead to one file that exists, through whatever links.
bool isSameFile(const std::filesystem::path& a, const std::filesystem::path& b);

/// Returns the file that the path treats as a folder: "a.zip" for "a.zip/x.npy". Empty if there is none.
std::filesystem::path fileOnTheWayTo(const std::filesystem::path& path);

}  // namespace stridescope::platform
