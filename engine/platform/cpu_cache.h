#pragma once

#include "engine/core/index.h"

namespace stridescope::platform {

/// The geometry of a CPU cache. A figure that the system does not know is 0 or less.
struct CpuCache {
    Index bytes = 0;
    Index lineBytes = 0;
    Index ways = 0;
};

CpuCache firstLevelDataCache();
CpuCache secondLevelCache();

}  // namespace stridescope::platform
