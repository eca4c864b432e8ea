// The operations on real numbers that no vector instruction helps with.

#include <cmath>
#include <cstring>
#include <numbers>
#include <stdexcept>
#include <type_traits>

#include "engine/kernels/loops.h"

namespace stridescope::kernels {
namespace {

template <typename T>
bool haveOppositeSigns(T a, T b) {
    return std::is_signed_v<T> && (a < T{0}) != (b < T{0});
}

/// Dividing the lowest integer by it would trap.
template <typename T>
bool isMinusOne(T value) {
    return std::is_signed_v<T> && value == static_cast<T>(-1);
}

template <typename T>
T integerQuotient(T a, T b) {
    if (b == 0) return 0;
    if (isMinusOne(b)) return static_cast<T>(0 - static_cast<std::make_unsigned_t<T>>(a));
    return a / b - (a % b != 0 && haveOppositeSigns(a, b) ? 1 : 0);
}

template <typename T>
T integerRemainder(T a, T b) {
    if (b == 0 || isMinusOne(b)) return 0;
    const T rest = a % b;
    return rest != 0 && haveOppositeSigns(a, b) ? rest + b : rest;
}

template <typename T>
T integerPower(T base, T exponent) {
    if constexpr (std::is_signed_v<T>) {
        if (exponent < 0 && base != 1 && base != -1) return 0;
    }
    using Wrapping = std::make_unsigned_t<T>;
    Wrapping power = 1;
    auto square = static_cast<Wrapping>(base);
    for (auto bits = static_cast<Wrapping>(exponent); bits != 0; bits /= 2, square *= square) {
        if (bits % 2 == 1) power *= square;
    }
    return static_cast<T>(power);
}

/// It has the sign of the divisor, even when it is zero.
template <typename T>
T floatRemainder(T a, T b) {
    const T rest = std::fmod(a, b);
    if (rest == 0) return std::copysign(T{0}, b);
    return haveOppositeSigns(rest, b) ? rest + b : rest;
}

/// The quotient that goes with that remainder, which `floor(a / b)` is not: 1 // 0.1 is 9.
template <typename T>
T floatQuotient(T a, T b) {
    if (b == 0) return a / b;
    const T rest = std::fmod(a, b);
    const T almostWhole = (a - rest) / b - (rest != 0 && haveOppositeSigns(rest, b) ? 1 : 0);
    if (almostWhole == 0) return std::copysign(T{0}, a / b);
    const T below = std::floor(almostWhole);
    return almostWhole - below > T{0.5} ? below + 1 : below;
}

/// As in NumPy, a square, a square root and a reciprocal are rounded correctly, which `pow` does not promise.
template <typename T>
T floatPower(T base, T exponent) {
    if (exponent == 2) return base * base;
    if (exponent == T{0.5}) return std::sqrt(base);
    return exponent == -1 ? 1 / base : std::pow(base, exponent);
}

double preciseGelu(double x) {
    return x * (std::erfc(-x / std::numbers::sqrt2) / 2);
}

/// The remainder with the sign of the dividend, as in C.
template <typename T>
T truncatedRemainder(T a, T b) {
    if constexpr (std::is_integral_v<T>) {
        return b == 0 || isMinusOne(b) ? 0 : a % b;
    } else {
        return std::fmod(a, b);
    }
}

/// A negative count, or one past the width, shifts every bit out.
template <typename T>
T shiftedLeft(T value, T count) {
    using Bits = std::make_unsigned_t<T>;
    return static_cast<Bits>(count) < 8 * sizeof(T) ? static_cast<T>(static_cast<Bits>(value) << count) : 0;
}

template <typename T>
T shiftedRight(T value, T count) {
    constexpr auto kLastBit = 8 * sizeof(T) - 1;
    return static_cast<std::make_unsigned_t<T>>(count) <= kLastBit ? value >> count : value >> kLastBit >> 1;
}

template <typename T>
T signOf(T value) {
    return value > 0 ? T{1} : value == 0 ? T{0} : std::isnan(value) ? value : static_cast<T>(-1);
}

template <typename T>
Loop integerLoop(Op op) {
    switch (op) {
        case Op::FloorDivide: return binaryCellLoop<T, integerQuotient<T>>();
        case Op::Remainder: return binaryCellLoop<T, integerRemainder<T>>();
        case Op::Fmod: return binaryCellLoop<T, truncatedRemainder<T>>();
        case Op::Power: return binaryCellLoop<T, integerPower<T>>();
        case Op::ShiftLeft: return binaryCellLoop<T, shiftedLeft<T>>();
        case Op::ShiftRight: return binaryCellLoop<T, shiftedRight<T>>();
        case Op::Sign: return unaryCellLoop<T, signOf<T>>();
        default: return {};
    }
}

/// Calls a function of the C library in float64, and rounds its result once.
template <typename T, double (*function)(double)>
T throughLibm(T value) {
    return static_cast<T>(function(value));
}

template <typename T, double (*function)(double, double)>
T pairThroughLibm(T a, T b) {
    return static_cast<T>(function(a, b));
}

template <typename T>
Loop floatCellLoop(Op op) {
    switch (op) {
        case Op::FloorDivide: return binaryCellLoop<T, floatQuotient<T>>();
        case Op::Remainder: return binaryCellLoop<T, floatRemainder<T>>();
        case Op::Fmod: return binaryCellLoop<T, truncatedRemainder<T>>();
        case Op::Power: return binaryCellLoop<T, floatPower<T>>();
        case Op::Atan2: return binaryCellLoop<T, pairThroughLibm<T, std::atan2>>();
        case Op::Hypot: return binaryCellLoop<T, pairThroughLibm<T, std::hypot>>();
        case Op::Sign: return unaryCellLoop<T, signOf<T>>();
        case Op::Gelu: return unaryCellLoop<T, throughLibm<T, preciseGelu>>();
        case Op::Erf: return unaryCellLoop<T, throughLibm<T, std::erf>>();
        case Op::Exp2: return unaryCellLoop<T, throughLibm<T, std::exp2>>();
        case Op::Expm1: return unaryCellLoop<T, throughLibm<T, std::expm1>>();
        case Op::Log2: return unaryCellLoop<T, throughLibm<T, std::log2>>();
        case Op::Log10: return unaryCellLoop<T, throughLibm<T, std::log10>>();
        case Op::Log1p: return unaryCellLoop<T, throughLibm<T, std::log1p>>();
        case Op::Tan: return unaryCellLoop<T, throughLibm<T, std::tan>>();
        case Op::Asin: return unaryCellLoop<T, throughLibm<T, std::asin>>();
        case Op::Acos: return unaryCellLoop<T, throughLibm<T, std::acos>>();
        case Op::Atan: return unaryCellLoop<T, throughLibm<T, std::atan>>();
        case Op::Sinh: return unaryCellLoop<T, throughLibm<T, std::sinh>>();
        case Op::Cosh: return unaryCellLoop<T, throughLibm<T, std::cosh>>();
        default: return {};
    }
}

}  // namespace

Loop scalarLoop(Op op, DType type) {
    switch (type) {
        case DType::Int32: return integerLoop<std::int32_t>(op);
        case DType::Int64: return integerLoop<std::int64_t>(op);
        case DType::UInt64: return integerLoop<std::uint64_t>(op);
        case DType::Float32: return floatCellLoop<float>(op);
        case DType::Float64: return floatCellLoop<double>(op);
        default: return {};
    }
}

}  // namespace stridescope::kernels
