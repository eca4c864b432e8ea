#include "engine/io/picture_file.h"

#include <fmt/format.h>

#include "engine/io/byte_cursor.h"
#include "engine/io/packed_array.h"
#include "engine/io/readers.h"
#include "engine/storage/memory.h"

namespace stridescope::io {
namespace {

/// Returns how viewers turn or mirror the picture, from 1 to 8, where 1 leaves it alone. EXIF data is a TIFF file.
Index orientationIn(std::string_view exif) {
    constexpr Index kOrientationTag = 0x112;
    constexpr Index kEntryBytes = 12;
    const auto numberAt = [&](Index position, Index bytes) -> Index {
        if (position + bytes > std::ssize(exif)) return 0;
        return bytes == 2 ? io::numberAt<std::uint16_t>(&exif[position], exif[0] == 'M')
                          : io::numberAt<std::uint32_t>(&exif[position], exif[0] == 'M');
    };
    const Index directory = numberAt(4, 4);
    for (Index k = 0; k < numberAt(directory, 2); ++k) {
        const Index entry = directory + 2 + k * kEntryBytes;
        if (numberAt(entry, 2) == kOrientationTag) return numberAt(entry + 8, 2);
    }
    return 1;
}

Member memberOfPicture(PictureHeader header, std::string name) {
    if (const Index orientation = orientationIn(header.exif); orientation >= 2 && orientation <= 8) {
        header.notes.push_back(
            fmt::format("The pixels are as stored. Viewers turn or mirror them by their EXIF orientation, which is {}.",
                        orientation));
    }
    Shape shape{header.height, header.width};
    if (header.channels > 1) shape.push_back(header.channels);
    return {.name = std::move(name),
            .dtype = header.dtype,
            .shape = std::move(shape),
            .assumption = fmt::format("{}", fmt::join(header.notes, " ")),
            .storedType = std::move(header.storedType)};
}

class PictureFile final : public TensorFile {
public:
    PictureFile(const std::filesystem::path& file, BufferPtr content, PictureCodec codec, const PictureHeader& header)
        : TensorFile(file), content_(std::move(content)), codec_(codec) {
        add(memberOfPicture(header, file.stem().string()));
        if (header.isCutShort) noteDamage(located(pictureCutShort().value(), file));
    }

    Result<Tensor> load(std::size_t member, const Reading& reading, int workers, RunControl& control) const override {
        const Member& described = members()[member];
        const DType dtype = TRY(dtypeToLoad(described, {}, reading, path()));
        const std::shared_ptr<ResultBuffer> pixels = TRY(located(ResultBuffer::allocate(described.bytes()), path()));
        const Status decoded = codec_.decode(textOf(*content_), {pixels->data(), pixels->bytes().size()}, control);
        TRY(content_->checkIntact());
        TRY(located(decoded, path()));
        return packedTensor(pixels, {}, dtype, described.shape, workers,
                            {path().string(), "", std::nullopt, described.assumption});
    }

private:
    BufferPtr content_;
    PictureCodec codec_;
};

}  // namespace

Result<TensorFilePtr> openPicture(const std::filesystem::path& path, const BufferPtr& content, PictureCodec codec) {
    const PictureHeader header = TRY(located(codec.readHeader(textOf(*content)), path));
    return std::make_shared<PictureFile>(path, content, codec, header);
}

Failed pictureCutShort() {
    return fail(FailureKind::FileError,
                "It ends before its picture does. The file was cut short, or is still being written.");
}

}  // namespace stridescope::io
