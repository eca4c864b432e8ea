#pragma once

#include <vector>

#include "engine/core/band_plan.h"
#include "engine/core/dtype.h"
#include "engine/core/layout.h"

// The loop nest
//
// Every operation is a nest of counted loops. One *step* is one point of the nest: it reads one cell through each read
// port, computes, and writes one cell through the write port. For `z = x + b`, with x of shape (2, 3) and b of (3,):
//
//     extents (2, 3)    reads: x strides (3, 1), b strides (0, 1)    write: z strides (3, 1)
//
// Stride 0 in a read port is a broadcast. Stride 0 in the write port is a reduced loop: `x.sum()` writes with (0, 0).
namespace stridescope {

/// How the loops of a nest address one tensor.
struct Port {
    static constexpr int kNoAxis = -1;

    /// Over the nest's extents, so the loop counters are a coordinate of it.
    Layout layout;
    DType dtype = DType::Float32;
    /// The tensor's own shape, and for each loop the axis of it that the loop lines up with, or `kNoAxis`.
    Shape ownShape;
    std::vector<int> ownAxes;
    /// Set if the tensor is accessed band by band, with addresses that are local to the bands of this plan.
    BandPlanPtr bands;

    /// Lines the tensor's axes up with the innermost loops. Its shape must broadcast to the extents.
    static Port broadcast(const Layout& own, DType dtype, const Shape& extents);

    /// Returns the tensor's own coordinate of the cell that is accessed at these loop counters.
    Coordinate ownCoordinate(const Coordinate& counters) const;
};

struct LoopNest {
    /// The trip counts, outermost first. The written order counts through them in row-major order.
    Shape extents;
    /// In the order in which a step reads them.
    std::vector<Port> reads;
    Port write;
    /// Set if the steps go through the bands of this plan one after the other, each in row-major order.
    BandPlanPtr bands;
};

}  // namespace stridescope
