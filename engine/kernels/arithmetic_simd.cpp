#include <cmath>

#include "engine/kernels/loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/kernels/arithmetic_simd.cpp"
#include <hwy/foreach_target.h>
// Once per target:
#include "engine/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace stridescope::kernels::HWY_NAMESPACE {
namespace {

template <Op kOp, typename T>
HWY_INLINE auto ofTwo(Vector<T> a, Vector<T> b) {
    if constexpr (kOp == Op::Add) return hn::Add(a, b);
    if constexpr (kOp == Op::Subtract) return hn::Sub(a, b);
    if constexpr (kOp == Op::Multiply) return hn::Mul(a, b);
    if constexpr (kOp == Op::Divide) return hn::Div(a, b);
    if constexpr (kOp == Op::Maximum || kOp == Op::Minimum) return extremeOf<kOp, T>(a, b);
    if constexpr (kOp == Op::And) return hn::And(a, b);
    if constexpr (kOp == Op::Or) return hn::Or(a, b);
    if constexpr (kOp == Op::Xor) return hn::Xor(a, b);
    if constexpr (kOp == Op::Less) return truthOf<T>(hn::Lt(a, b));
    if constexpr (kOp == Op::LessEqual && std::is_floating_point_v<T>) return truthOf<T>(hn::Le(a, b));
    if constexpr (kOp == Op::LessEqual && std::is_integral_v<T>) return truthOf<T>(hn::Not(hn::Lt(b, a)));
    if constexpr (kOp == Op::Equal) return truthOf<T>(hn::Eq(a, b));
    // Highway's `Ne` is false for NaN on some targets.
    if constexpr (kOp == Op::NotEqual) return truthOf<T>(hn::Not(hn::Eq(a, b)));
}

template <Op kOp, typename T>
HWY_INLINE auto ofOne(Vector<T> value) {
    constexpr bool kIsFloat = std::is_floating_point_v<T>;
    const auto zero = hn::Zero(Tag<T>());
    if constexpr (kOp == Op::Negate && kIsFloat) return hn::Neg(value);
    if constexpr (kOp == Op::Negate && !kIsFloat) return hn::Sub(zero, value);
    if constexpr (kOp == Op::Abs && kIsFloat) return withoutSign<T>(value);
    if constexpr (kOp == Op::Abs && !kIsFloat) return hn::Max(value, hn::Sub(zero, value));
    if constexpr (kOp == Op::Invert) return hn::Not(value);
    if constexpr (kOp == Op::Sqrt) return hn::Sqrt(value);
    if constexpr (kOp == Op::Relu) return extremeOf<Op::Maximum, T>(value, zero);
    if constexpr (kOp == Op::IsNan) return truthOf<T>(hn::IsNaN(value));
    if constexpr (kOp == Op::IsInf) return truthOf<T>(hn::IsInf(value));
    if constexpr (kOp == Op::IsFinite) return truthOf<T>(hn::IsFinite(value));
    if constexpr (kOp == Op::Reciprocal) return hn::Div(splat<T>(1), value);
    if constexpr (kOp == Op::Rsqrt) return hn::Div(splat<T>(1), hn::Sqrt(value));
}

template <Op kOp, typename T>
HWY_INLINE Vector<T> wholeOf(Vector<T> value) {
#if HWY_TARGET == HWY_SCALAR
    const T cell = hn::GetLane(value);
    return splat(kOp == Op::Floor   ? std::floor(cell)
                 : kOp == Op::Ceil  ? std::ceil(cell)
                 : kOp == Op::Trunc ? std::trunc(cell)
                                    : std::nearbyint(cell));
#else
    const auto whole = kOp == Op::Floor   ? hn::Floor(value)
                       : kOp == Op::Ceil  ? hn::Ceil(value)
                       : kOp == Op::Trunc ? hn::Trunc(value)
                                          : hn::Round(value);
    return hn::CopySign(whole, value);  // Highway loses the sign of -0.0 below SSE4.
#endif
}

HWY_INLINE Vector<std::uint8_t> logicalNot(Vector<std::uint8_t> value) {
    return hn::Xor(value, splat(std::uint8_t{1}));
}

template <Op kOp, typename T, typename Out = T>
constexpr Loop loopOfOne() {
    return unaryLoop<T, T, Out, ofOne<kOp, T>>();
}

template <Op kOp, typename T, typename Out>
HWY_FLATTEN void runOfTwo(Inputs inputs, void* out, Index count) {
    const auto* left = static_cast<const T*>(inputs[0]);
    const auto* right = static_cast<const T*>(inputs[1]);
    storeAll<Out, kCheapUnroll>(out, count, [=](Index i) HWY_ATTR {
        return ofTwo<kOp, T>(loadWidened<T>(left + i), loadWidened<T>(right + i));
    });
}

template <Op kOp, typename T, typename Out = T>
constexpr Loop loopOfTwo() {
    return {runOfTwo<kOp, T, Out>, {sizeof(T), sizeof(T)}, sizeof(Out), true};
}

template <typename T>
HWY_FLATTEN void runClamp(Inputs inputs, void* out, Index count) {
    const auto* value = static_cast<const T*>(inputs[0]);
    const auto* lowest = static_cast<const T*>(inputs[1]);
    const auto* highest = static_cast<const T*>(inputs[2]);
    storeAll<T, 1>(out, count, [=](Index i) HWY_ATTR {
        const auto raised = extremeOf<Op::Maximum, T>(loadWidened<T>(lowest + i), loadWidened<T>(value + i));
        return extremeOf<Op::Minimum, T>(loadWidened<T>(highest + i), raised);
    });
}

template <typename T>
HWY_FLATTEN void runSelect(Inputs inputs, void* out, Index count) {
    const auto* mask = static_cast<const std::uint8_t*>(inputs[0]);
    const auto* yes = static_cast<const T*>(inputs[1]);
    const auto* no = static_cast<const T*>(inputs[2]);
    storeAll<T, kCheapUnroll>(out, count, [=](Index i) HWY_ATTR {
        const auto isFalse = hn::Eq(loadWidened<T>(mask + i), hn::Zero(Tag<T>()));
        return hn::IfThenElse(isFalse, loadWidened<T>(no + i), loadWidened<T>(yes + i));
    });
}

template <typename T>
constexpr Loop selectLoopOf() {
    return {runSelect<T>, {1, sizeof(T), sizeof(T)}, sizeof(T), true};
}

constexpr Loop selectLoop(int size) {
    switch (size) {
        case 1: return selectLoopOf<std::uint8_t>();
        case 2: return selectLoopOf<std::uint16_t>();
        case 4: return selectLoopOf<std::uint32_t>();
        case 8: return selectLoopOf<std::uint64_t>();
        default: return {};
    }
}

template <typename T>
constexpr Loop floatLoop(Op op) {
    switch (op) {
        case Op::Divide: return loopOfTwo<Op::Divide, T>();
        case Op::Sqrt: return loopOfOne<Op::Sqrt, T>();
        case Op::Rsqrt: return loopOfOne<Op::Rsqrt, T>();
        case Op::Reciprocal: return loopOfOne<Op::Reciprocal, T>();
        case Op::Floor: return unaryLoop<T, T, T, wholeOf<Op::Floor, T>>();
        case Op::Ceil: return unaryLoop<T, T, T, wholeOf<Op::Ceil, T>>();
        case Op::Round: return unaryLoop<T, T, T, wholeOf<Op::Round, T>>();
        case Op::Trunc: return unaryLoop<T, T, T, wholeOf<Op::Trunc, T>>();
        case Op::IsFinite: return loopOfOne<Op::IsFinite, T, std::uint8_t>();
        case Op::IsNan: return loopOfOne<Op::IsNan, T, std::uint8_t>();
        case Op::IsInf: return loopOfOne<Op::IsInf, T, std::uint8_t>();
        default: return {};
    }
}

template <typename T>
constexpr Loop bitwiseLoop(Op op) {
    switch (op) {
        case Op::And: return loopOfTwo<Op::And, T>();
        case Op::Or: return loopOfTwo<Op::Or, T>();
        case Op::Xor: return loopOfTwo<Op::Xor, T>();
        case Op::Invert: return loopOfOne<Op::Invert, T>();
        default: return {};
    }
}

template <typename T>
constexpr Loop numberLoop(Op op) {
    // Where the sign makes no difference, signed and unsigned integers share a loop.
    using Wrapping = std::conditional_t<std::is_integral_v<T>, Bits<T>, T>;
    switch (op) {
        case Op::Add: return loopOfTwo<Op::Add, Wrapping>();
        case Op::Subtract: return loopOfTwo<Op::Subtract, Wrapping>();
        case Op::Negate: return loopOfOne<Op::Negate, Wrapping>();
        case Op::Equal: return loopOfTwo<Op::Equal, Wrapping, std::uint8_t>();
        case Op::NotEqual: return loopOfTwo<Op::NotEqual, Wrapping, std::uint8_t>();
        case Op::Less: return loopOfTwo<Op::Less, T, std::uint8_t>();
        case Op::LessEqual: return loopOfTwo<Op::LessEqual, T, std::uint8_t>();
        case Op::Maximum: return loopOfTwo<Op::Maximum, T>();
        case Op::Minimum: return loopOfTwo<Op::Minimum, T>();
        case Op::Clamp: return {runClamp<T>, {sizeof(T), sizeof(T), sizeof(T)}, sizeof(T), true};
        default: break;
    }
    if constexpr (sizeof(T) > 1) {
        if (op == Op::Multiply) return loopOfTwo<Op::Multiply, Wrapping>();
    }
    if constexpr (std::is_signed_v<T>) {
        if (op == Op::Abs) return loopOfOne<Op::Abs, T>();
        if (op == Op::Relu) return loopOfOne<Op::Relu, T>();
    }
    if constexpr (std::is_integral_v<T>) {
        return bitwiseLoop<Wrapping>(op);
    } else {
        return floatLoop<T>(op);
    }
}

constexpr Loop boolLoop(Op op) {
    using Byte = std::uint8_t;
    switch (op) {
        case Op::LogicalOr:
        case Op::Add: return bitwiseLoop<Byte>(Op::Or);
        case Op::LogicalAnd:
        case Op::Multiply: return bitwiseLoop<Byte>(Op::And);
        case Op::LogicalXor: return bitwiseLoop<Byte>(Op::Xor);
        case Op::LogicalNot:
        case Op::Invert: return unaryLoop<Byte, Byte, Byte, logicalNot>();
        default: return numberLoop<Byte>(op);
    }
}

constexpr Loop chooseArithmetic(Op op, DType type) {
    if (op == Op::Select) return selectLoop(sizeOf(type));
    switch (type) {
        case DType::Bool: return boolLoop(op);
        case DType::UInt8: return numberLoop<std::uint8_t>(op);
        case DType::Int32: return numberLoop<std::int32_t>(op);
        case DType::Int64: return numberLoop<std::int64_t>(op);
        case DType::UInt64: return numberLoop<std::uint64_t>(op);
        case DType::Float32: return numberLoop<float>(op);
        case DType::Float64: return numberLoop<double>(op);
        default: return {};
    }
}

}  // namespace

const Loop& findArithmetic(Op op, DType type) {
    return lookUpLoop<chooseArithmetic, Op::Select>(op, type);
}

}  // namespace stridescope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stridescope::kernels {

HWY_EXPORT(findArithmetic);

const Loop& arithmeticLoop(Op op, DType type) {
    return HWY_DYNAMIC_DISPATCH(findArithmetic)(op, type);
}

}  // namespace stridescope::kernels
#endif
