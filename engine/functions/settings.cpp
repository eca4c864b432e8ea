#include "engine/functions/settings.h"

#include <cmath>

#include "engine/core/limits.h"
#include "engine/execution/executor.h"

namespace stridescope {

int Settings::effectiveWorkers() const {
    return workers.value_or(defaultWorkers());
}

Status Settings::check() const {
    TRY(checkWorkers(effectiveWorkers()));
    if (memoryLimit && *memoryLimit < 1)
        return fail(FailureKind::InvalidArgument, "The memory limit is {} bytes; it must be 1 or more.", *memoryLimit);
    const auto [perByte, perOperation, grain, wakeUp] = schedule.prices;
    for (const double price : {perByte, perOperation, grain, wakeUp}) {
        if (!std::isfinite(price) || price < 0)
            return fail(FailureKind::InvalidArgument, "A price is {} ns; it must be finite, and 0 or more.", price);
    }
    return {};
}

Status checkWorkers(Index workers) {
    if (workers < 1)
        return fail(FailureKind::InvalidArgument, "{} workers cannot compute; it takes 1 or more.", workers);
    return checkLimit("workers", workers, limits::kWorkers);
}

}  // namespace stridescope
