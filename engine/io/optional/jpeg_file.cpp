#include <algorithm>
#include <array>
#include <cstdio>

// libjpeg's headers need <cstdio> first, and this order.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "engine/io/picture_file.h"
#include "engine/io/readers.h"
#include "engine/storage/memory.h"

namespace stridescope::io {
namespace {

/// libjpeg, reading from memory. It throws a Failure for a damaged file, where it would by default make up pixels.
class JpegReader {
public:
    explicit JpegReader(std::string_view content) : content_(content) {
        jpeg_.err = jpeg_std_error(&errors_);
        errors_.error_exit = throwError;
        errors_.emit_message = throwIfPixelsAreLost;
    }
    JpegReader(const JpegReader&) = delete;
    JpegReader& operator=(const JpegReader&) = delete;
    ~JpegReader() { jpeg_destroy_decompress(&jpeg_); }

    Result<PictureHeader> readHeader() {
        constexpr std::string_view kExifMark("Exif\0\0", 6);
        jpeg_create_decompress(&jpeg_);
        jpeg_mem_src(&jpeg_, reinterpret_cast<const unsigned char*>(content_.data()), content_.size());
        jpeg_save_markers(&jpeg_, JPEG_APP0 + 1, 0xffff);
        jpeg_read_header(&jpeg_, TRUE);
        jpeg_calc_output_dimensions(&jpeg_);

        PictureHeader header{jpeg_.output_height, jpeg_.output_width, jpeg_.output_components};
        if (isCmyk()) header.notes.emplace_back("Its channels are cyan, magenta, yellow and black, with 0 for no ink.");
        for (const auto* marker = jpeg_.marker_list; marker != nullptr && header.exif.empty(); marker = marker->next) {
            const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
            if (data.starts_with(kExifMark)) header.exif = data.substr(kExifMark.size());
        }
        // The mark of the end is usually the last two bytes. One among the headers belongs to a thumbnail.
        const std::string_view scans = content_.substr(content_.size() - jpeg_.src->bytes_in_buffer);
        header.isCutShort = scans.rfind("\xff\xd9") == std::string_view::npos;
        return header;
    }

    Status readPixels(std::span<std::byte> pixels, RunControl& control) {
        const PictureHeader header = TRY(readHeader());
        const Index rowBytes = header.width * header.channels;
        if (header.height * rowBytes != std::ssize(pixels))
            return fail(FailureKind::FileError, "It changed while it was read.");
        // With several scans, libjpeg keeps two more bytes for each sample.
        if (jpeg_has_multiple_scans(&jpeg_) != 0) TRY(memory::checkFits(3 * std::ssize(pixels)));
        jpeg_.client_data = &control;
        jpeg_.progress = &monitor_;
        control.beginWork(header.height);
        jpeg_start_decompress(&jpeg_);
        while (jpeg_.output_scanline < jpeg_.output_height) {
            auto* row = reinterpret_cast<JSAMPROW>(&pixels[jpeg_.output_scanline * rowBytes]);
            control.advance(jpeg_read_scanlines(&jpeg_, &row, 1));
        }
        // CMYK is stored inverted, as Photoshop began to do.
        if (isCmyk()) std::ranges::transform(pixels, pixels.begin(), [](std::byte sample) { return ~sample; });
        return {};
    }

private:
    bool isCmyk() const { return jpeg_.out_color_space == JCS_CMYK; }

    [[noreturn]] static void throwError(j_common_ptr jpeg) {
        if (jpeg->err->msg_code == JWRN_JPEG_EOF) throw pictureCutShort().value();
        std::array<char, JMSG_LENGTH_MAX> message{};
        jpeg->err->format_message(jpeg, message.data());
        throw fail(FailureKind::FileError, "It is a JPEG file that cannot be decoded. {}.", message.data()).value();
    }

    static void throwIfPixelsAreLost(j_common_ptr jpeg, int level) {
        constexpr std::array kHarmless{JWRN_ADOBE_XFORM, JWRN_EXTRANEOUS_DATA, JWRN_JFIF_MAJOR, JWRN_NOT_SEQUENTIAL};
        const bool isWarning = level < 0;
        if (isWarning && std::ranges::count(kHarmless, jpeg->err->msg_code) == 0) throwError(jpeg);
    }

    /// A scan of a few bytes costs a pass over the whole picture, so their number is limited.
    static void checkProgress(j_common_ptr jpeg) {
        constexpr Index kMaxScans = 500;
        const int scans = reinterpret_cast<j_decompress_ptr>(jpeg)->input_scan_number;
        const Status status = static_cast<RunControl*>(jpeg->client_data)->check().and_then([&] {
            return checkLimit("scans", scans, kMaxScans);
        });
        if (!status) throw Failure(status.error());
    }

    std::string_view content_;
    jpeg_decompress_struct jpeg_{};
    jpeg_error_mgr errors_{};
    jpeg_progress_mgr monitor_{.progress_monitor = checkProgress};
};

Result<PictureHeader> readJpegHeader(std::string_view content) {
    return catchingFailure([&] { return JpegReader(content).readHeader(); });
}

Status decodeJpeg(std::string_view content, std::span<std::byte> pixels, RunControl& control) {
    return catchingFailure([&] { return JpegReader(content).readPixels(pixels, control); });
}

}  // namespace

Result<TensorFilePtr> openJpeg(const std::filesystem::path& path, const BufferPtr& content, RunControl& /*control*/) {
    return openPicture(path, content, {readJpegHeader, decodeJpeg});
}

}  // namespace stridescope::io
