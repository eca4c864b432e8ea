#include "engine/platform/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <fstream>
#include <map>
#include <mutex>
#include <system_error>

#include "engine/core/text.h"
#include "engine/platform/descriptor.h"
#include "engine/platform/fault_guard.h"

namespace stridescope::platform {
namespace {

/// Linux allows a process 65,530 mappings, and its heap and its threads need some too.
constexpr Index kMaxMappedFiles = 60'000;

/// Every mapping that lives, with its size.
struct LiveMappings {
    std::mutex mutex;
    std::map<std::byte*, std::size_t> sizes;
    std::atomic<std::size_t> bytes = 0;

    Index count() {
        const std::scoped_lock lock(mutex);
        return std::ssize(sizes);
    }
};

/// Never destroyed, since a file may stay mapped until after main.
LiveMappings& liveMappings() {
    static auto* live = new LiveMappings;
    return *live;
}

std::size_t residentFileBytes() {
    std::size_t whole = 0;
    std::size_t resident = 0;
    std::size_t ofFiles = 0;
    std::ifstream("/proc/self/statm") >> whole >> resident >> ofFiles;
    return ofFiles * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

struct Unmap {
    std::size_t size = 0;
    void operator()(std::byte* data) const {
        LiveMappings& live = liveMappings();
        {
            const std::scoped_lock lock(live.mutex);
            live.sizes.erase(data);
        }
        live.bytes -= size;
        munmap(data, size);
    }
};
using Mapping = std::unique_ptr<std::byte, Unmap>;

class MappedFile final : public Buffer {
public:
    MappedFile(const std::filesystem::path& path, const struct stat& status, Mapping mapping)
        : name_(path.string()), mapped_(status), mapping_(std::move(mapping)), guard_(bytes()) {
        std::error_code ignored;
        location_ = std::filesystem::absolute(path, ignored).string();
        if (!mapping_) return;
        LiveMappings& live = liveMappings();
        const std::scoped_lock lock(live.mutex);
        live.bytes += live.sizes[mapping_.get()] = mapping_.get_deleter().size;
    }

    std::span<const std::byte> bytes() const override { return {mapping_.get(), mapping_.get_deleter().size}; }

    Status checkIntact() const override {
        if (!isStale_ && !guard_.hasFaulted() && !wasChangedInPlace()) return {};
        isStale_ = true;
        return fail(FailureKind::FileError, "{} was cut short or rewritten while it was open. Load it again.", name_);
    }

private:
    /// Detects a rewrite that was over before the next read. It raises no signal, yet the mapping shows the new bytes.
    bool wasChangedInPlace() const {
        struct stat now{};
        if (stat(location_.c_str(), &now) != 0) return false;
        if (now.st_dev != mapped_.st_dev || now.st_ino != mapped_.st_ino) return false;
        return now.st_size != mapped_.st_size || now.st_mtim.tv_sec != mapped_.st_mtim.tv_sec ||
               now.st_mtim.tv_nsec != mapped_.st_mtim.tv_nsec;
    }

    std::string name_;
    std::string location_;
    struct stat mapped_;
    Mapping mapping_;
    FaultGuard guard_;
    mutable std::atomic<bool> isStale_ = false;
};

std::string causeOfReadError(int error) {
    if (error == ENOENT) return "there is no such file";
    return error == EACCES ? "you may not read it" : std::generic_category().message(error);
}

}  // namespace

Result<BufferPtr> mapFile(const std::filesystem::path& path) {
    const auto refuse = [&](std::string_view cause) {
        return fail(FailureKind::FileError, "Cannot read {}: {}.", path.string(), cause);
    };
    if (path.native().find('\0') != std::string::npos) return refuse(causeOfReadError(ENOENT));

    // Merely opening a device can act on it, so its kind is asked first.
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return refuse(causeOfReadError(errno));
    if (S_ISDIR(status.st_mode)) return refuse("it is a folder");
    if (!S_ISREG(status.st_mode)) return refuse("it is a pipe, a socket or a device, not a file");

    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
    if (!file || fstat(file.number(), &status) != 0) return refuse(causeOfReadError(errno));
    if (liveMappings().count() >= kMaxMappedFiles)
        return refuse(fmt::format("{} files are mapped already, which is the limit", groupedText(kMaxMappedFiles)));
    const auto size = static_cast<std::size_t>(status.st_size);
    // FUSE mounts with direct I/O refuse MAP_SHARED. A private mapping that is never written shows the same pages.
    void* data = size == 0 ? nullptr : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number(), 0);
    if (data == MAP_FAILED) {
        if (errno != ENOMEM) return refuse(causeOfReadError(errno));
        return refuse(fmt::format("the process has no room to map its {}", bytesText(status.st_size)));
    }
    return std::make_shared<const MappedFile>(path, status, Mapping(static_cast<std::byte*>(data), Unmap{size}));
}

void trimMappedFiles() {
    LiveMappings& live = liveMappings();
    if (live.bytes <= kMaxResidentFileBytes || residentFileBytes() <= kMaxResidentFileBytes) return;
    const std::unique_lock lock(live.mutex, std::try_to_lock);
    if (!lock) return;
    for (const auto& [data, size] : live.sizes) madvise(data, size, MADV_DONTNEED);
}

}  // namespace stridescope::platform
