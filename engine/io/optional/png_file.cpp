#include <png.h>

#include <cstring>

#include "engine/io/byte_cursor.h"
#include "engine/io/picture_file.h"
#include "engine/io/readers.h"

namespace stridescope::io {
namespace {

/// libpng, reading from memory. It throws a Failure for a damaged file.
class PngReader {
public:
    explicit PngReader(std::string_view content)
        : rest_(content),
          png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, throwError, [](png_structp, const char*) {})),
          info_(png_create_info_struct(png_)) {}
    PngReader(const PngReader&) = delete;
    PngReader& operator=(const PngReader&) = delete;
    ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

    /// Reads up to the pixels, and asks for whole bytes in our own order.
    Result<PictureHeader> readHeader() {
        constexpr Index kMaxSide = Index{1} << 24;
        if (info_ == nullptr) throw std::bad_alloc();
        png_set_read_fn(png_, &rest_, readBytes);
        png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
        // Passes over texts, colour profiles and gamma, which are then neither inflated nor applied.
        png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
        png_read_info(png_, info_);
        PictureHeader header{png_get_image_height(png_, info_), png_get_image_width(png_, info_)};
        TRY(checkLimit("pixels on a side", std::max(header.height, header.width), kMaxSide));

        const int bits = png_get_bit_depth(png_, info_);
        const bool hasPalette = png_get_color_type(png_, info_) == PNG_COLOR_TYPE_PALETTE;
        if (hasPalette || bits < 8) header.storedType = fmt::format("{}-bit {}", bits, hasPalette ? "palette" : "grey");
        if (!hasPalette && png_get_valid(png_, info_, PNG_INFO_tRNS) != 0)
            header.notes.emplace_back("It names one colour as transparent, which gives the last channel.");
        png_set_expand(png_);
        png_set_swap(png_);
        passes_ = png_set_interlace_handling(png_);
        png_read_update_info(png_, info_);
        header.channels = png_get_channels(png_, info_);
        header.dtype = bits == 16 ? DType::UInt16 : DType::UInt8;
        return header;
    }

    Status readPixels(std::span<std::byte> pixels, RunControl& control) {
        const Index height = TRY(readHeader()).height;
        const std::size_t rowBytes = png_get_rowbytes(png_, info_);
        if (height * rowBytes != pixels.size()) return fail(FailureKind::FileError, "It changed while it was read.");
        control.beginWork(passes_ * height);
        for (Index row = 0; row < passes_ * height; ++row) {
            TRY(control.check());
            png_read_row(png_, reinterpret_cast<png_bytep>(&pixels[row % height * rowBytes]), nullptr);
            control.advance(1);
        }
        return {};
    }

private:
    [[noreturn]] static void throwError(png_structp, const char* message) {
        throw fail(FailureKind::FileError, "It is a damaged PNG file: {}.", message).value();
    }

    static void readBytes(png_structp png, png_bytep out, std::size_t count) {
        auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
        if (count > rest.size()) throw pictureCutShort().value();
        std::memcpy(out, rest.data(), count);
        rest.remove_prefix(count);
    }

    std::string_view rest_;
    png_structp png_;
    png_infop info_;
    Index passes_ = 1;
};

/// Steps from chunk to chunk, for what libpng would only meet after all the pixels.
void surveyChunks(std::string_view content, PictureHeader& header) {
    constexpr std::size_t kSignatureBytes = 8;
    // The length and the type before the data, and a checksum after it.
    constexpr std::size_t kFrameBytes = 12;
    bool isAnimated = false;
    header.isCutShort = true;
    for (std::size_t at = kSignatureBytes; header.isCutShort && at + kFrameBytes <= content.size();) {
        const std::size_t length = Index{numberAt<std::uint32_t>(&content[at], true)};
        const std::string_view type = content.substr(at + 4, 4);
        if (type == "eXIf") header.exif = content.substr(at + 8, std::min<std::size_t>(length, 1 << 16));
        isAnimated |= type == "acTL";
        header.isCutShort = type != "IEND";
        at += length + kFrameBytes;
    }
    if (isAnimated) header.notes.emplace_back("It is an animation, of which only the first picture is read.");
}

Result<PictureHeader> readPngHeader(std::string_view content) {
    PictureHeader header = TRY(catchingFailure([&] { return PngReader(content).readHeader(); }));
    surveyChunks(content, header);
    return header;
}

Status decodePng(std::string_view content, std::span<std::byte> pixels, RunControl& control) {
    return catchingFailure([&] { return PngReader(content).readPixels(pixels, control); });
}

}  // namespace

Result<TensorFilePtr> openPng(const std::filesystem::path& path, const BufferPtr& content, RunControl& /*control*/) {
    return openPicture(path, content, {readPngHeader, decodePng});
}

}  // namespace stridescope::io
