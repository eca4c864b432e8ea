#include "engine/core/float_format.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace stridescope {

double decodeNarrowFloat(std::uint16_t bits, FloatFormat format) {
    const int hiddenBit = 1 << format.mantissaBits;
    const int topExponent = (1 << format.exponentBits) - 1;
    const int mantissa = bits & (hiddenBit - 1);
    const int exponent = (bits >> format.mantissaBits) & topExponent;
    const double sign = (bits >> (format.exponentBits + format.mantissaBits)) != 0 ? -1.0 : 1.0;

    if (exponent == topExponent && (format.hasInfinity || mantissa == hiddenBit - 1)) {
        using Limits = std::numeric_limits<double>;
        return std::copysign(mantissa == 0 ? Limits::infinity() : Limits::quiet_NaN(), sign);
    }
    const int significand = exponent == 0 ? mantissa : hiddenBit + mantissa;
    return sign * std::ldexp(significand, std::max(exponent, 1) - format.bias() - format.mantissaBits);
}

std::uint16_t encodeNarrowFloat(double value, FloatFormat format) {
    const int signBit = 1 << (format.exponentBits + format.mantissaBits);
    const int infinity = signBit - (1 << format.mantissaBits);
    const int nan = format.hasInfinity ? infinity + (1 << (format.mantissaBits - 1)) : signBit - 1;
    const int overflow = format.hasInfinity ? infinity : nan;
    const int sign = std::signbit(value) ? signBit : 0;
    if (std::isnan(value)) return static_cast<std::uint16_t>(sign | nan);
    if (std::isinf(value)) return static_cast<std::uint16_t>(sign | overflow);

    // The significand is added, not or-ed: its hidden bit, and a carry out of rounding, then raise the exponent.
    const int lowestExponent = 1 - format.bias();
    const int exponent = value == 0 ? lowestExponent : std::max(std::ilogb(value), lowestExponent);
    const auto significand =
        static_cast<int>(std::nearbyint(std::ldexp(std::abs(value), format.mantissaBits - exponent)));
    const int magnitude = ((exponent - lowestExponent) << format.mantissaBits) + significand;
    return static_cast<std::uint16_t>(sign | std::min(magnitude, overflow));
}

}  // namespace stridescope
