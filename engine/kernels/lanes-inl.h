// What the per-target files share. Highway reads it once per target, hence the guard that toggles.
#if defined(STRIDESCOPE_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef STRIDESCOPE_LANES_INL_H
#undef STRIDESCOPE_LANES_INL_H
#else
#define STRIDESCOPE_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <type_traits>

#include "engine/kernels/loops.h"

HWY_BEFORE_NAMESPACE();
namespace stridescope::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
using Tag = hn::ScalableTag<T>;
template <typename T>
using Vector = hn::Vec<Tag<T>>;
template <typename T>
using Bits = hwy::MakeUnsigned<T>;
template <typename T>
inline constexpr Index kLanes = hn::MaxLanes(Tag<T>());

template <typename T>
HWY_INLINE Vector<T> splat(T value) {
    return hn::Set(Tag<T>(), value);
}

template <typename T, typename V>
HWY_INLINE Vector<T> viewAs(V vector) {
    return hn::BitCast(Tag<T>(), vector);
}

/// A vector of `Lane` from as many lanes that may be narrower.
template <typename Lane, typename Narrow>
HWY_INLINE Vector<Lane> widened(Narrow narrow) {
    using Cell = hn::TFromV<Narrow>;
    if constexpr (std::is_same_v<Lane, Cell>) {
        return narrow;
    } else if constexpr (sizeof(Lane) == 8 && sizeof(Cell) < 4) {
        return hn::PromoteTo(Tag<Lane>(), hn::PromoteTo(hn::Rebind<std::uint32_t, Tag<Lane>>(), narrow));
    } else {
        return hn::PromoteTo(Tag<Lane>(), narrow);
    }
}

template <typename Lane, typename Cell>
HWY_INLINE Vector<Lane> loadWidened(const Cell* cells) {
    return widened<Lane>(hn::LoadU(hn::Rebind<Cell, Tag<Lane>>(), cells));
}

/// A full vector of the unsigned type `Out`: the low bits of the lanes of as many `produce(position)` as that takes.
template <typename Out, typename Produce>
HWY_INLINE Vector<Out> lowBitsFrom(Index position, const Produce& produce) {
    using Lane = hn::TFromV<decltype(produce(position))>;
    if constexpr (sizeof(Out) == sizeof(Lane)) {
        return viewAs<Out>(produce(position));
    } else {
#if HWY_TARGET == HWY_SCALAR
        return splat(static_cast<Out>(hn::GetLane(viewAs<Bits<Lane>>(produce(position)))));
#else
        using Wide = hwy::MakeWide<Out>;
        const auto lower = viewAs<Out>(lowBitsFrom<Wide>(position, produce));
        const auto upper = viewAs<Out>(lowBitsFrom<Wide>(position + kLanes<Wide>, produce));
        return hn::ConcatEven(Tag<Out>(), upper, lower);
#endif
    }
}

/// Fills `out` with what `produce(position)` gives, `kUnroll` vectors of it at a time.
template <typename Out, int kUnroll, typename Produce>
HWY_INLINE void storeAll(void* out, Index count, const Produce& produce) {
    using Lane = hn::TFromV<decltype(produce(0))>;
    constexpr Index kStep = HWY_MIN(kGroupCells, HWY_MAX(kLanes<Out>, kUnroll * kLanes<Lane>));
    auto* cells = static_cast<Bits<Out>*>(out);
    for (Index first = 0; first < count; first += kStep) {
#pragma GCC unroll 4
        for (Index i = 0; i < kStep; i += kLanes<Out>) {
            hn::StoreU(lowBitsFrom<Bits<Out>>(first + i, produce), Tag<Bits<Out>>(), cells + first + i);
        }
    }
}

/// Four vectors in each iteration hide the loop's own cost behind a function of a few instructions.
inline constexpr int kCheapUnroll = HWY_TARGET == HWY_SCALAR ? 1 : 4;

template <typename Cell, typename Lane, typename Out, auto function, int kUnroll>
HWY_FLATTEN void runUnary(Inputs inputs, void* out, Index count) {
    const auto* in = static_cast<const Cell*>(inputs[0]);
    storeAll<Out, kUnroll>(out, count, [=](Index i) HWY_ATTR { return function(loadWidened<Lane>(in + i)); });
}

/// Widens each `Cell` to a `Lane`, applies `function`, and keeps as many low bits as an `Out` has.
template <typename Cell, typename Lane, typename Out, auto function, int kUnroll = kCheapUnroll>
constexpr Loop unaryLoop() {
    return {runUnary<Cell, Lane, Out, function, kUnroll>, {sizeof(Cell)}, sizeof(Out), true};
}

/// Lanes of 1 where the mask is set, and 0 elsewhere.
template <typename T>
HWY_INLINE Vector<Bits<T>> truthOf(hn::Mask<Tag<T>> mask) {
    return hn::And(viewAs<Bits<T>>(hn::VecFromMask(Tag<T>(), mask)), splat(Bits<T>{1}));
}

/// Highway's own `Abs` keeps the sign of -0.0 on some targets.
template <typename T>
HWY_INLINE Vector<T> withoutSign(Vector<T> value) {
    return hn::AndNot(hn::SignBit(Tag<T>()), value);
}

/// Of two equal values, such as 0.0 and -0.0, it gives the second, as NumPy does.
template <Op kOp, typename T>
HWY_INLINE Vector<T> extremeOf(Vector<T> a, Vector<T> b) {
    if constexpr (std::is_floating_point_v<T>) {
        const auto firstWins = kOp == Op::Maximum ? hn::Gt(a, b) : hn::Lt(a, b);
        return hn::IfThenElse(hn::Or(firstWins, hn::IsNaN(a)), a, b);
    } else {
        return kOp == Op::Maximum ? hn::Max(a, b) : hn::Min(a, b);
    }
}

}  // namespace stridescope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
