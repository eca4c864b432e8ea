

#include <algorithm>
#include <bit>
#include <cstring>

#include "engine/kernels/cells.h"
#include "engine/kernels/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/kernels/move_simd.cpp"
#include <hwy/foreach_target.h>
// Once per target:
#include "engine/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace stridescope::kernels::HWY_NAMESPACE {
namespace {

template <int kSize>
void fillCells(const void* value, void* out, Index count) {
    const auto cell = *static_cast<const RawCell<kSize>*>(value);
    if constexpr (kSize <= 8 && HWY_TARGET != HWY_SCALAR) {
        using T = hwy::UnsignedFromSize<kSize>;
        if (count >= kLanes<T>) {
            const auto vector = splat(std::bit_cast<T>(cell));
            auto* target = static_cast<T*>(out);
#pragma GCC unroll 4
            for (Index i = 0; i < count - kLanes<T>; i += kLanes<T>) hn::StoreU(vector, Tag<T>(), target + i);
            hn::StoreU(vector, Tag<T>(), target + count - kLanes<T>);
            return;
        }
    }
    std::fill_n(static_cast<RawCell<kSize>*>(out), count, cell);
}

#if HWY_TARGET != HWY_SCALAR
template <typename T>
HWY_INLINE Vector<T> reversed(Vector<T> vector) {
    if constexpr (sizeof(T) <= 2) {
        // Highway reverses no lanes this narrow on every target: reverse pairs, then swap within each.
        const auto pairs = reversed<hwy::MakeWide<T>>(viewAs<hwy::MakeWide<T>>(vector));
        return viewAs<T>(hn::Or(hn::ShiftLeft<8 * sizeof(T)>(pairs), hn::ShiftRight<8 * sizeof(T)>(pairs)));
    } else {
        return hn::Reverse(Tag<T>(), vector);
    }
}

template <typename T, int kStride>
HWY_INLINE Vector<T> loadStrided(const T* first) {
    const Tag<T> tag;
    Vector<T> wanted;
    [[maybe_unused]] Vector<T> second, third, fourth;
    if constexpr (kStride == -1) wanted = reversed<T>(hn::LoadU(tag, first - (kLanes<T> - 1)));
    if constexpr (kStride == 2) hn::LoadInterleaved2(tag, first, wanted, second);
    if constexpr (kStride == 3) hn::LoadInterleaved3(tag, first, wanted, second, third);
    if constexpr (kStride == 4) hn::LoadInterleaved4(tag, first, wanted, second, third, fourth);
    return wanted;
}

/// Returns how many cells it did. It leaves the last one, since a load takes in the gap behind each cell.
template <typename T, int kStride>
Index gatherVectors(const void* in, void* out, Index count) {
    const Index vectors = (kStride < 0 ? count : count - 1) / kLanes<T>;
    for (Index i = 0; i < vectors * kLanes<T>; i += kLanes<T>) {
        hn::StoreU(loadStrided<T, kStride>(static_cast<const T*>(in) + i * kStride), Tag<T>(),
                   static_cast<T*>(out) + i);
    }
    return vectors * kLanes<T>;
}
#endif

template <int kSize>
void gatherCells(const void* in, Index stride, void* out, Index count) {
    Index done = 0;
#if HWY_TARGET != HWY_SCALAR
    if constexpr (kSize <= 8) {
        using T = hwy::UnsignedFromSize<kSize>;
        if (stride == -1) done = gatherVectors<T, -1>(in, out, count);
        if (stride == 2) done = gatherVectors<T, 2>(in, out, count);
        if (stride == 3) done = gatherVectors<T, 3>(in, out, count);
        if (stride == 4) done = gatherVectors<T, 4>(in, out, count);
    }
#endif
    const auto* source = static_cast<const RawCell<kSize>*>(in);
    auto* target = static_cast<RawCell<kSize>*>(out);
#pragma GCC unroll 4
    for (Index i = done; i < count; ++i) target[i] = source[i * stride];
}

}  // namespace

void fillRun(int size, const void* value, void* out, Index count) {
    withCellSize(size, [=](auto cellSize) { fillCells<cellSize>(value, out, count); });
}

void gatherRun(int size, const void* in, Index stride, void* out, Index count) {
    withCellSize(size, [=](auto cellSize) { gatherCells<cellSize>(in, stride, out, count); });
}

}  // namespace stridescope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stridescope::kernels {

HWY_EXPORT(fillRun);
HWY_EXPORT(gatherRun);

void fill(int size, const void* value, void* out, Index count) {
    if (count != 0) HWY_DYNAMIC_DISPATCH(fillRun)(size, value, out, count);
}

void gather(int size, const void* in, Index stride, void* out, Index count) {
    if (count == 0) return;
    if (stride == 0) {
        fill(size, in, out, count);
    } else if (stride == 1) {
        std::memcpy(out, in, count * size);
    } else {
        HWY_DYNAMIC_DISPATCH(gatherRun)(size, in, stride, out, count);
    }
}

}  // namespace stridescope::kernels
#endif
