#include "engine/core/float_format.h"
#include "engine/kernels/loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/kernels/cast_simd.cpp"
#include <hwy/foreach_target.h>
// Once per target:
#include "engine/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace stridescope::kernels::HWY_NAMESPACE {
namespace {

using std::int16_t, std::int32_t, std::int64_t, std::int8_t, std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;

constexpr int32_t kFloatInfinity = 0x7f800000;

template <typename T>
HWY_INLINE Vector<T> unchanged(Vector<T> value) {
    return value;
}

template <typename T, T kValueBits>
HWY_INLINE Vector<T> isNotZero(Vector<T> bits) {
    return truthOf<T>(hn::Not(hn::Eq(hn::And(bits, splat(kValueBits)), splat<T>(0))));
}

HWY_INLINE Vector<float> integerToFloat(Vector<int32_t> value) {
    return hn::ConvertTo(Tag<float>(), value);
}

/// NaN and what an int32 cannot hold become its lowest value.
template <typename T>
HWY_INLINE Vector<T> withinInt32(Vector<T> value) {
    return hn::IfThenElse(hn::Lt(withoutSign<T>(value), splat<T>(0x1p31)), value, splat<T>(-0x1p31));
}

HWY_INLINE Vector<int32_t> floatToInteger(Vector<float> value) {
    return hn::ConvertTo(Tag<int32_t>(), withinInt32<float>(value));
}

/// A vector of the 32-bit `Out` from the doubles that `produce(position)` gives.
template <typename Out, typename Produce>
HWY_INLINE Vector<Out> demotedFrom(Index position, const Produce& produce) {
#if HWY_TARGET == HWY_SCALAR
    // Highway's one-lane `DemoteTo` converts infinity to the largest float.
    return splat(static_cast<Out>(hn::GetLane(produce(position))));
#else
    const hn::Half<Tag<Out>> half;
    return hn::Combine(Tag<Out>(), hn::DemoteTo(half, produce(position + kLanes<double>)),
                       hn::DemoteTo(half, produce(position)));
#endif
}

/// Keeps 13 significant bits, the last one set if anything was cut. A float32 holds that exactly wherever a narrow
/// float is not zero, and rounding it to 11 bits or fewer is as good as rounding the original.
HWY_INLINE Vector<double> cutToOdd(Vector<double> value) {
    const auto bits = viewAs<uint64_t>(value);
    const auto cut = splat((uint64_t{1} << 40) - 1);
    return viewAs<double>(hn::AndNot(cut, hn::Or(bits, hn::Add(hn::And(bits, cut), cut))));
}

/// Where the fields of a narrow float lie within those of a float32.
template <DType kType>
struct Narrow {
    using Cell = hwy::UnsignedFromSize<sizeOf(kType)>;
    static constexpr FloatFormat kFormat = formatOf(kType);
    static constexpr int kShift = 23 - kFormat.mantissaBits;
    static constexpr int kSignShift = 32 - 8 * sizeOf(kType);
    static constexpr int32_t kSign = 1 << (8 * sizeOf(kType) - 1);
    static constexpr int32_t kRebias = (127 - kFormat.bias()) << 23;
    static constexpr int32_t kSmallestNormal = kRebias + (1 << 23);
    /// Infinity, or NaN where there is none.
    static constexpr int32_t kOverflow = kSign - (kFormat.hasInfinity ? 1 << kFormat.mantissaBits : 1);
    static constexpr int32_t kNan = kOverflow | (1 << (kFormat.mantissaBits - 1));
    /// The last bit of this float32 is worth as much as the smallest denormal.
    static constexpr int32_t kDenormalAnchor = kSmallestNormal + (kShift << 23);
};

template <DType kType>
HWY_INLINE Vector<int32_t> decode(Vector<int32_t> bits) {
    using N = Narrow<kType>;
    if constexpr (kType == DType::BFloat16) return hn::ShiftLeft<16>(bits);
    const auto magnitude = hn::And(bits, splat(N::kSign - 1));
    const auto anchor = splat(N::kDenormalAnchor);
    const auto denormal = viewAs<int32_t>(hn::Sub(viewAs<float>(hn::Add(anchor, magnitude)), viewAs<float>(anchor)));
    const auto normal = hn::Add(hn::ShiftLeft<N::kShift>(magnitude), splat(N::kRebias));
    const auto finite = hn::IfThenElse(hn::Lt(normal, splat(N::kSmallestNormal)), denormal, normal);
    const auto special = hn::IfThenZeroElse(hn::Lt(magnitude, splat(N::kOverflow)), splat(kFloatInfinity));
    return hn::Or(hn::Or(finite, special), hn::ShiftLeft<N::kSignShift>(hn::Xor(bits, magnitude)));
}

template <DType kType>
HWY_INLINE Vector<int32_t> encode(Vector<float> value) {
    using N = Narrow<kType>;
    const auto magnitude = viewAs<int32_t>(withoutSign<float>(value));
    const auto lastKeptBit = hn::And(hn::ShiftRight<N::kShift>(magnitude), splat(1));
    const auto almostHalf = splat((1 << (N::kShift - 1)) - 1 - N::kRebias);
    auto code = hn::ShiftRight<N::kShift>(hn::Add(hn::Add(magnitude, almostHalf), lastKeptBit));
    if constexpr (kType != DType::BFloat16) {
        const auto anchor = splat(N::kDenormalAnchor);
        const auto anchored = viewAs<int32_t>(hn::Add(viewAs<float>(magnitude), viewAs<float>(anchor)));
        code = hn::IfThenElse(hn::Lt(magnitude, splat(N::kSmallestNormal)), hn::Sub(anchored, anchor),
                              hn::Min(code, splat(N::kOverflow)));
    }
    code = hn::IfThenElse(hn::Gt(magnitude, splat(kFloatInfinity)), splat(N::kNan), code);
    return hn::Or(code, hn::And(hn::ShiftRight<N::kSignShift>(viewAs<int32_t>(value)), splat(N::kSign)));
}

// Only from AVX2 up are Highway's float16 conversions the CPU's, which round and keep infinities.
constexpr bool kHasFloat16 = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2;

[[maybe_unused]] HWY_FLATTEN void runFloatToFloat16(Inputs inputs, void* out, Index count) {
    const auto* in = static_cast<const float*>(inputs[0]);
    const hn::Rebind<hwy::float16_t, Tag<float>> half;
#pragma GCC unroll 4
    for (Index i = 0; i < count; i += kLanes<float>) {
        hn::StoreU(hn::DemoteTo(half, loadWidened<float>(in + i)), half, static_cast<hwy::float16_t*>(out) + i);
    }
}

template <typename Out, typename Lane, auto before, auto after>
HWY_FLATTEN void runFromDouble(Inputs inputs, void* out, Index count) {
    const auto* in = static_cast<const double*>(inputs[0]);
    const auto load = [=](Index i) HWY_ATTR { return before(loadWidened<double>(in + i)); };
    storeAll<Out, 2>(out, count, [=](Index i) HWY_ATTR { return after(demotedFrom<Lane>(i, load)); });
}

template <typename Out, typename Lane, auto before, auto after = unchanged<Lane>>
constexpr Loop fromDoubleLoop() {
    return {runFromDouble<Out, Lane, before, after>, {sizeof(double)}, sizeof(Out), true};
}

template <typename From, typename To>
constexpr Loop wideningLoop() {
    return unaryLoop<From, To, To, unchanged<To>>();
}

template <typename From, typename To>
constexpr Loop narrowingLoop() {
    return unaryLoop<From, From, To, unchanged<From>>();
}

template <DType kType>
constexpr Loop narrowFloatLoop(DType from, DType to) {
    using Cell = typename Narrow<kType>::Cell;
    if (from == DType::Float64) return fromDoubleLoop<Cell, float, cutToOdd, encode<kType>>();
    if constexpr (kType == DType::Float16 && kHasFloat16) {
        if (from == DType::Float32) return {runFloatToFloat16, {sizeof(float)}, sizeof(Cell), true};
        if (to == DType::Float32) return wideningLoop<hwy::float16_t, float>();
    } else {
        if (from == DType::Float32) return unaryLoop<float, float, Cell, encode<kType>, 2>();
        if (to == DType::Float32) return unaryLoop<Cell, int32_t, float, decode<kType>, 2>();
    }
    return {};
}

template <typename T>
constexpr Loop toBoolLoop(bool hasSignedZero) {
    constexpr T kAll = hwy::LimitsMax<T>();
    return hasSignedZero ? unaryLoop<T, T, uint8_t, isNotZero<T, kAll / 2>>()
                         : unaryLoop<T, T, uint8_t, isNotZero<T, kAll>>();
}

constexpr Loop toBoolLoop(DType from) {
    switch (sizeOf(from)) {
        case 1: return toBoolLoop<uint8_t>(isFloat(from));
        case 2: return toBoolLoop<uint16_t>(isFloat(from));
        case 4: return toBoolLoop<uint32_t>(isFloat(from));
        default: return toBoolLoop<uint64_t>(isFloat(from));
    }
}

template <typename T>
constexpr Loop fromSmallIntegerLoop(DType to) {
    if (to == DType::Float32) return unaryLoop<T, int32_t, float, integerToFloat>();
    return to == DType::Int32 ? wideningLoop<T, int32_t>() : Loop{};
}

constexpr Loop fromInt32Loop(DType to) {
    if (to == DType::Float32) return unaryLoop<int32_t, int32_t, float, integerToFloat>();
    if (to == DType::Float64) return wideningLoop<int32_t, double>();
    if (!isInteger(to)) return {};
    switch (sizeOf(to)) {
        case 1: return narrowingLoop<uint32_t, uint8_t>();
        case 2: return narrowingLoop<uint32_t, uint16_t>();
        case 8: return wideningLoop<int32_t, int64_t>();
        default: return {};
    }
}

constexpr Loop fromFloat32Loop(DType to) {
    switch (to) {
        case DType::Int8:
        case DType::UInt8: return unaryLoop<float, float, uint8_t, floatToInteger>();
        case DType::Int32: return unaryLoop<float, float, int32_t, floatToInteger>();
        case DType::Float64: return wideningLoop<float, double>();
        default: return {};
    }
}

constexpr Loop chooseCast(DType from, DType to) {
    if (isComplex(from) || isComplex(to)) return {};
    if (to == DType::Bool) return toBoolLoop(from);
    switch (isFloat(from) && sizeOf(from) < 4 ? from : to) {
        case DType::Float8E4M3: return narrowFloatLoop<DType::Float8E4M3>(from, to);
        case DType::Float8E5M2: return narrowFloatLoop<DType::Float8E5M2>(from, to);
        case DType::Float16: return narrowFloatLoop<DType::Float16>(from, to);
        case DType::BFloat16: return narrowFloatLoop<DType::BFloat16>(from, to);
        default: break;
    }
    switch (from) {
        case DType::Bool:
        case DType::UInt8: return fromSmallIntegerLoop<uint8_t>(to);
        case DType::Int8: return fromSmallIntegerLoop<int8_t>(to);
        case DType::UInt16: return fromSmallIntegerLoop<uint16_t>(to);
        case DType::Int16: return fromSmallIntegerLoop<int16_t>(to);
        case DType::Int32: return fromInt32Loop(to);
        case DType::UInt32: return isInteger(to) && sizeOf(to) == 8 ? wideningLoop<uint32_t, uint64_t>() : Loop{};
        case DType::Float32: return fromFloat32Loop(to);
        case DType::Float64:
            if (to == DType::Float32) return fromDoubleLoop<float, float, unchanged<double>>();
            return to == DType::Int32 ? fromDoubleLoop<int32_t, int32_t, withinInt32<double>>() : Loop{};
        default: return isInteger(to) && sizeOf(to) == 4 ? narrowingLoop<uint64_t, uint32_t>() : Loop{};
    }
}

}  // namespace

const Loop& findCast(DType from, DType to) {
    return lookUpLoop<chooseCast, DType::Complex128>(from, to);
}

}  // namespace stridescope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stridescope::kernels {

HWY_EXPORT(findCast);

const Loop& vectorCastLoop(DType from, DType to) {
    return HWY_DYNAMIC_DISPATCH(findCast)(from, to);
}

}  // namespace stridescope::kernels
#endif
