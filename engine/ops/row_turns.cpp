#include "engine/ops/row_turns.h"

#include <algorithm>
#include <atomic>

#include "engine/ops/chunk_folder.h"
#include "engine/ops/pointwise.h"
#include "engine/ops/result_cache.h"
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
    if (!turns.add(node, pass) || !turns.pays()) return std::nullopt;
    turns.keepTerms();
    return turns;
}

void RowTurns::keepTerms() {
    RunRecord& last = *stages_.back().record;
    // The latest terms spare the most work.
    for (std::size_t stage = stages_.size() - 1; !keeper_ && !last.pass.fold && stage-- > 0;) {
        const auto& [node, record] = stages_[stage];
        if (!record->pass.fold || node->recipe().formula().op || record->pass.fused.empty()) continue;
        const Tensor terms = node->readAt(0);
        const Layout walk = permuted(terms.layout, record->loop.sourceOrder());
        if (record->pass.fused.front() != terms.node.get() || terms.dtype != record->pass.termType() ||
            !walk.isRowMajor() || walk.offset != 0)
            continue;
        Pass pass = Pass::fusing(*stages_.back().node, terms.node.get());
        pass.turnCells = last.pass.turnCells;
        const LoopPlan loop = pass.loop();
        const auto kept =
            static_cast<int>(std::ranges::find(pass.inputs, terms.node, &Tensor::node) - pass.inputs.begin());
        // At the limit of fusing, it could reach inputs that are not at hand.
        const auto isNew = [&](const Tensor& input) {
            return std::ranges::count(last.pass.inputs, input.node, &Tensor::node) == 0;
        };
        if (kept == std::ssize(pass.inputs) || !isNew(pass.inputs[kept]) ||
            std::ranges::count_if(pass.inputs, isNew) != 1 || pass.inputs[kept].dtype != terms.dtype ||
            loop.isTiled() || loop.walkOf(kept + 1).merged() != walk.merged())
            continue;
        pass.keptInput = kept;
        last = {std::move(pass), loop};
        keeper_ = stage;
    }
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

Run::TileWorker RowTurns::workerFor(std::vector<Run> runs, const std::vector<std::byte*>& outputs,
                                    const std::shared_ptr<ResultBuffer>& terms) const {
    const Index turnCells = turnRows_ * length_;
    StoragePtr kept;
    if (keeper_) {
        kept = std::make_shared<Storage>(runs[*keeper_].record.pass.termType(), turnCells, terms);
        runs.back().inputs[*runs.back().record.pass.keptInput] = kept;
    }
    // The last reduction finds its rows in the cache, and has the time to fetch those of the next turn.
    const auto isFold = [](const Run& run) { return run.record.pass.fold.has_value(); };
    const auto foldsEnd = static_cast<std::size_t>(runs.rend() - std::find_if(runs.rbegin(), runs.rend(), isFold));
    std::vector<Run::TileWorker> turns;
    for (std::size_t stage = 0; stage < runs.size(); ++stage) {
        const Run& run = runs[stage];
        if (!isFold(run)) {
            turns.push_back(run.programWorker({.output = outputs[stage]}));
            continue;
        }
        const TurnDuties duties{stage + 1 == foldsEnd ? turnCells : 0, stage == keeper_ ? terms->data() : nullptr};
        turns.emplace_back([&loop = run.record.loop,
                            folder = std::make_shared<ChunkFolder>(run, outputs[stage], duties)](Index tile, bool) {
            loop.forEachBlock(loop.tileAt(tile), [&](const Block& block) { folder->fold(block); });
        });
    }
    return
        [turns = std::move(turns), kept, turnsPerTrim = kFewestCellsInTurns / turnCells](Index tile, bool endsChunk) {
            for (const Run::TileWorker& turn : turns) turn(tile, endsChunk);
            if (tile % turnsPerTrim == 0) platform::trimMappedFiles();
        };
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
            const auto place = std::ranges::find(needed_, input.node) - needed_.begin();
            const bool isKept = record->pass.keptInput == std::ssize(run.inputs);
            run.inputs.push_back(isKept ? nullptr : stage ? results[*stage] : needed[place]);
        }
    }
    std::vector<std::shared_ptr<ResultBuffer>> terms(workers);
    for (int thread = 0; keeper_ && thread < workers; ++thread)
        terms[thread] =
            TRY(ResultBuffer::allocate(turnRows_ * length_ * sizeOf(runs[*keeper_].record.pass.termType())));

    // All the loops have the same number of tiles, so any that reads all the rows can share them out.
    Run& leader = *std::ranges::max_element(runs, {}, [](const Run& run) { return run.record.loop.count(); });
    std::atomic<int> threads = 0;
    TRY(leader.forEachTile(1, [&] { return workerFor(runs, outputs, terms[threads++]); }));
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
