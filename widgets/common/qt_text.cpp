#include "widgets/common/qt_text.h"

#include <QDir>

#include "engine/core/utf8.h"

namespace stridescope {
namespace {

/// Plus a byte, a private-use character. Unlike a lone surrogate, it survives Qt's settings and JSON.
constexpr char32_t kEscapedByte = 0x10fe00;

}  // namespace

QString qPath(const std::filesystem::path& path) {
    std::string text;
    std::string_view rest = path.native();
    for (std::size_t bad = 0; (bad = utf8::firstInvalid(rest)) != std::string_view::npos; rest.remove_prefix(bad + 1))
        text.append(rest.substr(0, bad)).append(utf8::encoded(kEscapedByte + static_cast<unsigned char>(rest[bad])));
    return qText(text.append(rest));
}

std::filesystem::path pathOf(const QString& path) {
    std::string bytes;
    for (const char32_t code : path.toUcs4()) {
        const bool isEscaped = code >= kEscapedByte + 0x80 && code <= kEscapedByte + 0xff;
        bytes += isEscaped ? std::string(1, static_cast<char>(code - kEscapedByte)) : utf8::encoded(code);
    }
    return bytes;
}

std::filesystem::path absolutePathOf(const QString& path) {
    std::error_code error;
    return pathOf(QDir::cleanPath(qPath(std::filesystem::current_path(error) / pathOf(path))));
}

}  // namespace stridescope
