#include "engine/io/optional/onnx_types.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace stridescope::io::onnx {
namespace {

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

float unsignedValue(int code) {
    return static_cast<float>(code);
}

template <int kBits>
float signedValue(int code) {
    return static_cast<float>(code < 1 << (kBits - 1) ? code : code - (1 << kBits));
}

/// A sign, an exponent and a mantissa, with subnormals and no infinities.
template <int kExponentBits, int kMantissaBits, int kBias>
float finiteValue(int code) {
    const int exponent = code >> kMantissaBits & ((1 << kExponentBits) - 1);
    const int significand = (code & ((1 << kMantissaBits) - 1)) + (exponent > 0 ? 1 << kMantissaBits : 0);
    const float size = std::ldexp(static_cast<float>(significand), std::max(exponent, 1) - kBias - kMantissaBits);
    return code >> (kExponentBits + kMantissaBits) != 0 ? -size : size;
}

/// The FNUZ floats have their one NaN in the place of the negative zero.
template <int kExponentBits>
float fnuzValue(int code) {
    return code == 0x80 ? kNan : finiteValue<kExponentBits, 7 - kExponentBits, 1 << (kExponentBits - 1)>(code);
}

float powerOfTwo(int code) {
    return code == 0xff ? kNan : std::ldexp(1.0F, code - 127);
}

constexpr std::array<CellType, 25> kCellTypes{{
    {kFloatType, DType::Float32, DataField::Floats},
    {2, DType::UInt8},
    {3, DType::Int8},
    {4, DType::UInt16},
    {5, DType::Int16},
    {6, DType::Int32},
    {kInt64Type, DType::Int64, DataField::Int64s},
    {9, DType::Bool},
    {10, DType::Float16},
    {11, DType::Float64, DataField::Doubles},
    {12, DType::UInt32, DataField::UInt64s},
    {13, DType::UInt64, DataField::UInt64s},
    {14, DType::Complex64, DataField::Floats},
    {15, DType::Complex128, DataField::Doubles},
    {16, DType::BFloat16},
    {17, DType::Float8E4M3},
    {18, DType::Float32, DataField::Int32s, "float8_e4m3fnuz", 8, fnuzValue<4>},
    {19, DType::Float8E5M2},
    {20, DType::Float32, DataField::Int32s, "float8_e5m2fnuz", 8, fnuzValue<5>},
    {21, DType::UInt8, DataField::Int32s, "uint4", 4, unsignedValue},
    {22, DType::Int8, DataField::Int32s, "int4", 4, signedValue<4>},
    {23, DType::Float32, DataField::Int32s, "float4_e2m1fn", 4, finiteValue<2, 1, 1>},
    {24, DType::Float32, DataField::Int32s, "float8_e8m0fnu", 8, powerOfTwo},
    {25, DType::UInt8, DataField::Int32s, "uint2", 2, unsignedValue},
    {26, DType::Int8, DataField::Int32s, "int2", 2, signedValue<2>},
}};

template <typename Cell>
void widenTo(const CellType& type, std::span<const std::byte> raw, std::span<std::byte> bytes) {
    const unsigned mask = (1U << type.bits) - 1;
    std::array<Cell, 256> values{};
    for (unsigned code = 0; code <= mask; ++code) values[code] = static_cast<Cell>(type.valueOf(code));
    const std::span cells(reinterpret_cast<Cell*>(bytes.data()), bytes.size() / sizeof(Cell));
    for (std::size_t k = 0, bit = 0; k < cells.size(); ++k, bit += type.bits)
        cells[k] = values[std::to_integer<unsigned>(raw[bit / 8]) >> bit % 8 & mask];
}

}  // namespace

Result<const CellType*> cellTypeNumbered(std::int64_t number) {
    const auto* type = std::ranges::find(kCellTypes, number, &CellType::number);
    if (type != kCellTypes.end()) return type;
    if (number == kStringType) return fail(FailureKind::UnsupportedDtype, "It holds strings, which are not read.");
    if (number <= 0) return fail(FailureKind::FileError, "It is damaged: it has no data type.");
    return fail(FailureKind::UnsupportedDtype, "It has ONNX's data type {}, which is not read.", number);
}

void widen(const CellType& type, std::span<const std::byte> raw, std::span<std::byte> cells) {
    // The widened integers are so small that int8 holds the unsigned ones too.
    isFloat(type.dtype) ? widenTo<float>(type, raw, cells) : widenTo<std::int8_t>(type, raw, cells);
}

}  // namespace stridescope::io::onnx
