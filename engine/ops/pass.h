#pragma once

#include "engine/execution/executor.h"
#include "engine/kernels/program.h"
#include "engine/ops/node.h"
#include "engine/traversal/loop_plan.h"

namespace stridescope {

/// What one sweep over a node executes: its own operation, and those of the operands that are fused into it.
/// The kernels run this value and the views draw it.
struct Pass {
    Program program;
    /// What it reads, stretched to the walked shape. None is the result of a fused node.
    std::vector<Tensor> inputs;
    /// Where it writes. A summary writes nothing, but walks in this order.
    Layout output;
    DType dtype = DType::Float32;
    /// The nodes that run inside it and are never stored.
    std::vector<const Node*> fused;
    /// Set if it runs leaf by leaf.
    BandPlanPtr plan;
    /// Whether the inputs that are not on the plan are first copied into its leaves.
    bool aligns = false;
    /// Set where the order decides the result: in a summary, and in a write to cells that may overlap or that goes
    /// page by page.
    bool keepsWrittenOrder = false;

    /// Not for given values.
    static Pass of(const Node& node);

    bool needsAligning(const Tensor& input) const { return aligns && !input.isPlainNumber && !input.liesOn(plan); }

    /// Whether a leaf's loop reads the input's own leaf, or its aligned one. It is asked for each leaf, so it never
    /// compares plans; a copy reads one that is only cut alike by flat index.
    bool readsLeavesOf(const Tensor& input) const { return aligns ? !input.isPlainNumber : input.plan() == plan; }

    /// The loop over the whole, or over one leaf of the plan. Operand 0 is the output and k + 1 is input k.
    LoopPlan loop(std::optional<int> leaf = std::nullopt) const;

    /// Whether its output is so large that it is written past the cache.
    bool streams() const;
};

/// A dense loop's tiles, dealt into bands of work that share one buffer.
struct Partition {
    Index tiles = 0;
    Index bands = 1;

    /// As many as keep the workers evenly busy, but none too small to pay for waking a thread.
    static Partition of(const LoopPlan& loop, double nsPerCell, Index maxBands);

    /// Band k has the tiles [firstTileOf(k), firstTileOf(k + 1)).
    Index firstTileOf(Index band) const { return band * (tiles / bands) + std::min(band, tiles % bands); }
};

/// How a node was really computed.
struct RunRecord {
    Pass pass;
    /// For a dense run.
    LoopPlan loop;
    Partition partition;
    /// For a banded run.
    std::optional<Schedule> schedule;
    /// Measured: one entry for each leaf, or for each band of the partition.
    Timeline timeline;
};

/// Appends one pointwise node to a program, given the slots of its operands.
Program::Slot appendNode(Program& program, const Node& node, std::span<const Program::Slot> operands);

}  // namespace stridescope
