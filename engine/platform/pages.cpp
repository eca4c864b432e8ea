#include "engine/platform/pages.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "engine/platform/control_group.h"

namespace stridescope::platform {

std::byte* allocatePages(std::int64_t bytes) {
    // Only aligned ranges can become huge pages, so map more than is needed and trim both ends.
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

std::int64_t usableMemory() {
    std::int64_t least = std::min<std::int64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), controlGroupMemory());
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
        if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur < static_cast<rlim_t>(least)) {
            least = static_cast<std::int64_t>(limit.rlim_cur);
        }
    }
    return least;
}

}  // namespace stridescope::platform
