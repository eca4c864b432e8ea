#include "engine/platform/file_stamp.h"

#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <functional>
#include <string_view>

namespace stridescope::platform {
namespace {

namespace fs = std::filesystem;

std::uint64_t digestOf(const struct stat& status) {
    // The time of the last status change also moves when a copy keeps the modification time, or a part is renamed.
    const std::array<std::int64_t, 7> facts{static_cast<std::int64_t>(status.st_dev),
                                            static_cast<std::int64_t>(status.st_ino),
                                            status.st_size,
                                            status.st_mtim.tv_sec,
                                            status.st_mtim.tv_nsec,
                                            status.st_ctim.tv_sec,
                                            status.st_ctim.tv_nsec};
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(facts.data()), sizeof facts});
}

/// Sums the digests of a folder's parts, so that the order of the listing does not count.
std::uint64_t digestOfParts(const fs::path& folder, bool (*isPart)(std::string_view)) {
    std::uint64_t digest = 0;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
        struct stat status{};
        if (isPart(entry->path().filename().native()) && stat(entry->path().c_str(), &status) == 0) {
            digest += digestOf(status);
        }
    }
    return digest;
}

}  // namespace

std::optional<FileIdentity> identityOf(const fs::path& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return std::nullopt;
    return FileIdentity(status.st_dev, status.st_ino);
}

bool isSameFile(const fs::path& a, const fs::path& b) {
    const std::optional<FileIdentity> identity = identityOf(a);
    return identity && identity == identityOf(b);
}

fs::path fileOnTheWayTo(const fs::path& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) == 0 || errno != ENOTDIR) return {};
    fs::path start;
    for (const fs::path& step : path) {
        start /= step;
        if (stat(start.c_str(), &status) != 0) return {};
        if (!S_ISDIR(status.st_mode)) return S_ISREG(status.st_mode) ? start : fs::path();
    }
    return {};
}

FileStamp stampOf(const fs::path& path, bool (*isPart)(std::string_view name)) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 && stat(fileOnTheWayTo(path).c_str(), &status) != 0) return {};
    // A folder's own times are left out: they move whenever a log or a session is saved beside the tensors.
    if (S_ISDIR(status.st_mode)) return {true, 0, isPart != nullptr ? digestOfParts(path, isPart) : 0};
    return {true, status.st_size, digestOf(status)};
}

}  // namespace stridescope::platform
