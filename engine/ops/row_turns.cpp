#include "engine/ops/row_turns.h"

#include <algorithm>

#include "engine/ops/chunk_folder.h"
#include "engine/ops/pointwise.h"
#include "engine/ops/result_cache.h"
#include "engine/ops/run.h"
#include "engine/platform/mapped_file.h"

namespace stridescope {
namespace {

/// Fewer cells than this stay in the cache from one whole pass to the next.
constexpr Index kFewestCellsInTurns = Index{1} << 18;
/// The most nodes that are looked at, which also bounds the depth of recursion.
constexpr int kMaxVisited = 16;

bool isReduction(const Node& node) {
    return node.recipe().kind() == OperationKind::Reduction;
}

bool canBeStage(const Node& node) {
    return !node.stored() && !node.plan() && (isReduction(node) || node.as<recipe::Pointwise>() != nullptr);
}

/// Finds the nearest reduction that is still to run for a pass, behind pointwise nodes alone.
const Node* reductionBefore(const Pass& pass) {
    std::vector<const Node*> nodes;
    nodes.reserve(kMaxVisited);
    for (const Tensor& input : pass.inputs) nodes.push_back(input.node.get());
    for (std::size_t k = 0; k < std::min<std::size_t>(nodes.size(), kMaxVisited); ++k) {
        if (!canBeStage(*nodes[k])) continue;
        if (isReduction(*nodes[k])) return nodes[k];
        for (const Tensor& operand : nodes[k]->operands()) nodes.push_back(operand.node.get());
    }
    return nullptr;
}

}  // namespace

std::optional<RowTurns> RowTurns::endingIn(const NodePtr& node, const Pass& pass) {
    const Node* reduction = canBeStage(*node) ? reductionBefore(pass) : nullptr;
    if (reduction == nullptr || countOf(reduction->nest().extents) < kFewestCellsInTurns || !reduction->checkAccesses())
        return std::nullopt;
    const LoopPlan loop = Pass::of(*reduction).loop();
    if (loop.isTiled() || loop.tilesPerFold() > 1 || loop.foldLength() == 1) return std::nullopt;

    RowTurns turns;
    turns.rows_ = reduction->count();
    turns.length_ = loop.foldLength();
    turns.turnRows_ = loop.tileColumns() / loop.foldLength();
    return turns.add(node, pass) && turns.pays() ? std::optional(std::move(turns)) : std::nullopt;
}

// Turns hold all their inputs at once. If the last pass over all the rows reads them anyway, that costs no memory.
bool RowTurns::pays() const {
    std::vector<const Pass*> whole;
    for (const Stage& stage : stages_) {
        if (stage.record->loop.count() > rows_) whole.push_back(&stage.record->pass);
    }
    const auto isHeldAnyway = [&](const NodePtr& input) {
        return input->count() <= rows_ || std::ranges::count(whole.back()->inputs, input, &Tensor::node) > 0;
    };
    const auto isStage = [&](const NodePtr& input) { return stageOf(input).has_value(); };
    return whole.size() > 1 && std::ranges::all_of(needed_, isHeldAnyway) && std::ranges::none_of(needed_, isStage);
}

bool RowTurns::add(const NodePtr& node, const Pass& pass) {
    auto record = std::make_shared<RunRecord>(RunRecord{pass, pass.loop()});
    LoopPlan& loop = record->loop;
    const Index cellsPerRow = loop.count() / rows_;
    const Layout results = pass.fold ? loop.walkOfResults() : loop.walkOf(0);
    if (++visited_ > kMaxVisited || loop.isTiled() || !results.isRowMajor() ||
        (pass.fold ? loop.foldLength() != length_ || loop.count() != rows_ * length_
                   : loop.count() != rows_ && loop.count() != rows_ * length_))
        return false;
    if (!pass.fold) {
        record->pass.turnCells = turnRows_ * cellsPerRow;
        // The next pass reads the result at once, and a streamed one may be held back.
        if (cellsPerRow == 1) record->pass.writing = Writing::Direct;
        loop = record->pass.loop();
    }
    const Layout ownRow = Layout{{rows_, cellsPerRow}, {1, 0}}.merged();
    for (int k = 0; k < std::ssize(pass.inputs); ++k) {
        const NodePtr& input = pass.inputs[k].node;
        const bool readsOwnRow =
            input->count() == rows_ && pass.inputs[k].dtype == input->dtype() && loop.walkOf(k + 1).merged() == ownRow;
        if (readsOwnRow && stageOf(input)) continue;
        const auto addsInput = [&] {
            const Result<Pass> earlier = Pass::checked(*input);
            return earlier && add(input, *earlier);
        };
        if (!readsOwnRow || !canBeStage(*input) || !addsInput()) needed_.push_back(input);
    }
    stages_.push_back({node, std::move(record)});
    return true;
}

std::optional<std::size_t> RowTurns::stageOf(const NodePtr& node) const {
    const auto found = std::ranges::find(stages_, node, &Stage::node);
    return found == stages_.end() ? std::nullopt : std::optional<std::size_t>(found - stages_.begin());
}

Result<StoragePtr> RowTurns::run(const std::vector<StoragePtr>& needed, RunControl& control,
                                 const SchedulePolicy& policy) && {
    const int workers = stages_.back().node->workers();
    std::vector<std::byte*> outputs;
    std::vector<StoragePtr> results;
    std::vector<Run> runs;
    for (const auto& [node, record] : stages_) {
        auto buffer = TRY(ResultBuffer::allocate(node->bytes()));
        outputs.push_back(buffer->data());
        results.push_back(std::make_shared<Storage>(node->dtype(), node->count(), std::move(buffer)));
        Run& run = runs.emplace_back(Run{*node, *record, {}, workers, control, policy});
        for (const Tensor& input : record->pass.inputs) {
            const std::optional<std::size_t> stage = stageOf(input.node);
            run.inputs.push_back(stage ? results[*stage]
                                       : needed[std::ranges::find(needed_, input.node) - needed_.begin()]);
        }
    }

    // The last reduction finds its rows in the cache, and has the time to fetch those of the next turn.
    const auto isFold = [](const Run& run) { return run.record.pass.fold.has_value(); };
    const auto last = std::find_if(runs.rbegin(), runs.rend(), isFold);
    const Run* const fetcher = last == runs.rend() ? nullptr : &*last;
    const auto workerOf = [&](std::size_t stage) -> Run::TileWorker {
        const Run& run = runs[stage];
        if (!isFold(run)) return run.programWorker({.output = outputs[stage]});
        const auto folder =
            std::make_shared<ChunkFolder>(run, outputs[stage], &run == fetcher ? turnRows_ * length_ : 0);
        return [&loop = run.record.loop, folder](Index tile, bool) {
            loop.forEachBlock(loop.tileAt(tile), [&](const Block& block) { folder->fold(block); });
        };
    };
    // All the loops have the same number of tiles, so any that reads all the rows can share them out.
    Run& leader = *std::ranges::max_element(runs, {}, [](const Run& run) { return run.record.loop.count(); });
    const Index turnsPerTrim = kFewestCellsInTurns / (turnRows_ * length_);
    std::vector<std::vector<Run::TileWorker>> tileWorkers(workers);
    TRY(leader.forEachTile(1, workers == 1 ? 1 : workers * Run::kChunksPerWorker,
                           [&](Index tile, int thread, bool endsChunk) {
                               std::vector<Run::TileWorker>& own = tileWorkers[thread];
                               while (own.size() < runs.size()) own.push_back(workerOf(own.size()));
                               for (const Run::TileWorker& worker : own) worker(tile, endsChunk);
                               if (tile % turnsPerTrim == 0) platform::trimMappedFiles();
                           }));
    for (const StoragePtr& input : needed) TRY(input->checkIntact());

    const RunRecord measured = leader.record;
    for (std::size_t k = 0; k < stages_.size(); ++k) {
        auto& [node, record] = stages_[k];
        record->partition = measured.partition;
        record->timeline = measured.timeline;
        record->pass.passesInTurn = static_cast<int>(stages_.size());
        node->store(results[k], std::move(record));
        allowEviction(node);
    }
    return results.back();
}

}  // namespace stridescope
