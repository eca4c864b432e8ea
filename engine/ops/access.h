#pragma once

#include <optional>

#include "engine/core/failure.h"
#include "engine/ops/tensor.h"

/// Checked access to single cells. A read changes nothing, and nothing outside a storage is ever dereferenced.
namespace stridescope {

struct Cell {
    AccessCode code = AccessCode::Inside;
    /// Empty outside, and for a cell that would take more than a moment to tell because it depends on a summary or a
    /// long chain of results that are not stored. `materialize` mends that.
    std::optional<Scalar> value;
};

/// The cell at an address of the tensor's storage. If the storage is not there, it runs the real kernels on one cell.
Cell cellAtAddress(const Tensor& tensor, Index address);

Cell valueAt(const Tensor& tensor, const Coordinate& coordinate);
Cell valueAtFlat(const Tensor& tensor, Index flat);

}  // namespace stridescope
