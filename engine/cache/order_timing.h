#pragma once

#include "engine/execution/run_control.h"
#include "engine/storage/storage.h"
#include "engine/values/operation.h"

namespace stridescope {

/// Measured on one thread, each the best of several runs, without the time to allocate.
struct OrderTimes {
    double writtenNs = 0;
    double runNs = 0;
};

/// Really runs the operation both ways, and throws the results away. The written order goes through the same kernels,
/// a short block of steps at a time, but its axes are neither sorted nor tiled and nothing is fused. Where no kernel
/// walks the operation, both times are those of reading it.
Result<OrderTimes> timeOrders(const Operation& operation, RunControl& control);

/// The storage that the written order fills, which is bit for bit that of the run. For a pointwise node that is dense.
Result<StoragePtr> computeInWrittenOrder(const Operation& operation, RunControl& control);

}  // namespace stridescope
