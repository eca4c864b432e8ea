#pragma once

#include "engine/compare/diagnosis/fix.h"
#include "engine/ops/tensor.h"

namespace stridescope {

/// The positions [first, end) of an axis. With several groups, the axis is cut into that many equal runs and the
/// positions count within each, as when q, k and v are fused head by head.
struct FusedPart {
    int axis = 0;
    Index first = 0;
    Index end = 0;
    Index groups = 1;

    Shape shapeIn(Shape whole) const;
    /// Whether one tensor can be fused of both.
    bool liesBeside(const FusedPart& other) const;

    bool operator==(const FusedPart&) const = default;
};

/// What is compared of a tensor: a part of it or the whole, with its cells moved. By default, the tensor as it is.
struct PairedView {
    /// The shape of the tensor itself. Only a part needs it.
    Shape whole;
    std::optional<FusedPart> part;
    Moves moves;

    bool isPlain() const { return !part && moves.empty(); }
    /// Whether it changes the row-major order of the cells.
    bool reorders() const;

    /// Computes nothing yet.
    Result<Tensor> of(const Tensor& tensor) const;
    /// A worksheet expression over the tensor, which goes by `name`: "b[:, 64:128].permute(1, 0)".
    std::string code(std::string_view name = "b") const;

    bool operator==(const PairedView&) const = default;
};

}  // namespace stridescope
