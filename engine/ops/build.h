#pragma once

#include "engine/ops/node.h"

/// Tensors that have no operands. All but `stored` and `literal` are generated when they are first needed.
namespace stridescope::ops {

/// Values that exist already, as those of a file do. The layout must cover the storage exactly once.
Tensor stored(StoragePtr values, Layout layout, int workers, std::optional<FileOrigin> file = std::nullopt);

/// One value per cell, in row-major order, each cast to `dtype`.
Result<Tensor> literal(const std::vector<Scalar>& cells, const Shape& shape, DType dtype, int workers);

/// A bool, int64, uint64 or float64 as an operand.
Result<Tensor> plainNumber(const Scalar& number);

/// The value is also the fill.
Result<Tensor> full(const Shape& shape, const Scalar& value, int workers);

/// From `start` up to, not including, `stop`. The three are all int64 or all float64.
Result<Tensor> arange(const Scalar& start, const Scalar& stop, const Scalar& step, DType dtype, int workers);
Result<Tensor> linspace(double start, double stop, Index count, bool withEnd, DType dtype, int workers);
Result<Tensor> eye(Index rows, Index columns, DType dtype, int workers);

/// Uniform in [0, 1), and standard normal. A cell depends on the seed and its flat index only.
Result<Tensor> rand(const Shape& shape, std::uint64_t seed, DType dtype, int workers);
Result<Tensor> randn(const Shape& shape, std::uint64_t seed, DType dtype, int workers);

}  // namespace stridescope::ops
