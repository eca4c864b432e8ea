#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "engine/execution/run_control.h"
#include "engine/kernels/statement.h"
#include "engine/ops/node.h"

// The `for` block
//
// Its nest counts the iterations of each loop from 0. A counter, a subscript and an address are all affine in those
// counts, so each is a Layout over the nest. In
//
//     for i0 in range(0, 8, 4):
//         for i in range(i0, i0 + 4):
//             t[i] += a[i, 1]
//
// the extents are (2, 4), and `i` has the strides (4, 1). A step reads only its own cell of the target, so each cell's
// value follows from the steps that write it, whatever happens between them.
namespace stridescope {

struct LoopCounter {
    std::string name;
    /// What gives it its colour. It does not change when the loops are reordered.
    int id = 0;
    /// Its value at each step, as an address.
    Layout values;
};

/// What a block says, besides its nest.
struct LoopStatement {
    /// A part of the statement's right side: a cell that is read, a counter, or the text between those.
    struct Fragment {
        std::string text;
        std::optional<int> read;
        std::optional<int> counter;
    };

    /// Outermost first.
    std::vector<LoopCounter> counters;
    /// The loop that is a `prange`.
    std::optional<int> parallelLoop;
    /// What a step writes, in the target's dtype. `t += a` is `t + a`.
    StepExpression value;
    std::vector<Fragment> text;

    /// Writes a layout over the loops in terms of the counters: "32 * i + j - 1".
    std::string textOf(Layout affine) const;
    /// The start, the stop and the step of a loop's counter, in the same way.
    std::array<std::string, 3> rangeOf(int loop) const;
};

/// Two steps, in different iterations of a `prange`, that write one cell.
struct DataRace {
    Index firstStep = 0;
    Index secondStep = 0;
};

namespace recipe {

/// The next version of a storage, made by running a statement at each step, in exactly the written order.
class Loop final : public Recipe {
public:
    Loop(LoopStatement written, std::optional<DataRace> found) : statement(std::move(written)), race(found) {}

    LoopStatement statement;
    /// If set, the node can be stepped but not run.
    std::optional<DataRace> race;

    OperationKind kind() const override { return OperationKind::Loop; }
    Formula formula() const override { return {statement.value.dtype}; }
    Pass plan(const Node& node) const override;
    /// The timeline of its record has a task for each block of the LoopPartition.
    Result<StoragePtr> run(Run& run) const override;
    std::optional<Scalar> cellAt(const Node& node, Index address, CellEvaluator& cells) const override;
    Status addInputs(const Node& node, const Coordinate& cell, InputCollector& inputs) const override;

    /// Whether this read is of the cell that the step writes.
    static bool readsTarget(const Node& node, int read) {
        return node.operands()[read].storageId() == node.storageId();
    }
    /// Whether a step's value depends on what earlier steps wrote.
    static bool accumulates(const Node& node);
    /// Whether the steps that write a cell are just those of the nest's folded loops.
    static bool writesByFibers(const LoopNest& nest);
};

}  // namespace recipe

namespace ops {

/// A cell that each step of a block accesses.
struct LoopAccess {
    /// The position on one axis: an affine function of the counters, or else the value of an earlier read.
    struct Subscript {
        Layout position;
        std::optional<int> read;
    };

    /// What messages call the tensor.
    std::string label;
    Tensor tensor;
    std::vector<Subscript> subscripts;
};

/// Returns the target over the version of its storage that the block makes. If a subscript leaves its axis, or two
/// threads would race, the result can be stepped and `checkAccesses` names the cause.
Result<Tensor> loop(LoopStatement statement, const std::vector<LoopAccess>& reads, const LoopAccess& target,
                    RunControl& control);

}  // namespace ops
}  // namespace stridescope
