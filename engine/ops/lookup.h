#pragma once

#include "engine/execution/run_control.h"
#include "engine/ops/node.h"

namespace stridescope {

namespace recipe {

/// Each step reads its indices, then the cell of the source that they name, and copies it. The source is the last read.
class Gather final : public Recipe {
public:
    explicit Gather(DType dtype) : dtype_(dtype) {}

    OperationKind kind() const override { return OperationKind::Lookup; }
    Formula formula() const override { return {dtype_}; }
    Pass plan(const Node& node) const override;
    Result<StoragePtr> run(Run& run) const override;
    std::optional<Scalar> cellAt(const Node& node, Index address, CellEvaluator& cells) const override;
    Status addInputs(const Node& node, const Coordinate& cell, InputCollector& inputs) const override;

private:
    DType dtype_;
};

}  // namespace recipe

namespace ops {

/// The cells of a tensor that index tensors pick, as the points of a nest.
struct Picking {
    /// An index tensor, and the axis that it indexes.
    struct Indices {
        Tensor tensor;
        int axis = 0;
        /// The loop that its last axis lines up with.
        int lastLoop = 0;
        /// What a message calls the axis.
        int shownAxis = 0;
    };

    Tensor tensor;
    Shape extents;
    /// For each loop, the axis of the tensor that it moves, or `Port::kNoAxis`.
    std::vector<int> axes;
    std::vector<Indices> indices;
    /// Whether a negative index counts from the end. If not, it is out of range.
    bool wraps = true;
};

/// A tensor's indices as int64, counted from the start, and the first of them in row-major order that is out of range.
struct CheckedIndices {
    BufferPtr buffer;
    std::optional<Index> firstBad;
};

/// Computes the indices into an axis with this extent and stride.
Result<CheckedIndices> checkedIndices(const Tensor& indices, Index extent, Index stride, bool wraps,
                                      RunControl& control);

/// Computes and checks the indices, and describes a node that reads each of them. `picked` is the port of the cells
/// that they name, and it is to be accessed as operand number `operand`.
Result<Node::Description> describePicking(const Picking& picking, Port& picked, int operand, RunControl& control);

/// Copies the picked cells into a tensor that has the nest's extents. If an index is out of range, the result can be
/// stepped up to it, and `checkAccesses` names it.
Result<Tensor> lookUp(const Picking& picking, RunControl& control, const Permutation& order = {});

}  // namespace ops

}  // namespace stridescope
