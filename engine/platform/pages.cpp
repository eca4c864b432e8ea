#include "engine/platform/pages.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

namespace stridescope::platform {
namespace {

constexpr std::int64_t kUnlimited = std::numeric_limits<std::int64_t>::max();

/// The tightest limit from a control group up to the root. A container may see only the root, as its own group.
std::int64_t tightestLimit(const std::filesystem::path& mount, std::filesystem::path group, const char* file) {
    for (std::int64_t least = kUnlimited;; group = group.parent_path()) {
        if (std::int64_t bytes = 0; std::ifstream(mount / group / file) >> bytes) least = std::min(least, bytes);
        if (group.empty()) return least;
    }
}

}  // namespace

std::byte* allocatePages(std::int64_t bytes) {
    // Only aligned stretches can become huge pages, so map more than is needed and trim both ends.
    constexpr std::size_t kHugePage = std::size_t{2} << 20;
    const auto size = static_cast<std::size_t>(bytes);
    void* mapped = mmap(nullptr, size + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return nullptr;
    const std::size_t lead = -reinterpret_cast<std::uintptr_t>(mapped) % kHugePage;
    std::byte* pages = static_cast<std::byte*>(mapped) + lead;
    if (lead > 0) munmap(mapped, lead);
    munmap(pages + size, kHugePage - lead);
    madvise(pages, size, MADV_HUGEPAGE);
    return pages;
}

void freePages(std::span<std::byte> pages) {
    munmap(pages.data(), pages.size());
}

std::int64_t controlGroupLimit(const std::filesystem::path& root) {
    const std::filesystem::path mount = root / "sys/fs/cgroup";
    std::int64_t least = kUnlimited;
    std::ifstream memberships(root / "proc/self/cgroup");
    // Each line is "number:controllers:/group". Version 2 lists no controllers.
    for (std::string line; std::getline(memberships, line);) {
        const std::size_t slash = line.find(":/");
        if (slash == std::string::npos) continue;
        const std::string group = line.substr(slash + 2);
        if (line.starts_with("0::")) {
            least = std::min(least, tightestLimit(mount, group, "memory.max"));
        } else if (line.find("memory") < slash) {
            least = std::min(least, tightestLimit(mount / "memory", group, "memory.limit_in_bytes"));
        }
    }
    return least;
}

std::int64_t usableMemory() {
    std::int64_t least = std::min<std::int64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), controlGroupLimit());
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
        if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur < static_cast<rlim_t>(least)) {
            least = static_cast<std::int64_t>(limit.rlim_cur);
        }
    }
    return least;
}

}  // namespace stridescope::platform
