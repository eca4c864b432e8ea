#pragma once

#include "engine/core/index.h"

namespace stridescope::platform {

/// What the system does not know is 0 or less.
struct CpuCache {
    Index bytes = 0;
    Index lineBytes = 0;
    Index ways = 0;
};

CpuCache firstLevelDataCache();

}  // namespace stridescope::platform
