#pragma once

#include <cstdint>

#include "engine/core/dtype.h"

namespace stridescope {

/// The bit fields of a floating dtype, after its sign bit.
struct FloatFormat {
    int exponentBits = 0;
    int mantissaBits = 0;
    /// False for float8_e4m3fn, where only the pattern of all ones is NaN, and an overflow becomes NaN.
    bool hasInfinity = true;

    constexpr int bias() const { return (1 << (exponentBits - 1)) - 1; }
};

/// Returns the format of a floating dtype, or of the parts of a complex one.
constexpr FloatFormat formatOf(DType dtype) {
    switch (componentOf(dtype)) {
        case DType::Float8E4M3: return {4, 3, false};
        case DType::Float8E5M2: return {5, 2};
        case DType::Float16: return {5, 10};
        case DType::BFloat16: return {8, 7};
        case DType::Float32: return {8, 23};
        default: return {11, 52};
    }
}

/// The exact value of a float of 16 bits or fewer.
double decodeNarrowFloat(std::uint16_t bits, FloatFormat format);

/// Returns the bits of a value as a float of 16 bits or fewer. It rounds once, to nearest even.
std::uint16_t encodeNarrowFloat(double value, FloatFormat format);

}  // namespace stridescope
