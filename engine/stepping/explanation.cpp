#include "engine/stepping/explanation.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "engine/core/text.h"
#include "engine/stepping/narration.h"
#include "engine/stepping/run_order.h"

namespace stridescope {
namespace {

constexpr Index kMaxListedTasks = 32;

ExplanationSection resultSection(const Operation& operation) {
    const Tensor& result = *operation.result;
    const std::string_view kind = operation.kind == OperationKind::Reduction ? "reduction" : nameOf(operation.kind);
    ExplanationSection section{"Result"};
    section.lines.push_back(fmt::format("{}: {} {}, by {} ({})", operation.label, nameOf(result.dtype),
                                        tupleText(result.shape()), operation.name, kind));
    if (!result.plan())
        section.lines.push_back(
            fmt::format("strides {}, offset {}", tupleText(result.layout.strides), result.layout.offset));
    section.lines.insert(section.lines.end(), operation.notes.begin(), operation.notes.end());
    if (operation.failure) section.lines.push_back(operation.failure->message);
    return section;
}

ExplanationSection broadcastSection(const Trace& trace) {
    ExplanationSection section{
        fmt::format("{} {}", trace.isCellByCell() ? "Broadcast to" : "Loops over", tupleText(trace.shape()))};
    for (const Participant& read : trace.reads()) {
        section.lines.push_back(fmt::format(
            "{}: shape {}, {}{}", read.label, tupleText(read.port.ownShape),
            read.port.bands ? "read band by band" : "read with strides " + tupleText(read.tensor.layout.strides),
            read.port.lookups.empty() ? "" : ", and at the indices"));
    }
    if (!trace.folded().empty())
        section.lines.push_back(fmt::format("folded loops: {}", fmt::join(trace.folded(), ", ")));
    return section;
}

ExplanationSection pieceSection(const Trace& trace) {
    const Index count = std::ssize(trace.pieces());
    ExplanationSection section{countText(count, "piece")};
    for (int piece = 0; piece < std::min(count, kMaxListedTasks); ++piece)
        section.lines.push_back(
            fmt::format("{} from {}", sliceText(trace.pieces()[piece]), trace.readOfPiece(piece).label));
    if (count > kMaxListedTasks)
        section.lines.push_back(fmt::format("and {} more", groupedText(count - kMaxListedTasks)));
    return section;
}

ExplanationSection cursorSection(const Trace& trace, int participant) {
    ExplanationSection section{
        fmt::format("Cursor of {}{}", trace.reads()[participant].label, trace.plan() ? ", in band 0" : "")};
    const auto leading = static_cast<int>(trace.shape().size()) - trace.walkAt(participant, 0).rank();
    for (const CursorAxis& axis : trace.cursorAt(participant, 0).axes()) {
        section.lines.push_back(fmt::format("axis {}{}: extent {}, stride {}, rewind {}", leading + axis.axis,
                                            section.lines.empty() ? ", innermost" : "", axis.extent, axis.stride,
                                            axis.rewind));
    }
    return section;
}

ExplanationSection runOrderSection(const Pass& pass, const LoopPlan& loop, bool hasRun) {
    ExplanationSection section{fmt::format("Run order{}{}", pass.plan ? " in band 0" : "",
                                           hasRun ? "" : " (planned; it has not run on its own)")};
    std::vector<std::string>& lines = section.lines;
    for (int k = 0; k < std::ssize(loop.axes()); ++k) {
        const LoopAxis& axis = loop.axes()[k];
        lines.push_back(fmt::format("{}: {} {}, extent {}, strides {} (output first)", loop.roleOf(k),
                                    axis.sources.size() > 1 ? "merged axes" : "axis", fmt::join(axis.sources, ", "),
                                    axis.extent, tupleText(axis.strides)));
    }
    if (loop.isTiled())
        lines.push_back(fmt::format("{} of {} × {} cells", countText(loop.tileCount(), "tile"), loop.tileRows(),
                                    loop.tileColumns()));
    lines.push_back(
        fmt::format("blocks of up to {}, on {}", countText(loop.blockSize(), "cell"), kernels::targetName()));
    for (int operand = 1; operand < loop.operandCount(); ++operand)
        lines.push_back(fmt::format("input {} is {}", operand - 1, nameOf(loop.readingOf(operand))));
    if (const std::vector<std::string> kernels = pass.listing(); !kernels.empty())
        lines.push_back(fmt::format("each block: {}", fmt::join(kernels, ", then ")));
    if (!pass.fused.empty())
        lines.push_back(fmt::format("{} fused into this pass", countText(std::ssize(pass.fused), "inner operation")));
    if (pass.writing == Writing::Streamed) lines.emplace_back("the result is streamed past the cache");
    if (pass.passesInTurn > 1) lines.push_back(pass.turnsSentence());
    return section;
}

ExplanationSection planSection(const Operation& operation, const BandPlan& plan) {
    const auto [images, channels, height, width] = plan.geometry();
    ExplanationSection section{"Plan"};
    section.lines.push_back(fmt::format("{} × {} × {} × {} wide, in {}", countText(images, "image"),
                                        countText(channels, "channel"), countText(height, "row"), width,
                                        countText(plan.leafCount(), "band")));
    for (const auto& [label, tensor] : operation.operands) {
        if (tensor.isPlainNumber) continue;
        const BandPlanPtr& own = tensor.plan();
        section.lines.push_back(fmt::format(
            "{}: {}{}", label,
            own ? fmt::format("{}, capacity {}", countText(own->leafCount(), "band"), own->capacity()) : "dense",
            own && own->hasSameLeaves(plan) ? "" : "; its rows are copied into the plan's bands"));
    }
    return section;
}

ExplanationSection scheduleSection(const Schedule& schedule) {
    ExplanationSection section{
        fmt::format("Schedule: {} (from predicted times)", schedule.isParallel() ? "parallel" : "one thread")};
    for (int test = 0; test < Schedule::kTestCount; ++test) {
        section.lines.push_back(fmt::format("{} {}", schedule.tests()[test] ? "✓" : "✗", schedule.verdicts()[test]));
    }
    return section;
}

ExplanationSection timelineSection(const RunRecord& record, std::string_view taskName) {
    const Timeline& timeline = record.timeline;
    const Index count = std::ssize(timeline.tasks);
    ExplanationSection section{
        fmt::format("Measured{}: {} in {}", record.pass.passesInTurn > 1 ? ", for all the passes that took turns" : "",
                    countText(count, taskName), durationText(static_cast<double>(timeline.totalNs)))};
    for (Index task = 0; task < std::min(count, kMaxListedTasks); ++task) {
        const auto [thread, start, end] = timeline.tasks[task];
        section.lines.push_back(fmt::format("{} {}: thread {}, {} to {}", taskName, task, thread,
                                            durationText(static_cast<double>(start)),
                                            durationText(static_cast<double>(end))));
    }
    if (count > kMaxListedTasks)
        section.lines.push_back(fmt::format("and {} more", groupedText(count - kMaxListedTasks)));
    return section;
}

}  // namespace

std::string_view nameOf(OperationKind kind) {
    switch (kind) {
        case OperationKind::Build: return "build";
        case OperationKind::View: return "view";
        case OperationKind::Copy: return "copy";
        case OperationKind::Pointwise: return "pointwise";
        case OperationKind::Select: return "select";
        case OperationKind::Reduction: return "summary";
        case OperationKind::Write: return "write";
        case OperationKind::Product: return "product";
        case OperationKind::Scan: return "scan";
        case OperationKind::Lookup: return "lookup";
        case OperationKind::Assembly: return "assembly";
        case OperationKind::Search: return "search";
        case OperationKind::Loop: return "loop";
    }
    __builtin_unreachable();
}

std::vector<ExplanationSection> explanationOf(const Operation& operation) {
    const Trace trace(operation);
    std::vector<ExplanationSection> sections{resultSection(operation)};
    if (trace.reads().size() > 1) sections.push_back(broadcastSection(trace));
    if (!trace.pieces().empty()) sections.push_back(pieceSection(trace));
    for (int read = 0; trace.total() > 1 && trace.pieces().empty() && read < std::ssize(trace.reads()); ++read) {
        if (!trace.reads()[read].tensor.isPlainNumber) sections.push_back(cursorSection(trace, read));
    }

    const std::shared_ptr<const RunRecord> record = recordOf(operation);
    if (const std::optional<RunOrder> run = RunOrder::of(operation, trace))
        sections.push_back(runOrderSection(run->pass(), run->loopAt(0), record != nullptr));
    if (trace.plan()) sections.push_back(planSection(operation, *trace.plan()));
    if (record && record->schedule) sections.push_back(scheduleSection(*record->schedule));
    if (record)
        sections.push_back(timelineSection(*record, trace.loop() != nullptr ? "block" : record->pass.taskName()));
    return sections;
}

}  // namespace stridescope
