#include <algorithm>
#include <mutex>
#include <thread>

#include "engine/codegen/python_code.h"
#include "engine/ops/generated.h"
#include "engine/stepping/explanation.h"
#include "engine/stepping/trace.h"
#include "engine/syntax/line_splitting.h"
#include "engine/worksheet/completion.h"
#include "engine/worksheet/evaluator.h"
#include "tests/fuzz/checks.h"
#include "tests/fuzz/scratch_folder.h"

namespace stridescope::fuzzing {
namespace {

/// Results are held to this, so that no input spends its time on filling memory.
constexpr Index kMemoryLimit = Index{256} << 10;

/// Cancels a control that is watched for too long. If that does not end the work, libFuzzer reports a timeout.
class Deadline {
public:
    void watch(RunControl* control) {
        const std::scoped_lock lock(mutex_);
        control_ = control;
        due_ = Clock::now() + kPatience;
    }

private:
    using Clock = std::chrono::steady_clock;
    static constexpr std::chrono::milliseconds kPatience{40};

    std::mutex mutex_;
    RunControl* control_ = nullptr;
    Clock::time_point due_;
    std::jthread thread_{[this](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            std::this_thread::sleep_for(kPatience / 4);
            const std::scoped_lock lock(mutex_);
            if (control_ != nullptr && Clock::now() > due_) control_->cancel();
        }
    }};
};

/// With a.npy, and b.npz and c.safetensors whose members are "v" and "w".
const std::filesystem::path& folderWithFiles() {
    [[maybe_unused]] static const bool kFilled = [] {
        RunControl control;
        const HeldTensor v = hold(ops::eye(3, 4, DType::Int16, 1).value(), control).value();
        const HeldTensor w = hold(ops::randn({2, 3}, 0, DType::Float32, 1).value(), control).value();
        return io::saveTensors(scratchFolder() / "a.npy", {{"a", w}}, control) &&
               io::saveTensors(scratchFolder() / "b.npz", {{"v", v}, {"w", w}}, control) &&
               io::saveTensors(scratchFolder() / "c.safetensors", {{"v", v}, {"w", w}}, control);
    }();
    return scratchFolder();
}

void checkFailure(const LineResult& line, const Evaluation& evaluation) {
    const Failure& failure = *line.failure;
    require(!line.value && !failure.message.empty() && !failure.operation.empty(), "a failure says what and where");
    const LineResultPtr origin = evaluation.find(line.failureOrigin);
    require(origin && origin->id <= line.id && origin->failure, "a failure began in a failed line above");
    const TextSpan span = failure.span.value_or(TextSpan());
    require(span.first >= 0 && span.first <= span.end && span.end <= std::ssize(origin->text),
            "a failure underlines a part of its line");
}

void checkSteps(const Operation& operation) {
    if (!operation.result) return;
    require(!explanationOf(operation).empty(), "an operation can be explained");
    const Trace trace(operation);
    if (trace.reachable() == 0) return;
    for (const Index step : {Index{0}, trace.reachable() - 1})
        require(trace.stepOf(trace.at(step).coordinate) == step, "a step and its coordinate give each other");
}

/// The kernels, in their order and fused, give what one cell gives when it is followed through the lines.
void checkValues(const Tensor& computed, const Tensor& followed, RunControl& control) {
    constexpr Index kMaxCells = 64;
    require(computed.dtype == followed.dtype && computed.layout == followed.layout, "computing changes no layout");
    const Result<HeldTensor> held = computed.count() <= kMaxCells ? hold(computed, control) : Failed(Failure());
    if (!held) return;
    const std::vector<Scalar> cells = cellsOf(*held);
    for (Index flat = 0; flat < std::ssize(cells) && !control.isCancelled(); ++flat) {
        const std::optional<Scalar> alone = valueAtFlat(followed, flat).value;
        require(!alone || areAlike(cells[flat], *alone), "a cell is the same in bulk and alone");
    }
}

void checkWorksheet(const Worksheet& worksheet, RunControl& control) {
    Evaluator evaluator;
    const EvaluationPtr evaluation = evaluator.evaluate(worksheet, control).value();
    const EvaluationPtr lazy = Evaluator().evaluate(worksheet, control, {.materializes = false}).value();
    require(evaluation->lines().size() == worksheet.lines.size(), "each line has a result");
    // A line that fails only when it is computed binds its name in one of the two alone.
    bool areInStep = true;
    for (const LineResultPtr& line : evaluation->lines()) {
        if (line->failure) checkFailure(*line, *evaluation);
        require(line->failure || line->value || line->kind == LineKind::Nothing, "a line has a value or a failure");
        if (control.isCancelled()) continue;
        for (const Operation& operation :
             std::span(line->operations).last(std::min<std::size_t>(line->operations.size(), 4)))
            checkSteps(operation);
        const LineResultPtr twin = lazy->find(line->id);
        areInStep = areInStep && line->failure.has_value() == twin->failure.has_value();
        if (areInStep && line->tensor() != nullptr) checkValues(*line->tensor(), *twin->tensor(), control);
    }
    const EvaluationPtr again = evaluator.evaluate(worksheet, control).value();
    require(control.isCancelled() || again->lines() == evaluation->lines(), "no line is computed again unchanged");
    if (worksheet.lines.empty()) return;

    const std::string& last = worksheet.lines.back().text;
    completionsAt(last, static_cast<int>(last.size()), evaluation->bindingsBefore(worksheet.lines.size() - 1));
    (void)pythonCodeOf(*evaluation, {.library = last.size() % 2 == 0 ? Library::NumPy : Library::PyTorch}, control);
}

}  // namespace
}  // namespace stridescope::fuzzing

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace stridescope;
    using namespace stridescope::fuzzing;
    const std::string_view text = textOf(data, size);
    if (text.find("load") != std::string_view::npos && mayLeaveFolder(text)) return -1;
    Worksheet worksheet{{},
                        {.workers = 1, .memoryLimit = kMemoryLimit, .dialect = kDialects[size % kDialects.size()]},
                        folderWithFiles()};
    for (std::string& line : splitIntoLines(text))
        worksheet.lines.push_back({worksheet.lines.size() + 1, std::move(line)});

    static Deadline deadline;
    RunControl control;
    deadline.watch(&control);
    checkWorksheet(worksheet, control);
    deadline.watch(nullptr);
    require(memory::bytesInUse() == 0, "no result outlives its worksheet");
    return 0;
}
