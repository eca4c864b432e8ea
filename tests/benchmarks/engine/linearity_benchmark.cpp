// Ten times the lines, tensors or leaves should take ten times as long.
#include <fmt/format.h>

#include <filesystem>

#include "engine/io/tensor_file.h"
#include "engine/ops/generated.h"
#include "tests/benchmarks/engine/measure.h"

namespace stridescope::benchmarks {
namespace {

/// Prepares work of this size, and returns what times it.
using SizedWork = std::function<Contender(int size)>;

void addTenfold(const std::string& name, int size, const SizedWork& work) {
    add("linear/" + name, 3, [=](benchmark::State& state) {
        const std::vector<double> shortest = race(state, {work(10 * size), work(size)});
        state.counters["ratio"] = shortest[0] / shortest[1];
        state.counters["us_each"] = shortest[0] * 1e6 / (10 * size);
    });
}

/// The first lines, and then `next` so many times, with {0} for the number of the line before and {1} for its own.
Worksheet worksheetOf(const std::vector<std::string>& first, const std::string& next = {}, int times = 0) {
    Worksheet worksheet{{}, {.workers = kWorkers}};
    for (const std::string& text : first) worksheet.lines.push_back({worksheet.lines.size() + 1, text});
    for (int line = 0; line < times; ++line)
        worksheet.lines.push_back({worksheet.lines.size() + 1, fmt::format(fmt::runtime(next), line, line + 1)});
    return worksheet;
}

void evaluateWhole(Evaluator& evaluator, const Worksheet& worksheet) {
    RunControl control;
    const EvaluationPtr evaluation = evaluator.evaluate(worksheet, control).value();
    if (const auto& failure = evaluation->lines().back()->failure) throw std::runtime_error(failure->message);
}

/// From nothing, until the results are freed again.
Contender evaluating(Worksheet worksheet) {
    return [worksheet = std::move(worksheet)] {
        return secondsOf([&] {
            Evaluator evaluator;
            evaluateWhole(evaluator, worksheet);
        });
    };
}

void addLines(const std::string& name, const std::string& first, const std::string& next) {
    addTenfold("lines/" + name, 1000, [=](int size) { return evaluating(worksheetOf({first}, next, size)); });
}

Contender editingTheLastLine(int size) {
    return [worksheet = worksheetOf({"x0 = ones(4)"}, "x{1} = x{0} + 1", size), evaluator = Evaluator()]() mutable {
        evaluateWhole(evaluator, worksheet);
        worksheet.lines.back().text += " + 1";
        return secondsOf([&] { evaluateWhole(evaluator, worksheet); });
    };
}

/// A temporary file of the tensors t0, t1, ..., for as long as the pointer lives.
std::shared_ptr<const std::filesystem::path> fileOf(int count, std::string_view extension) {
    const auto path =
        std::filesystem::temp_directory_path() / fmt::format("stridescope-{}-tensors.{}", count, extension);
    RunControl control;
    const HeldTensor held = hold(ops::rand({4}, 0, DType::Float32, 1).value(), control).value();
    std::vector<io::NamedTensor> tensors;
    tensors.reserve(count);
    for (int k = 0; k < count; ++k) tensors.push_back({fmt::format("t{}", k), held});
    if (const Status saved = io::saveTensors(path, tensors, control); !saved)
        throw std::runtime_error(saved.error().message);
    return {new std::filesystem::path(path), [](const std::filesystem::path* made) {
                std::filesystem::remove(*made);
                delete made;
            }};
}

void addFiles(const std::string& extension) {
    addTenfold("tensors/open-" + extension, 10'000, [=](int size) -> Contender {
        return [file = fileOf(size, extension)] { return secondsOf([&] { io::TensorFile::open(*file).value(); }); };
    });
    addTenfold("tensors/load-each-" + extension, 10'000, [=](int size) -> Contender {
        const auto file = fileOf(size, extension);
        const Contender loading = evaluating(worksheetOf({}, "load('" + file->string() + "', 't{0}')", size));
        return [file, loading] { return loading(); };
    });
}

void addLeaves(const std::string& name, const std::string& last) {
    addTenfold("leaves/" + name, 6000, [=](int size) {
        return evaluating(worksheetOf({fmt::format("x = ones({}, 4)", size), "a = bands(x, depth=16)", last}));
    });
}

void addLinearity() {
    addLines("independent", "", "x{1} = arange(4) + {0}");
    addLines("chain", "x0 = ones(4)", "x{1} = x{0} + 1");
    addLines("names-twice", "x0 = ones(4)", "x{1} = x{0} * x{0}");
    addLines("views", "x0 = ones(4, 4)", "x{1} = x{0}.T");
    addLines("writes", "x = zeros(2**20)", "x[{1} * 100] = x[{0} * 100] + 1");
    addTenfold("lines/edit-the-last", 1000, editingTheLastLine);
    addFiles("safetensors");
    addFiles("npz");
    addLeaves("cut", "");
    addLeaves("select", "select(a > 0, a, a)");
    addLeaves("same-leaves", "a + bands(x, depth=16)");
    addLeaves("align", "a + bands(x, depth=8) + x");
    addLeaves("gather", "gather(a)");
    addLeaves("write", "a[:, 0] = 2");
    addLeaves("sum", "a.sum()");
}

[[maybe_unused]] const bool kLinearityAdded = (addLinearity(), true);

}  // namespace
}  // namespace stridescope::benchmarks
