#pragma once

#include <optional>

#include "engine/core/failure.h"
#include "engine/ops/tensor.h"
#include "engine/storage/storage.h"

/// Checked access to single cells. A read changes nothing, and nothing outside a storage is ever dereferenced.
namespace stridescope {

struct Cell {
    AccessCode code = AccessCode::Inside;
    /// Empty outside, and for a cell that would take more than a moment to compute because it depends on a reduction
    /// or a long chain of results that are not stored. After `materialize` it is known.
    std::optional<Scalar> value;
};

/// Returns the cell at an address of the tensor's storage. If the values are not stored, it runs the real kernels on
/// that one cell.
Cell cellAtAddress(const Tensor& tensor, Index address);

Cell valueAt(const Tensor& tensor, const Coordinate& coordinate);
Cell valueAtFlat(const Tensor& tensor, Index flat);

/// Copies the row-major steps [first, first + count) of a tensor, which must be in bounds. `values` is its storage;
/// without it each cell is derived, and it fails if one cannot be.
Status readSteps(const Tensor& tensor, const StoragePtr& values, Index first, Index count, std::byte* out);

/// Whether the kernels can use the tensor's cells just as they lie. What is not stored will be a fresh buffer.
bool isReadInPlace(const Tensor& tensor);

/// Follows one cell back through the nodes that are not stored. Recipes ask it for the cells of their operands.
class CellEvaluator {
public:
    /// Empty out of bounds, and once it has passed too many nodes.
    std::optional<Scalar> at(const Tensor& tensor, Index address);

private:
    std::optional<Scalar> reinterpreted(const Tensor& view, Index address);

    /// Enough for any one line; it also bounds the recursion.
    int nodesLeft_ = 1000;
};

}  // namespace stridescope
