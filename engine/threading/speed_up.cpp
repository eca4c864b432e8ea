#include "engine/threading/speed_up.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <thread>

#include "engine/core/limits.h"
#include "engine/ops/generated.h"
#include "engine/ops/materialize.h"
#include "engine/ops/pointwise.h"
#include "engine/ops/run.h"

namespace stridescope {
namespace {

constexpr int kTimedRounds = 5;
/// No further round of a speed-up begins once the runs have taken this long.
constexpr double kLongestMeasuringNs = 3e9;

/// The time for each cell of a float32 addition on one thread, with `extra` more fused into its pass.
Result<double> additionNs(const Tensor& left, const Tensor& right, int extra, RunControl& control) {
    Tensor sum = left;
    for (int k = 0; k <= extra; ++k) sum = TRY(ops::pointwise(kernels::Op::Add, {sum, right}));
    TRY(materialize(sum.node, control));
    return static_cast<double>(sum.node->record()->timeline.totalNs) / static_cast<double>(sum.count());
}

Result<HeldTensor> heldOnes(Index cells, RunControl& control) {
    return hold(TRY(ops::full({cells}, Scalar(1.0).as(DType::Float32), 1)), control);
}

template <typename Times>
double medianOf(Times times) {
    std::ranges::sort(times);
    return static_cast<double>(times[times.size() / 2]);
}

/// The median time until a sleeping thread starts on a task.
Result<double> measureWakeUpNs(RunControl& control) {
    using namespace std::chrono_literals;
    std::array<Index, 15> delays{};
    for (Index& delay : delays) {
        std::this_thread::sleep_for(3ms);
        std::atomic<int> arrived = 0;
        const auto deadline = std::chrono::steady_clock::now() + 5ms;
        // Each task waits for the other, so that one thread cannot take both.
        const Timeline timeline = TRY(runTasks(2, 2, control, [&](Index, int) {
            for (++arrived; arrived < 2 && std::chrono::steady_clock::now() < deadline;) std::this_thread::yield();
        }));
        delay = std::max(timeline.tasks[0].startNs, timeline.tasks[1].startNs);
    }
    return medianOf(delays);
}

}  // namespace

std::vector<int> workerCountsFor(int cores, int wanted) {
    const int last = std::min<int>(std::max({2 * cores, wanted, 4}), limits::kWorkers);
    std::vector<int> counts{cores, wanted, last};
    for (int workers = 1; workers < last; workers += workers < 8 ? 1 : workers / 4) counts.push_back(workers);
    std::ranges::sort(counts);
    counts.erase(std::ranges::unique(counts).begin(), counts.end());
    return counts;
}

// The counts take turns, so that a busy moment of the machine spoils one run of each and not all runs of one.
Status measureSpeedUp(const BandRun& run, const std::vector<int>& counts, const SchedulePolicy& policy,
                      RunControl& control, const std::function<void(const std::vector<SpeedUpSample>&)>& report) {
    const Node& node = *run.operation().result->node;
    const Pass& pass = run.record()->pass;
    const std::vector<StoragePtr> inputs = TRY(materializeInputs(node, pass, control));
    std::vector<SpeedUpSample> samples;
    double spentNs = 0;
    for (int round = 0; round < kTimedRounds && spentNs < kLongestMeasuringNs; ++round) {
        for (std::size_t k = 0; k < counts.size(); ++k) {
            RunRecord record{pass};
            Run again{node, record, inputs, counts[k], control, policy};
            TRY(node.recipe().run(again));
            const auto ns = static_cast<double>(std::max<Index>(record.timeline.totalNs, 1));
            if (round == 0) samples.push_back({counts[k], ns, record.timeline.workers > 1});
            samples[k].ns = std::min(samples[k].ns, ns);
            spentNs += ns;
            report(samples);
        }
    }
    return {};
}

// Each round has another size, so that its first result cannot reuse pages: a line's first run pays for fresh ones too.
// More additions fused into one pass move no more bytes, so the difference is the price of the operations alone.
Result<Prices> measurePrices(RunControl& control) {
    constexpr int kExtraAdditions = 8;
    std::array<double, kTimedRounds> fresh{};
    std::array<double, kTimedRounds> extra{};
    for (int round = 0; round < kTimedRounds; ++round) {
        const Index cells = (Index{1} << 20) + round * (Index{1} << 15);
        const HeldTensor left = TRY(heldOnes(cells, control));
        const HeldTensor right = TRY(heldOnes(cells, control));
        fresh[round] = TRY(additionNs(left.tensor, right.tensor, 0, control));
        const double warmNs = TRY(additionNs(left.tensor, right.tensor, 0, control));
        extra[round] = TRY(additionNs(left.tensor, right.tensor, kExtraAdditions, control)) - warmNs;
    }
    const double oneNs = medianOf(fresh);
    const double perOperation = std::clamp(medianOf(extra) / kExtraAdditions, 0.0, oneNs);
    const double wakeUpNs = TRY(measureWakeUpNs(control));
    return Prices{.nsPerByte = (oneNs - perOperation) / ElementCost::forOperands(2).bytes,
                  .nsPerOperation = perOperation,
                  .grainNs = wakeUpNs * Prices().grainNs / Prices().wakeUpNs,
                  .wakeUpNs = wakeUpNs};
}

}  // namespace stridescope
