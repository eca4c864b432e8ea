#pragma once

#include <map>

#include "engine/ops/assembly.h"
#include "engine/ops/pass.h"
#include "engine/stepping/trace.h"

namespace stridescope {

/// Returns how the operation ran. Null for one that ran nothing, or only ran fused into another.
std::shared_ptr<const RunRecord> recordOf(const Operation& operation);

/// Part `number` of `siblings`, which has the positions [first, first + count) of a walk.
struct Segment {
    Index first = 0;
    Index count = 0;
    Index number = 0;
    Index siblings = 1;

    Index end() const { return first + count; }
    bool contains(Index position) const { return position >= first && position < end(); }
};

/// The parts of a run around one position, each inside the one before.
struct RunPlace {
    /// The band, or the chunk of a dense run.
    Segment task;
    Segment tile;
    Segment block;
    /// As many cells of the block as one vector holds.
    Segment vector;
    /// The rest of the innermost loop, as far as it lies in this row of the tile.
    Segment run;
    /// Which thread ran the task, if it has run.
    std::optional<int> thread;
};

/// The order in which the kernels visit the cells of one operation, as one worker would: task by task, tile by tile.
/// A *position* counts cells in that order, as a *step* does in the written order.
class RunOrder {
public:
    /// Takes the order from the record of its run, or else from the plan that a run would follow. Empty if no kernel
    /// ever runs: for a view, given values, an empty tensor, and a run that leaves its storage. Empty also for a `for`
    /// block, which runs as it is written.
    static std::optional<RunOrder> of(const Operation& operation, const Trace& trace);

    /// Whether its lookups take hits from the bits of a mask, so that the tensor of their coordinates is never read.
    bool readsHits() const { return !hitReads_.empty(); }
    bool isHitRead(int read) const { return std::ranges::count(hitReads_, read) > 0; }
    const Pass& pass() const { return pass_; }
    /// How it ran. Null if it is only planned.
    const std::shared_ptr<const RunRecord>& record() const { return record_; }
    /// Whether some position differs from its step.
    bool reorders() const { return reorders_; }

    /// The cells of the type that it computes in, that fit in one vector of this CPU. It is 1 for a pass that
    /// only moves cells, through lookups or in pieces.
    Index lanes() const;
    DType laneType() const { return laneType_; }

    /// The loops over the whole, or over the band that has this position.
    const LoopPlan& loopAt(Index position) const { return partAt(position).loops.plan; }
    /// Where each axis of `loopAt(position)` stands.
    Coordinate countersAt(Index position) const;

    /// From a position to the written step, and back.
    Index stepAt(Index position) const;
    Index positionOf(Index step) const;

    Segment taskAt(Index position) const;
    Segment tileAt(Index position) const;
    Segment runAt(Index position) const;
    RunPlace placeOf(Index position) const;

private:
    struct Loops {
        LoopPlan plan;
        Shape shape;
    };

    /// One leaf, or the whole of a dense run. It has the same positions as steps, from `first` on.
    struct Part {
        const Loops& loops;
        Index first = 0;
    };

    RunOrder(const Node& node, std::shared_ptr<const RunRecord> record);
    Part partAt(Index position) const;
    /// The written coordinate, within its part, of the cell at a position.
    Coordinate coordinateAt(const Part& part, Index position) const;

    std::shared_ptr<const RunRecord> record_;
    Pass pass_;
    DType laneType_;
    /// By the rows of a leaf, which alone decide its order. A dense run has one, under 0.
    std::map<Index, Loops> loops_;
    /// Set if the cells of each block are taken piece by piece.
    std::optional<AssemblyOrder> assembly_;
    std::vector<int> hitReads_;
    bool reorders_ = false;
};

}  // namespace stridescope
