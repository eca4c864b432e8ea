#pragma once

#include "engine/io/packed_array.h"

/// The header of a .npy file, also inside a .npz. Messages give the cause only.
namespace stridescope::io {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";
/// The number of leading bytes that hold the length of the header.
inline constexpr Index kNpyPreambleBytes = 12;

struct NpyHeader {
    /// The array, without a name. It has a failure if its dtype is not supported.
    Member member;
    /// Where the values lie, counted from the magic number.
    Packing packing;
};

/// Returns the position of the first value. `start` is the preamble, or as much of it as there is.
Result<Index> npyHeaderBytes(std::string_view start);

/// Parses the header in `start`, the first bytes of a file of `fileBytes`. It fails unless the file holds all values.
Result<NpyHeader> parseNpyHeader(std::string_view start, Index fileBytes);

/// Returns the dtype to save as. The format has no portable name for bfloat16 and float8, so they widen to float32.
DType npyTypeFor(DType dtype);

/// The bytes that NumPy writes in front of a row-major array.
std::string npyHeaderFor(DType dtype, const Shape& shape);

}  // namespace stridescope::io
