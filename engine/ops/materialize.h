#pragma once

#include "engine/bands/schedule.h"
#include "engine/execution/run_control.h"
#include "engine/kernels/block_reader.h"
#include "engine/ops/tensor.h"
#include "engine/storage/storage.h"

namespace stridescope {

/// The values of a node, computed now if they are not stored, along with whatever they need. Pointwise operands that
/// were never stored run fused, in the same pass. The values are not evicted while the answer is held.
Result<StoragePtr> materialize(const NodePtr& node, RunControl& control, const SchedulePolicy& policy = {});

/// A tensor whose values are there and whose layout is inside them, so it can be read in bulk from any thread.
struct HeldTensor {
    Tensor tensor;
    StoragePtr storage;

    /// Reads it in row-major order. Make one for each thread.
    BlockReader reader() const { return {*storage, tensor.dtype, tensor.layout}; }
};

/// Materializes it. IndexOutOfBounds if its layout leaves the storage.
Result<HeldTensor> hold(const Tensor& tensor, RunControl& control);

}  // namespace stridescope
