#include <fmt/format.h>

#include "app/cli/sheet.h"
#include "engine/stepping/explanation.h"
#include "engine/stepping/run_order.h"
#include "engine/threading/band_explanation.h"

namespace stridescope::cli {
namespace {

Json loopJsonOf(const RunRecord& record) {
    const LoopPlan& loop = record.loop;
    Json json{{"axes", Json::array()}};
    for (const LoopAxis& axis : loop.axes())
        json["axes"].push_back({{"from", axis.sources}, {"extent", axis.extent}, {"strides", axis.strides}});
    json["tile"] = loop.isTiled() ? Json::array({loop.tileRows(), loop.tileColumns()}) : Json();
    json["program"] = record.pass.listing();
    json["target"] = kernels::targetName();
    return json;
}

/// Lists the bands of a banded run, or the chunks of a dense one.
Json tasksJsonOf(const RunRecord& record) {
    Json tasks = Json::array();
    for (const auto& [thread, start, end] : record.timeline.tasks) {
        const auto number = static_cast<Index>(tasks.size());
        Json task;
        if (record.schedule) {
            const auto [first, rows] = record.pass.plan->leaves()[number];
            task = {{"first", first}, {"rows", rows}};
        } else {
            const Block steps = record.partition.stepsOf(record.loop, number);
            task = {{"first", steps.first}, {"cells", steps.count}};
        }
        task.update({{"thread", thread}, {"start_ns", start}, {"end_ns", end}});
        tasks.push_back(std::move(task));
    }
    return tasks;
}

Json blocksJsonOf(const BandRun& run) {
    Json blocks = Json::array();
    for (const auto& [thread, start, end] : run.record()->timeline.tasks) {
        const auto block = static_cast<Index>(blocks.size());
        blocks.push_back({{"first", run.blocks().stepAt(block, 0)},
                          {"cells", run.blocks().stepsOf(block)},
                          {"thread", thread},
                          {"start_ns", start},
                          {"end_ns", end}});
    }
    return blocks;
}

/// Adds what a `for` block's threads do, in figures and in words.
Status addThreadsOfLoop(Json& json, const Operation& operation) {
    const Result<BandRun> run = BandRun::of(operation);
    if (!run) return {};
    Json lines = Json::array({explainPlan(*run)});
    if (run->record() != nullptr) json["partition"] = blocksJsonOf(*run);
    if (!run->loop().race) {
        RunControl control;
        const Index shared = std::ssize(TRY(sharedCacheLines(*operation.result->node, run->workers(), control)));
        json["shared_cache_lines"] = shared;
        if (run->blocks().blocks() > 1) lines.push_back(explainSharing(shared));
    }
    json["sections"].push_back({{"title", "Threads"}, {"lines", lines}});
    return {};
}

Result<Json> explanationJsonOf(const Operation& operation) {
    Json json{{"operation", operation.name},
              {"kind", nameOf(operation.kind)},
              {"notes", operation.notes},
              {"differences", operation.differences},
              {"part_of", operation.partOf.empty() ? Json() : Json(operation.partOf)}};
    for (const auto& [title, lines] : explanationOf(operation))
        json["sections"].push_back({{"title", title}, {"lines", lines}});
    json.update({{"run", nullptr},
                 {"schedule", nullptr},
                 {"leaves", nullptr},
                 {"partition", nullptr},
                 {"shared_cache_lines", nullptr}});
    if (operation.kind == OperationKind::Loop) {
        TRY(addThreadsOfLoop(json, operation));
        return json;
    }
    const std::shared_ptr<const RunRecord> record = recordOf(operation);
    if (!record) return json;
    if (const std::optional<Schedule>& schedule = record->schedule) {
        json["schedule"] = {
            {"parallel", schedule->isParallel()}, {"total_ns", schedule->totalNs}, {"tests", schedule->tests()}};
    } else {
        json["run"] = loopJsonOf(*record);
    }
    json[record->schedule ? "leaves" : "partition"] = tasksJsonOf(*record);
    return json;
}

struct ExplainOptions {
    SubjectFlags sheet;

    std::vector<Flag> flags() { return sheet.flags(); }

    Result<ExitStatus> run() const {
        const Subject subject = TRY(sheet.subject());
        if (subject.operation == nullptr) return subject.finish(sheet.json);
        const Json explanation = TRY(explanationJsonOf(*subject.operation));
        if (sheet.json) {
            printJson(explanation);
        } else {
            for (const Json& section : explanation["sections"]) {
                fmt::print("{}\n", printable(section["title"].get<std::string>()));
                for (const Json& line : section["lines"]) fmt::print("  {}\n", printable(line.get<std::string>()));
            }
        }
        return subject.finish(sheet.json);
    }
};

}  // namespace

Command explainCommand() {
    return commandOf<ExplainOptions>(
        "explain", "Say why an operation is a view or a copy, and how it was walked, cut and scheduled");
}

}  // namespace stridescope::cli
