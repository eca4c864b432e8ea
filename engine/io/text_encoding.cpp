#include "engine/io/text_encoding.h"

#include <algorithm>
#include <locale>

namespace stridescope::io {
namespace {

std::u16string unitsOfUtf16(std::string_view content) {
    const std::size_t high = content.starts_with('\xfe') ? 0 : 1;
    std::u16string units;
    for (std::size_t at = 2; at + 1 < content.size(); at += 2) {
        units += static_cast<char16_t>(static_cast<unsigned char>(content[at + high]) << 8 |
                                       static_cast<unsigned char>(content[at + 1 - high]));
    }
    return units;
}

}  // namespace

bool isUtf16(std::string_view content) {
    constexpr std::size_t kEncodingSampleBytes = 256;
    if (!content.starts_with("\xff\xfe") && !content.starts_with("\xfe\xff")) return false;
    const std::u16string start = unitsOfUtf16(content.substr(0, kEncodingSampleBytes));
    const auto isControl = [](char16_t unit) { return unit < u'\t' || (unit > u'\r' && unit < u' '); };
    return std::ranges::none_of(start, isControl) &&
           std::ranges::count_if(start, [](char16_t unit) { return unit < 0x80; }) > std::ssize(start) / 8;
}

Result<std::string> utf8OfUtf16(std::string_view content) {
    const std::u16string units = unitsOfUtf16(content);
    std::string text(3 * units.size(), '\0');
    auto* out = reinterpret_cast<char8_t*>(text.data());
    char8_t* end = out;
    const char16_t* next = units.data();
    std::mbstate_t state{};
    std::use_facet<std::codecvt<char16_t, char8_t, std::mbstate_t>>(std::locale::classic())
        .out(state, units.data(), units.data() + units.size(), next, out, out + text.size(), end);
    text.resize(end - out);
    if (next != units.data() + units.size() || content.size() % 2 != 0) {
        return fail(FailureKind::FileError, "It is UTF-16 text, which is damaged or cut short in line {}.",
                    1 + std::ranges::count(text, '\n'));
    }
    text.shrink_to_fit();
    return text;
}

}  // namespace stridescope::io
