#pragma once

#include <benchmark/benchmark.h>

#include <functional>

#include "engine/worksheet/evaluator.h"

/// A benchmark's own time says little on a shared machine, so each reports ratios of shortest times that were taken
/// in turn, in the same run.
namespace stridescope::benchmarks {

inline constexpr int kWorkers = 2;

double secondsOf(const std::function<void()>& work);

/// Worksheet lines, of which the last is computed anew for each measurement.
class TimedLine {
public:
    explicit TimedLine(const std::vector<std::string>& lines, int workers = kWorkers);

    /// As `eval` reports it: parsing, planning and the allocation included.
    double seconds();
    const Tensor& result() const { return *evaluation_->lines().back()->tensor(); }
    /// The cells of the storage of a line, counting from 0.
    const std::byte* dataOf(std::size_t line) const;
    /// Of all the lines' tensors: what the last must read and write.
    Index bytes() const;

private:
    Worksheet worksheet_;
    Evaluator evaluator_;
    EvaluationPtr evaluation_;
};

/// The time that `kWorkers` threads of memcpy need to read and write so many bytes in all, outside the cache.
double copySeconds(Index bytes);

/// The shortest time that PyTorch takes for the last of these lines. Empty unless the environment's `TORCH_PYTHON`
/// names a Python that has it, and if PyTorch cannot run them.
std::optional<double> torchSeconds(const std::vector<std::string>& lines);

using Contender = std::function<double()>;

/// Runs them in turn for each iteration, and returns the shortest time of each. The first is the one reported.
std::vector<double> race(benchmark::State& state, const std::vector<Contender>& contenders);

benchmark::internal::Benchmark* add(const std::string& name, int rounds,
                                    const std::function<void(benchmark::State&)>& run);

}  // namespace stridescope::benchmarks
