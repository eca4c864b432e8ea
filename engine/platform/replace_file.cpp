#include "engine/platform/replace_file.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <map>
#include <random>
#include <sstream>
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
        case EIO: return "the disk reports an error";
        case EROFS: return "the disk is read-only";
        case EACCES:
        case EPERM: return "you may not write in its folder";
        case ENOENT: return "its folder does not exist";
        case EBUSY: return "it is a mount point, which cannot be replaced safely. Mount its folder instead";
        default: return std::generic_category().message(error);
    }
}

/// Follows symbolic links to their end, whether or not a file is there yet.
fs::path endOfLinks(fs::path path) {
    constexpr int kMaxLinks = 40;
    std::error_code isNoLink;
    for (int link = 0; link < kMaxLinks; ++link) {
        const fs::path next = fs::read_symlink(path, isNoLink);
        if (isNoLink) break;
        path = path.parent_path() / next;
    }
    return path;
}

constexpr const char* kAclAttribute = "system.posix_acl_access";

/// Reads a file's extended attributes, without those that vouch for its present content.
std::map<std::string, std::string> extendedAttributesOf(const fs::path& path) {
    std::string names(XATTR_LIST_MAX, '\0');
    names.resize(std::max<ssize_t>(listxattr(path.c_str(), names.data(), names.size()), 0));
    std::map<std::string, std::string> attributes;
    std::istringstream list(names);
    for (std::string name; std::getline(list, name, '\0');) {
        std::string value(XATTR_SIZE_MAX, '\0');
        const ssize_t bytes = getxattr(path.c_str(), name.c_str(), value.data(), value.size());
        if (bytes >= 0) attributes[name] = value.substr(0, bytes);
    }
    for (const char* name : {"security.capability", "security.ima", "security.evm"}) attributes.erase(name);
    return attributes;
}

constexpr std::string_view kDraftStart = ".stridescope-";
constexpr std::string_view kDraftEnd = ".tmp";

/// Removes what saves that were killed left in the folder. A draft is locked for as long as its process lives.
void removeDeadDrafts(const fs::path& folder) {
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
        const std::string name = entry->path().filename().string();
        if (!name.starts_with(kDraftStart) || !name.ends_with(kDraftEnd) || !entry->is_regular_file(error)) continue;
        const Descriptor draft(open(entry->path().c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
        if (draft && flock(draft.number(), LOCK_EX | LOCK_NB) == 0) unlink(entry->path().c_str());
    }
}

/// Blocks SIGXFSZ in this thread, so that passing the limit on a file's size fails the write and kills nothing.
class SizeSignalBlock {
public:
    SizeSignalBlock() {
        sigemptyset(&blocked_);
        sigaddset(&blocked_, SIGXFSZ);
        pthread_sigmask(SIG_BLOCK, &blocked_, &before_);
    }
    SizeSignalBlock(const SizeSignalBlock&) = delete;
    SizeSignalBlock& operator=(const SizeSignalBlock&) = delete;
    ~SizeSignalBlock() {
        const timespec atOnce{};
        sigtimedwait(&blocked_, nullptr, &atOnce);
        pthread_sigmask(SIG_SETMASK, &before_, nullptr);
    }

private:
    sigset_t blocked_{};
    sigset_t before_{};
};

/// The temporary file that holds the new content. Where the system allows, it has no name until it is complete, so that
/// not even a kill leaves a part of it behind. Functions that return false leave the reason in errno.
class Draft {
public:
    explicit Draft(const fs::path& folder)
        : folder_(folder), name_(folder / fmt::format("{}{:08x}{}", kDraftStart, std::random_device()(), kDraftEnd)) {}
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft() {
        if (isNamed_) unlink(name_.c_str());
        if (stream_) std::fclose(stream_);
        if (number_ >= 0) close(number_);
    }

    bool create(mode_t permissions) {
        constexpr int kFlags = O_WRONLY | O_CLOEXEC;
        const bool canBeNamedLater = access("/proc/self/fd", X_OK) == 0;
        if (canBeNamedLater) number_ = open(folder_.c_str(), kFlags | O_TMPFILE, permissions);
        if (number_ < 0) {
            number_ = open(name_.c_str(), kFlags | O_CREAT | O_EXCL, permissions);
            isNamed_ = number_ >= 0;
        }
        if (number_ < 0) return false;
        flock(number_, LOCK_EX | LOCK_NB);
        stream_ = fopencookie(this, "w", {.write = take, .seek = seek});
        return stream_ != nullptr;
    }

    std::FILE* stream() const { return stream_; }
    /// The errno of the first write that failed, or 0.
    int writeError() const { return writeError_; }

    /// Copies the old file's owner, permissions and extended attributes, as far as this user may. It fails only if the
    /// access control list is lost, since the permissions would then mean something else.
    bool inherit(const fs::path& path, const struct stat& old) const {
        if (fchown(number_, old.st_uid, old.st_gid) != 0)
            std::ignore = fchown(number_, static_cast<uid_t>(-1), old.st_gid);
        // The folder's default list may have given the draft one that the old file lacks.
        fremovexattr(number_, kAclAttribute);
        for (const auto& [name, value] : extendedAttributesOf(path)) {
            const bool isCopied = fsetxattr(number_, name.c_str(), value.data(), value.size(), 0) == 0;
            if (!isCopied && name == kAclAttribute) return false;
        }
        fchmod(number_, old.st_mode & ALLPERMS);
        return true;
    }

    bool becomes(const fs::path& target) {
        std::fflush(stream_);
        errno = writeError_;
        if (writeError_ != 0 || fsync(number_) != 0) return false;
        if (!isNamed_) {
            const std::string self = fmt::format("/proc/self/fd/{}", number_);
            if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name_.c_str(), AT_SYMLINK_FOLLOW) != 0) return false;
            isNamed_ = true;
        }
        if (std::rename(name_.c_str(), target.c_str()) != 0) return false;
        isNamed_ = false;
        if (const Descriptor folder(open(folder_.c_str(), O_RDONLY | O_CLOEXEC)); folder) fsync(folder.number());
        return true;
    }

private:
    /// The stream writes through this, since a plain one forgets why it failed.
    static ssize_t take(void* self, const char* bytes, std::size_t count) {
        Draft& draft = *static_cast<Draft*>(self);
        std::size_t done = 0;
        while (done < count && draft.writeError_ == 0) {
            const ssize_t written = write(draft.number_, bytes + done, count - done);
            if (written > 0) done += written;
            if (written == 0 || (written < 0 && errno != EINTR)) draft.writeError_ = written == 0 ? EIO : errno;
        }
        return static_cast<ssize_t>(done);
    }

    static int seek(void* self, off64_t* offset, int whence) {
        *offset = lseek(static_cast<Draft*>(self)->number_, *offset, whence);
        return *offset < 0 ? -1 : 0;
    }

    fs::path folder_;
    fs::path name_;
    int number_ = -1;
    std::FILE* stream_ = nullptr;
    int writeError_ = 0;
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

    const fs::path folder = target.has_parent_path() ? target.parent_path() : ".";
    removeDeadDrafts(folder);
    const SizeSignalBlock noSignal;
    Draft draft(folder);
    if (!draft.create(exists ? old.st_mode & ACCESSPERMS : DEFFILEMODE)) return refuse(causeOfWriteError(errno));
    if (exists && !draft.inherit(target, old)) return refuse("its access control list cannot be kept");

    Status written = write(draft.stream());
    if (std::ferror(draft.stream())) return refuse(causeOfWriteError(draft.writeError()));
    if (!written) return written;
    if (!draft.becomes(target)) return refuse(causeOfWriteError(errno));
    return {};
}

fs::path destinationOf(const fs::path& path) {
    std::error_code error;
    const fs::path real = fs::weakly_canonical(fs::absolute(endOfLinks(path), error), error);
    return error ? path : real;
}

Status replaceFileWith(const fs::path& path, std::string_view content) {
    return replaceFile(path, [&](std::FILE* file) {
        std::fwrite(content.data(), 1, content.size(), file);
        return Status();
    });
}

}  // namespace stridescope::platform
