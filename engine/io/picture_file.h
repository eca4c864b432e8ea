#pragma once

#include "engine/io/tensor_file.h"

/// What the readers of all picture formats share. A picture is one tensor: (H, W), or (H, W, C) with several channels.
namespace stridescope::io {

struct PictureHeader {
    Index height = 0;
    Index width = 0;
    Index channels = 1;
    DType dtype = DType::UInt8;
    /// Set if the samples are expanded: "4-bit palette".
    std::string storedType;
    /// Sentences on where another program may give other pixels.
    std::vector<std::string> notes;
    /// The picture's EXIF data, from its mark of the byte order on. Empty if it has none.
    std::string exif;
    bool isCutShort = false;
};

/// Reads one format. Its failures give only the cause.
struct PictureCodec {
    Result<PictureHeader> (*readHeader)(std::string_view content);
    /// Fills `pixels`, which has the size that the header gave.
    Status (*decode)(std::string_view content, std::span<std::byte> pixels, RunControl& control);
};

Result<TensorFilePtr> openPicture(const std::filesystem::path& path, const BufferPtr& content, PictureCodec codec);

/// Makes the failure for a picture whose file ends early.
Failed pictureCutShort();

/// Runs calls of a picture library. Its handler of errors must not return, so it throws a Failure, which ends here.
template <typename Work>
auto catchingFailure(const Work& work) -> decltype(work()) {
    try {
        return work();
    } catch (const Failure& failure) {
        return Failed(failure);
    }
}

}  // namespace stridescope::io
