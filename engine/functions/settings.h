#pragma once

#include <optional>

#include "engine/bands/schedule.h"
#include "engine/core/dialect.h"
#include "engine/core/failure.h"

namespace stridescope {

/// What a worksheet computes with. Only the dialect changes a value.
struct Settings {
    /// If empty, one for each core of the machine that opens the worksheet.
    std::optional<int> workers;
    /// In bytes. If empty, three quarters of what the process may use.
    std::optional<Index> memoryLimit;
    SchedulePolicy schedule;
    Dialect dialect = Dialect::Stridescope;

    int effectiveWorkers() const;

    /// Checks every setting. A failure is a LimitExceeded or an InvalidArgument that names it.
    Status check() const;

    bool operator==(const Settings&) const = default;
};

Status checkWorkers(Index workers);

}  // namespace stridescope
