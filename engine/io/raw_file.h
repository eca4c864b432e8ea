#pragma once

#include "engine/io/tensor_file.h"

/// Files of bare values, as `tofile` and `fwrite` leave them.
namespace stridescope::io {

struct RawFormat {
    DType dtype = DType::Float32;
    /// One extent may be -1, which takes up the rest of the file.
    Shape shape{-1};
    /// The position of the first value, in bytes.
    Index offset = 0;
    bool isBigEndian = false;
};

/// Whether it is a file in no known format, and so may hold bare values.
bool mayBeRaw(const std::filesystem::path& path);

/// Resolves the -1 of the shape, and checks that it fits a file of this size. It need not use up the file.
Result<Shape> fittedShape(const RawFormat& format, Index fileBytes);

/// Maps the file as one row-major member, whose assumption reports any bytes that are left over.
Result<TensorFilePtr> openRaw(const std::filesystem::path& path, const RawFormat& format);

/// Suggests up to `limit` shapes of exactly `count` cells, the likeliest first: squares, pictures, and round extents.
/// Extents that stand in `hint`, such as the file's name "act_1x64x56x56.bin", come before all of those.
std::vector<Shape> suggestedShapes(Index count, std::string_view hint, std::size_t limit);

}  // namespace stridescope::io
