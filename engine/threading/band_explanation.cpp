#include "engine/threading/band_explanation.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/core/text.h"
#include "engine/stepping/narration.h"

namespace stridescope {
namespace {

bool isBandedOperand(const Operand& operand) {
    return operand.tensor.plan() != nullptr;
}

std::string explainWinner(const BandRun& run) {
    const std::vector<Operand>& operands = run.operation().operands;
    const auto winner =
        std::ranges::find(operands, run.sharedPlan(), [](const Operand& operand) { return operand.tensor.plan(); });
    if (winner == operands.end()) return {};
    std::optional<std::uint64_t> rival;
    for (const auto& [label, tensor] : operands) {
        if (tensor.plan() && run.aligns(tensor))
            rival = std::min(tensor.plan()->capacity(), rival.value_or(tensor.plan()->capacity()));
    }
    if (!rival && std::ranges::count_if(operands, isBandedOperand) > 1)
        return "The banded operands are cut alike, so the result is too.";
    if (!rival) return fmt::format("Only {} is banded, so the result keeps its plan.", winner->label);
    if (*rival == run.plan().capacity())
        return fmt::format("The capacities tie, so the plan further left wins: that of {}.", winner->label);
    return fmt::format("The plan of {} wins, since its capacity is the smallest.", winner->label);
}

std::string explainBanded(const BandRun& run) {
    const Operation& operation = run.operation();
    const std::string bands = countText(run.plan().leafCount(), "band");
    if (operation.kind == OperationKind::View)
        return fmt::format("Nothing is computed here. These are the {} of {}, as they were made.", bands,
                           operation.label);
    std::vector<std::string> copies;
    for (const auto& [label, tensor] : operation.operands) {
        if (!run.aligns(tensor)) continue;
        copies.push_back(tensor.plan() ? fmt::format("moves the rows of {} from {} into {}", label,
                                                     countText(tensor.plan()->leafCount(), "band"), bands)
                                       : fmt::format("cuts the dense {} into {}", label, bands));
    }
    if (operation.kind == OperationKind::Copy)
        return fmt::format("The copy {}. Each band owns its buffer.",
                           copies.empty() ? "keeps the plan" : copies.front());
    if (copies.empty()) return explainWinner(run) + " Nothing has to be aligned.";
    return fmt::format("{} Aligning {}.", explainWinner(run), fmt::join(copies, ", and "));
}

std::string whyDense(const Operation& operation) {
    using enum OperationKind;
    switch (operation.kind) {
        case Reduction: return "The result of a reduction has no bands.";
        case Write:
            return operation.result->node->plan() ? "Each cell is written to the band that owns it."
                                                  : "The target is dense, and a write keeps it so.";
        case Product:
        case Scan:
        case Lookup:
        case Assembly: return fmt::format("The result of {} is always dense.", operation.name);
        case Build:
        case View:
        case Copy:
        case Pointwise:
        case Select:
        case Search:
        case Loop: break;
    }
    if (std::ranges::any_of(operation.operands, isBandedOperand))
        return fmt::format("{}", fmt::join(operation.notes, " "));
    return fmt::format(
        fmt::runtime(operation.operands.empty() ? "{} is built dense." : "No operand is banded, so {} is dense."),
        operation.label);
}

std::string explainPartition(const BandRun& run) {
    const RunRecord& record = *run.record();
    const bool isOneChain = record.partition.grain > 1 && record.partition.grain == record.partition.tiles;
    const std::string_view why = run.workers() == 1    ? "there is one worker"
                                 : run.writesInOrder() ? "this write takes its steps in the written order"
                                 : isOneChain          ? "each step needs the result of the one before"
                                                       : "threads would not pay";
    if (record.partition.chunks == 1)
        return fmt::format("{} It ran as one chunk, since {}.", whyDense(run.operation()), why);
    const std::string pieces = record.loop.isTiled() ? countText(record.partition.tiles, "tile")
                                                     : countText(record.loop.count(), run.unitName());
    const bool splitsFolds = record.pass.fold && record.partition.grain < record.loop.tilesPerFold();
    return fmt::format("{} Its {} were partitioned into {}, {}.", whyDense(run.operation()), pieces,
                       countText(record.partition.chunks, "chunk"),
                       splitsFolds
                           ? "whose running results are combined in order, so that the workers cannot change a bit"
                           : "which share one buffer");
}

std::string explainProposal(const Operation& operation) {
    const std::string_view reason = operation.kind == OperationKind::View ? "is a view, so nothing ran"
                                    : operation.kind == OperationKind::Search
                                        ? "was found by a sort or a search, which has no steps"
                                    : operation.result->node->isGiven() ? "holds values that were given, so nothing ran"
                                                                        : "has not run on its own";
    return fmt::format("{} {}. This is how bands(…, depth={}) would cut it.", operation.label, reason,
                       BandRun::kProposedDepth);
}

std::string explainSerialLoop(const BandRun& run) {
    const LoopNest& nest = run.operation().result->node->nest();
    const std::string_view fact = "There is no prange, so one thread takes every step.";
    if (!recipe::Loop::writesByFibers(nest))
        return fmt::format("{} To share a loop whose iterations write different cells, change its range to prange.",
                           fact);
    for (int loop = 0; loop < std::ssize(nest.extents); ++loop) {
        if (nest.extents[loop] == 1 || !nest.write.movesWith(loop)) continue;
        return fmt::format(
            "{} Each {} writes cells of its own: change that loop's range to prange, and the threads share it.", fact,
            run.loop().statement.counters[loop].name);
    }
    return fmt::format(
        "{} All steps write one cell, so a prange would be a data race. Give each thread a cell of its own.", fact);
}

std::string explainLoop(const BandRun& run) {
    const LoopStatement& statement = run.loop().statement;
    if (!statement.parallelLoop) return explainSerialLoop(run);
    const std::string& name = statement.counters[*statement.parallelLoop].name;
    if (const std::optional<DataRace>& race = run.loop().race) {
        const Participant& target = *run.trace().written();
        return fmt::format(
            "Data race: two iterations of the prange over {} write {}. On two threads one write could undo "
            "the other, so the loops are not run.",
            name, ownCellName(target, run.trace().coordinateAt(race->firstStep)));
    }
    const LoopPartition& partition = run.blocks();
    if (partition.blocks() == 1) {
        return fmt::format("The prange over {} is one block, since {}.", name,
                           run.workers() == 1 ? "there is one worker" : "it has one iteration");
    }
    return fmt::format("The prange over {} is cut into {}, one for each thread.{}{}", name,
                       countText(partition.blocks(), "block"),
                       run.missedThreads() ? " One came too late for this run." : "",
                       partition.waitsAfterEachRound() ? " They wait for each other each time that it ends." : "");
}

std::string placeOfRow(const BandPlan& plan, Index row) {
    const int leaf = plan.leafOfRow(row);
    return fmt::format("row {} of band {}", groupedText(row - plan.leaves()[leaf].first), groupedText(leaf));
}

}  // namespace

std::string explainSharing(Index sharedLines) {
    if (sharedLines == 0) return "No cache line is written by two blocks.";
    return fmt::format(
        "False sharing: {} {} written by more than one block. A core must take such a line from another "
        "before it writes.",
        countText(sharedLines, "cache line"), sharedLines == 1 ? "is" : "are");
}

std::string explainPlan(const BandRun& run) {
    if (run.kind() == BandRun::Kind::Loop) return explainLoop(run);
    if (run.kind() == BandRun::Kind::Banded) return explainBanded(run);
    if (run.kind() == BandRun::Kind::Proposed) return explainProposal(run.operation());
    const Pass& pass = run.record()->pass;
    if (pass.passesInTurn == 1) return explainPartition(run);
    return fmt::format("{} The measured timeline is of them all; predictions and speed-ups are of this one alone.",
                       pass.turnsSentence());
}

std::string explainAlignment(const BandRun& run, Index row) {
    std::vector<std::string> sources;
    for (const auto& [label, tensor] : run.operation().operands) {
        if (!run.aligns(tensor)) continue;
        sources.push_back(fmt::format("for {} from {}", label,
                                      tensor.plan() ? "its " + placeOfRow(*tensor.plan(), row) : "its one buffer"));
    }
    if (sources.empty()) return {};
    return fmt::format("Row {} ({}) is copied to {}: {}.", groupedText(row),
                       countText(run.plan().geometry().rowElements(), "cell"), placeOfRow(run.plan(), row),
                       fmt::join(sources, "; "));
}

}  // namespace stridescope
