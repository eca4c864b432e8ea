#pragma once

#include <optional>
#include <variant>

#include "engine/ops/tensor.h"
#include "engine/traversal/permutation.h"

/// New layouts over the same storage. Each keeps the fill and the workers, and an axis that lives on keeps its tag.
/// Negative axes and indices count from the end.
namespace stridescope::ops {

/// Which axes are listed. DuplicateAxis if one is listed twice.
Result<std::vector<bool>> markedAxes(const std::vector<Index>& axes, Index rank);

/// Reorders the axes: axis k of the result is axis `axes[k]`.
Tensor permute(const Tensor& tensor, const Permutation& axes);
Result<Permutation> swapping(Index first, Index second, int rank);
Result<Permutation> moving(const std::vector<Index>& sources, const std::vector<Index>& destinations, int rank);
Permutation reversing(int rank);

/// start:stop:step, as in Python.
struct Slice {
    std::optional<Index> start;
    std::optional<Index> stop;
    std::optional<Index> step;
};
struct NewAxis {};
struct OtherAxes {};
using Subscript = std::variant<Index, Slice, NewAxis, OtherAxes>;

/// Indexes and slices, as in `x[1, ::-1, None, ...]`.
Result<Tensor> index(const Tensor& tensor, const std::vector<Subscript>& subscripts);
/// Takes one cell as a tensor of rank 0, as in `x.flat[i]`. IndexOutOfBounds if there is no such cell.
Result<Tensor> cellAtFlat(const Tensor& tensor, Index flat);

Result<Tensor> flip(const Tensor& tensor, const std::vector<Index>& axes);
/// Removes these axes. InvalidArgument unless each has extent 1.
Result<Tensor> squeeze(const Tensor& tensor, const std::vector<Index>& axes);
/// Inserts axes of extent 1, at these positions of the result.
Result<Tensor> unsqueeze(const Tensor& tensor, const std::vector<Index>& axes);
/// Takes the cells [first, end) of an axis, by the rules of a slice.
Tensor narrow(const Tensor& tensor, int axis, Index first, Index end);

/// Broadcasts it to a shape, with stride 0. An extent of -1 keeps the tensor's own.
Result<Tensor> broadcastTo(const Tensor& tensor, Shape shape);
/// Replaces two axes by their diagonal, which becomes the last axis.
Result<Tensor> diagonal(const Tensor& tensor, Index offset, Index firstAxis, Index secondAxis);
/// Makes sliding windows: the axis counts them, and a new last axis runs through each.
Result<Tensor> unfold(const Tensor& tensor, Index axis, Index size, Index step);
/// InvalidArgument unless its addresses and strides stay within ±2^58. At 16 bytes a cell, that leaves room to count
/// any of them in bytes, and to derive one more view, without overflow.
Status checkAddresses(const Layout& layout);

/// Views the storage through any layout that passes `checkAddresses`, also one that leaves it.
Result<Tensor> asStrided(const Tensor& tensor, Layout layout);
/// Views the same bytes as another dtype. If the sizes differ, the last axis must be contiguous and takes up the
/// change.
Result<Tensor> reinterpret(const Tensor& tensor, DType dtype);

/// Works out one extent of -1. InvalidShape for another count.
Result<Shape> resolvedShape(Shape shape, Index count);
/// Reshapes to a resolved shape without copying. NotViewable names the two axes that cannot merge.
Result<Tensor> viewAs(const Tensor& tensor, const Shape& shape);

}  // namespace stridescope::ops
