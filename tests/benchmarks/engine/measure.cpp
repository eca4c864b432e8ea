#include "tests/benchmarks/engine/measure.h"

#include <QProcess>
#include <cmath>
#include <cstring>

#include "engine/execution/executor.h"
#include "engine/ops/node.h"

namespace stridescope::benchmarks {

double secondsOf(const std::function<void()>& work) {
    const auto began = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

TimedLine::TimedLine(const std::vector<std::string>& lines, int workers) : worksheet_{{}, {.workers = workers}} {
    for (const std::string& text : lines) worksheet_.lines.push_back({worksheet_.lines.size() + 1, text});
    seconds();
}

double TimedLine::seconds() {
    evaluation_.reset();
    evaluator_.forget(worksheet_.lines.back().id);
    RunControl control;
    evaluation_ = evaluator_.evaluate(worksheet_, control).value();
    const LineResult& last = *evaluation_->lines().back();
    if (last.failure) throw std::runtime_error(last.failure->message);
    return last.seconds;
}

const std::byte* TimedLine::dataOf(std::size_t line) const {
    return evaluation_->lines()[line]->tensor()->node->stored()->pieceAt(0).data;
}

Index TimedLine::bytes() const {
    Index sum = 0;
    for (const LineResultPtr& line : evaluation_->lines()) sum += line->tensor()->bytes();
    return sum;
}

double copySeconds(Index bytes) {
    constexpr Index kBytes = Index{256} << 20;
    static const auto kBuffers = [] {
        std::array buffers{ResultBuffer::allocate(kBytes).value(), ResultBuffer::allocate(kBytes).value()};
        for (const auto& buffer : buffers) std::memset(buffer->data(), 1, kBytes);
        return buffers;
    }();
    RunControl control;
    const Timeline timeline =
        runTasks(kWorkers, kWorkers, control, [](Index part, int) {
            constexpr Index kPart = kBytes / kWorkers;
            std::memcpy(kBuffers[1]->data() + part * kPart, kBuffers[0]->data() + part * kPart, kPart);
        }).value();
    return static_cast<double>(timeline.totalNs) * 1e-9 * static_cast<double>(bytes) / (2.0 * kBytes);
}

std::optional<double> torchSeconds(const std::vector<std::string>& lines) {
    if (!qEnvironmentVariableIsSet("TORCH_PYTHON")) return std::nullopt;
    QStringList arguments{TORCH_PEER, QString::number(kWorkers)};
    for (const std::string& line : lines) arguments << QString::fromStdString(line);
    QProcess peer;
    peer.start(qEnvironmentVariable("TORCH_PYTHON"), arguments);
    if (!peer.waitForFinished(-1) || peer.exitCode() != 0) return std::nullopt;
    return peer.readAllStandardOutput().toDouble();
}

std::vector<double> race(benchmark::State& state, const std::vector<Contender>& contenders) {
    std::vector<double> shortest(contenders.size(), HUGE_VAL);
    while (state.KeepRunning()) {
        for (std::size_t k = 0; k < contenders.size(); ++k) {
            const double seconds = contenders[k]();
            if (k == 0) state.SetIterationTime(seconds);
            shortest[k] = std::min(shortest[k], seconds);
        }
    }
    return shortest;
}

benchmark::internal::Benchmark* add(const std::string& name, int rounds,
                                    const std::function<void(benchmark::State&)>& run) {
    return benchmark::RegisterBenchmark(name.c_str(), run)
        ->UseManualTime()
        ->Iterations(rounds)
        ->Unit(benchmark::kMillisecond);
}

}  // namespace stridescope::benchmarks
