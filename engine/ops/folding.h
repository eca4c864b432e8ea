#pragma once

#include "engine/kernels/block_reader.h"
#include "engine/ops/node.h"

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

/// Computes the values that a pass combines, block by block: it reads the inputs and runs the program.
class BlockComputer {
public:
    explicit BlockComputer(const Run& run);

    /// Returns the values at these positions of the loop, in the pass's dtype. They are good until the next call.
    const std::byte* valuesAt(Index first, Index count);

private:
    const Pass& pass_;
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
