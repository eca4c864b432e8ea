#include "engine/execution/executor.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cassert>
#include <chrono>
#include <map>
#include <utility>

#include "engine/core/limits.h"
#include "engine/platform/control_group.h"
#include "engine/platform/threads.h"

namespace stridescope {
namespace {

/// A worker recurses no deeper than a plan, and 256 of oneTBB's usual 4 MiB would fill a gigabyte of address space.
constexpr std::size_t kWorkerStackBytes = std::size_t{1} << 20;

/// The threads that oneTBB is known to have started. It never ends one.
std::atomic<int> startedThreads = 0;

/// Caps a worker count at what the process allows oneTBB, which warns on standard error if an arena asks for more.
int threadsAllowedFor(int workers) {
    const std::size_t ceiling = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
    return static_cast<int>(std::min<std::size_t>(workers, ceiling));
}

/// oneTBB ends the process if it cannot start a thread, so that is tried out first.
Status checkThreadsStart(int workers) {
    static const bool kStacksCompete = platform::isAddressSpaceLimited();
    static std::atomic<int> maxTried = 1;
    const int missing = threadsAllowedFor(workers) - 1 - startedThreads;
    if (missing <= 0 || (workers <= maxTried && !kStacksCompete)) return {};
    // Their stacks stand for what the new threads will allocate.
    const int spare = kStacksCompete ? 8 + missing / 4 : 0;
    const std::size_t stackBytes = tbb::global_control::active_value(tbb::global_control::thread_stack_size);
    if (!platform::canStartThreads(missing + spare, stackBytes))
        return fail(FailureKind::CapacityExceeded, "The system cannot start {} threads. Use fewer workers.", workers);
    maxTried = workers;
    return {};
}

/// Each calling thread has arenas of its own, so a job for the screen never waits for a slot behind a long one.
/// The arena comes back initialised, so that a timeline does not count its making.
tbb::task_arena& arenaOf(int workers) {
    thread_local std::map<int, tbb::task_arena> arenas;
    const int threads = threadsAllowedFor(workers);
    tbb::task_arena& arena = arenas.try_emplace(threads, threads).first->second;
    arena.initialize();
    return arena;
}

class TimedRun {
public:
    TimedRun(Index count, int workers, RunControl& control, const TaskWork& work)
        : timeline_{workers, std::vector<TaskTiming>(count)}, control_(control), work_(work) {}

    void runTask(Index task) {
        if (control_.isCancelled()) return;
        const int thread = timeline_.workers == 1 ? 0 : tbb::this_task_arena::current_thread_index();
        assert(thread >= 0 && thread < timeline_.workers);
        if (thread_local bool isCounted = false; thread > 0 && !std::exchange(isCounted, true)) ++startedThreads;
        const Index start = elapsedNs();
        work_(task, thread);
        timeline_.tasks[task] = {thread, start, elapsedNs()};
    }

    Result<Timeline> finish() && {
        TRY(control_.check());
        timeline_.totalNs = elapsedNs();
        return std::move(timeline_);
    }

private:
    using Clock = std::chrono::steady_clock;

    Index elapsedNs() const { return std::chrono::nanoseconds(Clock::now() - began_).count(); }

    Timeline timeline_;
    RunControl& control_;
    const TaskWork& work_;
    Clock::time_point began_ = Clock::now();
};

void runBranch(const BandPlan& plan, int position, bool acrossImages, TimedRun& run) {
    const BandPlan::Branch& branch = plan.tree()[position];
    if (branch.isLeaf()) {
        run.runTask(branch.leaf);
        return;
    }
    const auto left = [&] { runBranch(plan, branch.left, acrossImages, run); };
    const auto right = [&] { runBranch(plan, branch.right, acrossImages, run); };
    if (plan.spansImages(branch.band) && !acrossImages) {
        left();
        right();
    } else {
        // The caller keeps the last function for itself.
        tbb::parallel_invoke(right, left);
    }
}

}  // namespace

void configureProcessThreads() {
    // Without this, oneTBB gives an arena no more threads than there are cores.
    static const tbb::global_control kCeiling(tbb::global_control::max_allowed_parallelism, limits::kWorkers);
    static const tbb::global_control kStacks(tbb::global_control::thread_stack_size, kWorkerStackBytes);
    if (platform::isAddressSpaceLimited()) platform::shareHeapAmongThreads();
}

int defaultWorkers() {
    // oneTBB counts the cores of the affinity mask, but knows nothing of a container's quota.
    static const int cores = static_cast<int>(
        std::min<Index>({tbb::info::default_concurrency(), platform::controlGroupCores(), limits::kWorkers}));
    return cores;
}

Result<Timeline> runTasks(Index count, int workers, RunControl& control, const TaskWork& work) {
    if (count <= 1 || workers == 1) {
        TimedRun run(count, 1, control, work);
        for (Index task = 0; task < count; ++task) run.runTask(task);
        return std::move(run).finish();
    }
    TRY(checkThreadsStart(workers));
    tbb::task_arena& arena = arenaOf(workers);
    TimedRun run(count, workers, control, work);
    arena.execute(
        [&] { tbb::parallel_for(Index{0}, count, [&](Index task) { run.runTask(task); }, tbb::simple_partitioner()); });
    return std::move(run).finish();
}

Result<Timeline> runForks(const BandPlan& plan, int workers, bool acrossImages, RunControl& control,
                          const TaskWork& work) {
    if (workers == 1) return runTasks(plan.leafCount(), 1, control, work);
    TRY(checkThreadsStart(workers));
    tbb::task_arena& arena = arenaOf(workers);
    TimedRun run(plan.leafCount(), workers, control, work);
    arena.execute([&] { runBranch(plan, 0, acrossImages, run); });
    return std::move(run).finish();
}

}  // namespace stridescope
