#include "engine/platform/cpu_cache.h"

#include <unistd.h>

namespace stridescope::platform {

CpuCache firstLevelDataCache() {
    return {sysconf(_SC_LEVEL1_DCACHE_SIZE), sysconf(_SC_LEVEL1_DCACHE_LINESIZE), sysconf(_SC_LEVEL1_DCACHE_ASSOC)};
}

CpuCache secondLevelCache() {
    return {sysconf(_SC_LEVEL2_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_LINESIZE), sysconf(_SC_LEVEL2_CACHE_ASSOC)};
}

}  // namespace stridescope::platform
