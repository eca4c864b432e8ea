#pragma once

#include "engine/core/index.h"
#include "engine/core/scalar.h"
#include "engine/kernels/op.h"

namespace stridescope::kernels {

/// The loops that combine many cells into running results.
///
/// A combiner is Add, Multiply, Maximum or Minimum; And and Or count as the last two. `type` is a result of
/// `computeTypeOf` for it, and Add and Multiply take only the 64-bit types. NaN wins, and integers wrap.

/// The running result that any cell replaces: 0, 1, the lowest value or the highest.
Scalar identityOf(Op combiner, DType type);

/// Combines each of `rows` rows of `width` cells with as many totals, a vector at a time.
void foldColumns(Op combiner, DType type, const void* cells, Index rows, Index width, void* totals);

/// Combines the `length` cells of each row with that row's total, one after the other, as a plain loop would.
void foldRows(Op combiner, DType type, const void* cells, Index rows, Index length, void* totals);

/// Like `foldColumns`, and also writes the totals after each row to `out`.
void scanColumns(Op combiner, DType type, const void* cells, Index rows, Index width, void* totals, void* out);

/// Keeps for each column the extreme cell and the number of its row, counted from `firstRow`. Of equal cells, and of
/// NaNs, the first stays. `extremes` must start as the identity, and `rowsOfExtremes` as any row's number.
void findExtremes(Op combiner, DType type, const void* cells, Index rows, Index width, Index firstRow, void* extremes,
                  Index* rowsOfExtremes);

/// The rows of the block of results that `multiplyPanels` keeps in registers.
inline constexpr Index kRegisterRows = 6;
/// Its columns, on this CPU. `type` is float32, float64 or int64.
Index registerColumns(DType type);

/// Adds the product of two packed panels to a block of sums whose rows lie `stride` cells apart. For each of `depth`
/// steps, `left` has `kRegisterRows` cells and `right` has `registerColumns(type)`. It may use fused multiply-add.
void multiplyPanels(DType type, const void* left, const void* right, Index depth, void* sums, Index stride);

}  // namespace stridescope::kernels
