// How cost follows the size and the workers, and what the engine costs at the least.
#include <fmt/format.h>

#include <cmath>
#include <thread>

#include "engine/ops/generated.h"
#include "engine/ops/materialize.h"
#include "engine/ops/pointwise.h"
#include "tests/benchmarks/engine/measure.h"

namespace stridescope::benchmarks {
namespace {

/// From 10^3 to 10^9 cells.
void addSizes(const std::string& name, const std::string& line) {
    for (int power = 3; power <= 9; ++power) {
        add(fmt::format("size/{}/1e{}", name, power), power < 7 ? 200 : 3, [=](benchmark::State& state) {
            const Index rows = std::llround(std::pow(10, power / 2));
            const Index columns = std::llround(std::pow(10, power - power / 2));
            TimedLine timed({fmt::format("a = ones({}, {})", rows, columns), line});
            state.counters["ns_per_cell"] =
                race(state, {[&] { return timed.seconds(); }})[0] * 1e9 / static_cast<double>(rows * columns);
        });
    }
}

void smallAdd(benchmark::State& state) {
    constexpr int kCalls = 1000;
    RunControl control;
    const Tensor a = hold(ops::rand({64, 64}, 1, DType::Float32, kWorkers).value(), control)->tensor;
    const Tensor b = hold(ops::rand({64, 64}, 2, DType::Float32, kWorkers).value(), control)->tensor;
    const auto calls = [&] {
        for (int call = 0; call < kCalls; ++call)
            benchmark::DoNotOptimize(materialize(ops::pointwise(kernels::Op::Add, {a, b})->node, control));
    };
    state.counters["us_per_call"] = race(state, {[&] { return secondsOf(calls); }})[0] * 1e6 / kCalls;
}

void tanhOnTwoWorkers(benchmark::State& state) {
    const std::vector<std::string> lines{"a = randn(1024, 1024)", "tanh(a)"};
    TimedLine two(lines, 2);
    TimedLine one(lines, 1);
    // The second thread falls asleep while one worker runs, so the first run after that pays for waking it.
    const auto onTwo = [&] { return two.seconds(); };
    const std::vector<double> shortest = race(state, {onTwo, onTwo, [&] { return one.seconds(); }});
    state.counters["x_one_worker_asleep"] = shortest[2] / shortest[0];
    state.counters["x_one_worker"] = shortest[2] / shortest[1];
}

void bandedSelect(benchmark::State& state) {
    const auto linesWith = [](std::string_view cut) {
        return std::vector<std::string>{fmt::format("m = (rand(3, 2160, 3840) > 0.5){}", cut),
                                        fmt::format("a = rand(3, 2160, 3840, seed=1){}", cut),
                                        fmt::format("b = rand(3, 2160, 3840, seed=2){}", cut), "select(m, a, b)"};
    };
    TimedLine banded(linesWith(".bands(depth=2)"));
    TimedLine dense(linesWith(""));
    const std::vector<double> shortest =
        race(state, {[&] { return banded.seconds(); }, [&] { return dense.seconds(); }});
    state.counters["time_over_dense"] = shortest[0] / shortest[1];
}

/// From the call of `cancel` until the evaluator returns.
void addCancel(const std::string& name, const std::string& line) {
    add("cancel/" + name, 5, [=](benchmark::State& state) {
        double longest = 0;
        race(state, {[&] {
                 RunControl control;
                 std::thread job([&] {
                     benchmark::DoNotOptimize(Evaluator().evaluate({{{1, line}}, {.workers = kWorkers}}, control));
                 });
                 std::this_thread::sleep_for(std::chrono::milliseconds(100));
                 const double seconds = secondsOf([&] {
                     control.cancel();
                     job.join();
                 });
                 longest = std::max(longest, seconds);
                 return seconds;
             }});
        state.counters["longest_ms"] = longest * 1e3;
    });
}

void addScaling() {
    add("threads/add-64x64", 50, smallAdd);
    add("threads/tanh", 300, tanhOnTwoWorkers);
    add("threads/banded-select", 15, bandedSelect);
    addCancel("dense", "rand(2**10).expand(2**19, 2**10) ** 1.7");
    addCancel("one-band", "bands(ones(1).expand(2**15, 2**15), depth=0)");
    addCancel("reduction", "ones(1).expand(2**40).sum()");
    addSizes("add", "a + a");
    addSizes("transpose", "a.T.contiguous()");
}

[[maybe_unused]] const bool kScalingAdded = (addScaling(), true);

}  // namespace
}  // namespace stridescope::benchmarks
