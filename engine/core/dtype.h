#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace stridescope {

enum class DType : std::uint8_t {
    Bool,
    Int8,
    Int16,
    Int32,
    Int64,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Float8E4M3,
    Float8E5M2,
    Float16,
    BFloat16,
    Float32,
    Float64,
    Complex64,
    Complex128,
};

enum class DTypeKind { Bool, Signed, Unsigned, Float, Complex };

struct DTypeTraits {
    DType dtype;
    std::string_view name;
    DTypeKind kind;
    int size;
};

/// The table of dtypes, in the order of the enumeration.
inline constexpr std::array<DTypeTraits, 17> kDTypes{{
    {DType::Bool, "bool", DTypeKind::Bool, 1},
    {DType::Int8, "int8", DTypeKind::Signed, 1},
    {DType::Int16, "int16", DTypeKind::Signed, 2},
    {DType::Int32, "int32", DTypeKind::Signed, 4},
    {DType::Int64, "int64", DTypeKind::Signed, 8},
    {DType::UInt8, "uint8", DTypeKind::Unsigned, 1},
    {DType::UInt16, "uint16", DTypeKind::Unsigned, 2},
    {DType::UInt32, "uint32", DTypeKind::Unsigned, 4},
    {DType::UInt64, "uint64", DTypeKind::Unsigned, 8},
    {DType::Float8E4M3, "float8_e4m3fn", DTypeKind::Float, 1},
    {DType::Float8E5M2, "float8_e5m2", DTypeKind::Float, 1},
    {DType::Float16, "float16", DTypeKind::Float, 2},
    {DType::BFloat16, "bfloat16", DTypeKind::Float, 2},
    {DType::Float32, "float32", DTypeKind::Float, 4},
    {DType::Float64, "float64", DTypeKind::Float, 8},
    {DType::Complex64, "complex64", DTypeKind::Complex, 8},
    {DType::Complex128, "complex128", DTypeKind::Complex, 16},
}};

constexpr std::string_view nameOf(DType dtype) {
    return kDTypes[static_cast<std::size_t>(dtype)].name;
}
constexpr DTypeKind kindOf(DType dtype) {
    return kDTypes[static_cast<std::size_t>(dtype)].kind;
}
/// The size of one element, in bytes.
constexpr int sizeOf(DType dtype) {
    return kDTypes[static_cast<std::size_t>(dtype)].size;
}

constexpr bool isInteger(DType dtype) {
    return kindOf(dtype) == DTypeKind::Signed || kindOf(dtype) == DTypeKind::Unsigned;
}
constexpr bool isFloat(DType dtype) {
    return kindOf(dtype) == DTypeKind::Float;
}
constexpr bool isFloat8(DType dtype) {
    return isFloat(dtype) && sizeOf(dtype) == 1;
}
constexpr bool isComplex(DType dtype) {
    return kindOf(dtype) == DTypeKind::Complex;
}

/// The dtype of the real and imaginary parts of a complex dtype. Any other dtype is returned as it is.
constexpr DType componentOf(DType dtype) {
    if (!isComplex(dtype)) return dtype;
    return dtype == DType::Complex64 ? DType::Float32 : DType::Float64;
}

constexpr std::optional<DType> dtypeNamed(std::string_view name) {
    for (const DTypeTraits& traits : kDTypes) {
        if (traits.name == name) return traits.dtype;
    }
    return std::nullopt;
}

}  // namespace stridescope
