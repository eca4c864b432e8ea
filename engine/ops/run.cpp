#include "engine/ops/run.h"

#include <utility>

namespace stridescope {
namespace {

/// All threads count progress in one place, where many of them would queue if they came after every tile.
constexpr Index kTilesPerReport = 32;

double guessedNsPerCell(const Pass& pass) {
    double bytes = sizeOf(pass.dtype);
    for (const Tensor& input : pass.inputs) bytes += input.isPlainNumber ? 0 : sizeOf(input.dtype);
    return bytes * Prices().nsPerByte + pass.program.nsPerCell();
}

void runLeaf(const Run& run, int leaf, std::byte* output) {
    const Pass& pass = run.record.pass;
    LoopMemory memory{{}, output, sizeOf(pass.dtype), pass.writing};
    for (std::size_t k = 0; k < pass.inputs.size(); ++k) {
        const Tensor& input = pass.inputs[k];
        memory.inputs.push_back(
            {(pass.readsLeavesOf(input) ? run.inputs[k]->leaves()[leaf] : run.inputs[k]).get(), input.dtype});
    }
    const LoopPlan loop = pass.loop(leaf);
    TileRunner runner(loop, pass.program, memory);
    for (Index number = 0; number < loop.tileCount() && !run.control.isCancelled(); ++number) {
        const Tile tile = loop.tileAt(number);
        runner.run(number);
        run.control.advance(tile.rows * tile.columns);
    }
    runner.finish();
}

}  // namespace

Status Run::forEachTile(double nsPerCell, const std::function<TileWorker()>& makeWorker, bool isSerial) {
    const Index maxChunks = workers == 1 || isSerial ? 1 : workers * kChunksPerWorker;
    record.loop = record.pass.loop();
    const Partition& partition = record.partition =
        Partition::of(record.loop, nsPerCell, maxChunks, record.loop.tilesPerFold());
    control.beginWork(partition.tiles);
    std::vector<TileWorker> tileWorkers(workers);
    record.timeline = TRY(runTasks(partition.chunks, workers, control, [&](Index chunk, int thread) {
        TileWorker& work = tileWorkers[thread];
        if (!work) work = makeWorker();
        const Index end = partition.firstTileOf(chunk + 1);
        Index unreported = 0;
        for (Index tile = partition.firstTileOf(chunk); tile < end && !control.isCancelled(); ++tile) {
            work(tile, tile + 1 == end);
            if (++unreported == kTilesPerReport || record.loop.depth() > 1)
                control.advance(std::exchange(unreported, 0));
        }
        control.advance(unreported);
    }));
    return {};
}

Result<StoragePtr> Run::fill(double nsPerCell, const std::function<TileWorker(std::byte* output)>& makeWorker) {
    auto buffer = TRY(ResultBuffer::allocate(node.bytes()));
    TRY(forEachTile(nsPerCell, [&] { return makeWorker(buffer->data()); }));
    return std::make_shared<Storage>(node.dtype(), node.count(), std::move(buffer));
}

Run::TileWorker Run::programWorker(LoopMemory memory) const {
    const Pass& pass = record.pass;
    memory.outputSize = sizeOf(pass.dtype);
    memory.writing = pass.writing;
    memory.inputs.reserve(pass.inputs.size());
    for (std::size_t k = 0; k < pass.inputs.size(); ++k)
        memory.inputs.push_back({inputs[k].get(), pass.inputs[k].dtype});
    if (pass.keptInput) memory.inputs[*pass.keptInput].holdsOneTile = true;
    const auto runner = std::make_shared<TileRunner>(record.loop, pass.program, std::move(memory));
    return [runner](Index tile, bool endsChunk) {
        runner->run(tile);
        if (endsChunk) runner->finish();
    };
}

Status Run::sweep(const LoopMemory& memory) {
    return forEachTile(
        guessedNsPerCell(record.pass), [&] { return programWorker(memory); }, record.pass.keepsWrittenOrder);
}

Result<StoragePtr> Run::sweepBands() {
    const BandPlan& plan = *node.plan();
    std::vector<std::byte*> outputs;
    std::vector<StoragePtr> leaves;
    for (int leaf = 0; leaf < plan.leafCount(); ++leaf) {
        auto buffer = TRY(ResultBuffer::allocate(plan.elementsOf(leaf) * sizeOf(node.dtype())));
        outputs.push_back(buffer->data());
        leaves.push_back(std::make_shared<Storage>(node.dtype(), plan.elementsOf(leaf), std::move(buffer)));
    }
    const Schedule schedule = Schedule::of(plan, ElementCost::forOperands(node.operands().size()), workers, policy);
    record.schedule = schedule;
    control.beginWork(node.count());
    record.timeline = TRY(runForks(plan, schedule.isParallel() ? workers : 1, policy.acrossImages, control,
                                   [&](Index leaf, int) { runLeaf(*this, static_cast<int>(leaf), outputs[leaf]); }));
    return std::make_shared<Storage>(node.dtype(), node.plan(), std::move(leaves));
}

}  // namespace stridescope
