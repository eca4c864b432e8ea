#include "engine/threading/timeline.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <queue>

namespace stridescope {
namespace {

/// Rounds a time, and caps it: any price is allowed, so a prediction may overflow an Index.
Index wholeNs(double nanoseconds) {
    return std::llround(std::min(nanoseconds, 1e18));
}

class ForkSimulation {
public:
    ForkSimulation(const BandPlan& plan, const Schedule& schedule, Timeline& timeline)
        : plan_(plan), schedule_(schedule), timeline_(timeline), waiting_(timeline.workers) {}

    /// Simulates a branch, and returns when its last leaf ends.
    double run(int position, double startNs) {
        const BandPlan::Branch& branch = plan_.tree()[position];
        if (plan_.spansImages(branch.band) && !schedule_.policy.acrossImages)
            return run(branch.right, run(branch.left, startNs));

        const int threads = static_cast<int>(std::min<Index>(timeline_.workers, leavesBelow(branch)));
        using Free = std::pair<double, int>;
        std::priority_queue<Free, std::vector<Free>, std::greater<>> free;
        for (int thread = 0; thread < threads; ++thread) free.emplace(startNs, thread);
        waiting_.front().push_back(position);
        double endNs = startNs;
        while (!free.empty()) {
            const auto [now, thread] = free.top();
            free.pop();
            endNs = now;
            if (const std::optional<int> next = take(thread, threads))
                free.emplace(runLeaf(*next, thread, now), thread);
        }
        return endNs;
    }

private:
    Index rowsOf(int position) const { return plan_.tree()[position].band.rows; }

    Index leavesBelow(const BandPlan::Branch& branch) const {
        return plan_.leafOfRow(branch.band.first + branch.band.rows - 1) - plan_.leafOfRow(branch.band.first) + 1;
    }

    /// The thread's next work: its own newest half, else the largest of the other threads' oldest.
    std::optional<int> take(int thread, int threads) {
        if (std::deque<int>& own = waiting_[thread]; !own.empty()) {
            const int position = own.back();
            own.pop_back();
            return position;
        }
        const auto fullest = std::ranges::max_element(
            waiting_.begin(), waiting_.begin() + threads, {},
            [this](const std::deque<int>& halves) { return halves.empty() ? 0 : rowsOf(halves.front()); });
        if (fullest->empty()) return std::nullopt;
        const int position = fullest->front();
        fullest->pop_front();
        return position;
    }

    /// Forks down to the first leaf of the branch, and returns when that ends.
    double runLeaf(int position, int thread, double startNs) {
        for (; !plan_.tree()[position].isLeaf(); position = plan_.tree()[position].left)
            waiting_[thread].push_back(plan_.tree()[position].right);
        const double endNs = startNs + static_cast<double>(rowsOf(position)) * schedule_.rowNs;
        timeline_.tasks[plan_.tree()[position].leaf] = {thread, wholeNs(startNs), wholeNs(endNs)};
        return endNs;
    }

    const BandPlan& plan_;
    const Schedule& schedule_;
    Timeline& timeline_;
    /// For each thread, the second halves that it left, oldest first.
    std::vector<std::deque<int>> waiting_;
};

}  // namespace

Timeline predictTimeline(const BandPlan& plan, const Schedule& schedule, bool forks) {
    Timeline timeline{forks ? schedule.workers : 1, std::vector<TaskTiming>(plan.leafCount())};
    const double wakeUpNs = forks ? schedule.policy.prices.wakeUpNs : 0;
    timeline.totalNs = wholeNs(ForkSimulation(plan, schedule, timeline).run(0, wakeUpNs) + wakeUpNs);
    return timeline;
}

double Progress::momentOf(const BandPlan& plan, const Timeline& timeline, Index position) {
    const auto [leaf, local] = plan.cellAtStep(position);
    const TaskTiming& timing = timeline.tasks[leaf];
    const double share = (static_cast<double>(local) + 0.5) / static_cast<double>(plan.elementsOf(leaf));
    return static_cast<double>(timing.startNs) + share * static_cast<double>(timing.endNs - timing.startNs);
}

Index Progress::doneOf(int task) const {
    const auto start = static_cast<double>(timeline.tasks[task].startNs);
    const auto end = static_cast<double>(timeline.tasks[task].endNs);
    const Index cells = plan.elementsOf(task);
    if (nowNs >= end) return cells;
    if (nowNs <= start) return 0;
    return std::min(static_cast<Index>((nowNs - start) / (end - start) * static_cast<double>(cells)), cells - 1);
}

std::vector<Index> Progress::running() const {
    std::vector<Index> positions;
    for (int task = 0; task < plan.leafCount(); ++task) {
        const TaskTiming& timing = timeline.tasks[task];
        if (nowNs >= static_cast<double>(timing.startNs) && nowNs < static_cast<double>(timing.endNs))
            positions.push_back(plan.firstStepOf(task) + doneOf(task));
    }
    return positions;
}

Index Progress::positionOn(int thread) const {
    const std::vector<Index> positions = running();
    const auto own = std::ranges::find(
        positions, thread, [&](Index position) { return timeline.tasks[plan.cellAtStep(position).leaf].thread; });
    if (!positions.empty()) return own != positions.end() ? *own : positions.front();
    const auto endIfDone = [&](const TaskTiming& timing) {
        return static_cast<double>(timing.endNs) <= nowNs ? timing.endNs : -1;
    };
    const auto latest = std::ranges::max_element(timeline.tasks, {}, endIfDone);
    const auto task = static_cast<int>(latest - timeline.tasks.begin());
    return endIfDone(*latest) < 0 ? 0 : plan.firstStepOf(task) + plan.elementsOf(task) - 1;
}

Balance Balance::of(const Timeline& timeline) {
    std::vector<double> busy(timeline.workers);
    std::vector<bool> isUsed(timeline.workers);
    for (const auto& [thread, startNs, endNs] : timeline.tasks) {
        busy[thread] += static_cast<double>(endNs - startNs);
        isUsed[thread] = true;
    }
    const double busyNs = std::accumulate(busy.begin(), busy.end(), 0.0);
    return {.busyNs = busyNs,
            .idleNs = std::max(static_cast<double>(timeline.totalNs) * timeline.workers - busyNs, 0.0),
            .imbalance = busyNs > 0 ? std::ranges::max(busy) * timeline.workers / busyNs - 1 : 0,
            .unusedThreads = static_cast<int>(std::count(isUsed.begin(), isUsed.end(), false))};
}

}  // namespace stridescope
