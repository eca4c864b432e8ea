#pragma once

#include "engine/bands/schedule.h"
#include "engine/execution/run_control.h"
#include "engine/kernels/block_reader.h"
#include "engine/ops/tensor.h"
#include "engine/storage/storage.h"
#include "engine/traversal/loop_plan.h"

namespace stridescope {

struct Pass;

/// Returns the values of a node, computed now if they are not stored, along with whatever they need. Pointwise operands
/// that were never stored run fused, in the same pass. The values are not evicted while the pointer is held.
Result<StoragePtr> materialize(const NodePtr& node, RunControl& control, const SchedulePolicy& policy = {});

/// Returns what a Run of this pass takes as its inputs, without running the pass itself.
Result<std::vector<StoragePtr>> materializeInputs(const Node& node, const Pass& pass, RunControl& control);

/// A tensor whose values are there and whose layout is inside them, so it can be read in bulk from any thread.
struct HeldTensor {
    Tensor tensor;
    StoragePtr storage;

    /// Reads it in row-major order. Make one for each thread.
    BlockReader reader() const { return {*storage, tensor.dtype, tensor.layout}; }
    /// The tensor as a ChunkedReducer takes it.
    LoopOperand operand() const { return {tensor.layout, sizeOf(tensor.dtype)}; }
    HeldTensor withLayout(Layout layout) const { return {tensor.withLayout(std::move(layout)), storage}; }
};

/// Materializes it. IndexOutOfBounds if its layout leaves the storage.
Result<HeldTensor> hold(const Tensor& tensor, RunControl& control);

}  // namespace stridescope
