#include "engine/io/gguf/tensor_types.h"

#include <algorithm>
#include <array>

#include "engine/core/float_format.h"
#include "engine/io/byte_cursor.h"

// In every quantised type, a cell is `scale * q + offset`, where q is a small integer and a group of cells shares the
// scale and the offset. The types differ in where those bits lie. The comment on each decoder lists a block's fields,
// with their sizes in bytes.
namespace stridescope::io::gguf {
namespace {

using Byte = std::uint8_t;
template <std::size_t kCount>
using Integers = std::array<std::int8_t, kCount>;

float halfAt(const Byte* bytes, bool isBigEndian) {
    return static_cast<float>(decodeNarrowFloat(numberAt<std::uint16_t>(bytes, isBigEndian), formatOf(DType::Float16)));
}

/// Unpacks fields of `kBits` bits. Each run of `kRun` bytes gives the lowest field of all its bytes, then the next
/// field of all its bytes, and so on.
template <std::size_t kCount, int kBits, int kRun>
Integers<kCount> unpacked(const Byte* bytes) {
    Integers<kCount> fields;
    for (std::int8_t* out = fields.data(); out != fields.data() + kCount; bytes += kRun) {
        for (int shift = 0; shift < 8; shift += kBits, out += kRun) {
            for (int k = 0; k < kRun; ++k) out[k] = static_cast<std::int8_t>(bytes[k] >> shift & ((1 << kBits) - 1));
        }
    }
    return fields;
}

/// Puts the high bits of each integer above its `lowBits` low ones.
template <std::size_t kCount>
Integers<kCount> joined(Integers<kCount> low, int lowBits, const Integers<kCount>& high) {
    for (std::size_t k = 0; k < kCount; ++k) low[k] = static_cast<std::int8_t>(low[k] | high[k] << lowBits);
    return low;
}

template <std::size_t kCount>
Integers<kCount> centred(Integers<kCount> integers, int zero) {
    for (std::int8_t& integer : integers) integer = static_cast<std::int8_t>(integer - zero);
    return integers;
}

template <std::size_t kCount>
Integers<kCount> signedBytes(const Byte* bytes) {
    return numberAt<Integers<kCount>>(bytes, false);
}

/// The IQ4 types index these unevenly spaced levels.
template <std::size_t kCount>
Integers<kCount> levelsAt(Integers<kCount> indices) {
    static constexpr Integers<16> kLevels{-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113};
    for (std::int8_t& index : indices) index = kLevels[static_cast<Byte>(index)];
    return indices;
}

/// The scales or the offsets of a block's groups: one float, times a small integer for each.
template <std::size_t kGroups>
std::array<float, kGroups> times(float factor, const Integers<kGroups>& integers) {
    std::array<float, kGroups> products;
    for (std::size_t k = 0; k < kGroups; ++k) products[k] = factor * static_cast<float>(integers[k]);
    return products;
}

template <std::size_t kCount, std::size_t kGroups>
void scale(const Integers<kCount>& q, const std::array<float, kGroups>& scales, float* cells) {
    constexpr std::size_t kGroupCells = kCount / kGroups;
    for (std::size_t group = 0; group < kGroups; ++group)
        std::ranges::copy(times(scales[group], numberAt<Integers<kGroupCells>>(&q[group * kGroupCells], false)),
                          cells + group * kGroupCells);
}

template <std::size_t kCount, std::size_t kGroups>
void scaleAndShift(const Integers<kCount>& q, const std::array<float, kGroups>& scales,
                   const std::array<float, kGroups>& offsets, float* cells) {
    constexpr std::size_t kGroupCells = kCount / kGroups;
    scale(q, scales, cells);
    for (const float offset : offsets) {
        for (std::size_t k = 0; k < kGroupCells; ++k) *cells++ += offset;
    }
}

/// The scale or the offset of a block that is one group.
std::array<float, 1> onlyHalfAt(const Byte* bytes, bool isBigEndian) {
    return {halfAt(bytes, isBigEndian)};
}

Integers<32> nibblesAt(const Byte* bytes) {
    return unpacked<32, 4, 16>(bytes);
}

Integers<32> fiveBitsAt(const Byte* bytes) {
    return joined(nibblesAt(bytes + 4), 4, unpacked<32, 1, 1>(bytes));
}

/// scale 2, q 16
void decodeQ40(const Byte* block, bool isBigEndian, float* cells) {
    scale(centred(nibblesAt(block + 2), 8), onlyHalfAt(block, isBigEndian), cells);
}

/// scale 2, offset 2, q 16
void decodeQ41(const Byte* block, bool isBigEndian, float* cells) {
    scaleAndShift(nibblesAt(block + 4), onlyHalfAt(block, isBigEndian), onlyHalfAt(block + 2, isBigEndian), cells);
}

/// scale 2, high bits 4, low bits 16
void decodeQ50(const Byte* block, bool isBigEndian, float* cells) {
    scale(centred(fiveBitsAt(block + 2), 16), onlyHalfAt(block, isBigEndian), cells);
}

/// scale 2, offset 2, high bits 4, low bits 16
void decodeQ51(const Byte* block, bool isBigEndian, float* cells) {
    scaleAndShift(fiveBitsAt(block + 4), onlyHalfAt(block, isBigEndian), onlyHalfAt(block + 2, isBigEndian), cells);
}

/// scale 2, q 32
void decodeQ80(const Byte* block, bool isBigEndian, float* cells) {
    scale(signedBytes<32>(block + 2), onlyHalfAt(block, isBigEndian), cells);
}

/// scales and offsets 16, q 64, factor of the scales 2, of the offsets 2
void decodeQ2K(const Byte* block, bool isBigEndian, float* cells) {
    const Integers<32> both = nibblesAt(block);
    scaleAndShift(unpacked<256, 2, 32>(block + 16),
                  times(halfAt(block + 80, isBigEndian), numberAt<Integers<16>>(both.data(), false)),
                  times(-halfAt(block + 82, isBigEndian), numberAt<Integers<16>>(&both[16], false)), cells);
}

/// high bits 32, low bits 64, low bits of the scales 8, their high bits 4, their factor 2
void decodeQ3K(const Byte* block, bool isBigEndian, float* cells) {
    const Integers<16> scales = joined(unpacked<16, 4, 8>(block + 96), 4, unpacked<16, 2, 4>(block + 104));
    scale(centred(joined(unpacked<256, 2, 32>(block + 32), 2, unpacked<256, 1, 32>(block)), 4),
          times(halfAt(block + 108, isBigEndian), centred(scales, 32)), cells);
}

/// What Q4_K and Q5_K begin with: factor of the scales 2, of the offsets 2, eight scales and offsets of six bits 12
void scaleBySixBitGroups(const Integers<256>& q, const Byte* block, bool isBigEndian, float* cells) {
    // The last four of each have their low bits in the last four bytes, and their high bits above the first four.
    const auto sixBits = [&](const Byte* first, int shift) {
        Integers<8> integers;
        for (int k = 0; k < 4; ++k) {
            integers[k] = static_cast<std::int8_t>(first[k] & 63);
            integers[k + 4] = static_cast<std::int8_t>((block[12 + k] >> shift & 15) | first[k] >> 6 << 4);
        }
        return integers;
    };
    scaleAndShift(q, times(halfAt(block, isBigEndian), sixBits(block + 4, 0)),
                  times(-halfAt(block + 2, isBigEndian), sixBits(block + 8, 4)), cells);
}

/// groups 16, q 128
void decodeQ4K(const Byte* block, bool isBigEndian, float* cells) {
    scaleBySixBitGroups(unpacked<256, 4, 32>(block + 16), block, isBigEndian, cells);
}

/// groups 16, high bits 32, low bits 128
void decodeQ5K(const Byte* block, bool isBigEndian, float* cells) {
    scaleBySixBitGroups(joined(unpacked<256, 4, 32>(block + 48), 4, unpacked<256, 1, 32>(block + 16)), block,
                        isBigEndian, cells);
}

/// low bits 128, high bits 64, scales 16, their factor 2
void decodeQ6K(const Byte* block, bool isBigEndian, float* cells) {
    scale(centred(joined(unpacked<256, 4, 64>(block), 4, unpacked<256, 2, 32>(block + 128)), 32),
          times(halfAt(block + 208, isBigEndian), signedBytes<16>(block + 192)), cells);
}

/// scale 4, q 256, sums that only dot products use 32
void decodeQ8K(const Byte* block, bool isBigEndian, float* cells) {
    scale(signedBytes<256>(block + 4), std::array{numberAt<float>(block, isBigEndian)}, cells);
}

/// scale 2, indices 16
void decodeIq4Nl(const Byte* block, bool isBigEndian, float* cells) {
    scale(levelsAt(nibblesAt(block + 2)), onlyHalfAt(block, isBigEndian), cells);
}

/// factor of the scales 2, their high bits as one number 2, their low bits 4, indices 128
void decodeIq4Xs(const Byte* block, bool isBigEndian, float* cells) {
    const auto highBits = numberAt<std::array<Byte, 2>>(block + 2, isBigEndian);
    const Integers<8> scales = joined(unpacked<8, 4, 1>(block + 4), 4, unpacked<8, 2, 1>(highBits.data()));
    scale(levelsAt(unpacked<256, 4, 16>(block + 8)), times(halfAt(block, isBigEndian), centred(scales, 32)), cells);
}

constexpr TensorType plainType(std::uint32_t code, std::string_view name, DType dtype) {
    return {code, name, 1, sizeOf(dtype), nullptr, dtype};
}

constexpr auto kTensorTypes = std::to_array<TensorType>({
    plainType(0, "F32", DType::Float32),
    plainType(1, "F16", DType::Float16),
    plainType(24, "I8", DType::Int8),
    plainType(25, "I16", DType::Int16),
    plainType(26, "I32", DType::Int32),
    plainType(27, "I64", DType::Int64),
    plainType(28, "F64", DType::Float64),
    plainType(30, "BF16", DType::BFloat16),
    {2, "Q4_0", 32, 18, decodeQ40},
    {3, "Q4_1", 32, 20, decodeQ41},
    {6, "Q5_0", 32, 22, decodeQ50},
    {7, "Q5_1", 32, 24, decodeQ51},
    {8, "Q8_0", 32, 34, decodeQ80},
    {10, "Q2_K", 256, 84, decodeQ2K},
    {11, "Q3_K", 256, 110, decodeQ3K},
    {12, "Q4_K", 256, 144, decodeQ4K},
    {13, "Q5_K", 256, 176, decodeQ5K},
    {14, "Q6_K", 256, 210, decodeQ6K},
    {15, "Q8_K", 256, 292, decodeQ8K},
    {20, "IQ4_NL", 32, 18, decodeIq4Nl},
    {23, "IQ4_XS", 256, 136, decodeIq4Xs},
    // These are listed, but not read.
    {9, "Q8_1", 32, 36},
    {16, "IQ2_XXS", 256, 66},
    {17, "IQ2_XS", 256, 74},
    {18, "IQ3_XXS", 256, 98},
    {19, "IQ1_S", 256, 50},
    {21, "IQ3_S", 256, 110},
    {22, "IQ2_S", 256, 82},
    {29, "IQ1_M", 256, 56},
    {34, "TQ1_0", 256, 54},
    {35, "TQ2_0", 256, 66},
    {39, "MXFP4", 32, 17},
});

}  // namespace

const TensorType* tensorTypeOf(std::uint32_t code) {
    const auto* found = std::ranges::find(kTensorTypes, code, &TensorType::code);
    return found == kTensorTypes.end() ? nullptr : found;
}

}  // namespace stridescope::io::gguf
