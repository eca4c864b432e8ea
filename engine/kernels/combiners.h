#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "engine/core/dtype.h"
#include "engine/kernels/op.h"

namespace stridescope::kernels {

/// What the files behind folds.h share.

/// One step of a fold. As in the vector kernels, NaN wins and a tie goes to the later cell.
template <Op kOp, typename T>
T combined(T total, T cell) {
    using Wrapping = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
    if constexpr (kOp == Op::Add) return static_cast<T>(static_cast<Wrapping>(total) + static_cast<Wrapping>(cell));
    if constexpr (kOp == Op::Multiply)
        return static_cast<T>(static_cast<Wrapping>(total) * static_cast<Wrapping>(cell));
    if constexpr (kOp == Op::Maximum) return total > cell || std::isnan(total) ? total : cell;
    if constexpr (kOp == Op::Minimum) return total < cell || std::isnan(total) ? total : cell;
}

template <Op kOp, typename Visit>
void withFoldedType(DType type, const Visit& visit) {
    constexpr std::integral_constant<Op, kOp> kCombiner;
    if (type == DType::Float64) return visit(kCombiner, double());
    if constexpr (kOp == Op::Maximum || kOp == Op::Minimum) {
        if (type == DType::Float32) return visit(kCombiner, float());
        if (type == DType::Int32) return visit(kCombiner, std::int32_t());
        if (type == DType::Int64) return visit(kCombiner, std::int64_t());
        if (sizeOf(type) == 1) return visit(kCombiner, std::uint8_t());
    }
    visit(kCombiner, std::uint64_t());
}

/// Like `withCombiner`, for one that chooses among its cells.
template <typename Visit>
void withExtreme(Op combiner, DType type, const Visit& visit) {
    if (combiner == Op::Maximum || combiner == Op::Or) return withFoldedType<Op::Maximum>(type, visit);
    withFoldedType<Op::Minimum>(type, visit);
}

/// Calls `visit` with the combiner as a compile-time constant, and a value of the cells' type.
template <typename Visit>
void withCombiner(Op combiner, DType type, const Visit& visit) {
    if (combiner == Op::Add) return withFoldedType<Op::Add>(type, visit);
    if (combiner == Op::Multiply) return withFoldedType<Op::Multiply>(type, visit);
    withExtreme(combiner, type, visit);
}

}  // namespace stridescope::kernels
