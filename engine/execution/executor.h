#pragma once

#include <functional>
#include <vector>

#include "engine/core/band_plan.h"
#include "engine/execution/run_control.h"

/// The only place where the engine starts threads.
namespace stridescope {

/// Which thread ran a task, and when, in nanoseconds since the run began. A task is a band, or a chunk of a dense run.
struct TaskTiming {
    int thread = 0;
    Index startNs = 0;
    Index endNs = 0;
};

struct Timeline {
    /// The threads that the run was allowed. Each `thread` is below this.
    int workers = 1;
    /// In the order of the tasks.
    std::vector<TaskTiming> tasks;
    Index totalNs = 0;
};

/// Does one task. No two calls with the same `thread` overlap, so it may index scratch memory. A long task looks
/// at `RunControl::isCancelled` as it goes, and returns early.
using TaskWork = std::function<void(Index task, int thread)>;

/// Allows more workers than cores and gives them small stacks. These settings hold for the whole process, so only a
/// program's `main` calls this, and never the library. Without it, a run uses as many of its workers as oneTBB allows.
void configureProcessThreads();

/// The number of cores that this process may use.
int defaultWorkers();

/// Runs the tasks 0 to count - 1 in any order. One worker, or one task, stays on the calling thread.
Result<Timeline> runTasks(Index count, int workers, RunControl& control, const TaskWork& work);

/// Runs the leaves of a plan. The halves of a fork run side by side, except that those of a fork that spans images
/// run one after the other unless `acrossImages` is set.
Result<Timeline> runForks(const BandPlan& plan, int workers, bool acrossImages, RunControl& control,
                          const TaskWork& work);

}  // namespace stridescope
