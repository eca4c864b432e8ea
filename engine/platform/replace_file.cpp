#include "engine/platform/replace_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <memory>
#include <random>
#include <system_error>

#include "engine/platform/descriptor.h"

namespace stridescope::platform {
namespace {

namespace fs = std::filesystem;

std::string causeOfWriteError(int error) {
    switch (error) {
        case ENOSPC: return "the disk is full";
        case EDQUOT: return "your disk quota is used up";
        case EFBIG: return "it would be larger than a file may be here";
        case EROFS: return "the disk is read-only";
        case EACCES:
        case EPERM: return "you may not write in its folder";
        case ENOENT: return "its folder does not exist";
        default: return std::generic_category().message(error);
    }
}

/// Where the links end, whether or not a file is there yet.
fs::path endOfLinks(fs::path path) {
    constexpr int kMostLinks = 40;
    std::error_code isNoLink;
    for (int link = 0; link < kMostLinks; ++link) {
        const fs::path next = fs::read_symlink(path, isNoLink);
        if (isNoLink) break;
        path = path.parent_path() / next;
    }
    return path;
}

/// The next content of a file. Where the system allows, it has no name until it is complete, so that not even a kill
/// leaves a part of it behind. Functions that answer false leave the reason in errno.
class Draft {
public:
    explicit Draft(const fs::path& folder)
        : folder_(folder), name_(folder / fmt::format(".stridescope-{:08x}.tmp", std::random_device()())) {}
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft() {
        if (stream_) std::fclose(stream_);
        if (isNamed_) unlink(name_.c_str());
    }

    bool create(mode_t permissions) {
        constexpr int kFlags = O_RDWR | O_CLOEXEC;
        const bool canBeNamedLater = access("/proc/self/fd", X_OK) == 0;
        int number = canBeNamedLater ? open(folder_.c_str(), kFlags | O_TMPFILE, permissions) : -1;
        if (number < 0) {
            number = open(name_.c_str(), kFlags | O_CREAT | O_EXCL, permissions);
            isNamed_ = number >= 0;
        }
        if (number < 0) return false;
        stream_ = fdopen(number, "w+b");
        if (!stream_) close(number);
        return stream_ != nullptr;
    }

    std::FILE* stream() const { return stream_; }

    /// As far as this user and this file system can.
    void inherit(const struct stat& old) const {
        if (fchown(fileno(stream_), old.st_uid, old.st_gid) != 0) {
            std::ignore = fchown(fileno(stream_), static_cast<uid_t>(-1), old.st_gid);
        }
        fchmod(fileno(stream_), old.st_mode & ALLPERMS);
    }

    bool becomes(const fs::path& target) {
        if (std::fflush(stream_) != 0 || fsync(fileno(stream_)) != 0) return false;
        if (!isNamed_) {
            const std::string self = fmt::format("/proc/self/fd/{}", fileno(stream_));
            if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name_.c_str(), AT_SYMLINK_FOLLOW) != 0) return false;
            isNamed_ = true;
        }
        if (std::rename(name_.c_str(), target.c_str()) != 0) return false;
        isNamed_ = false;
        if (const Descriptor folder(open(folder_.c_str(), O_RDONLY | O_CLOEXEC)); folder) fsync(folder.number());
        return true;
    }

private:
    fs::path folder_;
    fs::path name_;
    std::FILE* stream_ = nullptr;
    bool isNamed_ = false;
};

}  // namespace

Status replaceFile(const fs::path& path, const std::function<Status(std::FILE*)>& write) {
    const fs::path target = endOfLinks(path);
    struct stat old{};
    const bool exists = stat(target.c_str(), &old) == 0;
    const int lookupError = errno;
    const auto refuse = [&](std::string_view cause) {
        return fail(FailureKind::FileError, "Cannot write {}: {}.{}", path.string(), cause,
                    exists ? " It is unchanged." : "");
    };
    if (!exists && lookupError != ENOENT) return refuse(causeOfWriteError(lookupError));
    if (exists && !S_ISREG(old.st_mode)) return refuse(S_ISDIR(old.st_mode) ? "it is a folder" : "it is not a file");
    if (exists && access(target.c_str(), W_OK) != 0) return refuse("it is read-only");

    Draft draft(target.has_parent_path() ? target.parent_path() : ".");
    if (!draft.create(exists ? old.st_mode & ACCESSPERMS : DEFFILEMODE)) return refuse(causeOfWriteError(errno));
    if (exists) draft.inherit(old);

    errno = 0;
    Status written = write(draft.stream());
    if (std::ferror(draft.stream())) {
        // Whatever ran since the error may have changed errno. One more byte meets the same error again.
        std::fseek(draft.stream(), 0, SEEK_END);
        std::fputc(0, draft.stream());
        std::fflush(draft.stream());
        return refuse(causeOfWriteError(errno != 0 ? errno : EIO));
    }
    if (!written) return written;
    if (!draft.becomes(target)) return refuse(causeOfWriteError(errno));
    return {};
}

}  // namespace stridescope::platform
