#pragma once

#include "engine/kernels/block_reader.h"
#include "engine/kernels/folds.h"
#include "engine/ops/node.h"
#include "engine/traversal/loop_plan.h"

namespace stridescope {

/// The steps of a nest that go into one running result: all values of the folded loops, with the others fixed.
class Fiber {
public:
    /// The fiber of the step with these counters. It counts through the folded loops in this order, outermost first.
    Fiber(const Shape& extents, std::vector<int> loops, Coordinate counters);

    Index length() const { return countOf(extents_); }
    /// From a position in the fiber to the loop counters, and back.
    Coordinate countersAt(Index position) const;
    Index positionOf(const Coordinate& counters) const { return flatIndexOf(permuted(counters, loops_), extents_); }
    /// The layout whose row-major steps are the cells that a port meets along the fiber.
    Layout partOf(const Layout& port) const;

private:
    std::vector<int> loops_;
    Shape extents_;
    Coordinate first_;
};

/// What a fold does for the passes that it takes turns with.
struct TurnDuties {
    /// It prefetches the block that is so many cells further on, and for 0 none.
    Index fetchDistance = 0;
    /// Where it leaves the terms of its tile, if they are wanted.
    std::byte* keptTerms = nullptr;
};

/// Computes the values that a pass combines, block by block: it reads the inputs and runs the program.
class BlockComputer {
public:
    explicit BlockComputer(const Run& run, std::optional<TurnDuties> duties = std::nullopt);

    /// Returns the terms at these positions of the loop. They are good until the next call.
    kernels::Terms termsAt(const Block& block);
    /// Fetches a later block's inputs, while the terms of this one are combined.
    kernels::Lookahead& ahead() { return ahead_; }

private:
    void announce(const Block& block);

    const Pass& pass_;
    const LoopPlan& loop_;
    DType termType_;
    std::optional<TurnDuties> duties_;
    /// The input that the fold kernel multiplies by, in place of the program.
    std::optional<int> factor_;
    kernels::Lookahead ahead_;
    std::vector<BlockReader> readers_;
    std::vector<const void*> inputs_;
    Program::Registers registers_;
    Scratch values_;
};

namespace recipe {

/// What reductions, scans and products share: each step combines a value with a running result.
class Folding : public Recipe {
public:
    explicit Folding(const Formula& formula) : formula_(formula) {}

    Formula formula() const final { return formula_; }
    Pass plan(const Node& node) const override;
    std::optional<Scalar> cellAt(const Node&, Index, CellEvaluator&) const final { return std::nullopt; }
    Status addInputs(const Node& node, const Coordinate& cell, InputCollector& inputs) const final;

private:
    Formula formula_;
};

}  // namespace recipe

}  // namespace stridescope
