#pragma once

#include "engine/core/index.h"
#include "engine/core/scalar.h"
#include "engine/kernels/lookahead.h"
#include "engine/kernels/op.h"

namespace stridescope::kernels {

/// The loops that combine many cells into running results.
///
/// A combiner is Add, Multiply, Maximum or Minimum; And and Or count as the last two. `type` is a result of
/// `computeTypeOf` for it, and Add and Multiply take only the 64-bit types. NaN wins, and integers wrap. `ahead` keeps
/// pace with the bytes of the terms.

/// What a fold combines, side by side. A float64 sum also takes float32 cells, and widens them as it loads them.
struct Terms {
    const std::byte* cells = nullptr;
    DType dtype = DType::Float64;
    /// Only for a floating sum by `foldColumns`: a number that each cell is first multiplied by, in their dtype.
    const void* factor = nullptr;

    Terms after(Index count) const { return {cells + count * sizeOf(dtype), dtype, factor}; }
};

/// The running result that any cell replaces: 0, 1, the lowest value or the highest.
Scalar identityOf(Op combiner, DType type);

/// Combines each of `rows` rows of `width` terms with as many totals, one row after the other.
void foldColumns(Op combiner, DType type, const Terms& terms, Index rows, Index width, void* totals, Lookahead& ahead);

/// Combines the `length` terms of each row with that row's total. It splits a row among 128 bytes of lanes on every
/// CPU, and combines those by halves.
void foldRows(Op combiner, DType type, const Terms& terms, Index rows, Index length, void* totals, Lookahead& ahead);

/// Like `foldColumns`, and also writes the totals after each row to `out`.
void scanColumns(Op combiner, DType type, const void* cells, Index rows, Index width, void* totals, void* out);

/// The extreme cells of some rows or columns so far, and the steps that had them. Of equal cells, and of NaNs, the
/// first stays. The cells must start as the identity, and the positions as the number of any step.
struct Extremes {
    void* cells = nullptr;
    Index* positions = nullptr;
};

/// Each row is a step of all the columns. The steps count from `firstStep`.
void findInColumns(Op combiner, const Terms& terms, Index rows, Index width, Index firstStep, Extremes extremes,
                   Lookahead& ahead);

/// Each row has `length` steps of its own.
void findInRows(Op combiner, const Terms& terms, Index rows, Index length, Index firstStep, Extremes extremes,
                Lookahead& ahead);

}  // namespace stridescope::kernels
