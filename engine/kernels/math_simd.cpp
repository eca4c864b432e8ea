#include <cmath>
#include <limits>
#include <numbers>

#include "engine/kernels/loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/kernels/math_simd.cpp"
#include <hwy/foreach_target.h>
// Once per target:
#include <hwy/highway.h>
// Its contributed functions hold only within a range. What lies outside is patched here.
#include <hwy/contrib/math/math-inl.h>

#include "engine/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace stridescope::kernels::HWY_NAMESPACE {
namespace {

// The float32 exp and tanh are the hottest functions, and these take half the instructions of Highway's. Both split x
// into n ln 2 + r. Adding `kRounder` rounds x / ln 2 to n and leaves it in the low bits, ready to become an exponent.
constexpr float kRounder = 0x1.8p23F;
constexpr float kLn2 = std::numbers::ln2_v<float>;

/// exp(r) - 1 by its Taylor series, for |r| up to ln 2 / 2.
HWY_INLINE Vector<float> smallExpm1(Vector<float> r) {
    const auto square = hn::Mul(r, r);
    const auto low = hn::MulAdd(r, splat(1.0F / 6), splat(1.0F / 2));
    const auto middle = hn::MulAdd(r, splat(1.0F / 120), splat(1.0F / 24));
    const auto high = hn::MulAdd(r, splat(1.0F / 5040), splat(1.0F / 720));
    return hn::MulAdd(square, hn::MulAdd(square, hn::MulAdd(square, high, middle), low), r);
}

HWY_INLINE Vector<float> powerOfTwo(Vector<std::uint32_t> biasedExponent) {
    return viewAs<float>(hn::ShiftLeft<23>(biasedExponent));
}

/// x as n ln 2 + r. The low bits of `exponent` are n plus the bias.
struct Reduced {
    Vector<float> r;
    Vector<std::uint32_t> exponent;
};

HWY_INLINE Reduced reduced(Vector<float> x, float bias) {
    // So few bits that its product with n is exact.
    constexpr float kShortLn2 = 0x1.63p-1F;
    const auto rounder = splat(kRounder + bias);
    const auto rounded = hn::MulAdd(x, splat(1 / kLn2), rounder);
    const auto n = hn::Sub(rounded, rounder);
    return {hn::NegMulAdd(n, splat<float>(std::numbers::ln2 - kShortLn2), hn::NegMulAdd(n, splat(kShortLn2), x)),
            viewAs<std::uint32_t>(rounded)};
}

HWY_INLINE Vector<float> floatExp(Vector<float> x) {
    // What underflows is masked, not computed: many CPUs take a slow path to a result that small.
    const auto underflows = hn::Lt(x, splat(-104.0F));
    const auto limited = hn::IfThenZeroElse(underflows, hn::IfThenElse(hn::Gt(x, splat(89.0F)), splat(89.0F), x));
    // 2^n comes in two factors, since it need not be a normal float itself.
    const auto [r, exponent] = reduced(limited, 2 * 127);
    const auto half = hn::ShiftRight<1>(exponent);
    const auto halfScaled = hn::Mul(hn::Add(smallExpm1(r), splat(1.0F)), powerOfTwo(half));
    return hn::IfThenZeroElse(underflows, hn::Mul(halfScaled, powerOfTwo(hn::Sub(exponent, half))));
}

/// Where four vectors all have normal results, n is just added to their exponents. That gives the bits of `floatExp`:
/// both biases are even, so n is rounded alike, and the scaling is exact.
HWY_FLATTEN void runFloatExp(Inputs inputs, void* out, Index count) {
    constexpr Index kVectors = 4;
    const Tag<float> tag;
    for (Index first = 0; first < count; first += kVectors * kLanes<float>) {
        const float* const in = static_cast<const float*>(inputs[0]) + first;
        float* const results = static_cast<float*>(out) + first;
        std::array<Reduced, kVectors> parts;
        auto largest = splat<std::int32_t>(0);
#pragma GCC unroll 4
        for (Index k = 0; k < kVectors; ++k) {
            const auto x = hn::LoadU(tag, in + k * kLanes<float>);
            largest = hn::Max(largest, viewAs<std::int32_t>(withoutSign<float>(x)));
            parts[k] = reduced(x, 0);
        }
        if (HWY_UNLIKELY(!hn::AllTrue(tag, hn::Lt(viewAs<float>(largest), splat(86.0F))))) {
            for (Index k = 0; k < kVectors * kLanes<float>; k += kLanes<float>)
                hn::StoreU(floatExp(hn::LoadU(tag, in + k)), tag, results + k);
            continue;
        }
#pragma GCC unroll 4
        for (Index k = 0; k < kVectors; ++k) {
            const auto fraction = viewAs<std::uint32_t>(hn::Add(smallExpm1(parts[k].r), splat(1.0F)));
            hn::StoreU(viewAs<float>(hn::Add(fraction, hn::ShiftLeft<23>(parts[k].exponent))), tag,
                       results + k * kLanes<float>);
        }
    }
}

/// e / (e + 2), where e = exp(2 |x|) - 1.
HWY_INLINE Vector<float> floatTanh(Vector<float> x) {
    const auto size = withoutSign<float>(x);
    const auto limited = hn::IfThenElse(hn::Gt(size, splat(10.0F)), splat(10.0F), size);
    const auto rounder = splat(kRounder + 127);
    const auto rounded = hn::MulAdd(limited, splat(2 / kLn2), rounder);
    const auto r = hn::NegMulAdd(hn::Sub(rounded, rounder), splat(kLn2), hn::Add(limited, limited));
    const auto scale = powerOfTwo(viewAs<std::uint32_t>(rounded));
    const auto e = hn::MulAdd(scale, smallExpm1(r), hn::Sub(scale, splat(1.0F)));
    return hn::Or(hn::Div(e, hn::Add(e, splat(2.0F))), hn::Xor(x, size));
}

/// Highway's functions convert to an integer, which its one-lane target must not do to a NaN.
template <typename T>
HWY_INLINE Vector<T> withoutNan(Vector<T> x) {
    return hn::IfThenZeroElse(hn::IsNaN(x), x);
}

template <typename T>
HWY_INLINE Vector<T> expOf(Vector<T> x) {
    if constexpr (std::is_same_v<T, float>) {
        return floatExp(x);
    } else {
        return hn::IfThenElse(hn::IsNaN(x), x, hn::Exp(Tag<T>(), hn::Min(withoutNan<T>(x), splat(710.0))));
    }
}

template <typename T>
HWY_INLINE Vector<T> logOf(Vector<T> x) {
    const auto zero = splat<T>(0);
    const auto infinity = std::numeric_limits<T>::infinity();
    const auto ofPositive = hn::IfThenElse(hn::Eq(x, splat(infinity)), x, hn::Log(Tag<T>(), x));
    const auto ofOthers = hn::IfThenElse(hn::Eq(x, zero), splat(-infinity), splat(std::numeric_limits<T>::quiet_NaN()));
    return hn::IfThenElse(hn::Gt(x, zero), ofPositive, ofOthers);
}

template <typename T>
HWY_INLINE Vector<T> tanhOf(Vector<T> x) {
    if constexpr (std::is_same_v<T, float>) {
        return floatTanh(x);
    } else {
        return hn::IfThenElse(hn::IsNaN(x), x, hn::Tanh(Tag<T>(), withoutNan<T>(x)));
    }
}

template <Op kOp, typename T>
HWY_NOINLINE void askLibm(const T* angles, const T* isTrusted, T* results) {
    for (Index lane = 0; lane < kLanes<T>; ++lane) {
        if (isTrusted[lane] == 0) results[lane] = kOp == Op::Sin ? std::sin(angles[lane]) : std::cos(angles[lane]);
    }
}

/// Subtracting multiples of pi loses digits for a large angle and next to a root. Such lanes go to libm.
template <Op kOp, typename T>
HWY_INLINE Vector<T> waveOf(Vector<T> x) {
    const Tag<T> tag;
    const auto size = withoutSign<T>(x);
    const auto isSmall = hn::Lt(size, splat<T>(30000));
    const auto angle = hn::IfThenElseZero(isSmall, x);
    // Highway drops the sign of the sine of -0.0.
    const auto result =
        kOp == Op::Sin ? hn::IfThenElse(hn::Eq(x, splat<T>(0)), x, hn::Sin(tag, angle)) : hn::Cos(tag, angle);
    const auto isClearOfRoots = hn::Ge(withoutSign<T>(result), hn::Mul(size, splat<T>(0x1p-20)));
    const auto isTrusted = hn::And(isSmall, isClearOfRoots);
    if (HWY_LIKELY(hn::AllTrue(tag, isTrusted))) return result;

    std::array<T, kLanes<T>> angles;
    std::array<T, kLanes<T>> trust;
    std::array<T, kLanes<T>> results;
    hn::StoreU(x, tag, angles.data());
    hn::StoreU(hn::IfThenElseZero(isTrusted, splat<T>(1)), tag, trust.data());
    hn::StoreU(result, tag, results.data());
    askLibm<kOp>(angles.data(), trust.data(), results.data());
    return hn::LoadU(tag, results.data());
}

template <typename T>
HWY_INLINE Vector<T> sigmoidOf(Vector<T> x) {
    return hn::Div(splat<T>(1), hn::Add(splat<T>(1), expOf<T>(hn::Neg(x))));
}

template <typename T>
HWY_INLINE Vector<T> siluOf(Vector<T> x) {
    return hn::Div(x, hn::Add(splat<T>(1), expOf<T>(hn::Neg(x))));
}

/// x times the normal distribution below x. Its tail is formula 26.2.17 of Abramowitz and Stegun, good to 7.5e-8.
HWY_INLINE Vector<float> geluOf(Vector<float> x) {
    const auto one = splat(1.0F);
    const auto t = hn::Div(one, hn::MulAdd(withoutSign<float>(x), splat(0.2316419F), one));
    auto series = hn::MulAdd(t, splat(1.330274429F), splat(-1.821255978F));
    series = hn::MulAdd(t, series, splat(1.781477937F));
    series = hn::MulAdd(t, series, splat(-0.356563782F));
    series = hn::MulAdd(t, series, splat(0.319381530F));
    const auto density = hn::Mul(expOf<float>(hn::Mul(hn::Mul(x, x), splat(-0.5F))), splat(0.39894228F));
    const auto tail = hn::Mul(density, hn::Mul(t, series));
    return hn::Mul(x, hn::IfThenElse(hn::Lt(x, splat(0.0F)), tail, hn::Sub(one, tail)));
}

template <typename T, auto function>
constexpr Loop functionLoop() {
    return unaryLoop<T, T, T, function, 1>();
}

template <typename T>
constexpr Loop transcendentalLoop(Op op) {
    switch (op) {
        case Op::Log: return functionLoop<T, logOf<T>>();
        case Op::Sin: return functionLoop<T, waveOf<Op::Sin, T>>();
        case Op::Cos: return functionLoop<T, waveOf<Op::Cos, T>>();
        case Op::Tanh: return functionLoop<T, tanhOf<T>>();
        case Op::Sigmoid: return functionLoop<T, sigmoidOf<T>>();
        case Op::Silu: return functionLoop<T, siluOf<T>>();
        default: return {};
    }
}

constexpr Loop chooseMath(Op op, DType type) {
    if (type == DType::Float64)
        return op == Op::Exp ? functionLoop<double, expOf<double>>() : transcendentalLoop<double>(op);
    if (type != DType::Float32) return {};
    if (op == Op::Exp) return {runFloatExp, {sizeof(float)}, sizeof(float), true};
    return op == Op::Gelu ? functionLoop<float, geluOf>() : transcendentalLoop<float>(op);
}

}  // namespace

const Loop& findMath(Op op, DType type) {
    return lookUpLoop<chooseMath, Op::Select>(op, type);
}

}  // namespace stridescope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stridescope::kernels {

HWY_EXPORT(findMath);

const Loop& mathLoop(Op op, DType type) {
    return HWY_DYNAMIC_DISPATCH(findMath)(op, type);
}

}  // namespace stridescope::kernels
#endif
