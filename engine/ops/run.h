#pragma once

#include "engine/kernels/tile_runner.h"
#include "engine/ops/pass.h"

namespace stridescope {

/// Executes one pass whose inputs are all stored. Recipes run their nodes with it; `materialize` is the way in.
struct Run {
    /// More chunks than workers, so that a worker that starts late or runs slowly is made up for.
    static constexpr Index kChunksPerWorker = 16;

    const Node& node;
    /// Its pass is set; the run fills in the rest.
    RunRecord& record;
    /// The values of the pass's inputs and then, for a write, the previous version.
    std::vector<StoragePtr> inputs;
    int workers = 1;
    RunControl& control;
    const SchedulePolicy& policy;

    /// Computes a tile, given its number. After the last tile of a chunk, every thread must see what it wrote.
    using TileWorker = std::function<void(Index tile, bool endsChunk)>;
    /// Partitions the pass's loop into chunks, has every tile computed, and records the timeline. `makeWorker` is
    /// called once on each thread.
    Status forEachTile(double nsPerCell, const std::function<TileWorker()>& makeWorker, bool isSerial = false);
    /// The same into a new storage.
    Result<StoragePtr> fill(double nsPerCell, const std::function<TileWorker(std::byte* output)>& makeWorker);

    /// Returns a worker that runs the pass's program. `memory` says where the results go; the rest is filled in.
    TileWorker programWorker(LoopMemory memory) const;
    /// Runs such workers over the whole loop.
    Status sweep(const LoopMemory& memory);
    /// Runs the pass's program band by band, on the schedule that the policy gives, into a banded storage.
    Result<StoragePtr> sweepBands();
};

}  // namespace stridescope
