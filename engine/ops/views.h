#pragma once

#include <optional>
#include <variant>

#include "engine/ops/tensor.h"
#include "engine/traversal/permutation.h"

/// New layouts over the same storage. Each keeps the fill and the workers, and an axis that lives on keeps its tag.
/// Negative axes and indices count from the end.
namespace stridescope::ops {

/// Axis k of the result is axis `axes[k]`.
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

/// x[1, ::-1, None, ...]
Result<Tensor> index(const Tensor& tensor, const std::vector<Subscript>& subscripts);
/// x.flat[i], of rank 0. IndexOutOfBounds if there is no such cell.
Result<Tensor> cellAtFlat(const Tensor& tensor, Index flat);

Result<Tensor> flip(const Tensor& tensor, const std::vector<Index>& axes);
/// InvalidArgument unless each has extent 1.
Result<Tensor> squeeze(const Tensor& tensor, const std::vector<Index>& axes);
/// The axes are positions in the result.
Result<Tensor> unsqueeze(const Tensor& tensor, const std::vector<Index>& axes);
/// As in PyTorch: pieces of ceil(extent / count), of which there may be fewer than `count`.
Result<std::vector<Tensor>> chunk(const Tensor& tensor, Index count, Index axis);
/// An extent of -1 keeps the tensor's own.
Result<Tensor> broadcastTo(const Tensor& tensor, Shape shape);
/// The two axes go, and their diagonal becomes the last.
Result<Tensor> diagonal(const Tensor& tensor, Index offset, Index firstAxis, Index secondAxis);
/// The axis counts windows, and a new last axis runs through each.
Result<Tensor> unfold(const Tensor& tensor, Index axis, Index size, Index step);
/// InvalidArgument unless its addresses and strides stay within ±2^58. At 16 bytes a cell, that leaves room to count
/// any of them in bytes, and to derive one more view, without overflow.
Status checkAddresses(const Layout& layout);

/// Any layout over the storage that passes `checkAddresses`, also one that leaves it.
Result<Tensor> asStrided(const Tensor& tensor, Layout layout);
/// The same bytes as another dtype. If the sizes differ, the last axis must be contiguous and takes up the change.
Result<Tensor> reinterpret(const Tensor& tensor, DType dtype);

/// Works out one extent of -1. InvalidShape for another count.
Result<Shape> resolvedShape(Shape shape, Index count);
/// The cells in the same row-major order under a resolved shape. NotViewable names the two axes that cannot merge.
Result<Tensor> viewAs(const Tensor& tensor, const Shape& shape);

}  // namespace stridescope::ops
