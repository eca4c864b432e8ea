#pragma once

#include "engine/bands/schedule.h"
#include "engine/execution/executor.h"
#include "engine/kernels/tile_order.h"
#include "engine/ops/node.h"

namespace stridescope {

/// What the kernels execute for one node: its nest, with the pointwise nodes before it fused in.
/// The views draw this same value.
struct Pass {
    Program program;
    /// What it reads, under the layouts of their ports. None is the result of a fused node.
    std::vector<Tensor> inputs;
    /// Where it writes, and the dtype of what the program computes.
    Layout output;
    DType dtype = DType::Float32;
    /// Set if the program's values are combined into running results.
    struct Fold {
        kernels::Op combiner = kernels::Op::Add;
        std::vector<int> loops;
        /// The loops run in the memory order of this layout.
        Layout leader;
        bool keepsOrder = false;
        /// Whether the program gives float32 terms, which the kernel that sums them widens.
        bool widens = false;
        /// Set if it is a product that packs its inputs, and multiplies them block by block without the program.
        std::optional<ProductBlocks> blocks;
    };
    std::optional<Fold> fold;
    /// Whether strides alone address its inputs at every step. If not, its loop has only the output.
    bool hasStridedInputs = true;
    Writing writing = Writing::Direct;
    /// The nodes that run inside it and are never stored.
    std::vector<const Node*> fused;
    /// Set if it runs band by band.
    BandPlanPtr plan;
    /// Whether the inputs that are not on the plan are first copied into its bands.
    bool aligns = false;
    /// Whether its loops are neither sorted nor tiled, as for a write to cells that may overlap.
    bool keepsWrittenOrder = false;
    /// The passes that take turns over the same rows, this one included, and the cells of its own turn.
    int passesInTurn = 1;
    std::optional<Index> turnCells;
    /// The input that is never stored: the sum before this pass leaves a turn's terms in a buffer of the thread.
    std::optional<int> keptInput;

    /// Returns the pass that computes `node`, as its recipe plans it.
    static Pass of(const Node& node) { return node.recipe().plan(node); }
    /// The same, or the failure of the node or of one that is fused into it.
    static Result<Pass> checked(const Node& node);

    /// Builds a pass that also computes those operands that are pointwise and were never stored, except `kept`.
    static Pass fusing(const Node& node, const Node* kept = nullptr);
    /// Builds a pass that reads every operand from memory.
    static Pass unfused(const Node& node);
    /// Builds a pass that only copies cells, from inputs that are read through lookups or in pieces.
    static Pass copying(const Node& node);
    /// Builds an unfused pass that takes the steps in the written order.
    static Pass asWritten(const Node& node);

    /// A large result is streamed past the cache, if it is written in runs long enough to hold whole lines.
    static Writing writingOf(const Port& write, Index runCells);

    /// The dtype of what the program gives to a fold.
    DType termType() const { return fold->widens ? DType::Float32 : dtype; }

    bool needsAligning(const Tensor& input) const { return aligns && !input.isPlainNumber && !input.liesOn(plan); }

    /// Whether the loop reads this input band by band. Called once for each band, so it must be O(1) and cannot compare
    /// plans: a copy reads an input whose bands are merely equal to its own by flat index.
    bool readsLeavesOf(const Tensor& input) const { return aligns ? !input.isPlainNumber : input.plan() == plan; }

    /// Plans the loops over the whole, or over one band of the plan. Operand 0 is the output and k + 1 is input k.
    LoopPlan loop(std::optional<int> leaf = std::nullopt) const;

    /// What a thread takes at a time: a "band" of the plan, or a "chunk" of a dense run.
    std::string_view taskName() const { return plan ? "band" : "chunk"; }
    std::string turnsSentence() const;
    /// One entry for each kernel that a block goes through: "uint8 to float64", "divide float64".
    std::vector<std::string> listing() const;
};

/// How a node was really computed.
struct RunRecord {
    Pass pass;
    /// For a dense run.
    LoopPlan loop;
    Partition partition;
    /// For a banded run.
    std::optional<Schedule> schedule;
    /// Measured: one task for each band of the plan, or for each chunk of the partition.
    Timeline timeline;
};

}  // namespace stridescope
