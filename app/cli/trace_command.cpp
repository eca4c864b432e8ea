#include <fmt/format.h>

#include "app/cli/sheet.h"
#include "engine/core/text.h"
#include "engine/ops/materialize.h"
#include "engine/stepping/walk.h"

namespace stridescope::cli {
namespace {

Json accessJsonOf(const Access& access) {
    Json json{{"address", access.address}};
    if (access.band) json["band"] = *access.band;
    if (access.cell.code == AccessCode::Outside) {
        json["code"] = static_cast<int>(access.cell.code);
    } else {
        json["value"] = access.cell.value ? jsonOf(*access.cell.value) : Json();
    }
    return json;
}

/// An accumulator is no place in memory, so it stands under "running" and not under "write".
Json stepJsonOf(const Trace& trace, const TraceStep& step) {
    Json json{{"step", step.step}, {"coordinate", step.coordinate}, {"carries", step.carries}};
    if (step.band) json["band"] = *step.band;
    for (const Access& read : step.reads) json["reads"].push_back(accessJsonOf(read));
    const bool accumulates = step.write && trace.written()->isAccumulator;
    json["write"] = step.write && !accumulates ? accessJsonOf(*step.write) : Json();
    if (accumulates) json["running"] = step.write->cell.value ? jsonOf(*step.write->cell.value) : Json();
    return json;
}

/// Gives each step of a walk with an accumulator the result so far, as far as its values can be computed.
void addRunningResults(const Walk& walk, std::span<TraceStep> steps, RunControl& control) {
    const Index count = std::ranges::count_if(steps, [](const TraceStep& step) { return step.write.has_value(); });
    if (count == 0 || !walk.trace().written()->isAccumulator) return;
    const Result<std::vector<Scalar>> running = walk.runningResults(steps.front().step, count, control);
    for (Index k = 0; running && k < count; ++k)
        steps[k].write->cell.value = walk.trace().formula().finish((*running)[k], steps[k].step + 1);
}

std::string accessTextOf(const Access& access) {
    return fmt::format("{}@{} {}", access.band ? fmt::format("band {} ", *access.band) : "", access.address,
                       cellText(access.cell));
}

void printSteps(const Trace& trace, const std::vector<TraceStep>& steps) {
    std::vector<std::vector<std::string>> rows{{"step", "coordinate", "carries"}};
    for (const Participant& read : trace.reads()) rows.front().push_back("read " + read.label);
    const bool accumulates = trace.written() && trace.written()->isAccumulator;
    if (trace.written()) rows.front().push_back(accumulates ? "running" : "write " + trace.written()->label);
    for (const TraceStep& step : steps) {
        auto& row = rows.emplace_back(
            std::vector{std::to_string(step.step), tupleText(step.coordinate), std::to_string(step.carries)});
        for (const Access& read : step.reads) row.push_back(accessTextOf(read));
        if (step.write) row.push_back(accumulates ? cellText(step.write->cell) : accessTextOf(*step.write));
    }
    printTable(rows);
    fmt::print("{} of {}\n", groupedText(std::ssize(steps)), countText(trace.total(), "step"));
}

struct TraceOptions {
    SubjectFlags sheet;
    std::optional<Index> from;
    std::optional<Index> count;

    std::vector<Flag> flags() {
        return sheet.flags({{"--from", &from, "The first step (default 0)", "K"},
                            {"--count", &count, "The most steps to list (default 100)", "N"}});
    }

    Result<ExitStatus> run() const {
        constexpr Index kMaxSteps = 1'000'000;
        const Index first = from.value_or(0);
        if (first < 0 || count.value_or(0) < 0)
            return fail(FailureKind::InvalidArgument, "--from and --count cannot be negative.");
        const Subject subject = TRY(sheet.subject());
        if (subject.operation == nullptr) return subject.finish(sheet.json);

        const Walk walk(*subject.operation, false);
        const Trace& trace = walk.trace();
        const Index listed = std::clamp<Index>(trace.reachable() - first, 0, count.value_or(100));
        TRY(checkLimit("steps in one listing", listed, kMaxSteps));
        RunControl control;
        std::vector<Result<StoragePtr>> held;
        std::vector<TraceStep> steps;
        for (Index step = first; step < first + listed; ++step) {
            TraceStep next = trace.at(step);
            // A value that depends on a reduction or on evicted results is known only once the operands are stored.
            if (held.empty() && std::ranges::any_of(next.reads, [](const Access& read) {
                    return read.cell.code == AccessCode::Inside && !read.cell.value;
                })) {
                for (const Participant& read : trace.reads()) held.push_back(materialize(read.tensor.node, control));
                next = trace.at(step);
            }
            steps.push_back(std::move(next));
        }
        addRunningResults(walk, steps, control);

        if (sheet.json) {
            Json json{{"total", trace.total()}, {"steps", Json::array()}};
            for (const TraceStep& step : steps) json["steps"].push_back(stepJsonOf(trace, step));
            printJson(json);
        } else {
            printSteps(trace, steps);
        }
        return subject.finish(sheet.json);
    }
};

}  // namespace

Command traceCommand() {
    return commandOf<TraceOptions>("trace", "List the reads and writes of an operation, step by step");
}

}  // namespace stridescope::cli
