#include <array>

#include "engine/kernels/panels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/kernels/panels_simd.cpp"
#include <hwy/foreach_target.h>
// Once per target:
#include "engine/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace stridescope::kernels::HWY_NAMESPACE {
namespace {

/// Twelve sums, two vectors of the right strip and a cell of the left fill the sixteen registers of AVX2. AVX-512 has
/// twice as many.
constexpr Index kRegisterRows = HWY_MAX_BYTES >= 64 ? 12 : 6;
constexpr Index kVectors = 2;

template <typename T>
HWY_INLINE Vector<T> withProduct(Vector<T> sum, Vector<T> left, Vector<T> right) {
    if constexpr (std::is_floating_point_v<T>) {
        return hn::MulAdd(left, right, sum);
    } else {
        return hn::Add(sum, hn::Mul(left, right));
    }
}

template <typename T, Index kRowStride, Index kDepthStride>
HWY_INLINE void multiplyStrips(const T* left, const T* right, Index depth, T* block, Index stride, bool isFirst) {
    const Tag<T> tag;
    const auto target = [&](Index k) { return block + k / kVectors * stride + k % kVectors * kLanes<T>; };
    std::array<Vector<T>, kRegisterRows * kVectors> sums;
#pragma GCC unroll 24
    for (Index k = 0; k < kRegisterRows * kVectors; ++k) {
        sums[k] = hn::Zero(tag);
        __builtin_prefetch(target(k));
    }
#pragma GCC unroll 4
    for (Index step = 0; step < depth; ++step, left += kDepthStride, right += kVectors * kLanes<T>) {
        std::array<Vector<T>, kVectors> columns;
#pragma GCC unroll 4
        for (Index v = 0; v < kVectors; ++v) columns[v] = hn::LoadU(tag, right + v * kLanes<T>);
#pragma GCC unroll 24
        for (Index k = 0; k < kRegisterRows * kVectors; ++k)
            sums[k] = withProduct<T>(sums[k], splat(left[k / kVectors * kRowStride]), columns[k % kVectors]);
    }
#pragma GCC unroll 24
    for (Index k = 0; k < kRegisterRows * kVectors; ++k)
        hn::StoreU(isFirst ? sums[k] : hn::Add(hn::LoadU(tag, target(k)), sums[k]), tag, target(k));
}

template <typename T, Index kRowStride, Index kDepthStride>
HWY_NOINLINE void multiplyBlocks(const Panels& panels, Lookahead& ahead) {
    for (Index strip = 0; strip < panels.leftStrips; ++strip) {
        ahead.keepPaceWith(1);
        multiplyStrips<T, kRowStride, kDepthStride>(
            reinterpret_cast<const T*>(panels.left + strip * panels.leftStripBytes),
            reinterpret_cast<const T*>(panels.right), panels.depth,
            reinterpret_cast<T*>(panels.sums) + strip * kRegisterRows * panels.stride, panels.stride, panels.isFirst);
    }
}

template <typename T>
void multiplyPanelsAs(const Panels& panels, Lookahead& ahead) {
    if (panels.isLeftAlongDepth) return multiplyBlocks<T, kPanelPitch, 1>(panels, ahead);
    multiplyBlocks<T, 1, kRegisterRows>(panels, ahead);
}

}  // namespace

RegisterBlock registerBlockOnTarget(DType type) {
    return {kRegisterRows, kVectors * (type == DType::Float32 ? kLanes<float> : kLanes<double>)};
}

void multiplyPanelsOnTarget(DType type, const Panels& panels, Lookahead& ahead) {
    if (type == DType::Float32) return multiplyPanelsAs<float>(panels, ahead);
    if (type == DType::Float64) return multiplyPanelsAs<double>(panels, ahead);
    multiplyPanelsAs<std::uint64_t>(panels, ahead);
}

}  // namespace stridescope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stridescope::kernels {

HWY_EXPORT(registerBlockOnTarget);
HWY_EXPORT(multiplyPanelsOnTarget);

RegisterBlock registerBlockOf(DType type) {
    return HWY_DYNAMIC_DISPATCH(registerBlockOnTarget)(type);
}

void multiplyPanels(DType type, const Panels& panels, Lookahead& ahead) {
    HWY_DYNAMIC_DISPATCH(multiplyPanelsOnTarget)(type, panels, ahead);
}

}  // namespace stridescope::kernels
#endif
