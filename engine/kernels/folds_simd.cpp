#include <array>

#include "engine/kernels/combiners.h"
#include "engine/kernels/folds.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/kernels/folds_simd.cpp"
#include <hwy/foreach_target.h>
// Once per target:
#include <hwy/highway.h>

#include "engine/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace stridescope::kernels::HWY_NAMESPACE {
namespace {

template <Op kOp, typename T>
HWY_INLINE Vector<T> combinedLanes(Vector<T> totals, Vector<T> cells) {
    if constexpr (kOp == Op::Add) return hn::Add(totals, cells);
    if constexpr (kOp == Op::Multiply) return hn::Mul(totals, cells);
    if constexpr (kOp == Op::Maximum || kOp == Op::Minimum) return extremeOf<kOp, T>(totals, cells);
}

template <Op kOp, typename T>
HWY_NOINLINE void foldColumnsAs(const T* cells, Index rows, Index width, T* totals) {
    const Tag<T> tag;
    for (Index row = 0; row < rows; ++row, cells += width) {
        Index k = 0;
        for (; k + kLanes<T> <= width; k += kLanes<T>)
            hn::StoreU(combinedLanes<kOp, T>(hn::LoadU(tag, totals + k), hn::LoadU(tag, cells + k)), tag, totals + k);
        for (; k < width; ++k) totals[k] = combined<kOp, T>(totals[k], cells[k]);
    }
}

template <typename T>
HWY_INLINE Vector<T> withProduct(Vector<T> sum, Vector<T> left, Vector<T> right) {
    if constexpr (std::is_floating_point_v<T>) {
        return hn::MulAdd(left, right, sum);
    } else {
        return hn::Add(sum, hn::Mul(left, right));
    }
}

/// Twelve sums, two cells of the right panel and one of the left fill the sixteen registers of AVX2.
template <typename T>
HWY_NOINLINE void multiplyPanelsAs(const void* leftPanel, const void* rightPanel, Index depth, void* block,
                                   Index stride) {
    const Tag<T> tag;
    const T* left = static_cast<const T*>(leftPanel);
    const T* right = static_cast<const T*>(rightPanel);
    std::array<Vector<T>, 2 * kRegisterRows> sums;
    sums.fill(hn::Zero(tag));
    for (Index k = 0; k < depth; ++k, left += kRegisterRows, right += 2 * kLanes<T>) {
        const auto low = hn::LoadU(tag, right);
        const auto high = hn::LoadU(tag, right + kLanes<T>);
#pragma GCC unroll 6
        for (Index row = 0; row < kRegisterRows; ++row) {
            sums[2 * row] = withProduct<T>(sums[2 * row], splat(left[row]), low);
            sums[2 * row + 1] = withProduct<T>(sums[2 * row + 1], splat(left[row]), high);
        }
    }
#pragma GCC unroll 12
    for (Index k = 0; k < 2 * kRegisterRows; ++k) {
        T* const target = static_cast<T*>(block) + k / 2 * stride + k % 2 * kLanes<T>;
        hn::StoreU(hn::Add(hn::LoadU(tag, target), sums[k]), tag, target);
    }
}

}  // namespace

void foldColumnsOnTarget(Op combiner, DType type, const void* cells, Index rows, Index width, void* totals) {
    withCombiner(combiner, type, [=]<typename T>(auto op, T) {
        foldColumnsAs<op, T>(static_cast<const T*>(cells), rows, width, static_cast<T*>(totals));
    });
}

Index registerColumnsOnTarget(DType type) {
    return 2 * (type == DType::Float32 ? kLanes<float> : kLanes<double>);
}

void multiplyPanelsOnTarget(DType type, const void* left, const void* right, Index depth, void* sums, Index stride) {
    if (type == DType::Float32) return multiplyPanelsAs<float>(left, right, depth, sums, stride);
    if (type == DType::Float64) return multiplyPanelsAs<double>(left, right, depth, sums, stride);
    multiplyPanelsAs<std::uint64_t>(left, right, depth, sums, stride);
}

}  // namespace stridescope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stridescope::kernels {

HWY_EXPORT(foldColumnsOnTarget);
HWY_EXPORT(registerColumnsOnTarget);
HWY_EXPORT(multiplyPanelsOnTarget);

void foldColumns(Op combiner, DType type, const void* cells, Index rows, Index width, void* totals) {
    HWY_DYNAMIC_DISPATCH(foldColumnsOnTarget)(combiner, type, cells, rows, width, totals);
}

Index registerColumns(DType type) {
    return HWY_DYNAMIC_DISPATCH(registerColumnsOnTarget)(type);
}

void multiplyPanels(DType type, const void* left, const void* right, Index depth, void* sums, Index stride) {
    HWY_DYNAMIC_DISPATCH(multiplyPanelsOnTarget)(type, left, right, depth, sums, stride);
}

}  // namespace stridescope::kernels
#endif
