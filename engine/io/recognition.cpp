#include "engine/io/recognition.h"

#include <algorithm>

#include "engine/core/text.h"
#include "engine/io/foreign_formats.h"
#include "engine/io/formats.h"
#include "engine/io/npy_header.h"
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

bool hasBinaryExtension(const std::filesystem::path& path) {
    return path.extension() == ".npy" || path.extension() == ".npz" || path.extension() == ".safetensors";
}

}  // namespace

Format formatOfContent(std::string_view content, const std::filesystem::path& path) {
    using namespace std::string_view_literals;
    if (content.empty()) return Format::Refused;
    if (content.starts_with(kNpyMagic) || kNpyMagic.starts_with(content)) return Format::Npy;
    if (content.starts_with("PK\3\4") || content.starts_with("PK\5\6")) return Format::Npz;
    // It has no magic, and its length may spell another format's, so it goes before those.
    const bool isNamedSafetensors = path.extension() == ".safetensors";
    if (content.size() > 8 && content.substr(4, 4) == "\0\0\0\0"sv && beginsJsonObject(content.substr(8))) {
        return Format::Safetensors;
    }
    if (adviceForForeignFile(content, path)) return Format::Refused;
    if (isNamedSafetensors && !looksLikeText(content)) return Format::Safetensors;
    if (hasBinaryExtension(path)) return Format::Refused;
    if (!looksLikeText(content)) return Format::Unknown;
    return beginsJsonObject(content) ? Format::ShardIndex : Format::Text;
}

Failure whyNotRead(std::string_view content, const std::filesystem::path& path) {
    const auto cause = [&]() -> std::string {
        if (content.empty()) return "It is empty. It may still be being written.";
        if (std::optional<std::string> advice = adviceForForeignFile(content, path)) return *advice;
        const std::string asRaw = fmt::format(
            "If it holds bare values, as tofile and fwrite leave them, say what they are: load_raw({}, {}).",
            quotedText(path.string()), content.size() % 4 == 0 ? "float32" : "uint8");
        if (!hasBinaryExtension(path)) return "It is in no format that is recognised. " + asRaw;
        return fmt::format(
            "It does not begin as a {} file does. {}", path.extension().string(),
            looksLikeText(content) ? "It holds text; if that is a matrix, name it .txt or .csv." : asRaw);
    };
    return located(Failure{FailureKind::FileError, cause()}, path);
}

}  // namespace stridescope::io
