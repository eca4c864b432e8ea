#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <string>

#include "engine/core/dtype.h"

namespace stridescope {

/// The exact bits of one cell of any dtype, in native byte order.
class Scalar {
public:
    /// An int64 zero.
    Scalar() = default;
    explicit Scalar(bool value) : Scalar(DType::Bool, &value) {}
    explicit Scalar(int value) : Scalar(std::int64_t{value}) {}
    explicit Scalar(std::int64_t value) : Scalar(DType::Int64, &value) {}
    explicit Scalar(std::uint64_t value) : Scalar(DType::UInt64, &value) {}
    explicit Scalar(float value) : Scalar(DType::Float32, &value) {}
    explicit Scalar(double value) : Scalar(DType::Float64, &value) {}
    Scalar(DType dtype, const void* bytes) : dtype_(dtype) { std::memcpy(bytes_.data(), bytes, sizeOf(dtype)); }

    static Scalar zero(DType dtype) { return {dtype, Scalar().data()}; }

    DType dtype() const { return dtype_; }
    const std::byte* data() const { return bytes_.data(); }
    /// The first eight bytes, padded with zeros.
    std::uint64_t bits() const { return load<std::uint64_t>(); }

    /// Converts to the nearest double. A complex number gives its real part.
    double toDouble() const { return static_cast<double>(exact()); }
    std::int64_t toInteger() const { return as(DType::Int64).load<std::int64_t>(); }
    Scalar real() const { return {componentOf(dtype_), data()}; }
    Scalar imaginary() const;

    bool isNan() const;
    bool isInfinite() const;
    /// True of -0.0, and false of NaN.
    bool isZero() const { return exact() == 0 && imaginary().exact() == 0; }

    /// Casts the cell as `astype` does. The cast kernels keep to the same rules:
    /// - to a float: rounded once, to nearest even;
    /// - an integer to an integer: the low bits;
    /// - a float to an integer: cut towards zero into an int32 (an int64 for uint32 and wider; uint64 also takes
    ///   2^63 to 2^64), then the low bits. NaN and what does not fit count as that type's lowest value, as on x86;
    /// - to bool: not zero.
    Scalar as(DType target) const;

    /// The shortest decimal that reads back as these bits in this dtype, as Python prints it: "0.1", "2.0", "True".
    std::string text() const;

    /// Compares dtypes and bits: NaN equals itself, and 0.0 differs from -0.0.
    bool operator==(const Scalar&) const = default;

private:
    template <typename T>
    T load() const {
        T value;
        std::memcpy(&value, bytes_.data(), sizeof value);
        return value;
    }

    /// The real part, in a type that holds every integer and every float exactly.
    long double exact() const;

    alignas(8) std::array<std::byte, 16> bytes_{};
    DType dtype_ = DType::Int64;
};

}  // namespace stridescope
