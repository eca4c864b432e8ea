#pragma once

#include "engine/io/packed_array.h"

/// The header of a .npy file, also inside a .npz. Messages give the cause only.
namespace stridescope::io {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";
/// So many bytes tell the length of the header.
inline constexpr Index kNpyPreambleBytes = 12;

struct NpyHeader {
    /// Without a name. It has a failure if its dtype is not supported.
    Member member;
    /// Counted from the magic.
    Packing packing;
};

/// Where the values begin. `start` is the preamble, or as much of it as there is.
Result<Index> npyHeaderBytes(std::string_view start);

/// `start` holds at least the header, if the file of `fileBytes` does. It fails unless all values are there too.
Result<NpyHeader> parseNpyHeader(std::string_view start, Index fileBytes);

/// The format has no portable name for bfloat16 and float8, so they widen to float32.
DType npyTypeFor(DType dtype);

/// The bytes that NumPy writes in front of a row-major array.
std::string npyHeaderFor(DType dtype, const Shape& shape);

}  // namespace stridescope::io
