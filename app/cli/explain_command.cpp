#include <fmt/format.h>

#include "app/cli/sheet.h"
#include "engine/stepping/explanation.h"
#include "engine/stepping/run_order.h"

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
            const Index first = record.loop.cellsBefore(record.partition.firstTileOf(number));
            task = {{"first", first},
                    {"cells", record.loop.cellsBefore(record.partition.firstTileOf(number + 1)) - first}};
        }
        task.update({{"thread", thread}, {"start_ns", start}, {"end_ns", end}});
        tasks.push_back(std::move(task));
    }
    return tasks;
}

Json explanationJsonOf(const Operation& operation) {
    Json json{{"operation", operation.name},
              {"kind", nameOf(operation.kind)},
              {"notes", operation.notes},
              {"differences", operation.differences},
              {"part_of", operation.partOf.empty() ? Json() : Json(operation.partOf)}};
    for (const auto& [title, lines] : explanationOf(operation))
        json["sections"].push_back({{"title", title}, {"lines", lines}});
    json.update({{"run", nullptr}, {"schedule", nullptr}, {"leaves", nullptr}, {"partition", nullptr}});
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
        if (subject.operation != nullptr && sheet.json) {
            printJson(explanationJsonOf(*subject.operation));
        } else if (subject.operation != nullptr) {
            for (const auto& [title, lines] : explanationOf(*subject.operation)) {
                fmt::print("{}\n", printable(title));
                for (const std::string& line : lines) fmt::print("  {}\n", printable(line));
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
