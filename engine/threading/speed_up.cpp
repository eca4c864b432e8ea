#include "engine/threading/speed_up.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "engine/bands/cutting.h"
#include "engine/ops/copy.h"
#include "engine/ops/generated.h"
#include "engine/ops/materialize.h"
#include "engine/ops/pass.h"
#include "engine/ops/pointwise.h"

namespace stridescope {
namespace {

constexpr int kTrialRounds = 7;
constexpr Index kSmallestTrialCells = 4096;

double elementNsOf(const SpeedUpTrial& trial, const Prices& prices) {
    return ElementCost::forOperands(trial.operands).nsAt(prices);
}

/// The share of all the work that the waves take.
double waveShareOf(const SpeedUpTrial& trial) {
    return static_cast<double>(ceilDivide(trial.leaves, trial.workers)) / static_cast<double>(trial.leaves);
}

/// Float32 operands in bands of one row each, kept in memory.
Result<std::vector<HeldTensor>> trialOperands(std::size_t count, Index leaves, Index cells, RunControl& control) {
    const Shape shape{leaves, ceilDivide(cells, leaves)};
    const BandPlanPtr plan = TRY(cutByRows(shape, std::vector<Index>(leaves, 1)));
    std::vector<HeldTensor> operands;
    while (operands.size() < count) {
        const Tensor dense = TRY(ops::rand(shape, operands.size(), DType::Float32, 1));
        operands.push_back(TRY(hold(ops::onPlan(dense, plan), control)));
    }
    return operands;
}

Result<Tensor> trialOperation(const std::vector<HeldTensor>& held, int workers) {
    std::vector<Tensor> operands;
    for (const HeldTensor& operand : held) operands.emplace_back(operand.tensor).workers = workers;
    if (operands.size() == 3) return ops::select(operands[0], operands[1], operands[2]);
    return ops::pointwise(operands.size() == 1 ? kernels::Op::Negate : kernels::Op::Add, operands);
}

/// The best time of an operation over several rounds. It is made anew each round, and forked if it has workers.
Result<double> bestTrialNs(const std::function<Result<Tensor>()>& make, RunControl& control) {
    const SchedulePolicy forking{{.grainNs = 0, .wakeUpNs = 0}};
    Index best = kLargestIndex;
    for (int round = 0; round < kTrialRounds; ++round) {
        const Tensor result = TRY(make());
        TRY(materialize(result.node, control, forking));
        best = std::min(best, result.node->record()->timeline.totalNs);
    }
    return static_cast<double>(std::max<Index>(best, 1));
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
    std::ranges::sort(delays);
    return static_cast<double>(delays[delays.size() / 2]);
}

}  // namespace

SpeedUpTrial SpeedUpTrial::nearest(std::size_t operands, Index leaves, int workers) {
    workers = std::max(workers, 2);
    return {std::clamp<std::size_t>(operands, 1, 3), std::clamp<Index>(leaves, 2, 5 * workers), workers};
}

double SpeedUpTrial::predictedSpeedUp(double cells, const Prices& prices) const {
    const double totalNs = cells * elementNsOf(*this, prices);
    return totalNs > 0 ? 1 / (waveShareOf(*this) + 2 * prices.wakeUpNs / totalNs) : 0;
}

double SpeedUpTrial::smallestParallelCells(const Prices& prices) const {
    const double elementNs = elementNsOf(*this, prices);
    if (elementNs == 0) return std::numeric_limits<double>::infinity();
    return std::max(prices.grainNs, 2 * prices.wakeUpNs / (1 - waveShareOf(*this))) / elementNs;
}

Status measureSpeedUp(const SpeedUpTrial& trial, Index maxCells, RunControl& control,
                      const std::function<void(const SpeedUpSample&)>& report) {
    for (Index cells = kSmallestTrialCells; cells <= maxCells; cells *= 2) {
        const std::vector<HeldTensor> operands = TRY(trialOperands(trial.operands, trial.leaves, cells, control));
        const auto timeOn = [&](int workers) {
            return bestTrialNs([&] { return trialOperation(operands, workers); }, control);
        };
        // The first rounds at a new size pay for fresh pages, so one thread is timed again after the others.
        const double firstNs = TRY(timeOn(1));
        const double forkedNs = TRY(timeOn(trial.workers));
        const double aloneNs = std::min(firstNs, TRY(timeOn(1)));
        report({operands.front().tensor.count(), aloneNs, forkedNs});
    }
    return {};
}

// More additions fused into one pass move no more bytes, so the difference is the price of the operations alone.
Result<Prices> measurePrices(RunControl& control) {
    constexpr Index kCells = Index{1} << 21;
    constexpr int kExtraAdditions = 16;
    const std::vector<HeldTensor> operands = TRY(trialOperands(2, 1, kCells, control));
    const auto additions = [&](int extra) -> Result<Tensor> {
        Tensor sum = TRY(trialOperation(operands, 1));
        for (int k = 0; k < extra; ++k) sum = TRY(ops::pointwise(kernels::Op::Add, {sum, operands.back().tensor}));
        return sum;
    };
    const double oneNs = TRY(bestTrialNs([&] { return additions(0); }, control)) / kCells;
    const double manyNs = TRY(bestTrialNs([&] { return additions(kExtraAdditions); }, control)) / kCells;
    const double perOperation = std::clamp((manyNs - oneNs) / kExtraAdditions, 0.0, oneNs);
    const double wakeUpNs = TRY(measureWakeUpNs(control));
    return Prices{.nsPerByte = (oneNs - perOperation) / ElementCost::forOperands(2).bytes,
                  .nsPerOperation = perOperation,
                  .grainNs = wakeUpNs * Prices().grainNs / Prices().wakeUpNs,
                  .wakeUpNs = wakeUpNs};
}

}  // namespace stridescope
