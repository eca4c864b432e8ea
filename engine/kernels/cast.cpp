// A cast is one loop where the pair is common, and otherwise a chain of loops through int32, int64, float32 or float64.

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>

#include "engine/kernels/loops.h"

namespace stridescope::kernels {
namespace {

template <typename From, typename To>
To convertCell(From value) {
    return static_cast<To>(value);
}

std::int64_t cutToInt64(double value) {
    return std::abs(value) < 0x1p63 ? static_cast<std::int64_t>(value) : std::numeric_limits<std::int64_t>::min();
}

std::uint64_t cutToUInt64(double value) {
    return value >= 0x1p63 && value < 0x1p64 ? static_cast<std::uint64_t>(value) : cutToInt64(value);
}

/// Exact, or else cut with an odd last bit, so that the rounding to a narrow float that follows is the only one.
template <typename T>
double toOddDouble(T value) {
    constexpr T kCut = 2047;
    const auto nearest = static_cast<double>(value);
    if (std::abs(nearest) < 0x1p53) return nearest;
    return static_cast<double>((value | ((value & kCut) + kCut)) & ~kCut);
}

bool isComplexCellTrue(std::complex<double> value) {
    return value != 0.0;
}

template <typename T>
Loop wideIntegerCastLoop(DType to) {
    if (to == DType::Float32) return unaryCellLoop<T, convertCell<T, float>>();
    return to == DType::Float64 ? unaryCellLoop<T, convertCell<T, double>>() : Loop{};
}

Loop directCastLoop(DType from, DType to) {
    if (const Loop loop = vectorCastLoop(from, to)) return loop;
    if (isComplex(from) && to == componentOf(from)) return complexLoop(Op::Real, from);
    switch (from) {
        case DType::Int64: return wideIntegerCastLoop<std::int64_t>(to);
        case DType::UInt64: return wideIntegerCastLoop<std::uint64_t>(to);
        case DType::Float32:
            return to == DType::Complex64 ? unaryCellLoop<float, convertCell<float, std::complex<float>>>() : Loop{};
        case DType::Float64:
            if (to == DType::Int64) return unaryCellLoop<double, cutToInt64>();
            if (to == DType::UInt64) return unaryCellLoop<double, cutToUInt64>();
            return to == DType::Complex128 ? unaryCellLoop<double, convertCell<double, std::complex<double>>>()
                                           : Loop{};
        case DType::Complex128:
            return to == DType::Bool ? unaryCellLoop<std::complex<double>, isComplexCellTrue>() : Loop{};
        default: return {};
    }
}

/// The next dtype on the way. It loses nothing that `to` would keep.
DType hubBetween(DType from, DType to) {
    if (isComplex(from)) return to == DType::Bool ? DType::Complex128 : componentOf(from);
    if (isComplex(to)) return componentOf(to);
    if (isFloat(from)) {
        if (sizeOf(from) < 4) return DType::Float32;
        if (sizeOf(to) < 4) return DType::Int32;
        return from == DType::Float32 ? DType::Float64 : DType::Int64;
    }
    if (isInteger(to)) return DType::Int32;
    if (sizeOf(from) < 4) return to == DType::Float64 ? DType::Int32 : DType::Float32;
    return from == DType::UInt32 ? DType::Int64 : DType::Float64;
}

void castThroughHub(DType from, DType to, const void* in, void* out, Index count) {
    constexpr Index kChunkCells = 512;
    alignas(64) std::array<std::byte, kChunkCells * 16> between;
    const DType hub = hubBetween(from, to);
    const bool wouldRoundTwice = isInteger(from) && sizeOf(from) == 8 && hub == DType::Float64 && !isComplex(to);
    const Loop toOdd = from == DType::Int64 ? unaryCellLoop<std::int64_t, toOddDouble<std::int64_t>>()
                                            : unaryCellLoop<std::uint64_t, toOddDouble<std::uint64_t>>();
    for (Index first = 0; first < count; first += kChunkCells) {
        const Index cells = std::min(kChunkCells, count - first);
        const void* source = static_cast<const std::byte*>(in) + first * sizeOf(from);
        if (wouldRoundTwice) {
            runLoop(toOdd, &source, between.data(), cells);
        } else {
            cast(from, hub, source, between.data(), cells);
        }
        cast(hub, to, between.data(), static_cast<std::byte*>(out) + first * sizeOf(to), cells);
    }
}

bool keepsBits(DType from, DType to) {
    if (to == DType::Bool) return false;
    return from == to || (isInteger(to) && (isInteger(from) || from == DType::Bool) && sizeOf(from) == sizeOf(to));
}

}  // namespace

void cast(DType from, DType to, const void* in, void* out, Index count) {
    if (count == 0) return;
    if (keepsBits(from, to)) {
        std::memmove(out, in, count * sizeOf(to));
    } else if (isComplex(from) && isComplex(to)) {
        cast(componentOf(from), componentOf(to), in, out, 2 * count);
    } else if (const Loop loop = directCastLoop(from, to)) {
        runLoop(loop, &in, out, count);
    } else {
        castThroughHub(from, to, in, out, count);
    }
}

}  // namespace stridescope::kernels
