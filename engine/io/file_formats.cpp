#include "engine/io/file_formats.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/core/text.h"
#include "engine/io/foreign_formats.h"
#include "engine/io/npy_header.h"
#include "engine/io/readers.h"
#include "engine/io/text_encoding.h"

namespace stridescope::io {
namespace {

constexpr std::size_t kSniffedBytes = 4096;

bool beginsJsonObject(std::string_view text) {
    const std::size_t first = text.substr(0, kSniffedBytes).find_first_not_of(" \t\r\n");
    return first != std::string_view::npos && text[first] == '{';
}

bool looksLikeText(std::string_view content) {
    return isUtf16(content) || std::ranges::none_of(content.substr(0, kSniffedBytes), [](unsigned char byte) {
               return byte < ' ' &&
                      std::string_view("\t\n\v\f\r\x1a").find(static_cast<char>(byte)) == std::string_view::npos;
           });
}

/// A file that ends inside the magic number counts too, since it is still being written.
bool beginsWith(std::string_view magic, std::string_view content) {
    return content.starts_with(magic) || magic.starts_with(content);
}

bool beginsAsNpy(std::string_view content) {
    return beginsWith(kNpyMagic, content);
}

bool beginsAsZip(std::string_view content) {
    return content.starts_with("PK\3\4") || content.starts_with("PK\5\6");
}

/// The length of the header, in eight bytes of which the upper four are zero, and then the header.
bool beginsAsSafetensors(std::string_view content) {
    using namespace std::string_view_literals;
    return content.size() > 8 && content.substr(4, 4) == "\0\0\0\0"sv && beginsJsonObject(content.substr(8));
}

/// The signature may follow a block of the user's own, of 512 bytes or any higher power of two.
bool holdsHdf5(std::string_view content) {
    for (std::size_t at = 0; at < content.size(); at = std::max<std::size_t>(512, 2 * at)) {
        if (content.substr(at).starts_with("\x89HDF\r\n\x1a\n")) return true;
    }
    return content.starts_with(kMatlabHdf5Mark);
}

/// A protocol buffer has no magic number, but most models begin with a small version and the name of their producer.
bool beginsAsOnnx(std::string_view content) {
    if (content.size() < 16 || content[0] != '\x08' || content[2] != '\x12') return false;
    const auto isSmall = [](char number) { return number > 0 && number < 64; };
    return isSmall(content[1]) && isSmall(content[3]) && std::ranges::all_of(content.substr(4, 4), isAsciiLetter);
}

bool beginsAsPng(std::string_view content) {
    return beginsWith("\x89PNG\r\n\x1a\n", content);
}

/// The marker of the start, and then any other.
bool beginsAsJpeg(std::string_view content) {
    return content.size() > 3 && content.starts_with("\xff\xd8\xff") && static_cast<unsigned char>(content[3]) >= 0xc0;
}

const FileFormat* binaryFormatOfExtension(const std::filesystem::path& path) {
    const FileFormat* format = formatOfExtension(path);
    return format != nullptr && !format->isText() ? format : nullptr;
}

std::string patternsOf(const FileFormat& format) {
    const std::string start = format.infix.empty() ? "*" : fmt::format("*{}*", format.infix);
    std::vector<std::string_view> extensions = format.extensions;
    extensions.insert(extensions.end(), format.looseExtensions.begin(), format.looseExtensions.end());
    return fmt::format("{}{}", start, fmt::join(extensions, " " + start));
}

}  // namespace

std::span<const FileFormat> fileFormats() {
    using enum FileFormat::Recognition;
    using InFolder = FileFormat::InFolder;
    // The first row that recognises a file wins.
    static const std::vector<FileFormat> kFormats{
        {.name = "NumPy array",
         .extensions = {".npy"},
         .recognises = beginsAsNpy,
         .open = openNpy,
         .write = writeNpy,
         .inFolder = InFolder::Member},
        {.name = "PyTorch checkpoint",
         .extensions = {".pt", ".pth", ".ckpt"},
         .looseExtensions = {".bin"},
         .recognises = holdsCheckpoint,
         .open = openCheckpoint,
         .inFolder = InFolder::Model},
        {.name = "NumPy archive",
         .extensions = {".npz"},
         .recognises = beginsAsZip,
         .open = openNpz,
         .write = writeNpz},
        {.name = "Safetensors",
         .extensions = {".safetensors"},
         .recognition = BySignatureOrName,
         .recognises = beginsAsSafetensors,
         .open = openSafetensors,
         .write = writeSafetensors,
         .inFolder = InFolder::Model},
        {.name = "GGUF",
         .extensions = {".gguf"},
         .recognises = beginsAsGguf,
         .open = openGguf,
         .otherParts = laterPartsOfGguf,
         .inFolder = InFolder::Model},
        {.name = "ONNX",
         .extensions = {".onnx", ".pb"},
         .recognition = BySignatureOrName,
         .recognises = beginsAsOnnx,
         .open = openOnnx,
         .otherParts = externalDataOfOnnx},
        {.name = "PNG", .extensions = {".png"}, .recognises = beginsAsPng, .open = openPng},
        {.name = "JPEG", .extensions = {".jpg", ".jpeg"}, .recognises = beginsAsJpeg, .open = openJpeg},
        {.name = "HDF5",
         .extensions = {".h5", ".hdf5"},
         .looseExtensions = {".hdf", ".mat", ".nc"},
         .recognises = holdsHdf5,
         .open = openHdf5},
        {.name = "Index of shards",
         .extensions = {".json"},
         .infix = ".index",
         .recognition = AsText,
         .recognises = beginsJsonObject,
         .open = openShardIndex,
         .otherParts = shardsNamedBy,
         .inFolder = InFolder::Index},
        {.name = "Text matrix",
         .extensions = {".csv", ".tsv"},
         .recognition = AsText,
         .recognises = looksLikeText,
         .open = openText},
    };
    return kFormats;
}

const FileFormat* formatOfContent(std::string_view content, const std::filesystem::path& path) {
    const auto firstToRecognise = [&](bool isText) -> const FileFormat* {
        for (const FileFormat& format : fileFormats()) {
            if (format.isText() == isText && format.recognises(content)) return &format;
        }
        return nullptr;
    };
    if (content.empty()) return nullptr;
    // Our formats go before the foreign ones, since the length of a header may equal another format's magic number.
    if (const FileFormat* format = firstToRecognise(false)) return format;
    if (adviceForForeignFile(content, path)) return nullptr;
    const FileFormat* named = binaryFormatOfExtension(path);
    if (looksLikeText(content)) return named == nullptr ? firstToRecognise(true) : nullptr;
    return named != nullptr && named->recognition == FileFormat::Recognition::BySignatureOrName ? named : nullptr;
}

const FileFormat* formatOfExtension(const std::filesystem::path& path) {
    const std::string extension = asciiLower(path.extension().string());
    for (const FileFormat& format : fileFormats()) {
        if (std::ranges::count(format.extensions, extension) > 0) return &format;
    }
    return nullptr;
}

FileFormat::InFolder roleInFolder(std::string_view name) {
    for (const FileFormat& format : fileFormats()) {
        const auto endsName = [&](std::string_view extension) { return name.ends_with(extension); };
        if ((std::ranges::any_of(format.extensions, endsName) ||
             std::ranges::any_of(format.looseExtensions, endsName)) &&
            name.find(format.infix) != std::string_view::npos)
            return format.inFolder;
    }
    return FileFormat::InFolder::Ignored;
}

bool isInUnknownFormat(std::string_view content, const std::filesystem::path& path) {
    return !content.empty() && formatOfContent(content, path) == nullptr && binaryFormatOfExtension(path) == nullptr &&
           !adviceForForeignFile(content, path);
}

Failure whyNotRead(std::string_view content, const std::filesystem::path& path) {
    const auto cause = [&]() -> std::string {
        if (content.empty()) return "It is empty. It may still be being written.";
        if (std::optional<std::string> advice = adviceForForeignFile(content, path)) return *advice;
        const std::string asRaw = fmt::format(
            "If it holds bare values, as tofile and fwrite leave them, say what they are: load_raw({}, {}).",
            quotedText(path.string()), content.size() % 4 == 0 ? "float32" : "uint8");
        if (binaryFormatOfExtension(path) == nullptr) return "It is in no format that is recognised. " + asRaw;
        return fmt::format(
            "It does not begin as a {} file does. {}", path.extension().string(),
            looksLikeText(content) ? "It holds text; if that is a matrix, name it .txt or .csv." : asRaw);
    };
    return located(Failure{FailureKind::FileError, cause()}, path);
}

std::string openPatterns() {
    std::vector<std::string> patterns;
    for (const FileFormat& format : fileFormats()) patterns.push_back(patternsOf(format));
    return fmt::format("{}", fmt::join(patterns, " "));
}

std::vector<std::string> saveFilters() {
    std::vector<std::string> filters;
    for (const FileFormat& format : fileFormats()) {
        if (format.write != nullptr) filters.push_back(fmt::format("{} ({})", format.name, patternsOf(format)));
    }
    return filters;
}

std::string savedExtensionsText() {
    std::vector<std::string_view> extensions;
    for (const FileFormat& format : fileFormats()) {
        if (format.write != nullptr) extensions.push_back(format.extensions.front());
    }
    return listText(extensions, "or");
}

}  // namespace stridescope::io
