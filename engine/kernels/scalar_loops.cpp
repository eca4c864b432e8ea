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

template <typename T, auto quotient, auto remainder, auto power>
Loop divisionOrPowerLoop(Op op) {
    switch (op) {
        case Op::FloorDivide: return binaryCellLoop<T, quotient>();
        case Op::Remainder: return binaryCellLoop<T, remainder>();
        case Op::Power: return binaryCellLoop<T, power>();
        default: return {};
    }
}

template <typename T>
Loop scalarLoopOf(Op op) {
    if constexpr (std::is_integral_v<T>) {
        return divisionOrPowerLoop<T, integerQuotient<T>, integerRemainder<T>, integerPower<T>>(op);
    } else {
        return divisionOrPowerLoop<T, floatQuotient<T>, floatRemainder<T>, floatPower<T>>(op);
    }
}

template <typename T>
Scalar foldAs(Op op, DType type, const std::optional<Scalar>& running, const void* first, Index count) {
    const std::span cells(static_cast<const T*>(first), count);
    const auto foldWith = [&](auto combine) {
        T result;
        std::memcpy(&result, running ? running->data() : first, sizeof result);
        for (const T cell : cells.subspan(running ? 0 : 1)) result = combine(result, cell);
        return Scalar(type, &result);
    };
    // As in the vector kernels, NaN wins and a tie goes to the later cell. Of bools, Or is the maximum.
    switch (op) {
        case Op::Or:
        case Op::Maximum: return foldWith([](T a, T b) { return a > b || std::isnan(a) ? a : b; });
        case Op::And:
        case Op::Minimum: return foldWith([](T a, T b) { return a < b || std::isnan(a) ? a : b; });
        case Op::Add:
            return foldWith([](T a, T b) {
                if constexpr (std::is_integral_v<T>) return static_cast<T>(static_cast<std::uint64_t>(a) + b);
                return static_cast<T>(a + b);
            });
        default: throw std::logic_error("no kernel folds with " + std::string(nameOf(op)));
    }
}

}  // namespace

Scalar fold(Op op, DType type, const std::optional<Scalar>& running, const void* cells, Index count) {
    switch (type) {
        case DType::Int32: return foldAs<std::int32_t>(op, type, running, cells, count);
        case DType::Int64: return foldAs<std::int64_t>(op, type, running, cells, count);
        case DType::UInt64: return foldAs<std::uint64_t>(op, type, running, cells, count);
        case DType::Float32: return foldAs<float>(op, type, running, cells, count);
        case DType::Float64: return foldAs<double>(op, type, running, cells, count);
        default: return foldAs<std::uint8_t>(op, type, running, cells, count);
    }
}

Loop scalarLoop(Op op, DType type) {
    switch (type) {
        case DType::Int32: return scalarLoopOf<std::int32_t>(op);
        case DType::Int64: return scalarLoopOf<std::int64_t>(op);
        case DType::UInt64: return scalarLoopOf<std::uint64_t>(op);
        case DType::Float32: return scalarLoopOf<float>(op);
        case DType::Float64: return op == Op::Gelu ? unaryCellLoop<double, preciseGelu>() : scalarLoopOf<double>(op);
        default: return {};
    }
}

}  // namespace stridescope::kernels
