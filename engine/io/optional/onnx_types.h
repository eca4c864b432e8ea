#pragma once

#include <cstdint>
#include <span>

#include "engine/core/dtype.h"
#include "engine/core/failure.h"

/// ONNX's types of cell.
namespace stridescope::io::onnx {

/// The fields of a TensorProto that list values, by their tags.
enum class DataField : std::uint32_t { Floats = 4, Int32s = 5, Int64s = 7, Doubles = 10, UInt64s = 11 };

/// The numbers of the types that the code names.
inline constexpr std::int64_t kFloatType = 1;
inline constexpr std::int64_t kInt64Type = 7;
inline constexpr std::int64_t kStringType = 8;

struct CellType {
    std::int64_t number = 0;
    /// What it loads as.
    DType dtype = DType::Float32;
    /// Where its values are, unless they are raw bytes.
    DataField field = DataField::Int32s;

    /// The rest is for a type that has no dtype, and is widened without loss. `valueOf` takes the bits of one cell.
    std::string_view name;
    int bits = 0;
    float (*valueOf)(int code) = nullptr;

    bool isWidened() const { return valueOf != nullptr; }
    bool hasVarints() const { return field != DataField::Floats && field != DataField::Doubles; }
    /// What each varint gives: one cell, or one byte of narrower cells.
    int bytesOfVarint() const { return isWidened() ? 1 : sizeOf(dtype); }
    /// The size of this many cells as raw bytes.
    Index bytesOf(Index cells) const {
        return isWidened() ? (cells + 8 / bits - 1) / (8 / bits) : cells * sizeOf(dtype);
    }
};

/// Fails with UnsupportedDtype for strings, and for a type that is newer than this table.
Result<const CellType*> cellTypeNumbered(std::int64_t number);

/// Fills `cells` from raw bytes of a widened type, in which the first cell has the lowest bits.
void widen(const CellType& type, std::span<const std::byte> raw, std::span<std::byte> cells);

}  // namespace stridescope::io::onnx
