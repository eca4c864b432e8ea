#include "engine/core/scalar.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "engine/core/decimal.h"
#include "engine/core/float_format.h"

namespace stridescope {
namespace {

static_assert(std::endian::native == std::endian::little, "narrowing an integer takes its first bytes");
static_assert(std::numeric_limits<long double>::digits >= 64);

std::uint64_t truncatedBits(long double value, DType target) {
    const bool isWide = sizeOf(target) == 8 || target == DType::UInt32;
    const long double lowest = isWide ? -0x1p63L : -0x1p31L;
    const long double end = target == DType::UInt64 ? 0x1p64L : -lowest;
    const long double whole = value > lowest && value < end ? std::trunc(value) : lowest;
    return whole < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(whole)) : static_cast<std::uint64_t>(whole);
}

/// An inexact result gets an odd last bit, so that rounding it again to fewer bits is as good as rounding once.
double roundedToOdd(long double value) {
    const auto nearest = static_cast<double>(value);
    if (nearest == value || std::isnan(nearest) || std::bit_cast<std::uint64_t>(nearest) % 2 == 1) return nearest;
    return std::nextafter(nearest, value > nearest ? HUGE_VAL : -HUGE_VAL);
}

std::string withPoint(std::string digits) {
    if (digits.find_first_not_of("-0123456789") == std::string::npos) digits += ".0";
    return digits;
}

std::string narrowFloatText(const Scalar& cell) {
    for (int digits = 1;; ++digits) {
        const double candidate = parsedAs<double>(fmt::format("{:.{}g}", cell.toDouble(), digits)).value_or(0);
        // Whole numbers are written in full: a float16 65504 would otherwise show as 65500.
        const bool hidesDigits = std::abs(candidate) >= 10 && std::abs(candidate) < 1e5 &&
                                 std::trunc(candidate) != std::trunc(cell.toDouble());
        if (!hidesDigits && Scalar(candidate).as(cell.dtype()) == cell) return withPoint(fmt::format("{}", candidate));
    }
}

}  // namespace

long double Scalar::exact() const {
    switch (componentOf(dtype_)) {
        case DType::Int8: return load<std::int8_t>();
        case DType::Int16: return load<std::int16_t>();
        case DType::Int32: return load<std::int32_t>();
        case DType::Int64: return load<std::int64_t>();
        case DType::Float32: return load<float>();
        case DType::Float64: return load<double>();
        default: break;
    }
    if (isFloat(dtype_)) return decodeNarrowFloat(load<std::uint16_t>(), formatOf(dtype_));
    return bits();
}

Scalar Scalar::imaginary() const {
    const DType component = componentOf(dtype_);
    return isComplex(dtype_) ? Scalar(component, data() + sizeOf(component)) : zero(dtype_);
}

bool Scalar::isNan() const {
    return std::isnan(exact()) || (isComplex(dtype_) && imaginary().isNan());
}

bool Scalar::isInfinite() const {
    return std::isinf(exact()) || (isComplex(dtype_) && imaginary().isInfinite());
}

Scalar Scalar::as(DType target) const {
    if (target == dtype_) return *this;
    if (target == DType::Bool) return Scalar(!isZero());
    if (isComplex(target)) {
        const DType component = componentOf(target);
        Scalar result(target, real().as(component).data());
        std::memcpy(&result.bytes_[sizeOf(component)], imaginary().as(component).data(), sizeOf(component));
        return result;
    }
    if (isInteger(target)) {
        const DType through = isFloat(componentOf(dtype_)) ? target : DType::UInt64;
        const std::uint64_t lowBits = truncatedBits(exact(), through);
        return {target, &lowBits};
    }
    if (target == DType::Float64) return Scalar(static_cast<double>(exact()));
    if (target == DType::Float32) return Scalar(static_cast<float>(exact()));
    const std::uint16_t narrow = encodeNarrowFloat(roundedToOdd(exact()), formatOf(target));
    return {target, &narrow};
}

std::string Scalar::text() const {
    switch (kindOf(dtype_)) {
        case DTypeKind::Bool: return isZero() ? "False" : "True";
        case DTypeKind::Signed: return std::to_string(toInteger());
        case DTypeKind::Unsigned: return std::to_string(bits());
        case DTypeKind::Complex: {
            const std::string second = imaginary().text();
            return fmt::format("{}{}{}j", real().text(), second.starts_with('-') ? "" : "+", second);
        }
        case DTypeKind::Float: break;
    }
    if (isNan()) return "nan";
    if (isInfinite()) return exact() < 0 ? "-inf" : "inf";
    if (dtype_ == DType::Float64) return withPoint(fmt::format("{}", load<double>()));
    if (dtype_ == DType::Float32) return withPoint(fmt::format("{}", load<float>()));
    return narrowFloatText(*this);
}

}  // namespace stridescope
