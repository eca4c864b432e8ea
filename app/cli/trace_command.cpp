#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "app/cli/sheet.h"
#include "engine/core/text.h"
#include "engine/ops/materialize.h"
#include "engine/stepping/walk.h"
#include "engine/storage/memory.h"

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

/// An accumulator is no place in memory, so it stands only under "running" and not under "write".
Json stepJsonOf(const Trace& trace, const TraceStep& step) {
    Json json{{"step", step.step}, {"coordinate", step.coordinate}, {"carries", step.carries}};
    if (step.band) json["band"] = *step.band;
    if (!trace.pieces().empty()) json["operand"] = trace.pieceAt(step.step);
    if (const recipe::Loop* loop = trace.loop()) {
        for (const LoopCounter& counter : loop->statement.counters)
            json["counters"][counter.name] = counter.values.addressOf(step.coordinate);
    }
    json["reads"] = Json::array();
    for (const Access& read : step.reads) json["reads"].push_back(accessJsonOf(read));
    json["write"] = step.write && !trace.written()->isAccumulator ? accessJsonOf(*step.write) : Json();
    if (step.write && trace.formula().combiner)
        json["running"] = step.write->cell.value ? jsonOf(*step.write->cell.value) : Json();
    return json;
}

/// Gives each step that writes a running result the result so far, as far as its values can be computed.
void addRunningResults(const Walk& walk, std::span<TraceStep> steps, RunControl& control) {
    const Formula& formula = walk.trace().formula();
    const Index count = std::ranges::count_if(steps, [](const TraceStep& step) { return step.write.has_value(); });
    if (count == 0 || !formula.combiner) return;
    const Result<std::vector<Scalar>> running = walk.runningResults(steps.front().step, count, control);
    for (Index k = 0; running && k < count; ++k) {
        const Coordinate& counters = steps[k].coordinate;
        steps[k].write->cell.value = formula.finish((*running)[k], walk.fiberOf(counters).positionOf(counters) + 1);
    }
}

/// Gives the accesses of a `for` block to its target their values, as far as those can be computed.
void addTargetValues(const Walk& walk, TraceStep& step, RunControl& control) {
    const auto fill = [&](Access& access, bool isAfter) {
        if (access.cell.code == AccessCode::Outside) return;
        if (const Result<Scalar> value = walk.replay()->compute(walk.targetAt(step.step, isAfter), control))
            access.cell.value = *value;
    };
    for (std::size_t k = 0; k < step.reads.size(); ++k) {
        if (walk.trace().reads()[k].isTarget) fill(step.reads[k], false);
    }
    if (step.write) fill(*step.write, true);
}

/// Derives so many steps. It computes a whole tensor only if they need a cell that cannot be derived on its own.
std::vector<TraceStep> stepsOf(const Walk& walk, Index first, Index count) {
    const Trace& trace = walk.trace();
    AnnouncingControl control;
    std::map<NodePtr, Result<StoragePtr>> held;
    const auto computeFor = [&](const Access& access, const Participant& participant) {
        const NodePtr& node = participant.tensor.node;
        if (access.cell.code == AccessCode::Outside || access.cell.value || participant.isTarget || held.contains(node))
            return false;
        return held.emplace(node, materialize(node, control)).first->second.has_value();
    };
    std::vector<TraceStep> steps;
    steps.reserve(count);
    for (Index number = first; number < first + count; ++number) {
        TraceStep& step = steps.emplace_back(trace.at(number));
        for (std::size_t k = 0; k < step.reads.size(); ++k) {
            if (computeFor(step.reads[k], trace.reads(number)[k])) step = trace.at(number);
        }
        if (trace.loop() != nullptr) {
            addTargetValues(walk, step, control);
        } else if (step.write && !trace.formula().combiner && computeFor(*step.write, *trace.written())) {
            step = trace.at(number);
        }
    }
    addRunningResults(walk, steps, control);
    return steps;
}

/// Whether a line up to the subject's has a result that is too large to hold.
bool exceedsMemory(const Subject& subject) {
    for (const LineResultPtr& line : subject.evaluation->lines()) {
        for (const Operation& operation : line->operations) {
            if (operation.result && !memory::checkFits(operation.result->node->bytes())) return true;
        }
        if (line == subject.line) break;
    }
    return false;
}

std::string accessTextOf(const Access& access) {
    return fmt::format("{}@{} {}", access.band ? fmt::format("band {} ", *access.band) : "", access.address,
                       cellText(access.cell));
}

void printSteps(const Trace& trace, const std::vector<TraceStep>& steps) {
    std::vector<std::vector<std::string>> rows{{"step", "coordinate", "carries"}};
    const bool hasPieces = !trace.pieces().empty();
    const std::span counters =
        trace.loop() != nullptr ? trace.loop()->statement.counters : std::span<const LoopCounter>();
    if (!counters.empty()) rows.front().resize(1);
    for (const LoopCounter& counter : counters) rows.front().push_back(counter.name);
    for (const Participant& read : trace.reads()) rows.front().push_back(hasPieces ? "read" : "read " + read.label);
    const bool accumulates = trace.written() && trace.written()->isAccumulator;
    if (trace.written()) rows.front().push_back(accumulates ? "running" : "write " + trace.written()->label);
    for (const TraceStep& step : steps) {
        auto& row = rows.emplace_back(
            std::vector{std::to_string(step.step), tupleText(step.coordinate), std::to_string(step.carries)});
        if (!counters.empty()) row.resize(1);
        for (const LoopCounter& counter : counters)
            row.push_back(std::to_string(counter.values.addressOf(step.coordinate)));
        for (const Access& read : step.reads)
            row.push_back((hasPieces ? trace.reads(step.step).front().label + " " : "") + accessTextOf(read));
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

    /// Checks the lines without computing them. Only computing tells whether a line fails for want of memory, so
    /// where one may, they are computed after all, unless it is a product or a loop that is walked.
    Result<Subject> checkedSubject() const {
        Worksheet worksheet = TRY(sheet.worksheet());
        EvaluationPtr checked = TRY(AnnouncingControl().evaluate(worksheet, {.materializes = false}));
        printAssumptions(*checked);
        Subject subject = TRY(sheet.subjectIn(std::move(checked)));
        const OperationKind kind = subject.operation != nullptr ? subject.operation->kind : OperationKind::View;
        if (kind == OperationKind::Product || kind == OperationKind::Loop || !exceedsMemory(subject)) return subject;
        worksheet.lines.resize(*subject.evaluation->positionOf(subject.line->id) + 1);
        return sheet.subjectIn(TRY(AnnouncingControl().evaluate(worksheet)));
    }

    Result<ExitStatus> run() const {
        constexpr Index kMaxSteps = 1'000'000;
        const Index first = from.value_or(0);
        if (first < 0 || count.value_or(0) < 0)
            return fail(FailureKind::InvalidArgument, "--from and --count cannot be negative.");
        const Subject subject = TRY(checkedSubject());
        if (subject.operation == nullptr) return subject.finish(sheet.json);

        const Walk walk(*subject.operation, false);
        const Trace& trace = walk.trace();
        const Index listed = std::clamp<Index>(trace.reachable() - first, 0, count.value_or(100));
        TRY(checkLimit("steps in one listing", listed, kMaxSteps));
        const std::vector<TraceStep> steps = stepsOf(walk, first, listed);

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
