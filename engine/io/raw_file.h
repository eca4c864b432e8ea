#pragma once

#include "engine/io/tensor_file.h"

/// Files of bare values, as `tofile` and `fwrite` leave them.
namespace stridescope::io {

struct RawFormat {
    DType dtype = DType::Float32;
    /// One extent may be -1, for as many as fill the rest of the file.
    Shape shape{-1};
    /// In bytes.
    Index offset = 0;
    bool isBigEndian = false;
};

/// Whether it is a file in no known format, and so perhaps one of these.
bool mayBeRaw(const std::filesystem::path& path);

/// The shape with its -1 worked out, or why it does not fit a file of this size. It need not use up the file.
Result<Shape> fittedShape(const RawFormat& format, Index fileBytes);

/// Mapped and row-major. The member's assumption tells of bytes that are left over.
Result<TensorFilePtr> openRaw(const std::filesystem::path& path, const RawFormat& format);

/// Up to `most` shapes of exactly `count` cells, the likeliest first: squares, pictures, and round extents.
/// Extents that stand in `hint`, such as the file's name "act_1x64x56x56.bin", come before all of those.
std::vector<Shape> suggestedShapes(Index count, std::string_view hint, std::size_t most);

}  // namespace stridescope::io
