#pragma once

#include "engine/ops/pass.h"

/// Computes one node whose inputs are all there. `materialize` is the way in.
namespace stridescope {

struct Run {
    const Node& node;
    /// Its pass is set; the run fills in the rest.
    RunRecord& record;
    /// The values of the pass's inputs and then, for a write, the previous version.
    std::vector<StoragePtr> inputs;
    RunControl& control;
    const SchedulePolicy& policy;
};

Result<StoragePtr> runGenerated(Run& run);
Result<StoragePtr> runPointwise(Run& run);
Result<StoragePtr> runReduction(Run& run);
Result<StoragePtr> runWrite(Run& run);

/// Runs the pass's program over its whole loop, into memory that the caller provides.
Status sweepInto(std::byte* output, Run& run);

using TileWork = std::function<void(Index tile, Index band, int thread)>;

/// Runs every tile of the record's loop, band by band of its partition, and records the timeline.
Status forEachTile(Run& run, int workers, const TileWork& work);

/// The cells [first, first + count) of a generated node.
void generate(const Node& node, Index first, Index count, std::byte* out);

}  // namespace stridescope
