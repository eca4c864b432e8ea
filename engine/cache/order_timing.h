#pragma once

#include "engine/execution/run_control.h"
#include "engine/values/operation.h"

namespace stridescope {

/// The times of both orders. They are measured on one thread, each the best of several runs, without the time to
/// allocate.
struct OrderTimes {
    double writtenNs = 0;
    double runNs = 0;
};

/// Runs the operation both ways, and throws the results away. The written order goes through the same kernels, but its
/// axes are neither sorted nor tiled and nothing is fused. Where no kernel walks the operation, both times are those
/// of reading it.
Result<OrderTimes> timeOrders(const Operation& operation, RunControl& control);

}  // namespace stridescope
