#include <algorithm>

#include "engine/kernels/tile_runner.h"
#include "engine/ops/run.h"

namespace stridescope {
namespace {

/// More bands than workers, so that one that starts late or runs slowly is made up for.
constexpr Index kBandsPerWorker = 16;
/// All threads count progress in one place, where many of them would queue if they came after every tile.
constexpr Index kTilesPerReport = 32;

double guessedNsPerCell(const Pass& pass) {
    double bytes = sizeOf(pass.dtype);
    for (const Tensor& input : pass.inputs) bytes += input.isPlainNumber ? 0 : sizeOf(input.dtype);
    return bytes * Prices().nsPerByte + pass.program.nsPerCell();
}

void runLeaf(const Run& run, int leaf, std::byte* output) {
    const Pass& pass = run.record.pass;
    LoopMemory memory{{}, output, sizeOf(pass.dtype), pass.streams()};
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

Result<StoragePtr> runBanded(Run& run) {
    const Node& node = run.node;
    const BandPlan& plan = *node.plan();
    std::vector<std::byte*> outputs;
    std::vector<StoragePtr> leaves;
    for (int leaf = 0; leaf < plan.leafCount(); ++leaf) {
        auto buffer = TRY(ResultBuffer::allocate(plan.elementsOf(leaf) * sizeOf(node.dtype())));
        outputs.push_back(buffer->data());
        leaves.push_back(std::make_shared<Storage>(node.dtype(), plan.elementsOf(leaf), std::move(buffer)));
    }
    const Schedule schedule =
        Schedule::of(plan, ElementCost::forOperands(node.operands().size()), node.workers(), run.policy);
    run.record.schedule = schedule;
    run.control.beginWork(node.count());
    run.record.timeline =
        TRY(runForks(plan, schedule.isParallel() ? node.workers() : 1, run.policy.acrossImages, run.control,
                     [&](Index leaf, int) { runLeaf(run, static_cast<int>(leaf), outputs[leaf]); }));
    return std::make_shared<Storage>(node.dtype(), node.plan(), std::move(leaves));
}

}  // namespace

Status forEachTile(Run& run, int workers, const TileWork& work) {
    const Partition& partition = run.record.partition;

    run.control.beginWork(partition.tiles);
    run.record.timeline = TRY(runBands(partition.bands, workers, run.control, [&](Index band, int thread) {
        const Index end = partition.firstTileOf(band + 1);
        Index unreported = 0;
        for (Index tile = partition.firstTileOf(band); tile < end && !run.control.isCancelled(); ++tile) {
            work(tile, band, thread);
            if (++unreported == kTilesPerReport) run.control.advance(std::exchange(unreported, 0));
        }
        run.control.advance(unreported);
    }));
    return {};
}

Status sweepInto(std::byte* output, Run& run) {
    RunRecord& record = run.record;
    const Pass& pass = record.pass;
    const int workers = run.node.workers();
    record.loop = pass.loop();
    record.partition = Partition::of(record.loop, guessedNsPerCell(pass), workers == 1 ? 1 : workers * kBandsPerWorker);

    LoopMemory memory{{}, output, sizeOf(pass.dtype), pass.streams()};
    memory.inputs.reserve(pass.inputs.size());
    for (std::size_t k = 0; k < pass.inputs.size(); ++k)
        memory.inputs.push_back({run.inputs[k].get(), pass.inputs[k].dtype});
    std::vector<std::unique_ptr<TileRunner>> runners(workers);
    return forEachTile(run, workers, [&](Index tile, Index band, int thread) {
        if (!runners[thread]) runners[thread] = std::make_unique<TileRunner>(record.loop, pass.program, memory);
        runners[thread]->run(tile);
        if (tile + 1 == record.partition.firstTileOf(band + 1)) runners[thread]->finish();
    });
}

Result<StoragePtr> runPointwise(Run& run) {
    if (run.node.plan()) return runBanded(run);
    auto buffer = TRY(ResultBuffer::allocate(run.node.bytes()));
    TRY(sweepInto(buffer->data(), run));
    return std::make_shared<Storage>(run.node.dtype(), run.node.count(), std::move(buffer));
}

Result<StoragePtr> runGenerated(Run& run) {
    const Node& node = run.node;
    RunRecord& record = run.record;
    const bool isRandom = node.as<recipe::Generated>()->pattern >= recipe::Generated::Pattern::Uniform;
    record.loop = record.pass.loop();
    record.partition = Partition::of(record.loop, isRandom ? 5 : 0.3, node.workers() * kBandsPerWorker);
    auto buffer = TRY(ResultBuffer::allocate(node.bytes()));
    TRY(forEachTile(run, node.workers(), [&](Index number, Index, int) {
        const Tile tile = record.loop.tileAt(number);
        generate(node, tile.firstColumn, tile.columns, buffer->data() + tile.firstColumn * sizeOf(node.dtype()));
    }));
    return std::make_shared<Storage>(node.dtype(), node.count(), std::move(buffer));
}

}  // namespace stridescope
